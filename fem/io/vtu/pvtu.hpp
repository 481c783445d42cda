#pragma once

// VTK's parallel format: `heat.pvtu` lists one .vtu piece for each part, and the pieces lie in the
// folder `heat_parts`. This header needs no Kokkos.

#include <filesystem>
#include <optional>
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

/// Collective. On rank 0, makes the pieces' folder and writes the .pvtu file into `list`, without
/// committing it. `arrays` is the XML of the elements PPointData and PCellData. Returns the path of
/// this rank's piece, which is empty if the rank is to write none.
std::filesystem::path begin_pvtu(const Communicator& ranks, const std::filesystem::path& path,
                                 const std::string& arrays, bool has_cells,
                                 std::optional<AtomicFile>& list);

}  // namespace cementite::detail
