#pragma once

// A placement plan gives each rank a host, hardware threads and GPUs. This header reads and applies
// plans, which every program can do at start-up; parallel/placement makes and writes them. It needs
// neither hwloc nor Kokkos.

#include <filesystem>
#include <map>
#include <string_view>

#include "cementite/parallel/binding/node.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite {

struct RankPlacement {
  int host = 0;  ///< an index into Cluster::hosts
  NumberSet threads = {};
  NumberSet gpus = {};                    ///< the GPUs that the rank sees
  std::optional<int> gpu = std::nullopt;  ///< the one of them that it uses
  int app = 0;                            ///< a key of PlacementPlan::apps, or 0 if it is empty
  std::string memory = {};                ///< as an ERF gave it; not enforced

  bool operator==(const RankPlacement&) const = default;
};

struct PlacementPlan {
  std::vector<RankPlacement> ranks;
  std::map<int, std::string> apps = {};  ///< [app]: its command line

  bool operator==(const PlacementPlan&) const = default;
};

/// Reads an Explicit Resource File (ERF) in the format of IBM's jsrun. Throws an InputError if the
/// file is malformed or does not suit the cluster, and appends any warnings to `warnings`. Both
/// name the file and the line.
PlacementPlan read_erf(const std::filesystem::path& path, const Cluster& cluster,
                       std::vector<std::string>* warnings = nullptr);
/// Like `read_erf`, for the contents of a file. Messages call the file `name`.
PlacementPlan parse_erf(std::string_view text, const std::string& name, const Cluster& cluster,
                        std::vector<std::string>* warnings = nullptr);

/// Binds this process to its rank's hardware threads, verifies the binding, and returns the rank's
/// placement. The call is collective, and must come before the ranks start threads or use a GPU.
/// All ranks throw an InputError if the plan does not suit the cluster or the number of ranks, if a
/// rank runs on the wrong host, or if the system refuses a binding.
RankPlacement apply_plan(const PlacementPlan& plan, const Cluster& cluster,
                         const Communicator& ranks);

/// If CEMENTITE_PLAN names a plan, the first call with all the launched ranks applies it, as a
/// Context does. Returns this process's placement, or nullopt if no plan has been applied. The call
/// is collective.
const std::optional<RankPlacement>& apply_plan_from_environment(const Communicator& ranks);

/// Returns the hardware threads that this process may run on.
NumberSet real_binding();

}  // namespace cementite
