#pragma once

// Points and directions for the readers, since Vec<3> needs Kokkos.

#include <array>

namespace cementite::detail {

using Triple = std::array<double, 3>;

inline Triple cross_product(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double dot_product(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

}  // namespace cementite::detail
