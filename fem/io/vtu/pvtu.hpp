#pragma once

// A grid of several parts as VTK's parallel format has it: `heat.pvtu` lists a piece for each part,
// and these lie in the folder `heat_parts`. This header needs no Kokkos.

#include <filesystem>
#include <functional>
#include <string>

#include "cementite/core/files/output_file.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Throws on all ranks unless each could write its piece, and would replace none of the inputs.
void check_pvtu_path(const Communicator& ranks, const std::filesystem::path& path,
                     const std::vector<std::string>& inputs);

/// Removes the pieces of the parts from `first` on, but none of the inputs.
void remove_pieces(const std::filesystem::path& path, int first,
                   const std::vector<std::string>& inputs);

/// `arrays` are the elements PPointData and PCellData. No file is replaced until all are written.
void write_pvtu(const Communicator& ranks, const std::filesystem::path& path,
                const std::string& arrays, bool has_cells,
                const std::function<void(OutputFile&)>& write_piece);

}  // namespace cementite::detail
