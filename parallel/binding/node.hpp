#pragma once

// The topology of a compute node, and a cluster of identical nodes. The SMT level is the number of
// hardware threads that are enabled on each core. This header needs neither hwloc nor Kokkos.

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cementite {

/// A set of hardware threads, by the operating system's (physical) indices, or a set of GPUs,
/// numbered by ascending PCI address.
using NumberSet = std::set<int>;

/// Formats a set as in "0-3,8", or as "-" if it is empty.
std::string to_string(const NumberSet& numbers);

struct NodeLayout {
  struct Core {
    std::vector<int> threads;  ///< physical indices
    int socket = 0;
    bool isolated = false;  ///< reserved for the operating system
  };

  std::vector<Core> cores;      ///< in hwloc's order
  std::vector<NumberSet> gpus;  ///< [gpu]: the hardware threads near it

  /// Loads "summit", "dgx" (a DGX A100), "here" (this machine), or an XML file that lstopo wrote.
  /// Throws an InputError for any other name, and in a build without hwloc.
  static NodeLayout named(const std::string& name);

  /// The highest SMT level: the most hardware threads that any core has.
  [[nodiscard]] int full_smt() const;

  /// Lists the first `smt` threads of each core that is not isolated. A logical index is a position
  /// in this list. Throws an InputError unless 1 <= smt <= full_smt().
  [[nodiscard]] std::vector<int> usable_threads(int smt) const;

  /// These two convert between logical and physical indices. They return nullopt for a thread that
  /// is absent, isolated, or disabled at that SMT level.
  [[nodiscard]] std::optional<int> to_physical(int logical, int smt) const;
  [[nodiscard]] std::optional<int> to_logical(int physical, int smt) const;
};

/// The hosts that a placement plan is made for, which all have the same node layout.
class Cluster {
 public:
  /// An SMT level of 0 enables all of a core's threads. Host names may hold only letters, digits,
  /// '.', '_' and '-'. Throws an InputError for an invalid or repeated name, for an invalid level,
  /// or if there is no host or no usable core.
  Cluster(NodeLayout node, std::vector<std::string> hosts, int smt = 0);

  [[nodiscard]] const NodeLayout& node() const { return node_; }
  [[nodiscard]] const std::vector<std::string>& hosts() const { return hosts_; }
  [[nodiscard]] int smt() const { return smt_; }

  /// Returns the index of a host in `hosts()`, ignoring case. A name with a domain also matches the
  /// same name without one.
  [[nodiscard]] std::optional<int> find_host(const std::string& name) const;

 private:
  NodeLayout node_;
  std::vector<std::string> hosts_;
  int smt_;
};

/// Returns this machine's host name, or "localhost" if the system gives none.
std::string this_host();

/// Parses host names that are separated by commas, blanks or line ends, and expands Slurm's ranges,
/// as in "node[01-03,07]". Throws an InputError for a malformed range or more than 2^20 hosts.
std::vector<std::string> parse_hosts(std::string_view list);

}  // namespace cementite
