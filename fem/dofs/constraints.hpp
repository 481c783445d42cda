#pragma once

// The constraint handler, and the functions that impose its constraints on matrices, vectors and
// operators.
//
// Together the constraints say u = C u + g, where C reads only free dofs. A constrained dof is
// either prescribed by a Dirichlet condition, or dependent on master dofs through a multi-point
// constraint, which is affine, periodic or a tie. In a parallel run the functions that apply
// constraints are collective, and they throw an InputError if their arguments belong to different
// dof handlers.

#include <cstdint>
#include <memory>
#include <vector>

#include "cementite/fem/dofs/affine.hpp"
#include "cementite/fem/dofs/dirichlet.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/dofs/field_dofs.hpp"
#include "cementite/fem/dofs/periodic.hpp"
#include "cementite/fem/dofs/tie.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {
namespace detail {
struct ConstraintAccess;
template <class T>
struct AppliedConstraints;
}  // namespace detail

/// A view of the constraints u = C u + g, for a kernel to capture by value. Dofs have their local
/// numbers. The view is valid until the handler is destroyed or a constraint is added.
struct ConstraintView {
  const std::uint8_t* constrained = nullptr;  ///< [dof]: 1 if prescribed or dependent, else 0
  const double* values = nullptr;             ///< [dof]: g, which is 0 on free dofs
  const Index* mpc_offsets = nullptr;         ///< [dof + 1]; null if no dof is dependent
  const AffineTerm* mpc_terms = nullptr;      ///< [term]

  /// A range of terms, for a range-based for loop.
  struct Terms {
    const AffineTerm* first;
    const AffineTerm* last;

    [[nodiscard]] CEMENTITE_INLINE const AffineTerm* begin() const { return first; }
    [[nodiscard]] CEMENTITE_INLINE const AffineTerm* end() const { return last; }
    [[nodiscard]] CEMENTITE_INLINE bool empty() const { return first == last; }
  };

  /// For a constrained dof, returns its free masters with their weights: its row of C. For a free
  /// dof, returns the dofs that depend on it: its column of C, without the diagonal.
  ///
  /// In a parallel run only owned dofs have terms, and a term's number from n_local() on stands for
  /// a dof of another part.
  [[nodiscard]] CEMENTITE_INLINE Terms ties(Index dof) const {
    if (mpc_offsets == nullptr) return {nullptr, nullptr};
    return {mpc_terms + mpc_offsets[dof], mpc_terms + mpc_offsets[dof + 1]};
  }
};

/// Collects Dirichlet, affine and periodic constraints and ties, and holds them on the device. A
/// copy is cheap and refers to the same handler. There is no closing step. If `add` throws, the
/// handler is unchanged.
///
/// The dofs of hanging nodes are dependent from the start. A Dirichlet condition that reaches such
/// a node prescribes its masters instead, so that the field stays continuous. The grid's own
/// ties hold from the start too; the constructor throws an InputError if a field cannot take them.
class ConstraintHandler {
 public:
  explicit ConstraintHandler(const DofHandlerBase& dofs);

  /// Adds a Dirichlet condition. Where Dirichlet conditions and affine constraints overlap, the one
  /// added later wins. Collective.
  ///
  /// Throws an InputError for an unknown field, set or component, a set that is empty or reaches
  /// none of the field's dofs, a value of the wrong size or that is not finite, or a field of order
  /// 0.
  void add(const Dirichlet& condition);

  /// Adds affine constraints, in global dof numbers. Throws an InputError for a dof out of range, a
  /// weight or constant that is not finite, a cycle of dependencies, or a `dof` that hangs.
  ///
  /// Not collective: parts may add different constraints, and all of them hold on every part. In a
  /// parallel run they are exchanged and checked only when the handler is next used.
  void add(const AffineConstraint& constraint);
  void add(const std::vector<AffineConstraint>& constraints);

  /// Adds a periodic condition, before or after the other constraints. The periodic partners of a
  /// prescribed dof become dependent on it. Collective.
  ///
  /// Throws an InputError for an invalid field, set or member of the condition, a node without a
  /// partner, or a jump that contradicts other constraints.
  void add(const Periodic& condition);

  /// Adds a tie, before or after the other constraints, which keep their dofs. It replaces an
  /// earlier tie of the same field, sets and components. Collective.
  ///
  /// Throws an InputError for an invalid field, set or member, if the tie ties nothing, or if nodes
  /// hang on the dependent surface.
  void add(const Tie& tie);

  /// Evaluates the time-dependent values and jumps at `time`. The initial time is 0. Collective.
  /// Throws an InputError, and keeps the old values, if the time or a value is not finite or if the
  /// jumps contradict each other.
  void update(double time);
  [[nodiscard]] double time() const;

  [[nodiscard]] const DofHandlerBase& dof_handler() const;

  /// The number of prescribed and dependent dofs, summed over all parts. Collective.
  [[nodiscard]] GlobalIndex n_constrained() const;

  /// Returns the local numbers of the constrained dofs that this part owns, ascending. Collective.
  [[nodiscard]] std::vector<Index> constrained_dofs() const;

  /// Returns a view for kernels. Collective.
  [[nodiscard]] ConstraintView view() const;

 private:
  struct State;
  std::shared_ptr<State> state_;

  friend struct detail::ConstraintAccess;
};

/// Condenses the system K u = f: f becomes C^T (f - K g), and K becomes C^T K C, so a symmetric K
/// stays symmetric. Each constrained dof d then gets K_dd = m and f_d = m g_d, where m is the mean
/// magnitude of the original diagonal.
///
/// K remembers the constraints, so `solve` fills in the dependent dofs, and repeating the call
/// changes nothing. Throws an InputError if K's pattern lacks entries of C^T K C, if K was
/// constrained with other constraints, or if f cannot be constrained to match K, as when f already
/// holds the prescribed values of another time or matrix.
template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f);

/// Sets u = C u + g: prescribed dofs get their values, and dependent dofs are computed from their
/// masters.
template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u);

/// `apply` with g = 0, for a correction such as a Newton step to a u that already satisfies the
/// constraints.
template <class T>
void apply_zero(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& r);

/// Replaces the residual r by C^T r: each dependent entry is added to its masters with their
/// weights, and the constrained entries become 0. A correction that `solve` has returned is left
/// unchanged.
template <class T>
void apply_zero(const ConstraintHandler& constraints, Vector<T>& r);

/// The constrained columns that `apply` removed from a matrix, which `apply_rhs` needs for K g.
template <class T = double>
struct RhsData {
  std::shared_ptr<const detail::AppliedConstraints<T>> applied;
};

/// Constrains only K, and returns the data with which `apply_rhs` constrains any number of loads.
template <class T>
RhsData<T> apply(const ConstraintHandler& constraints, CsrMatrix<T>& K);

/// Constrains f as `apply` would, with the prescribed values at the handler's current time. Throws
/// an InputError if constraints were added after the matrix was constrained, or if f already holds
/// the prescribed values of another time or matrix.
template <class T>
void apply_rhs(const RhsData<T>& data, Vector<T>& f);

/// Returns the forces that the constraints exert: `residual` = K u - f on the prescribed, dependent
/// and master dofs, and 0 elsewhere. Hanging dofs pass theirs on to their masters. `resultant` sums
/// them over a set. Throws an InputError if constraints have been applied to the residual.
template <class T>
[[nodiscard]] Vector<T> reactions(const ConstraintHandler& constraints, const Vector<T>& residual);

/// As above, computing the residual from K, u and f. K may be as it was assembled, or as `apply`
/// has left it, which saves the rows that are needed. f must be as it was before `apply`.
///
/// Throws an InputError if f is constrained, if those rows of K have changed since `apply`, or if
/// none were saved: after `apply_zero` or `constrain`, or with a constraint on very many masters.
template <class T>
[[nodiscard]] Vector<T> reactions(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                                  const Vector<T>& u, const Vector<T>& f);

/// Returns the force on each Dirichlet condition, as [condition, in the order of addition]
/// [component of its field]: the sum of `forces` over the dofs at which that condition has won, so
/// that each dof counts once. A dependent dof passes its force on to its prescribed masters, with
/// their weights. A component that a condition leaves free gets 0, and a condition on an edge or a
/// face field has no components. Collective.
template <class T>
[[nodiscard]] std::vector<std::vector<double>> resultants(const ConstraintHandler& constraints,
                                                          const Vector<T>& forces);

/// The operator that `apply` would make of the matrix of an operator A, evaluated as C^T A C plus m
/// on the constrained diagonal. Constraints that are added later do not affect it. It holds a
/// reference to A, and throws if it is used after A has been destroyed.
template <class T = double>
class ConstrainedOperator final : public LinearOperator<T> {
 public:
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override;
  void apply(const Vector<T>& x, Vector<T>& y) const override;

  /// Returns an approximate diagonal. A master's entry omits the couplings between the master and
  /// its dependent dofs, and those among the dependent dofs.
  [[nodiscard]] Vector<T> diagonal() const override;

 private:
  struct State;
  ConstrainedOperator(const ConstraintHandler& constraints, const LinearOperator<T>& A);

  std::shared_ptr<const detail::AppliedConstraints<T>> applied_;
  std::shared_ptr<State> state_;

  friend struct detail::ConstraintAccess;
  template <class U>
  friend ConstrainedOperator<U> constrain(const ConstraintHandler&, const LinearOperator<U>&,
                                          Vector<U>&);
  template <class U>
  friend void apply_rhs(const ConstrainedOperator<U>&, Vector<U>&);
};

/// `apply` for an operator without stored entries. Constrains f, leaves A unchanged, and returns
/// the constrained operator. Throws an InputError if A is constrained already.
template <class T>
[[nodiscard]] ConstrainedOperator<T> constrain(const ConstraintHandler& constraints,
                                               const LinearOperator<T>& A, Vector<T>& f);

/// Deleted, because the result would refer to a temporary. Keep A in a variable.
template <class T>
void constrain(const ConstraintHandler&, const LinearOperator<T>&&, Vector<T>&) = delete;

/// Constrains another f as `constrain` did, with the prescribed values at the handler's current
/// time. Throws as the overload for RhsData does.
template <class T>
void apply_rhs(const ConstrainedOperator<T>& constrained, Vector<T>& f);

}  // namespace cementite
