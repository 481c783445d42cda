#pragma once

// The options of write_picture. This header needs no Kokkos.

#include <array>
#include <optional>
#include <string>

namespace cementite {

struct PictureOptions {
  /// The name of the array that gives the colours. Point data take precedence over cell data, and
  /// the default is the first array. An array of several components is shown by its magnitude.
  std::string array = {};

  /// The name of a vector array at the points, by which the mesh is deformed. The vectors are
  /// scaled so that the longest is a tenth of the mesh's extent.
  std::string warp = {};

  /// The direction from the mesh towards the eye. By default a flat mesh is seen along z, and any
  /// other from a corner.
  std::optional<std::array<double, 3>> view = {};

  /// The picture's size in pixels, each from 200 to 4000.
  int width = 1200;
  int height = 800;

  /// If set, only the cells are drawn in which the array, which must be cell data, is at least
  /// this.
  std::optional<double> threshold = {};
};

}  // namespace cementite
