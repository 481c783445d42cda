#pragma once

#include <string>

#include "cementite/fem/linalg/operator.hpp"

namespace cementite {

/// An approximate inverse of an operator.
template <class T = double>
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// z = M^-1 r, for two different vectors. It does not wait for the device.
  virtual void apply(const Vector<T>& r, Vector<T>& z) const = 0;

  /// Follows new values of K, and keeps what depends on its pattern alone.
  virtual void update(const LinearOperator<T>& /*K*/) {}

  /// A few words for messages, such as "AMG (4 levels, complexity 1.05)".
  [[nodiscard]] virtual std::string description() const { return "a preconditioner of your own"; }
};

}  // namespace cementite
