// Decodes the names of Abaqus's element types, such as C3D20RH.

#include "cementite/fem/readers/abaqus/inp_types.hpp"

#include "cementite/fem/readers/detail/node_order.hpp"

namespace cementite::detail {
namespace {

/// A type's name is a family's prefix, the number of nodes, and letters for the formulation.
struct InpFamily {
  std::vector<std::string_view> prefixes;
  int dim = 0;
  bool shell = false;
};

std::optional<InpType> make_type(int dim, int nodes, bool shell) {
  for (int k = 0; k < 7 * 3; ++k) {
    const CellKind kind(static_cast<Shape>(k / 3), static_cast<CellGeometry>(k % 3));
    if (n_nodes(kind) != nodes || reference_shape(kind.shape).dim != dim) continue;
    if (nodes == 14 || nodes == 18) break;  // Abaqus has no such pyramids and wedges
    constexpr std::string_view brick =
        "0 1 2 3 4 5 6 7 01 12 23 30 45 56 67 74 04 15 26 37 "
        "01234567 0123 4567 0154 1265 2376 3047";
    return InpType{kind,
                   dim == 1 && nodes == 3 ? node_order(kind, "0 01 1")
                   : nodes == 27          ? node_order(kind, brick)
                                          : vtk_node_order(kind),
                   shell};
  }
  return std::nullopt;
}

}  // namespace

DeckSection::Idealization InpType::idealization() const {
  using Idealization = DeckSection::Idealization;
  if (family.ends_with("ax")) return Idealization::axisymmetric;
  if (family.starts_with("cpe")) return Idealization::plane_strain;
  return family == "cps" || (shell && !rigid()) ? Idealization::plane_stress : Idealization::none;
}

std::optional<InpType> find_inp_type(std::string_view name) {
  static const InpFamily families[] = {
      {{"c3d", "dc3d", "dcc3d", "ac3d", "emc3d", "q3d", "sc", "css"}, 3},
      {{"cps", "cpe", "cpeg", "cax", "cgax", "dc2d", "dcax", "dcc2d", "dccax", "ac2d", "acax"}, 2},
      {{"s", "ds", "stri", "m3d", "sfm3d", "r3d"}, 2, true},
      {{"t2d", "t3d", "dc1d", "dcc1d", "ac1d", "r2d"}, 1},
      {{"b2", "b3"}, 1}};
  for (const InpFamily& family : families) {
    for (const std::string_view prefix : family.prefixes) {
      if (!name.starts_with(prefix)) continue;
      std::string_view rest = name.substr(prefix.size());
      int number = 0;
      for (int digit = 0; digit < (family.dim == 3 ? 2 : 1); ++digit) {
        if (rest.empty() || rest[0] < '0' || rest[0] > '9') break;
        number = 10 * number + (rest[0] - '0');
        rest.remove_prefix(1);
      }
      if (number == 0 || rest.find_first_not_of("dehimoprstw5") != std::string_view::npos) continue;
      const bool beam = prefix[0] == 'b';
      if (beam) number = number == 2 ? 3 : 2;  // a beam's number is its order
      auto type = make_type(family.dim, number, family.shell);
      if (!type) return type;
      type->beam = beam;
      type->family = prefix;
      type->letters = rest;
      return type;
    }
  }
  return std::nullopt;
}

std::optional<ShapeEntity> find_inp_side(const InpType& type, std::string_view side) {
  constexpr std::string_view by_shape[][6] = {{"0", "1"},
                                              {"01", "12", "20"},
                                              {"01", "12", "23", "30"},
                                              {"012", "013", "123", "023"},
                                              {"0123", "4567", "0154", "1265", "2376", "3047"},
                                              {"012", "345", "0143", "1254", "2035"},
                                              {"0123", "014", "124", "234", "304"}};
  const std::string_view stem = type.kind.shape == Shape::line ? "end" : type.shell ? "e" : "s";
  if (side.size() != stem.size() + 1 || !side.starts_with(stem)) return std::nullopt;
  if (side.back() < '1' || side.back() > '6') return std::nullopt;
  ShapeEntity entity;
  for (const char digit : by_shape[static_cast<int>(type.kind.shape)][side.back() - '1']) {
    entity.vertices[entity.size++] = digit - '0';
  }
  return entity.size > 0 ? std::optional(entity) : std::nullopt;
}

}  // namespace cementite::detail
