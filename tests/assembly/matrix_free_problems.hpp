#pragma once

// Problems that are written twice, as a physics and as an element routine, and their comparison.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cementite/fem/assembly/cells_view.hpp"
#include "cementite/fem/assembly/matrix_free.hpp"
#include "cementite/fem/elements/values.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// No two cells are alike, and their number fills no whole number of teams.
template <class Cell>
Grid<Cell> crooked_grid(std::vector<Index> counts = {7, 5, 1}) {
  counts.resize(Cell::dim);
  Grid<Cell> grid(generate_grid(context(), Cell::shape, counts));
  std::mt19937 random(5);
  std::uniform_real_distribution<double> shift(-0.03, 0.03);
  grid.transform_coordinates([&](Vec<Cell::dim> x) {
    for (int d = 0; d < Cell::dim; ++d) x[d] += shift(random);
    return x;
  });
  return grid;
}

template <class T>
Vector<T> random_vector(const DofHandlerBase& dofs) {
  std::mt19937 random(7);
  std::uniform_real_distribution<T> draw(-1, 1);
  std::vector<T> values(dofs.ndofs());
  for (T& value : values) value = draw(random);
  return Vector<T>(dofs.map(), values);
}

template <class T>
Vector<T> product(const LinearOperator<T>& A, const Vector<T>& x) {
  Vector<T> y(A.map());
  y.fill(std::numeric_limits<T>::quiet_NaN());
  A.apply(x, y);
  return y;
}

template <class T>
void expect_close(Vector<T> actual, const Vector<T>& expected, const char* what) {
  axpby(-1, expected, 1, actual);
  EXPECT_LT(norm(actual), 200 * std::numeric_limits<T>::epsilon() * norm(expected)) << what;
}

template <class T>
void expect_same_operator(const DofHandlerBase& dofs, const LinearOperator<T>& A,
                          const LinearOperator<T>& expected) {
  const auto x = random_vector<T>(dofs);
  expect_close(product(A, x), product(expected, x), "the product");
  expect_close(A.diagonal(), expected.diagonal(), "the diagonal");
  EXPECT_EQ(product(A, x).to_host(), product(A, x).to_host());
}

/// The operator of a physics, as this machine spreads it and as a GPU does, against a matrix.
template <class Rule = DefaultQuadrature, class T, class Dofs, class Physics>
void expect_matrix_free(const Dofs& dofs, const Physics& physics, const LinearOperator<T>& K) {
  expect_same_operator(dofs, MatrixFree<T>(dofs, physics, Rule{}), K);
  expect_same_operator(dofs, detail::MatrixFreeAccess::over_lanes<T, Rule>(dofs, physics), K);
}

/// The matrix of a routine, from the host's CellValues: it shares no kernel with the operators.
template <class T, class Cell, class Rule, class Interpolation, class Routine>
class HostMatrix final : public LinearOperator<T> {
 public:
  HostMatrix(const DofHandlerBase& dofs, const Routine& routine)
      : map_(dofs.map()), cell_dofs_(dofs.cell_dofs()), matrices_(dofs.grid().n_cells()) {
    const MeshData mesh = dofs.grid().to_host();
    for (std::size_t cell = 0; cell < matrices_.size(); ++cell) {
      Vec<Cell::dim> vertices[Cell::n_vertices];
      for (int v = 0; v < Cell::n_vertices; ++v) {
        const std::size_t node = mesh.cells[cell * Cell::n_vertices + v];
        std::copy_n(&mesh.coordinates[node * Cell::dim], Cell::dim, vertices[v].components);
      }
      routine(make_values<Values>(vertices), matrices_[cell]);
    }
  }

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override { return map_; }

  void apply(const Vector<T>& x, Vector<T>& y) const override {
    const auto in = x.to_host();
    y = sum_rows([&](Index, Index column) { return in[column]; });
  }
  [[nodiscard]] Vector<T> diagonal() const override {
    return sum_rows([](Index row, Index column) { return T(row == column); });
  }

 private:
  using Values = CellValues<Cell, Rule, double, Interpolation>;
  static constexpr int n = Values::n_dofs;

  template <class Factor>
  [[nodiscard]] Vector<T> sum_rows(const Factor& factor) const {
    std::vector<double> sums(map_->n_owned());
    for (std::size_t cell = 0; cell < matrices_.size(); ++cell) {
      const Index* dofs = &cell_dofs_[cell * n];
      for (int k = 0; k < n * n; ++k) {
        sums[dofs[k / n]] += matrices_[cell](k / n, k % n) * factor(dofs[k / n], dofs[k % n]);
      }
    }
    return Vector<T>(map_, std::vector<T>(sums.begin(), sums.end()));
  }

  std::shared_ptr<const IndexMap> map_;
  std::vector<Index> cell_dofs_;
  std::vector<ElementMatrix<Values>> matrices_;
};

template <class Problem, class Cell, class Interpolation, class Rule = DefaultQuadrature,
          class T = double>
void expect_agreement(const std::vector<Index>& counts = {7, 5, 1}) {
  SCOPED_TRACE(detail::text(name(Cell::shape), " of order ", +Interpolation::order));
  const DofHandler dofs(crooked_grid<Cell>(counts), Field{"u", Interpolation{}});
  using Routine = typename Problem::Routine;
  expect_matrix_free<Rule>(dofs, Problem{},
                           HostMatrix<T, Cell, Rule, Interpolation, Routine>(dofs, {}));
}

/// Advection, in both its forms, reaction and diffusion, with coefficients that vary in space.
struct Transport {
  template <int Dim, class T>
  KOKKOS_INLINE_FUNCTION static Vec<Dim, T> wind(Vec<Dim, T> x) {
    for (int d = 0; d < Dim; ++d) x[d] += T(d + 1);
    return x;
  }

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Value& u,
                                  const Gradient& grad_u) const {
    const auto x = qp.position();
    return Flux{dot(wind(x), grad_u) + (3.0 + x[0]) * u, (1 + dot(x, x)) * grad_u - u * x};
  }

  struct Routine {
    template <class Cell, class Matrix>
    KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
      for (const auto qp : cell.quadrature_points()) {
        const auto x = qp.position();
        for (const auto i : cell.test_functions()) {
          for (const auto j : cell.trial_functions()) {
            const auto v = qp.shape_value(i);
            const auto u = qp.shape_value(j);
            Ke(i, j) += (v * dot(wind(x), qp.shape_gradient(j)) + (3 + x[0]) * v * u +
                         (1 + dot(x, x)) * dot(qp.shape_gradient(i), qp.shape_gradient(j)) -
                         u * dot(x, qp.shape_gradient(i))) *
                        qp.dV();
          }
        }
      }
    }
  };
};

struct Elasticity {
  static constexpr bool symmetric = true;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    const auto one = identity<Cell::dim, typename Cell::Scalar>();
    return Flux{Absent{}, 2 * trace(grad_u) * one + 3 * cementite::symmetric(grad_u)};
  }

  struct Routine {
    template <class Cell, class Matrix>
    KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
      for (const auto qp : cell.quadrature_points()) {
        for (const auto i : cell.test_functions()) {
          for (const auto j : cell.trial_functions()) {
            Ke(i, j) += (2 * qp.shape_divergence(i) * qp.shape_divergence(j) +
                         3 * ddot(qp.shape_symmetric_gradient(i), qp.shape_symmetric_gradient(j))) *
                        qp.dV();
          }
        }
      }
    }
  };
};

/// Two components that feed each other unequally, with no gradient part.
struct Exchange {
  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value& u,
                                  const Gradient&) const {
    return Flux{Vec<2>{2.0 * u[0] - u[1], 3.0 * u[1] + 5.0 * u[0]}, Absent{}};
  }

  struct Routine {
    template <class Cell, class Matrix>
    KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
      const Tensor<2> rates{Vec<2>{2, -1}, Vec<2>{5, 3}};
      for (const auto qp : cell.quadrature_points()) {
        for (const auto i : cell.test_functions()) {
          for (const auto j : cell.trial_functions()) {
            Ke(i, j) += dot(qp.shape_value(i), dot(rates, qp.shape_value(j))) * qp.dV();
          }
        }
      }
    }
  };
};

}  // namespace cementite::test
