// Stubs for a build without VTK. They are never called, since `check_picture_path` throws first.

#include "cementite/fem/io/picture/scene.hpp"

namespace cementite::detail {

Scene make_scene(const VtkPiece&, const PictureOptions&) { return {}; }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::string draw_png(Scene, const PictureOptions&) { return {}; }

}  // namespace cementite::detail
