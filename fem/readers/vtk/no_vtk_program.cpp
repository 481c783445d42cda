// Replaces the source that embed_program.cmake writes, in a build without VTK.

#include "cementite/fem/readers/vtk/vtk_library.hpp"

std::string_view cementite::detail::vtk_program() { return {}; }
