#pragma once

// The algebraic multigrid (AMG) preconditioner.

#include <memory>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {

namespace detail {

/// Returns the reason why Amg cannot take K, such as "K has several fields", or an empty string if
/// it can. Does not read K's values.
template <class T>
std::string objection_to_amg(const LinearOperator<T>& K);
}  // namespace detail

/// A preconditioner that applies one cycle of smoothed-aggregation multigrid. The set-up and the
/// cycle run on the device and give bitwise identical results on every run. The cycle is symmetric
/// positive definite if K is.
///
/// If K has a dof handler, the handler must have one field. A solid then gets its rigid-body modes
/// as the near null space, and a field of higher order is first coarsened to order 1 (p-multigrid).
/// An edge or a face element gets the auxiliary-space method of Hiptmair and Xu, and takes no
/// modes.
///
/// The preconditioner refers to K, which must outlive it. A LinearSolver calls `update` when K's
/// values have changed.
template <class T = double>
class Amg final : public Preconditioner<T> {
 public:
  /// Builds the hierarchy for K. `modes` span the near null space, the vectors that K maps almost
  /// to zero. Give at most 8, with the constant ones first. The default is the rigid-body modes for
  /// a solid, and otherwise a constant for each component.
  ///
  /// Throws an InputError if K has several fields, an option is out of range, or the modes are too
  /// many or do not have K's index map. An operator with no stored entries is also refused unless
  /// its field has nodes at the vertices and at most 8 components, and it couples only dofs that
  /// share a cell, which rules out periodic and affine constraints.
  explicit Amg(const LinearOperator<T>& K, const AmgOptions& options = {},
               const std::vector<Vector<T>>& modes = {});
  explicit Amg(const LinearOperator<T>&&, const AmgOptions& = {},
               const std::vector<Vector<T>>& = {}) = delete;

  /// Runs one cycle on K z = r, starting from z = 0. Throws an InputError if r and z are the same
  /// vector or do not have K's index map, if K has been destroyed, or if the last `update` failed.
  void apply(const Vector<T>& r, Vector<T>& z) const override;

  /// Recomputes the levels' values from K, and keeps the aggregates and all sparsity patterns. The
  /// whole set-up is repeated if K has a different pattern or different constrained rows, or if
  /// over 5% of a level's nodes had no strong coupling in the previous K. Throws an InputError if K
  /// has a different index map, or if the constructor would refuse K.
  void update(const LinearOperator<T>& K) override;

  /// Returns a summary such as "AMG (3 levels, complexity 1.20)".
  [[nodiscard]] std::string description() const override;

  /// Returns the global number of unknowns on each level, finest first.
  [[nodiscard]] std::vector<GlobalIndex> level_sizes() const;

  /// Returns the number of matrix entries on all levels, divided by the number on the finest level
  /// that stores a matrix.
  [[nodiscard]] double operator_complexity() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
