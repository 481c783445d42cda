#pragma once

// A material with its orientation, as plain data that the host fills and kernels read. This header
// needs no Kokkos.

#include <cmath>

#include "cementite/core/index.hpp"

#ifdef __CUDACC__
#define DECK_ANYWHERE __host__ __device__
#else
#define DECK_ANYWHERE
#endif

namespace deck {

using cementite::GlobalIndex;
using cementite::Index;

/// Rows in Model::numbers, each of a temperature and `width` values, by rising temperature.
struct Table {
  Index first = 0;
  int rows = 0;
  int width = 0;
};

/// The axes of an *Orientation or a *Transform.
struct Frame {
  enum Kind { global, rectangular, cylindrical };

  Kind kind = global;
  double origin[3] = {};
  double axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};  ///< a cylinder's hold on its axis

  /// The local axes at the point x, as rows.
  DECK_ANYWHERE void axes_at(const double* x, double (&result)[3][3]) const {
    for (int k = 0; k < 9; ++k) result[k / 3][k % 3] = axes[k / 3][k % 3];
    if (kind != cylindrical) return;
    double local[3] = {};
    for (int k = 0; k < 9; ++k) local[k / 3] += axes[k / 3][k % 3] * (x[k % 3] - origin[k % 3]);
    const double radius = ::sqrt(local[0] * local[0] + local[1] * local[1]);
    if (radius <= 1e-12 * ::fabs(local[2])) return;
    for (int d = 0; d < 3; ++d) {
      result[0][d] = (local[0] * axes[0][d] + local[1] * axes[1][d]) / radius;
      result[1][d] = (local[0] * axes[1][d] - local[1] * axes[0][d]) / radius;
    }
  }
};

/// The last four are in the order of physics::Hyperelasticity::Form.
enum class Law { none, isotropic, anisotropic, polynomial, ogden, arruda_boyce, foam };

/// Symmetric tensors have the format's order: 11, 22, 33, 12, 13, 23.
struct Section {
  Law law = Law::none;

  /// E and ν; or the upper triangle of the stiffness by columns; or the 12 numbers of a
  /// physics::Hyperelasticity.
  Table elastic = {};

  Table density = {};
  Table specific_heat = {};
  Table conductivity = {};  ///< a number or a tensor
  Table expansion = {};     ///< a number or a tensor: the secant from `expansion_zero`
  double expansion_zero = 0;

  /// The values of a row are `first` and `rows` of a curve, which is a Table of a stress by the
  /// plastic strain.
  Table isotropic_hardening = {};
  Table kinematic_hardening = {};

  Frame frame = {};
};

}  // namespace deck
