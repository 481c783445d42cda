#pragma once

// The multigrid preconditioner for a physics whose matrix is too large to store.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/assembly/matrix_free.hpp"
#include "cementite/fem/solvers/multigrid/geometric/coarse_physics.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {
namespace detail {

/// Why geometric multigrid cannot take a dof handler, or an empty string if it can.
std::string objection_to_geometric_multigrid(const DofHandlerBase& dofs);

/// Assembles the first coarse level.
using CoarseAssembly = std::function<void(const Children&, CsrMatrix<double>&)>;

/// Returns the function that makes the CoarseAssembly of a coarse handler.
template <class CoarseDofs, class Physics>
std::function<CoarseAssembly(const DofHandlerBase&)> coarse_assembly(const Physics& physics) {
  return [physics](const DofHandlerBase& coarse) -> CoarseAssembly {
    const Assembler cells{CoarseDofs(coarse)};
    const auto bytes =
        to_device(coarse.context().space(), "Cementite::GeometricMultigrid::physics",
                  std::span(reinterpret_cast<const char*>(&physics), sizeof(Physics)));
    return [cells, bytes](const Children& children, CsrMatrix<double>& K) {
      const auto* on_device = reinterpret_cast<const Physics*>(bytes.data());
      cells.assemble(CoarseRoutine<Physics>{{{on_device, children}}}, K);
    };
  };
}

}  // namespace detail

/// A preconditioner that applies one multigrid cycle in mixed precision, and stores no matrix of
/// the finest level. That level is smoothed matrix-free, in float. The next has order 1, on the
/// same grid if the field has a higher order, and otherwise on the grid that `refine` started from.
/// Each earlier grid gives one more level, and smoothed aggregation those below. The coarse
/// matrices are computed in double, so that they keep contrasts that float would round away.
///
/// The cycle is symmetric positive definite if the physics is, and gives the same bits on every
/// run. It keeps a copy of the physics. A LinearSolver calls `update` when the operator has
/// changed.
class GeometricMultigrid final : public Preconditioner<double> {
 public:
  /// K is the operator of the physics on `dofs` with the rule, as `constrain` has returned it if
  /// there are constraints.
  ///
  /// Throws an InputError unless `suits(dofs)`, or if K belongs to another dof handler.
  template <class GridType, class Interpolation, class Physics,
            detail::IsRule Rule = DefaultQuadrature>
  GeometricMultigrid(const LinearOperator<double>& K,
                     const DofHandler<GridType, Interpolation>& dofs, const Physics& physics,
                     const Rule& rule = {})
      : GeometricMultigrid(
            K, dofs, MatrixFree<float>(dofs, physics, rule),
            detail::coarse_assembly<DofHandler<GridType, Lagrange<1, Interpolation::n_components>>>(
                physics)) {}

  /// Whether the handler has one continuous nodal field on all cells, without hanging nodes, and
  /// either its order is above 1 or `refine` has made its grid.
  [[nodiscard]] static bool suits(const DofHandlerBase& dofs) {
    return detail::objection_to_geometric_multigrid(dofs).empty();
  }

  /// Runs one cycle on K z = r, starting from z = 0. Throws an InputError if r and z are the same
  /// vector or do not have K's index map.
  void apply(const Vector<double>& r, Vector<double>& z) const override;

  /// Has the next cycle recompute the levels from the data of the physics, in the same patterns.
  /// The whole set-up is repeated if K has other constraints, or the grid's nodes have moved.
  void update(const LinearOperator<double>& K) override;

  /// Returns a summary such as "geometric multigrid (5 levels)".
  [[nodiscard]] std::string description() const override;

  /// Returns the global number of unknowns on each level, finest first.
  [[nodiscard]] std::vector<GlobalIndex> level_sizes() const;

 private:
  GeometricMultigrid(const LinearOperator<double>& K, const DofHandlerBase& dofs,
                     MatrixFree<float> fine,
                     std::function<detail::CoarseAssembly(const DofHandlerBase&)> make_assembly);

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
