#pragma once

// The meshes, fields and forms that the tests of edge and face elements share.

#include <random>

#include "dofs/meshes.hpp"
#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {

template <int Dim>
using Cells = Grid<AnyCell<Dim>>;
template <int Dim>
using Edges = DofHandler<Cells<Dim>, AnyNedelec>;
template <int Dim>
using Faces = DofHandler<Cells<Dim>, AnyRaviartThomas>;
template <int Dim>
using FullFaces = DofHandler<Cells<Dim>, AnyBrezziDouglasMarini>;

template <int Dim>
constexpr Shape simplex = Dim == 2 ? Shape::triangle : Shape::tetrahedron;
template <int Dim>
constexpr Shape box = Dim == 2 ? Shape::quadrilateral : Shape::hexahedron;

/// The unit box, in which every orientation of an edge or a face occurs. Its sets are "walls", the
/// sides "x0", "x1", "y0" and so on, and the cells "inner" of the middle half.
template <int Dim>
Cells<Dim> scrambled_box(const Context& parts, Shape shape, Index n, bool curved = false) {
  MeshData mesh;
  if (parts.communicator().rank() == 0) {
    mesh = scrambled(generate_grid(context(), shape, {n}, {0}, {1}).to_host());
  }
  const GridBase straight(parts, mesh);
  Cells<Dim> grid(curved ? with_geometry(straight, CellGeometry::quadratic) : straight);
  grid.add_boundary_facet_set("walls", [](const Vec<Dim>&) { return true; });
  for (int k = 0; k < 2 * Dim; ++k) {
    grid.add_facet_set(std::string{"xyz"[k / 2], "01"[k % 2]},
                       [=](const Vec<Dim>& x) { return std::abs(x[k / 2] - k % 2) < 1e-9; });
  }
  grid.add_cell_set("inner", [](const Vec<Dim>& x) {
    return std::ranges::all_of(x.components, [](double c) { return std::abs(c - 0.5) < 0.26; });
  });
  if (!curved) return grid;
  grid.transform_coordinates([](const Vec<Dim>& x) {
    Vec<Dim> y = x;
    for (int d = 0; d < Dim; ++d) y[d] += 0.08 * std::sin(2 * x[(d + 1) % Dim] + x[d]);
    return y;
  });
  return grid;
}

inline Vector<double> random_dofs(const DofHandlerBase& dofs, unsigned seed = 5) {
  std::mt19937 random(seed);
  std::vector<double> values(dofs.map()->n_owned());
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return {dofs.map(), values};
}

struct SmoothField {
  template <int Dim, class S>
  KOKKOS_FUNCTION Vec<Dim, S> operator()(const Vec<Dim, S>& x) const {
    Vec<Dim, S> v{};
    for (int d = 0; d < Dim; ++d) v[d] = sin(0.5 + d + x[d] - 1.5 * x[(d + 1) % Dim]);
    return v;
  }
};

/// The curl or the divergence of SmoothField.
template <bool Curl>
struct SmoothDerivative {
  template <int Dim>
  KOKKOS_FUNCTION auto operator()(const Vec<Dim>& x) const {
    Tensor<Dim> g{};
    for (int d = 0; d < Dim; ++d) {
      g[d][d] = cos(0.5 + d + x[d] - 1.5 * x[(d + 1) % Dim]);
      g[d][(d + 1) % Dim] = -1.5 * g[d][d];
    }
    if constexpr (Curl) {
      return detail::curl_of(g);
    } else {
      return trace(g);
    }
  }
};

template <class A, class B>
KOKKOS_INLINE_FUNCTION auto inner(const A& a, const B& b) {
  if constexpr (requires { a[0]; }) {
    return dot(a, b);
  } else {
    return a * b;
  }
}

/// (a D u, D v) + (b u, v), where D is the curl or the divergence. The load is that of SmoothField.
template <bool Curl>
struct Definite {
  physics::Coefficient<> a = 1, b = 1;

  template <class Point, class Function>
  KOKKOS_FUNCTION static auto derivative(const Point& qp, const Function& i) {
    if constexpr (Curl) {
      return qp.shape_curl(i);
    } else {
      return qp.shape_divergence(i);
    }
  }

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto value = SmoothField{}(qp.position());
      const auto slope = SmoothDerivative<Curl>{}(qp.position());
      for (auto i : cell.test_functions()) {
        const auto Dv = a[cell.id()] * qp.dV() * derivative(qp, i);
        const auto v = b[cell.id()] * qp.dV() * qp.shape_value(i);
        fe(i) += inner(Dv, slope) + dot(v, value);
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += inner(Dv, derivative(qp, j));
          Ke(i, j) += dot(v, qp.shape_value(j));
        }
      }
    }
  }
};

template <class Dofs>
constexpr bool has_curl = std::is_same_v<Dofs, Edges<Dofs::dim>>;

struct System {
  CsrMatrix<double> K;
  Vector<double> f;
};

/// The problem whose solution is SmoothField, with its values on the walls.
template <class Dofs>
System smooth_problem(const Dofs& dofs, const Definite<has_curl<Dofs>>& form = {}) {
  ConstraintHandler constraints(dofs);
  constraints.add(
      Dirichlet{"u", "walls", [](const Vec<Dofs::dim>& x) { return SmoothField{}(x); }});
  System system{allocate_matrix(dofs), allocate_vector(dofs)};
  Assembler(dofs).assemble(form, system.K, system.f);
  apply(constraints, system.K, system.f);
  return system;
}

}  // namespace cementite::test
