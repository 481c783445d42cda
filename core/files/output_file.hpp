#pragma once

// The names under which the library's writers know core/atomic_file.hpp.

#include "cementite/core/atomic_file.hpp"

namespace cementite::detail {

using OutputFile = AtomicFile;
inline constexpr auto protect_inputs = protect_mesh_files;

}  // namespace cementite::detail
