#pragma once

// Finds what the eye sees at each pixel. VTK's own renderers need OpenGL, and as distributions
// build them an X server too, which a cluster's nodes lack.

#include "cementite/fem/io/picture/scene.hpp"

namespace cementite::detail {

struct Sample {
  double value = 0;
  float depth = -std::numeric_limits<float>::infinity();  ///< in pixels, towards the eye
  std::array<float, 3> normal = {};                       ///< right, up, and towards the eye

  [[nodiscard]] bool is_empty() const { return normal[2] == 0; }
};

/// A parallel projection that fits the scene. The samples are [row from the bottom][column].
std::vector<Sample> rasterize(const Scene& scene, const std::optional<std::array<double, 3>>& view,
                              int width, int height);

/// Whether an outline or a crease runs between two neighbours.
bool is_edge(const Sample& a, const Sample& b);

/// Moves the corners by their shifts, and returns the factor that it gave them.
double warp(Scene& scene);

}  // namespace cementite::detail
