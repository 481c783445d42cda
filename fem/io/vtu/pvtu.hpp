#pragma once

// VTK's parallel format: `heat.pvtu` lists one .vtu piece for each part, and the pieces lie in the
// folder `heat_parts`. This header needs no Kokkos.

#include <filesystem>
#include <functional>
#include <string>

#include "cementite/core/atomic_file.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Collective. Throws on all ranks unless each rank can write its piece without replacing one of
/// `inputs`.
void check_pvtu_path(const Communicator& ranks, const std::filesystem::path& path,
                     const std::vector<std::string>& inputs);

/// Removes the pieces numbered `first` and above, which an earlier run has left, except for any
/// that are among `inputs`.
void remove_pieces(const std::filesystem::path& path, int first,
                   const std::vector<std::string>& inputs);

/// Collective. Writes the .pvtu file, and calls `write_piece` on each rank that has cells. `arrays`
/// is the XML of the elements PPointData and PCellData. No file is replaced until all have been
/// written.
void write_pvtu(const Communicator& ranks, const std::filesystem::path& path,
                const std::string& arrays, bool has_cells,
                const std::function<void(AtomicFile&)>& write_piece);

}  // namespace cementite::detail
