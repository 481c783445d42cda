#pragma once

// The filter that solves a Helmholtz equation (Lazarov and Sigmund, 2011).

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/optimization/cell_filter.hpp"
#include "cementite/fem/physics/conduction.hpp"
#include "cementite/fem/physics/loads.hpp"
#include "cementite/fem/physics/mass.hpp"
#include "cementite/fem/post/integrate.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"

namespace cementite {
namespace detail {

struct ValueOfField {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(u);
  }
};

}  // namespace detail

/// F x is each cell's mean of the p for which p - (r² / 12) Δp = x, with no flux through the
/// boundary. It smooths about as much as a RadiusFilter of the same radius r, keeps the integral,
/// and costs no more for a large radius. Its kernels are compiled for the grid's type.
template <class GridType>
class PdeFilter final : public CellFilter {
 public:
  /// Collective. Throws an InputError unless the radius is positive and finite.
  PdeFilter(const GridType& grid, double radius)
      : CellFilter(grid, radius),
        dofs_(grid, Field{"filtered", Lagrange<1>{}}),
        cells_(dofs_),
        matrix_(allocate_matrix(dofs_)),
        hanging_nodes_(assemble(radius)),
        solver_(matrix_, {.solver = Solver::cg}) {}

 private:
  using Dofs = DofHandler<GridType, Lagrange<1>>;

  RhsData<double> assemble(double radius) {
    cells_.assemble(physics::Conduction{radius * radius / 12}, matrix_);
    cells_.add(physics::Mass{}, matrix_);
    return cementite::apply(ConstraintHandler(dofs_), matrix_);
  }

  // With the volumes V, the product V F is symmetric, so the transpose is V F / V.
  void filter(CellData<double>& values, bool transposed) const override {
    if (transposed) scale_by_volumes(values, true);
    values.update_ghosts();
    auto source = allocate_vector(dofs_), smooth = allocate_vector(dofs_);
    cells_.assemble(physics::Source{values}, source);
    apply_rhs(hanging_nodes_, source);
    solver_.solve(source, smooth);
    values = integrate_by_cell(dofs_, detail::ValueOfField{smooth.view()});
    if (!transposed) scale_by_volumes(values, true);
  }

  Dofs dofs_;
  decltype(Assembler(std::declval<const Dofs&>())) cells_;
  CsrMatrix<double> matrix_;
  RhsData<double> hanging_nodes_;
  mutable LinearSolver<double> solver_;
};

}  // namespace cementite
