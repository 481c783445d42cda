#pragma once

// The test cases of NVIDIA's nvloom, under its names. This header needs neither CUDA nor Kokkos.

#include <cstdint>

#include "cementite/parallel/fabric/traffic.hpp"

namespace cementite {

struct FabricCase {
  std::string name;
  std::string suite;
};

/// All 49, in the order of their names.
const std::vector<FabricCase>& fabric_cases();

/// The union of some suites and cases, in that order; all, if none is named.
std::vector<std::string> select_cases(const std::vector<std::string>& suites,
                                      const std::vector<std::string>& names);

struct CaseOptions {
  std::size_t bytes = std::size_t{512} << 20;
  int iterations = 16;
  int latency_iterations = 40000;
  int samples = 5;        ///< of each rack, for each GPU
  std::uint64_t key = 0;  ///< from which they are drawn
  bool rich = false;      ///< a row for each sample, in place of their median
  Traffic traffic = {};   ///< for csv_pattern
};

/// A link that reaches less than 60% of what like copies over like links do, or a GPU most of whose
/// links are such.
struct Outlier {
  int source;       ///< -1 if all that reaches the destination is slow
  int destination;  ///< -1 if all that leaves the source is; the same as the source if both
  double value;
  double usual;
  bool latency;

  /// As in "link 2->3: 11.00 GB/s, where 50.00 is usual".
  [[nodiscard]] std::string description() const;
};

struct CaseResult {
  std::string waived = {};  ///< why, if it was
  std::string unit = {};
  std::vector<std::string> rows = {}, columns = {};
  std::vector<std::vector<std::optional<double>>> matrix = {};
  std::vector<CopyResult> copies = {};
  std::vector<Outlier> outliers = {};
};

/// All ranks call it together.
CaseResult run_case(Fabric& fabric, const std::string& name, const CaseOptions& options = {});

}  // namespace cementite
