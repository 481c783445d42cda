#pragma once

// The load that a time stepper takes: none, a constant vector, or a function of time.

#include <concepts>
#include <functional>
#include <utility>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// The right-hand side f(t) of a transient problem, with no constraints applied. `{}` is a zero
/// load.
template <class T = double>
class TimeDependentLoad {
 public:
  TimeDependentLoad() = default;

  /// Makes a constant load from a copy of the vector.
  TimeDependentLoad(const Vector<T>& constant)
      : fill_([constant](double, Vector<T>& f) { axpby(1, constant, 0, f); }) {}

  /// Makes a load from a function `fill(t, f)`, which receives a zero f and writes the load at time
  /// t into it.
  template <std::invocable<double, Vector<T>&> Fill>
  TimeDependentLoad(Fill fill) : fill_(std::move(fill)) {}

  /// Overwrites f with the load at this time.
  void evaluate(double time, Vector<T>& f) const {
    f.fill(0);
    if (fill_) fill_(time, f);
  }

 private:
  std::function<void(double, Vector<T>&)> fill_;
};

}  // namespace cementite
