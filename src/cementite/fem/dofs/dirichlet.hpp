#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/core/tensor.hpp"

namespace cementite {
namespace detail {

/// One name or several. As a parameter it keeps {"a", "b"} from being read as a range of chars.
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
  return convert<double>(value);
}

/// A constant or a function of position, without its type.
struct PrescribedValue {
  int size = 1;
  bool for_all_components = true;  ///< a number, not a Vec
  std::vector<double> constant;    ///< empty for a function
  int dimension = 0;               ///< of the function's argument
  std::function<void(const Vec<3>& x, double* values)> function;
};

template <class Value>
PrescribedValue constant_value(const Value& value) {
  const auto vec = as_vec(value);
  const std::vector<double> values(std::begin(vec.components), std::end(vec.components));
  return {static_cast<int>(values.size()), Number<Value>, values, 0, {}};
}

template <int Dim, class Function>
PrescribedValue function_value(Function function) {
  using Result = std::remove_cvref_t<std::invoke_result_t<Function&, const Vec<Dim>&>>;
  constexpr int size = std::extent_v<decltype(as_vec(Result{}).components)>;
  const auto evaluate = [function](const Vec<3>& x, double* values) mutable {
    Vec<Dim> point{};
    for (int d = 0; d < Dim; ++d) point[d] = x[d];
    const auto vec = as_vec(function(std::as_const(point)));
    for (int c = 0; c < size; ++c) values[c] = vec[c];
  };
  return {size, Number<Result>, {}, Dim, evaluate};
}

template <class Value>
PrescribedValue prescribed_value(Value value) {
  if constexpr (std::is_invocable_v<Value&, const Vec<3>&>) {
    return function_value<3>(std::move(value));
  } else if constexpr (std::is_invocable_v<Value&, const Vec<2>&>) {
    return function_value<2>(std::move(value));
  } else if constexpr (std::is_invocable_v<Value&, const Vec<1>&>) {
    return function_value<1>(std::move(value));
  } else {
    static_assert(
        requires { as_vec(value); },
        "a Dirichlet value is a number, a Vec, or a function of a const Vec<dim>&");
    return constant_value(value);
  }
}

}  // namespace detail

/// Prescribes a field on facet sets or node sets: `Dirichlet{"u", {"left", "right"}, 1.0}`.
class Dirichlet {
 public:
  /// `value` is a number, a Vec with an entry for each constrained component, or a function of
  /// position that gives either and runs on the host. With no `components`, all are constrained.
  template <class Value>
  Dirichlet(std::string field, detail::SetNames sets, Value value, std::vector<int> components = {})
      : field_(std::move(field)),
        sets_(std::move(sets.names)),
        value_(detail::prescribed_value(std::move(value))),
        components_(std::move(components)) {}

 private:
  std::string field_;
  std::vector<std::string> sets_;
  detail::PrescribedValue value_;
  std::vector<int> components_;

  friend class ConstraintHandler;
};

}  // namespace cementite
