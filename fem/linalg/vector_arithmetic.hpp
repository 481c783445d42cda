#pragma once

// Arithmetic on whole vectors, on the device. Each operator is one kernel, and reuses the storage
// of a temporary on its left. Vectors of different index maps are an InputError.

#include <utility>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/routine_checks/reads.hpp"

namespace cementite {

template <class T>
Vector<T>& operator+=(Vector<T>& x, const Vector<T>& y) {
  axpby(1, y, 1, x);
  return x;
}

template <class T>
Vector<T>& operator-=(Vector<T>& x, const Vector<T>& y) {
  axpby(-1, y, 1, x);
  return x;
}

template <class T>
Vector<T>& operator*=(Vector<T>& x, double factor) {
  axpby(factor, x, 0, x);
  return x;
}

template <class T>
Vector<T>& operator/=(Vector<T>& x, double divisor) {
  return x *= 1 / divisor;
}

template <class T>
[[nodiscard]] Vector<T> operator+(Vector<T> x, const Vector<T>& y) {
  x += y;
  return x;
}

template <class T>
[[nodiscard]] Vector<T> operator-(Vector<T> x, const Vector<T>& y) {
  x -= y;
  return x;
}

template <class T>
[[nodiscard]] Vector<T> operator*(double factor, Vector<T> x) {
  x *= factor;
  return x;
}

template <class T>
[[nodiscard]] Vector<T> operator*(Vector<T> x, double factor) {
  return factor * std::move(x);
}

template <class T>
[[nodiscard]] Vector<T> operator/(Vector<T> x, double divisor) {
  return 1 / divisor * std::move(x);
}

template <class T>
[[nodiscard]] Vector<T> operator-(Vector<T> x) {
  return -1.0 * std::move(x);
}

/// Returns A x. Collective.
template <class T>
[[nodiscard]] Vector<T> operator*(const LinearOperator<T>& A, const Vector<T>& x) {
  Vector<T> y(A.map());
  A.apply(x, y);
  return y;
}

namespace detail {

template <class T, class Function, std::size_t... K>
struct MapEntries {
  Function function;
  T* result;
  Array<const T*, sizeof...(K)> arguments;

  KOKKOS_FUNCTION void operator()(GlobalIndex i) const {
    result[i] = static_cast<T>(function(arguments[K][i]...));
  }
};

template <class T, class Function, std::size_t... K>
void map_entries_into(Vector<T>& result, const Function& function,
                      const Array<const T*, sizeof...(K)>& arguments, std::index_sequence<K...>) {
  for_each(result.context().space(), "Cementite::map_entries", result.size(),
           MapEntries<T, Function, K...>{function, result.view().data, arguments});
}

}  // namespace detail

/// Sets entry i of `result` to `function(x[i], others[i]...)`, in one kernel. `result` may be one
/// of the arguments. The function runs on the device.
template <class T, class Function, std::same_as<Vector<T>>... Others>
void map_entries(Vector<T>& result, const Function& function, const Vector<T>& x,
                 const Others&... others) {
  for (const Vector<T>* argument : {&x, &others...}) {
    detail::require_same_map(result.map(), argument->map(), "the vectors of map_entries");
  }
  static_cast<void>(detail::vectors_read_by(function));  // it only validates the function
  detail::map_entries_into(result, function, {{x.values().data(), others.values().data()...}},
                           std::make_index_sequence<1 + sizeof...(Others)>{});
}

/// The same, into a new vector.
template <class Function, class T, std::same_as<Vector<T>>... Others>
requires(!std::same_as<Function, Vector<T>>)
    [[nodiscard]] Vector<T> map_entries(const Function& function, const Vector<T>& x,
                                        const Others&... others) {
  Vector<T> result(x.map());
  map_entries(result, function, x, others...);
  return result;
}

}  // namespace cementite
