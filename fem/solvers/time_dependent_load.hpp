#pragma once

#include <concepts>
#include <functional>
#include <utility>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// The right side f(t) of an equation in time, with no constraints applied to it. `{}` is none.
template <class T = double>
class TimeDependentLoad {
 public:
  TimeDependentLoad() = default;

  /// A constant one, which is copied.
  TimeDependentLoad(const Vector<T>& constant)
      : fill_([constant](double, Vector<T>& f) { axpby(1, constant, 0, f); }) {}

  /// `fill(t, f)` is given zeros, and puts the load of time t into them.
  template <std::invocable<double, Vector<T>&> Fill>
  TimeDependentLoad(Fill fill) : fill_(std::move(fill)) {}

  void evaluate(double time, Vector<T>& f) const {
    f.fill(0);
    if (fill_) fill_(time, f);
  }

 private:
  std::function<void(double, Vector<T>&)> fill_;
};

}  // namespace cementite
