#pragma once

// The two steps from a mesh to a picture: extract the surface, then draw it. This header needs
// neither VTK nor Kokkos.

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "cementite/fem/io/picture_options.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

struct SceneVertex {
  std::array<double, 3> position;
  std::array<double, 3> displacement;  ///< the warp vector, before scaling
  double value;
};

/// The surface of a mesh, as flat primitives with a value at each vertex.
struct Scene {
  std::vector<SceneVertex> triangles;  ///< [triangle][3]
  std::vector<SceneVertex> segments;   ///< [segment][2], for a mesh of lines
  std::string title;

  /// The range of the array's finite values, including those inside the body.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
};

Scene make_scene(const VtkPiece& piece, const PictureOptions& options);

/// Returns the bytes of the PNG file.
std::string draw_png(Scene scene, const PictureOptions& options);

}  // namespace cementite::detail
