#pragma once

// This header needs no Kokkos.

#include <array>
#include <optional>
#include <string>

namespace cementite {

struct PictureOptions {
  /// The array that gives the colours: point data before cell data, and by default the first. Of
  /// several components, the magnitude is shown.
  std::string array = {};

  /// A vector at the points that moves them, scaled so that the longest is a tenth of the mesh.
  std::string warp = {};

  /// From the mesh towards the eye. By default a flat mesh is seen along z, and others from a
  /// corner.
  std::optional<std::array<double, 3>> view = {};

  int width = 1200;
  int height = 800;
};

}  // namespace cementite
