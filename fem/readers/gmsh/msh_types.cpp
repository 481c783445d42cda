// The table of Gmsh's element type numbers.

#include "cementite/fem/readers/gmsh/msh_types.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/detail/node_order.hpp"

namespace cementite::detail {
namespace {

/// [shape][order]: Gmsh's numbers for complete elements of orders 1 to 5, and for incomplete
/// (serendipity) elements of orders 2 and 3.
constexpr int complete[7][5] = {{1, 8, 26, 27, 28},    {2, 9, 21, 23, 25},  {3, 10, 36, 37, 38},
                                {4, 11, 29, 30, 31},   {5, 12, 92, 93, 94}, {6, 13, 90, 91, 106},
                                {7, 14, 118, 119, 120}};
constexpr int incomplete[7][2] = {{8, 26},  {9, 20},   {16, 39}, {11, 137},
                                  {17, 99}, {18, 111}, {19, 125}};
constexpr int point = 15;

std::map<int, MshType> list_types() {
  std::map<int, MshType> types{{point, {}}};
  for (int s = 0; s < 7; ++s) {
    const auto add = [&](int number, CellGeometry geometry) {
      const CellKind kind(static_cast<Shape>(s), geometry);
      types[number] = {reference_shape(kind.shape).dim, kind, gmsh_node_order(kind)};
    };
    add(complete[s][0], CellGeometry::linear);
    add(complete[s][1], CellGeometry::quadratic);
    add(incomplete[s][0], CellGeometry::serendipity);
  }
  return types;
}

}  // namespace

const MshType* find_msh_type(int number) {
  static const std::map<int, MshType> types = list_types();
  const auto found = types.find(number);
  return found == types.end() ? nullptr : &found->second;
}

std::string refuse_msh_type(int number) {
  std::string what = "unknown or of high order";
  for (int s = 0; s < 7; ++s) {
    constexpr const char* orders[] = {"first", "second", "third", "fourth", "fifth"};
    const auto at =
        number == incomplete[s][1] ? 2 : std::ranges::find(complete[s], number) - complete[s];
    if (at < 5) what = text("a ", orders[at], "-order ", name(static_cast<Shape>(s)));
  }
  return text("element type ", number, " is ", what,
              ", which is not supported; mesh with gmsh -order 1 or 2: "
              "the order of a field does not depend on it");
}

}  // namespace cementite::detail
