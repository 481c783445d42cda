#pragma once

// The argument types of conditions: names of sets, and values that vary in space and time.

#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/core/tensor.hpp"

namespace cementite::detail {

/// One set name or several. Unlike a std::vector<std::string> parameter, this type does not read
/// {"a", "b"} as an iterator range of chars.
struct SetNames {
  SetNames(const char* name) : names{std::string(name)} {}
  SetNames(std::string name) : names{std::move(name)} {}
  SetNames(std::initializer_list<std::string> list) : names(list) {}
  SetNames(std::vector<std::string> list) : names(std::move(list)) {}

  std::vector<std::string> names;
};

template <Number T>
Vec<1> as_vec(T value) {
  return {static_cast<double>(value)};
}

template <int N, Number T>
Vec<N> as_vec(const Vec<N, T>& value) {
  return precision_cast<double>(value);
}

template <class Function, int Dim>
concept FunctionOfTime = std::is_invocable_v < Function&,
        const Vec<Dim>
&, double > ;

template <class Function, int Dim>
concept FunctionOfPosition = std::is_invocable_v < Function&,
        const Vec<Dim>
& > || FunctionOfTime<Function, Dim>;

/// A type-erased value: a number, a Vec, or a host function of x or of (x, t) that returns either.
struct PrescribedValue {
  PrescribedValue() = default;

  template <class Value>
  PrescribedValue(Value value) {
    if constexpr (FunctionOfPosition<Value, 3>) {
      set_function<3>(std::move(value));
    } else if constexpr (FunctionOfPosition<Value, 2>) {
      set_function<2>(std::move(value));
    } else if constexpr (FunctionOfPosition<Value, 1>) {
      set_function<1>(std::move(value));
    } else {
      static_assert(
          requires { as_vec(value); },
          "a value is a number, a Vec, or a function of a const Vec<dim>& and perhaps a time");
      const auto vec = as_vec(value);
      constant.assign(std::begin(vec.components), std::end(vec.components));
      size = static_cast<int>(constant.size());
      for_all_components = Number<Value>;
    }
  }

  int size = 0;                    ///< the number of values at a point; 0 if unset
  bool for_all_components = true;  ///< true for a number, false for a Vec
  std::vector<double> constant;    ///< empty for a function
  int dimension = 0;               ///< of the function's argument x
  bool takes_time = false;
  std::function<void(const double* x, double time, double* values)> function;

 private:
  template <int Dim, class Function>
  static auto call(Function& callable, const Vec<Dim>& x, [[maybe_unused]] double time) {
    if constexpr (FunctionOfTime<Function, Dim>) {
      return callable(x, time);
    } else {
      return callable(x);
    }
  }

  template <int Dim, class Function>
  void set_function(Function callable) {
    using Result = decltype(call(callable, Vec<Dim>{}, 0));
    constexpr int n = std::extent_v<decltype(as_vec(Result{}).components)>;
    size = n;
    for_all_components = Number<Result>;
    dimension = Dim;
    takes_time = FunctionOfTime<Function, Dim>;
    function = [callable](const double* x, double time, double* values) mutable {
      Vec<Dim> point{};
      for (int d = 0; d < Dim; ++d) point[d] = x[d];
      const auto vec = as_vec(call(callable, point, time));
      for (int c = 0; c < n; ++c) values[c] = vec[c];
    };
  }
};

}  // namespace cementite::detail
