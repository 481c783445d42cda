#include "cementite/fem/io/detail/picture/scene.hpp"

namespace cementite::detail {

// Without VTK, `check_picture_path` throws before either is called.

Scene make_scene(const std::string&, const PictureOptions&) { return {}; }

std::string draw_png(Scene, const PictureOptions&) {
  return {};
}  // NOLINT(performance-unnecessary-value-param)

}  // namespace cementite::detail
