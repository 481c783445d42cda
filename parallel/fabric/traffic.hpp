#pragma once

// Reads and writes traffic files, which list the copies of a communication pattern as CSV. This
// header needs neither CUDA nor Kokkos.

#include <filesystem>
#include <string_view>

#include "cementite/parallel/fabric/fabric.hpp"

namespace cementite {

class IndexMap;

/// One copy of a traffic file. Lines with the same id run concurrently.
struct TrafficLine {
  int id = 0;
  FabricCopy copy;
  std::string comment = {};

  bool operator==(const TrafficLine&) const = default;
};

using TrafficPattern = std::vector<TrafficLine>;

/// The values that the word `default` stands for in a file.
struct TrafficDefaults {
  std::size_t bytes = std::size_t{512} << 20;
  int iterations = 16;
  int latency_iterations = 40000;
};

/// Reads a traffic file, and checks its copies for `n_ranks` ranks. Throws an InputError that names
/// the file and the line.
TrafficPattern read_traffic(const std::filesystem::path& path, int n_ranks,
                            const TrafficDefaults& defaults = {});
/// Like `read_traffic`, for all of `ranks`. Only rank 0 opens the file, so the hosts need no folder
/// in common. The call is collective.
TrafficPattern read_traffic(const Communicator& ranks, const std::filesystem::path& path,
                            const TrafficDefaults& defaults = {});
/// Like `read_traffic`, for the contents of a file. Error messages call the file `name`.
TrafficPattern parse_traffic(std::string_view text, const std::string& name, int n_ranks,
                             const TrafficDefaults& defaults = {});

/// Formats traffic so that `parse_traffic` reads it back. `results` is empty or has one entry per
/// line. Throws an InputError otherwise, and for `multicast_add` or `multicast_sum`, which the
/// format cannot express.
std::string to_csv(const TrafficPattern& traffic, const std::vector<CopyResult>& results = {});

/// Writes `to_csv` to a file. On an error, an existing file is left unchanged.
void write_traffic(const std::filesystem::path& path, const TrafficPattern& traffic,
                   const std::vector<CopyResult>& results = {});

/// Returns the copies of one halo exchange on `map`, with `entry_bytes` bytes per ghost. The call
/// is collective, and all parts get the whole list.
TrafficPattern halo_traffic(const IndexMap& map, std::size_t entry_bytes = sizeof(double));

}  // namespace cementite
