#pragma once

// An Explicit Resource File as it is written, before it meets a cluster.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

/// Ranges stay as they are written, so that a huge one costs nothing.
struct NumberList {
  struct Run {
    int first, last;
  };

  std::vector<Run> runs = {};
  bool all = false;
};

struct ResourceLine {
  std::size_t line = 0;
  NumberList ranks;  ///< in the rank form
  int count = 0;     ///< in the count form
  std::optional<NumberList> hosts;
  std::string host_name;
  std::vector<NumberList> cpus;
  std::optional<NumberList> gpus, memory;
  int app = 0;
};

enum class Policy { allow, warn, error };

struct ErfFile {
  bool physical = false;
  int plane = 0;  ///< the ranks that a resource set takes in its turn; 0 for all
  std::map<std::string, Policy> policies = {
      {"overlapping_rs", Policy::warn},     {"oversubscribe_cpu", Policy::warn},
      {"oversubscribe_gpu", Policy::allow}, {"oversubscribe_mem", Policy::allow},
      {"skip_missing_cpu", Policy::error},  {"skip_missing_gpu", Policy::error},
      {"skip_missing_mem", Policy::error}};
  std::map<int, std::string> apps;
  std::vector<ResourceLine> lines;
};

/// A limit that no machine reaches, and that keeps a slip from filling the memory.
inline constexpr int most_ranks_on_a_host = 4096;

ErfFile parse_erf_syntax(std::string_view content, const std::string& name);

}  // namespace cementite::detail
