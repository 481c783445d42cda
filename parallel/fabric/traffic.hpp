#pragma once

// Lists of copies as CSV files. This header needs neither CUDA nor Kokkos.

#include <filesystem>
#include <string_view>

#include "cementite/parallel/fabric/fabric.hpp"

namespace cementite {

class IndexMap;

/// Lines of one id run together.
struct TrafficLine {
  int id = 0;
  FabricCopy copy;
  std::string comment = {};

  bool operator==(const TrafficLine&) const = default;
};

using Traffic = std::vector<TrafficLine>;

/// What `default` stands for in a file.
struct TrafficDefaults {
  std::size_t bytes = std::size_t{512} << 20;
  int iterations = 16;
  int latency_iterations = 40000;
};

/// An error names the file and the line.
Traffic read_traffic(const std::filesystem::path& path, int n_ranks,
                     const TrafficDefaults& defaults = {});
Traffic parse_traffic(std::string_view text, const std::string& name, int n_ranks,
                      const TrafficDefaults& defaults = {});

/// With a result for each line, or with none. Reading it gives the same traffic.
std::string to_csv(const Traffic& traffic, const std::vector<CopyResult>& results = {});

/// Writes the whole file or, on an error, leaves all as it was.
void write_traffic(const std::filesystem::path& path, const Traffic& traffic,
                   const std::vector<CopyResult>& results = {});

/// The copies of one update of a map's ghosts. All parts call it together, and get the same.
Traffic halo_traffic(const IndexMap& map, std::size_t entry_bytes = sizeof(double));

}  // namespace cementite
