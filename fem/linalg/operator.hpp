#pragma once

// The interface through which solvers use assembled matrices and matrix-free operators alike.

#include <memory>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// A square linear operator A, which is all that an iterative solver needs of a matrix.
template <class T = double>
class LinearOperator : public detail::Lifetime {
 public:
  using Scalar = typename detail::CheckedScalar<T>::Type;

  virtual ~LinearOperator() = default;

  /// The index map of the vectors that the operator takes and returns.
  [[nodiscard]] virtual const std::shared_ptr<const IndexMap>& map() const = 0;

  /// Computes y = A x. x and y must be different vectors.
  virtual void apply(const Vector<T>& x, Vector<T>& y) const = 0;

  /// Returns the diagonal of A, as the Jacobi preconditioner needs it.
  [[nodiscard]] virtual Vector<T> diagonal() const = 0;
};

namespace detail {

/// Throws an InputError unless `a` and `b` point to the same index map. `what` names their owners
/// in the message, as in "K and f".
void require_same_map(const std::shared_ptr<const IndexMap>& a,
                      const std::shared_ptr<const IndexMap>& b, const char* what);

}  // namespace detail
}  // namespace cementite
