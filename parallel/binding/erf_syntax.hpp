#pragma once

// The syntax tree of an Explicit Resource File (ERF), before its indices are resolved on a cluster.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

/// A list of inclusive ranges. They are not expanded, so a huge range takes no memory.
struct NumberList {
  struct Run {
    int first, last;
  };

  std::vector<Run> runs = {};
  bool all = false;  ///< written as `*`
};

/// A line that gives resources to ranks, either as "rank: LIST : {...}" or as "COUNT : {...}".
struct ResourceLine {
  std::size_t line = 0;
  NumberList ranks;  ///< in the rank form
  int count = 0;     ///< in the count form; 0 in the rank form
  std::optional<NumberList> hosts;
  std::string host_name;
  std::vector<NumberList> cpus;
  std::optional<NumberList> gpus, memory;
  int app = 0;
};

/// What to do about a missing or oversubscribed resource.
enum class Policy { allow, warn, error };

struct ErfFile {
  bool physical = false;  ///< whether CPU indices are physical rather than logical
  int plane = 0;  ///< the consecutive ranks that each resource set gets per round; 0 for all
  std::map<std::string, Policy> policies = {
      {"overlapping_rs", Policy::warn},     {"oversubscribe_cpu", Policy::warn},
      {"oversubscribe_gpu", Policy::allow}, {"oversubscribe_mem", Policy::allow},
      {"skip_missing_cpu", Policy::error},  {"skip_missing_gpu", Policy::error},
      {"skip_missing_mem", Policy::error}};
  std::map<int, std::string> apps;
  std::vector<ResourceLine> lines;
};

/// A limit that no machine reaches, and that keeps a typing error from exhausting the memory.
inline constexpr int max_ranks_per_host = 4096;

/// Throws an InputError that names the file, as `name`, and the line.
ErfFile parse_erf_syntax(std::string_view content, const std::string& name);

}  // namespace cementite::detail
