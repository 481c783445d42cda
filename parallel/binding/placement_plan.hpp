#pragma once

// Where each rank runs, and how a process takes its place. Any program can be started with a plan,
// so this much is part of every program. This header needs neither hwloc nor Kokkos.

#include <filesystem>
#include <map>
#include <string_view>

#include "cementite/parallel/binding/node.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite {

struct RankPlacement {
  int host = 0;  ///< its place among the cluster's
  NumberSet threads = {};
  NumberSet gpus = {};                    ///< that it sees
  std::optional<int> gpu = std::nullopt;  ///< that it uses
  int app = 0;
  std::string memory = {};  ///< as an ERF gave it; it is not enforced

  bool operator==(const RankPlacement&) const = default;
};

struct PlacementPlan {
  std::vector<RankPlacement> ranks;
  std::map<int, std::string> apps = {};  ///< the commands

  bool operator==(const PlacementPlan&) const = default;
};

/// An Explicit Resource File, as jsrun took them. An error or a warning names the file and the
/// line.
PlacementPlan read_erf(const std::filesystem::path& path, const Cluster& cluster,
                       std::vector<std::string>* warnings = nullptr);
PlacementPlan parse_erf(std::string_view text, const std::string& name, const Cluster& cluster,
                        std::vector<std::string>* warnings = nullptr);

/// Binds this process to its rank's threads, checks that it is bound so, and returns its place. All
/// ranks call it together, before they start threads or use a GPU.
RankPlacement apply_plan(const PlacementPlan& plan, const Cluster& cluster,
                         const Communicator& ranks);

/// The threads that this process may run on.
NumberSet real_binding();

}  // namespace cementite
