#pragma once

// Schaefer and Turek's benchmark: a channel of 2.2 m x 0.41 m with a cylinder in it.

#include <cementite.hpp>
#include <cmath>
#include <map>
#include <numbers>

namespace channel {

using namespace cementite;

inline constexpr double length = 2.2, height = 0.41, radius = 0.05;
inline constexpr Vec<2> centre{0.2, 0.2};
inline constexpr double density = 1, viscosity = 1e-3, mean_speed = 0.2;

/// Maps the unit square onto patch k. Four patches form a ring round the cylinder, and the last is
/// the wake. Their cells grow with the distance from the cylinder.
inline Vec<2> patch_point(int k, double s, double t) {
  const double graded = (std::pow(4, s) - 1) / 3;
  if (k == 4) return {0.4 + (length - 0.4) * graded, height * t};
  const Vec<2> corners[] = {{0.4, 0}, {0.4, height}, {0, height}, {0, 0}, {0.4, 0}};
  const double angle = std::numbers::pi / 2 * (k + t - 0.5);
  return (1 - graded) * (centre + radius * Vec<2>{std::cos(angle), std::sin(angle)}) +
         graded * ((1 - t) * corners[k] + t * corners[k + 1]);
}

/// Returns 7 n^2 curved cells, with the facet sets "inlet", "walls" and "cylinder".
inline Grid<QuadraticQuadrilateral> make_grid(const Context& ctx, int n) {
  MeshData mesh{{CellKind{Shape::quadrilateral, CellGeometry::quadratic}}};
  // The patches are joined by the positions of their nodes. The odd unit keeps round coordinates
  // away from the halves, where rounding errors would decide.
  constexpr double unit = 1e-8 * std::numbers::e;
  std::map<std::pair<long, long>, Index> nodes;
  const auto add_node = [&](const Vec<2>& x) {
    const auto [place, is_new] =
        nodes.try_emplace({std::lround(x[0] / unit), std::lround(x[1] / unit)}, mesh.n_nodes());
    if (is_new) mesh.coordinates.insert(mesh.coordinates.end(), {x[0], x[1]});
    mesh.cells.push_back(place->second);
  };
  constexpr int offsets[][2] = {{0, 0}, {2, 0}, {2, 2}, {0, 2}, {1, 0},
                                {2, 1}, {1, 2}, {0, 1}, {1, 1}};
  for (int k = 0; k < 5; ++k) {
    const int along = k == 4 ? 3 * n : n;
    for (int cell = 0; cell < along * n; ++cell) {
      const int i = cell / n, j = cell % n;
      for (const auto& [di, dj] : offsets)
        add_node(patch_point(k, (i + di / 2.0) / along, (j + dj / 2.0) / n));
    }
  }
  Grid<QuadraticQuadrilateral> grid(GridBase(ctx, std::move(mesh)));
  grid.add_facet_set("inlet", [](const Vec<2>& x) { return x[0] < 1e-9; });
  grid.add_facet_set("walls", [](const Vec<2>& x) { return x[1] < 1e-9 || x[1] > height - 1e-9; });
  grid.add_facet_set("cylinder", [](const Vec<2>& x) { return norm(x - centre) < radius + 1e-9; });
  return grid;
}

/// Holds the fluid at the walls and the cylinder, and lets it enter with a parabolic profile.
inline ConstraintHandler make_constraints(const DofHandlerBase& dh) {
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"velocity", "inlet", [](const Vec<2>& x) {
                     return Vec<2>{6 * mean_speed * x[1] * (height - x[1]) / (height * height), 0};
                   }});
  ch.add(Dirichlet{"velocity", {"walls", "cylinder"}, 0.0});
  return ch;
}

/// Returns the coefficients of drag and lift. The residual at the cylinder's nodes is the force
/// that holds the fluid there, which is more accurate than an integral of the stress.
inline Vec<2> force_coefficients(const DofHandlerBase& dh, const Vector<double>& residual,
                                 double speed = mean_speed) {
  const std::vector<double> force = resultant(dh, "velocity", "cylinder", residual);
  return -Vec<2>{force[0], force[1]} / (density * speed * speed * radius);
}

}  // namespace channel
