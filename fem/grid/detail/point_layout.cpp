// Compares the quadrature rule of point data with those of assemblers and checkpoints.

#include "cementite/fem/grid/detail/point_layout.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

// Tetrahedra have two rules of degree 4, Keast's and Witherden and Vincent's. If `rule` has one of
// them, this returns the other, and otherwise null.
const std::vector<QuadraturePoint>* other_quartic_rule(const CustomQuadrature& rule) {
  static const auto keast = quadrature_points(Shape::tetrahedron, 4);
  static const auto positive = default_points(Shape::tetrahedron, 2);
  const auto found = rule.find(Shape::tetrahedron);
  if (found == rule.end()) return nullptr;
  return found->second == keast ? &positive : found->second == positive ? &keast : nullptr;
}

}  // namespace

int PointLayout::n_points() const {
  std::size_t most = 0;
  for (const auto& shape : rule) most = std::max(most, shape.second.size());
  return static_cast<int>(most);
}

void PointLayout::require_cells(const char* use) const {
  if (facets) throw InputError(text("point data that lie on facets cannot ", use));
}

bool PointLayout::has_positive_quartic_rule() const {
  const auto* other = other_quartic_rule(rule);
  return other != nullptr && other->size() < rule.at(Shape::tetrahedron).size();
}

std::optional<PointLayout> PointLayout::with_other_quartic_rule() const {
  const auto* other = other_quartic_rule(rule);
  if (other == nullptr || std::ssize(*other) > stride) return std::nullopt;
  PointLayout layout = *this;
  layout.rule[Shape::tetrahedron] = *other;
  return layout;
}

void PointLayout::require_points(Shape shape, const std::vector<QuadraturePoint>& points) const {
  const auto same = [](const QuadraturePoint& a, const QuadraturePoint& b) {
    return std::ranges::equal(a.coordinates, b.coordinates,
                              [](double x, double y) { return std::abs(x - y) < 1e-12; });
  };
  const auto own = rule.find(shape);
  if (own != rule.end() && std::ranges::equal(own->second, points, same)) return;
  throw InputError(text("a routine holds point data with ",
                        own == rule.end() ? 0 : own->second.size(), " points in a ", name(shape),
                        ", but is run at ", points.size(),
                        " other points; give the assembler or the integral the data's "
                        "quadrature(), and after a restart take that once the data are read"));
}

bool is_quadratic_default(const CustomQuadrature& rule) {
  return std::ranges::all_of(
      rule, [](const auto& shape) { return shape.second == default_points(shape.first, 2); });
}

}  // namespace cementite::detail
