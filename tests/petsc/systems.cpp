#include "petsc/systems.hpp"

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "support/any.hpp"

namespace cementite::test {
namespace {

struct Heat {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto gradient = qp.shape_gradient(i) * qp.dV();
        for (auto j : cell.trial_functions()) Ke(i, j) += dot(gradient, qp.shape_gradient(j));
        fe(i) += qp.shape_value(i) * qp.dV();
      }
    }
  }
};

// A solid under a body force. With no stiffness and on facets, that is a traction.
struct Solid {
  Vec<3> force;
  double lambda = 0;
  double mu = 0;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto strain = qp.shape_symmetric_gradient(i) * (2 * mu * qp.dV());
        const double swelling = qp.shape_divergence(i) * lambda * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) +=
              ddot(strain, qp.shape_symmetric_gradient(j)) + swelling * qp.shape_divergence(j);
        }
        fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
      }
    }
  }
};

struct Stokes {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto q : cell.test_functions(field<1>)) {
        const double weight = -qp.shape_value(q) * qp.dV();
        for (auto u : cell.trial_functions(field<0>)) Ke(q, u) += weight * qp.shape_divergence(u);
      }
      for (auto v : cell.test_functions(field<0>)) {
        const double weight = -qp.shape_divergence(v) * qp.dV();
        for (auto p : cell.trial_functions(field<1>)) Ke(v, p) += weight * qp.shape_value(p);
        for (auto u : cell.trial_functions(field<0>)) {
          Ke(v, u) += ddot(qp.shape_symmetric_gradient(v), qp.shape_gradient(u)) * qp.dV();
        }
      }
    }
  }
};

System constrained(const DofHandlerBase& dofs, const ConstraintHandler& ch, CsrMatrix<double> K,
                   const Vector<double>& load) {
  System system{dofs, std::move(K), load, load};
  apply(ch, system.K, system.f);
  return system;
}

}  // namespace

System heated_cube(Index cells, bool held) {
  const auto dh = any_dofs<3>(generate_grid(context(), Shape::hexahedron, {cells}), 1);
  ConstraintHandler ch(dh);
  if (held) ch.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Heat{}, K, f);
  return constrained(dh, ch, K, f);
}

System cantilever(Index across, int order, bool blocks, bool held) {
  const auto dh = any_dofs<3, 3>(
      generate_grid(context(), Shape::hexahedron, {4 * across, across, across}, {0}, {4, 1, 1}),
      order);
  ConstraintHandler ch(dh);
  if (held) ch.add(Dirichlet{"u", "left", 0.0});
  auto K = blocks ? allocate_block_matrix(dh) : allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Solid{{0, 0, -1}, 2e5 * 0.3 / (1.3 * 0.4), 2e5 / 2.6}, K, f);
  FacetAssembler(dh, "right").add(Solid{{1, 3, -10}}, K, f);
  return constrained(dh, ch, K, f);
}

System channel(Index cells) {
  const AnyDofs<2, 2, 1> dh(Grid<AnyCell<2>>(generate_grid(context(), Shape::triangle, {cells})),
                            {"u", {Family::lagrange, 2}}, {"p", {Family::lagrange, 1}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"top", "bottom"}, 0.0});
  ch.add(Dirichlet{"u", "left", Vec<2>{1, 0}});
  auto K = allocate_matrix(dh);
  Assembler(dh).assemble(Stokes{}, K);
  return constrained(dh, ch, K, allocate_vector(dh));
}

template <class T>
CsrMatrix<T> detached(const CsrMatrix<double>& K, int block_size) {
  const HostRows<double> rows = to_rows(K);
  const HostRows<T> copy{rows.offsets, rows.columns, {rows.values.begin(), rows.values.end()}};
  return matrix_from_rows(context(), copy, block_size);
}

template CsrMatrix<float> detached(const CsrMatrix<double>&, int);
template CsrMatrix<double> detached(const CsrMatrix<double>&, int);

double distance(const Vector<double>& u, const Vector<double>& expected) {
  Vector<double> difference(expected.map(), u.to_host());
  axpby(-1, expected, 1, difference);
  return norm(difference) / norm(expected);
}

}  // namespace cementite::test
