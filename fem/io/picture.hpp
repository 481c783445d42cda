#pragma once

// A picture of a result, made on the host with no display and no OpenGL.

#include <filesystem>

#include "cementite/fem/io/picture_options.hpp"
#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// Whether this build has the VTK library.
bool can_draw_pictures();

/// Draws the mesh's surface in the colours of one array, beside a colour bar. Appends ".png" if the
/// path does not end so, and returns the path that it wrote. All parts call it together.
std::filesystem::path write_picture(const std::filesystem::path& path, const VtuFile& file,
                                    const PictureOptions& options = {});

/// Throws now what writing to `path` would throw after a long solve, or returns that path.
std::filesystem::path check_picture_path(const Context& context, const std::filesystem::path& path);

}  // namespace cementite
