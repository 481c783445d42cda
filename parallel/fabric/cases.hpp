#pragma once

// The test cases of the fabric test, which have the same names as those of NVIDIA's nvloom. This
// header needs neither CUDA nor Kokkos.

#include <cstdint>

#include "cementite/parallel/fabric/traffic.hpp"

namespace cementite {

struct FabricCase {
  std::string name;
  std::string suite;
};

/// Returns all 49 cases, sorted by name.
const std::vector<FabricCase>& fabric_cases();

/// Returns the sorted names of the cases that are in `names` or belong to one of `suites`, or of
/// all cases if both lists are empty. Throws an InputError for an unknown case or suite.
std::vector<std::string> select_cases(const std::vector<std::string>& suites,
                                      const std::vector<std::string>& names);

struct CaseOptions {
  std::size_t bytes = std::size_t{512} << 20;  ///< the size of each copy
  int iterations = 16;                         ///< the number of timed repetitions of a copy
  int latency_iterations = 40000;              ///< the number of timed loads in a latency test
  int samples = 5;              ///< gpu-to-rack: the peers that each GPU samples in each rack
  std::uint64_t key = 0;        ///< gpu-to-rack: the random seed of the samples
  bool rich = false;            ///< gpu-to-rack: a row for each sample instead of their median
  TrafficPattern traffic = {};  ///< the copies of the case csv_pattern
};

/// A link whose speed is below 60% of the upper quartile of comparable links, or a GPU most of
/// whose links are that slow. For a GPU that is slow in both directions, `source` equals
/// `destination`.
struct Outlier {
  int source;       ///< -1 for a GPU whose incoming links are slow
  int destination;  ///< -1 for a GPU whose outgoing links are slow
  double value;     ///< in GB/s, or in ns if `latency` is set
  double usual;     ///< the value at the upper quartile of comparable links' speeds
  bool latency;

  /// Returns a line such as "link 2->3: 11.00 GB/s, where 50.00 is usual".
  [[nodiscard]] std::string description() const;
};

struct CaseResult {
  std::string waived = {};  ///< why the case could not run; empty if it ran
  std::string unit = {};
  std::vector<std::string> rows = {}, columns = {};             ///< the labels of the matrix
  std::vector<std::vector<std::optional<double>>> matrix = {};  ///< [row][column]
  std::vector<CopyResult> copies = {};
  std::vector<Outlier> outliers = {};
};

/// Runs one case, or waives it if the hardware or the ranks do not allow it. The call is
/// collective. Throws an InputError for an unknown name, and whatever `Fabric::measure` throws.
CaseResult run_case(Fabric& fabric, const std::string& name, const CaseOptions& options = {});

}  // namespace cementite
