#pragma once

// The cores and GPUs of a node. This header needs neither hwloc nor Kokkos.

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cementite {

/// Hardware threads by the numbers of the operating system, or GPUs in the order of their PCI
/// addresses.
using NumberSet = std::set<int>;

/// As in "0-3,8", or "-" for none.
std::string to_string(const NumberSet& numbers);

struct Core {
  std::vector<int> threads;
  int socket = 0;
  bool isolated = false;  ///< kept for the system
};

struct NodeLayout {
  std::vector<Core> cores;      ///< in hwloc's order
  std::vector<NumberSet> gpus;  ///< the threads near each

  /// "summit", "dgx" for a DGX A100, "here" for this machine, or a file that lstopo wrote as XML.
  static NodeLayout named(const std::string& name);

  /// The most threads that a core has.
  [[nodiscard]] int full_smt() const;

  /// The first `smt` threads of each core that is not isolated. A logical index is a place in this
  /// list.
  [[nodiscard]] std::vector<int> usable_threads(int smt) const;

  /// Nothing for a thread that is absent, isolated, or off at that level.
  [[nodiscard]] std::optional<int> to_physical(int logical, int smt) const;
  [[nodiscard]] std::optional<int> to_logical(int physical, int smt) const;
};

/// What a plan is made for: like nodes, whose names hold only letters, digits, '.', '_' and '-'.
class Cluster {
 public:
  /// An SMT level of 0 stands for all of a core's threads.
  Cluster(NodeLayout node, std::vector<std::string> hosts, int smt = 0);

  [[nodiscard]] const NodeLayout& node() const { return node_; }
  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }
  [[nodiscard]] int smt() const { return smt_; }

  /// Its place among the hosts. A name with a domain matches one without.
  [[nodiscard]] std::optional<int> find_host(const std::string& name) const;

 private:
  NodeLayout node_;
  std::vector<std::string> hosts_;
  int smt_;
};

std::string this_host();

/// Names between commas, blanks or line ends, with Slurm's ranges: "node[01-03,07]".
std::vector<std::string> parse_hosts(std::string_view list);

}  // namespace cementite
