#include "multigrid/problems.hpp"

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/elements/lagrange.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "support/any.hpp"
#include "support/stokes.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

struct Diffusion {
  CellDataView<const double> k;
  double reaction;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto flux = k[cell.id()] * qp.dV() * qp.shape_gradient(i);
        const double value = reaction * qp.dV() * qp.shape_value(i);
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += dot(flux, qp.shape_gradient(j)) + value * qp.shape_value(j);
        }
      }
    }
  }
};

struct Elasticity {
  CellDataView<const double> k;
  double lambda;  // with a shear modulus of 1

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto stress = k[cell.id()] * qp.dV() *
                            (lambda * qp.shape_divergence(i) * identity<Cell::dim>() +
                             2 * qp.shape_symmetric_gradient(i));
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

template <class Dofs, class Routine>
CsrMatrix<> held_matrix(const Dofs& dh, const Routine& routine, const Setting& setting) {
  ConstraintHandler ch(dh);
  if (!setting.held.empty()) ch.add(Dirichlet{"u", setting.held, 0.0});
  CsrMatrix<> K = setting.blocks ? allocate_block_matrix(dh) : allocate_matrix(dh);
  Assembler(dh).assemble(routine, K);
  auto f = allocate_vector(dh);
  apply(ch, K, f);
  return K;
}

template <int Dim, int Components, class Routine>
CsrMatrix<> matrix_on(const GridBase& grid, const Setting& setting, double coefficient) {
  const auto k = setting.stiffness.empty() ? CellData<double>(grid, 1.0)
                                           : CellData<double>(grid, setting.stiffness);
  return held_matrix(any_dofs<Dim, Components>(grid, setting.order), Routine{k.view(), coefficient},
                     setting);
}

}  // namespace

CsrMatrix<> diffusion(const GridBase& grid, const Setting& setting) {
  return grid.dimension() == 2 ? matrix_on<2, 1, Diffusion>(grid, setting, setting.reaction)
                               : matrix_on<3, 1, Diffusion>(grid, setting, setting.reaction);
}

CsrMatrix<> elasticity(const GridBase& grid, const Setting& setting) {
  return grid.dimension() == 2 ? matrix_on<2, 2, Elasticity>(grid, setting, setting.lambda)
                               : matrix_on<3, 3, Elasticity>(grid, setting, setting.lambda);
}

CsrMatrix<> stokes(Index n) {
  const DofHandler dh(generate_grid<Triangle>(context(), {n, n}), Field{"u", Lagrange<2, 2>{}},
                      Field{"p", Lagrange<1>{}});
  return held_matrix(dh, test::Stokes{}, {.held = {"left", "top", "bottom"}});
}

}  // namespace cementite::test
