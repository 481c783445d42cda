#pragma once

// Renders a result as a PNG file, on the host, with no display and no OpenGL.

#include <filesystem>

#include "cementite/fem/io/picture_options.hpp"
#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// Whether this build has the VTK library, without which a picture is an InputError.
bool can_draw_pictures();

/// Draws the mesh's surface, coloured by one array of `file`, beside a colour bar. Appends ".png"
/// if the path lacks that extension, and returns the path written. Collective. Throws an InputError
/// if an option is out of range or names an array that `file` lacks.
std::filesystem::path write_picture(const std::filesystem::path& path, const VtuFile& file,
                                    const PictureOptions& options = {});

/// Checks that a picture can be written to `path`, so that a driver can fail before a long solve.
/// Throws what write_picture would throw for the path, or returns the path that it would write.
std::filesystem::path check_picture_path(const Context& context, const std::filesystem::path& path);

}  // namespace cementite
