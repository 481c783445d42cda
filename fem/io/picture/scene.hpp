#pragma once

// The two steps from a VTU file's text to a picture. This header needs neither VTK nor Kokkos.

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "cementite/fem/io/picture_options.hpp"

namespace cementite::detail {

struct SceneCorner {
  std::array<double, 3> position;
  std::array<double, 3> shift;  ///< the warp, before its scaling
  double value;
};

/// What can be seen of a mesh.
struct Scene {
  std::vector<SceneCorner> triangles;  ///< three corners each
  std::vector<SceneCorner> segments;   ///< two each, for a mesh of lines
  std::string title;

  /// Of the finite values, hidden ones too.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
};

Scene make_scene(const std::string& vtu, const PictureOptions& options);

std::string draw_png(Scene scene, const PictureOptions& options);

}  // namespace cementite::detail
