#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/solvers/amg_options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {

namespace detail {

/// Why Amg cannot take K, as in "K has several fields"; else empty. This costs no pass over K.
template <class T>
std::string objection_to_amg(const LinearOperator<T>& K);
}  // namespace detail

/// One cycle of smoothed-aggregation multigrid, set up and run on the device, with the same bits
/// on every run. It is symmetric positive definite if K is.
///
/// From K's dof handler, which must have one field, it takes the rigid-body modes and, for a
/// higher order, a first coarse level of order 1. It refers to K. A LinearSolver updates it when
/// K's values have changed. If an operator that has no entries couples more than the
/// dofs of a cell, as under periodic constraints, the constructor throws an InputError.
template <class T = double>
class Amg final : public Preconditioner<T> {
 public:
  /// `modes` are the vectors that K nearly annihilates: at most 8, the constant ones first.
  explicit Amg(const LinearOperator<T>& K, const AmgOptions& options = {},
               const std::vector<Vector<T>>& modes = {});
  explicit Amg(const LinearOperator<T>&&, const AmgOptions& = {},
               const std::vector<Vector<T>>& = {}) = delete;

  void apply(const Vector<T>& r, Vector<T>& z) const override;

  /// Keeps the aggregates and all patterns, unless K has another pattern.
  void update(const LinearOperator<T>& K) override;

  [[nodiscard]] std::string description() const override;

  /// The unknowns of each level, from the finest on.
  [[nodiscard]] std::vector<GlobalIndex> level_sizes() const;

  /// The entries of all levels' matrices, over those of the finest that is stored.
  [[nodiscard]] double operator_complexity() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cementite
