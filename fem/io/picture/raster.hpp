#pragma once

// A software z-buffer rasterizer. VTK's own renderers need OpenGL and, as Linux distributions build
// them, an X server, which the nodes of a cluster lack.

#include "cementite/fem/io/picture/scene.hpp"

namespace cementite::detail {

/// One entry of the z-buffer: the nearest surface at a pixel.
struct Sample {
  double value = 0;
  float depth = -std::numeric_limits<float>::infinity();  ///< in pixels, towards the eye
  std::array<float, 3> normal = {};                       ///< [right, up, towards the eye]

  [[nodiscard]] bool is_empty() const { return normal[2] == 0; }
};

/// Renders the scene in an orthographic projection that fits it into width × height samples. The
/// result is [row from the bottom][column].
std::vector<Sample> rasterize(const Scene& scene, const std::optional<std::array<double, 3>>& view,
                              int width, int height);

/// Whether a silhouette or a crease runs between two adjacent samples.
bool is_edge(const Sample& a, const Sample& b);

/// Adds the displacements to the positions, scaled so that the longest is a tenth of the scene's
/// extent, and returns the scale factor.
double warp(Scene& scene);

}  // namespace cementite::detail
