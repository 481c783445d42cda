#pragma once

#include <memory>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// A square linear map, which is all that an iterative solver needs of a matrix.
template <class T = double>
class LinearOperator : public detail::Lifetime {
 public:
  using Scalar = T;

  virtual ~LinearOperator() = default;

  /// The layout of the vectors that it takes and gives.
  [[nodiscard]] virtual const std::shared_ptr<const IndexMap>& map() const = 0;

  /// y = A x, for two different vectors.
  virtual void apply(const Vector<T>& x, Vector<T>& y) const = 0;

  [[nodiscard]] virtual Vector<T> diagonal() const = 0;
};

namespace detail {

/// Throws unless two objects have one index map. `what` names them, as in "K and f".
void require_same_map(const std::shared_ptr<const IndexMap>& a,
                      const std::shared_ptr<const IndexMap>& b, const char* what);

}  // namespace detail
}  // namespace cementite
