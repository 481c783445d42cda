#pragma once

// Vectors in space, for the sources that are compiled without Kokkos.

#include <array>
#include <cmath>
#include <vector>

namespace deck {

struct Triple : std::array<double, 3> {
  friend Triple operator+(const Triple& a, const Triple& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }
  friend Triple operator*(double s, const Triple& a) { return {s * a[0], s * a[1], s * a[2]}; }
  friend Triple operator-(const Triple& a, const Triple& b) { return a + -1 * b; }
  friend double dot(const Triple& a, const Triple& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  }
  friend Triple cross(const Triple& a, const Triple& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  }
  friend double norm(const Triple& a) { return std::hypot(a[0], a[1], a[2]); }
};

inline Triple unit_axis(int d) { return {d == 0 ? 1.0 : 0, d == 1 ? 1.0 : 0, d == 2 ? 1.0 : 0}; }

/// Entry k of an array [k][3].
inline Triple triple_at(const std::vector<double>& values, std::size_t k) {
  return {values[3 * k], values[3 * k + 1], values[3 * k + 2]};
}

}  // namespace deck
