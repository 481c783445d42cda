#pragma once

// The interface of preconditioners. Derive from it to give LinearSolver one of your own.

#include <string>

#include "cementite/fem/linalg/operator.hpp"

namespace cementite {

/// An approximate inverse M^-1 of an operator K.
template <class T = double>
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Computes z = M^-1 r, where r and z are different vectors. It does not wait for the device.
  virtual void apply(const Vector<T>& r, Vector<T>& z) const = 0;

  /// Repeats the set-up for new values of K, and keeps whatever depends only on the pattern.
  virtual void update(const LinearOperator<T>& /*K*/) {}

  /// Returns a short name for messages, such as "AMG (4 levels, complexity 1.05)".
  [[nodiscard]] virtual std::string description() const { return "a preconditioner of your own"; }
};

}  // namespace cementite
