#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cementite/fem/dofs/affine.hpp"
#include "cementite/fem/dofs/dirichlet.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/dofs/field_dofs.hpp"
#include "cementite/fem/dofs/periodic.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {
namespace detail {
struct ConstraintAccess;
template <class T>
struct AppliedConstraints;
}  // namespace detail

/// The constraints u = C u + g for a kernel: copy it in by value. It is valid while the handler
/// lives and nothing is added to it.
struct ConstraintView {
  const std::uint8_t* constrained = nullptr;  ///< [dof]: 1 if prescribed or tied, else 0
  const double* values = nullptr;             ///< [dof]: g, which is 0 if free
  const Index* tie_offsets = nullptr;         ///< null if no dof is tied
  const AffineTerm* tie_terms = nullptr;

  struct Terms {
    const AffineTerm* first;
    const AffineTerm* last;

    [[nodiscard]] CEMENTITE_INLINE const AffineTerm* begin() const { return first; }
    [[nodiscard]] CEMENTITE_INLINE const AffineTerm* end() const { return last; }
    [[nodiscard]] CEMENTITE_INLINE bool empty() const { return first == last; }
  };

  /// For a constrained dof, the free ones that it follows; for a free one, those that follow it.
  /// On several parts only owned dofs have any, and numbers from n_local() on are other parts'.
  [[nodiscard]] CEMENTITE_INLINE Terms ties(Index dof) const {
    if (tie_offsets == nullptr) return {nullptr, nullptr};
    return {tie_terms + tie_offsets[dof], tie_terms + tie_offsets[dof + 1]};
  }
};

/// Which dofs are prescribed or tied to others, on the device. Copies are cheap and are the same
/// handler. There is no closing step, and a condition that is refused changes nothing.
class ConstraintHandler {
 public:
  explicit ConstraintHandler(const DofHandlerBase& dofs);

  /// Where Dirichlet conditions and affine constraints overlap, the later one wins.
  void add(const Dirichlet& condition);

  /// Dofs have their global numbers. Parts need not add the same ones: all hold, and are checked
  /// when the handler is next used.
  void add(const AffineConstraint& constraint);
  void add(const std::vector<AffineConstraint>& constraints);

  /// Holds beside the others, in any order: the partners of a prescribed dof follow it.
  void add(const Periodic& condition);

  /// Evaluates the functions of (x, t) anew. The time is 0 at first.
  void update(double time);
  [[nodiscard]] double time() const;

  [[nodiscard]] const DofHandlerBase& dof_handler() const;

  /// Prescribed or tied, over all parts.
  [[nodiscard]] GlobalIndex n_constrained() const;

  /// A host copy of this part's constrained dofs, ascending.
  [[nodiscard]] std::vector<Index> constrained_dofs() const;

  [[nodiscard]] ConstraintView view() const;

 private:
  struct State;
  std::shared_ptr<State> state_;

  friend struct detail::ConstraintAccess;
};

/// Makes K u = f obey u = C u + g, and keeps K symmetric if it was: f becomes C^T (f - K g), K
/// becomes C^T K C, and each constrained dof d gets K_dd = m and f_d = m g_d, where m was the mean
/// magnitude of K's diagonal. K remembers this, so `solve` fills in the tied dofs, and a second
/// call changes nothing or is an InputError.
template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f);

/// Gives the constrained dofs of u their values: prescribed, or from the dofs that they follow.
template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u);

/// `apply` with g = 0, for the correction of a u that obeys the constraints already.
template <class T>
void apply_zero(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& r);

/// What that does to a residual: tied dofs pass their share on, and constrained ones become 0.
template <class T>
void apply_zero(const ConstraintHandler& constraints, Vector<T>& r);

/// The constrained columns that `apply` took out of a matrix.
template <class T = double>
struct RhsData {
  std::shared_ptr<const detail::AppliedConstraints<T>> applied;
};

/// `apply` for the matrix alone, whose right-hand sides then go through `apply_rhs`.
template <class T>
RhsData<T> apply(const ConstraintHandler& constraints, CsrMatrix<T>& K);

/// Does to f what `apply` would, with the values of the handler's present time.
template <class T>
void apply_rhs(const RhsData<T>& data, Vector<T>& f);

/// The forces that the constraints exert: a residual K u - f that no constraint was applied to, on
/// the dofs that are prescribed, tied or followed, and 0 on the rest. `resultant` adds them up.
template <class T>
[[nodiscard]] Vector<T> reactions(const ConstraintHandler& constraints, const Vector<T>& residual);

/// The same from K and f as they were before `apply`; others are an InputError.
template <class T>
[[nodiscard]] Vector<T> reactions(const ConstraintHandler& constraints, const LinearOperator<T>& K,
                                  const Vector<T>& u, const Vector<T>& f);

/// What `apply` would make of an operator's matrix. It refers to that operator.
/// Conditions that are added later do not change it.
template <class T = double>
class ConstrainedOperator final : public LinearOperator<T> {
 public:
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override;
  void apply(const Vector<T>& x, Vector<T>& y) const override;

  /// Leaves out what a dof gains from entries between it and its followers, or among those.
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

/// `apply` for an operator that has no entries to change: changes f, and leaves A as it is.
template <class T>
[[nodiscard]] ConstrainedOperator<T> constrain(const ConstraintHandler& constraints,
                                               const LinearOperator<T>& A, Vector<T>& f);

/// The result would refer to a temporary: keep A in a variable.
template <class T>
void constrain(const ConstraintHandler&, const LinearOperator<T>&&, Vector<T>&) = delete;

/// Does to another f what `constrain` did, with the values of the handler's present time.
template <class T>
void apply_rhs(const ConstrainedOperator<T>& constrained, Vector<T>& f);

}  // namespace cementite
