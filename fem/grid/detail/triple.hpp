#pragma once

// Vector algebra in 3D for host code that is compiled without Kokkos, and so cannot use Vec<3>.

#include <array>
#include <cmath>

namespace cementite::detail {

using Triple = std::array<double, 3>;

inline Triple cross_product(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double dot_product(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Triple difference(const Triple& a, const Triple& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

/// a + t b
inline Triple plus_times(const Triple& a, double t, const Triple& b) {
  return {a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2]};
}

inline double length(const Triple& a) { return std::sqrt(dot_product(a, a)); }

/// a / |a|, or the zero vector if a is zero.
inline Triple unit(const Triple& a) {
  const double size = length(a);
  return size > 0 ? plus_times({}, 1 / size, a) : a;
}

}  // namespace cementite::detail
