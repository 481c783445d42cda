#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cementite/fem/dofs/dirichlet.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

/// The constraints for a kernel: copy it in by value. It does not keep the handler alive.
struct ConstraintView {
  const std::uint8_t* constrained = nullptr;  ///< [dof]: 1 or 0
  const double* values = nullptr;             ///< [dof]: the prescribed value, 0 if free
};

/// Which dofs are prescribed, and to what, on the device. Copies are cheap and are the same
/// handler.
class ConstraintHandler {
 public:
  explicit ConstraintHandler(const DofHandlerBase& dofs);

  /// Takes effect at once. Where conditions overlap the later one wins; one that is refused
  /// changes nothing.
  void add(const Dirichlet& condition);

  [[nodiscard]] const DofHandlerBase& dof_handler() const;

  /// Over all parts.
  [[nodiscard]] GlobalIndex n_constrained() const;

  /// A host copy of this part's constrained dofs, ascending.
  [[nodiscard]] std::vector<Index> constrained_dofs() const;

  [[nodiscard]] ConstraintView view() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Makes K u = f yield the prescribed values g, and keeps K symmetric if it was: subtracts K g
/// from f, zeroes the constrained rows and columns, and for each constrained dof d sets K_dd = m
/// and f_d = m g_d, where m was the mean magnitude of K's diagonal.
template <class T>
void apply(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& f);

/// Writes the prescribed values into u.
template <class T>
void apply(const ConstraintHandler& constraints, Vector<T>& u);

/// What `apply` would make of an operator's matrix. It refers to that operator, which must
/// outlive it; conditions that are added later do not change it.
template <class T = double>
class ConstrainedOperator final : public LinearOperator<T> {
 public:
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override;
  void apply(const Vector<T>& x, Vector<T>& y) const override;
  [[nodiscard]] Vector<T> diagonal() const override;

 private:
  struct State;
  explicit ConstrainedOperator(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;

  template <class U>
  friend ConstrainedOperator<U> constrain(const ConstraintHandler&, const LinearOperator<U>&,
                                          Vector<U>&);
};

/// `apply` for an operator that has no entries to change: changes f, and leaves A as it is.
template <class T>
[[nodiscard]] ConstrainedOperator<T> constrain(const ConstraintHandler& constraints,
                                               const LinearOperator<T>& A, Vector<T>& f);

/// The result would refer to a temporary: keep A in a variable.
template <class T>
void constrain(const ConstraintHandler&, const LinearOperator<T>&&, Vector<T>&) = delete;

}  // namespace cementite
