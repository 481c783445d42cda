#include "cementite/fem/io/picture/scene.hpp"

namespace cementite::detail {

// Without VTK, `check_picture_path` throws before either is called.

Scene make_scene(const std::string&, const PictureOptions&) { return {}; }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::string draw_png(Scene, const PictureOptions&) { return {}; }

}  // namespace cementite::detail
