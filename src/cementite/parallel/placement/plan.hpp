#pragma once

// Where each rank runs. This header needs neither hwloc nor Kokkos.

#include <filesystem>
#include <map>
#include <string_view>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/placement/node.hpp"

namespace cementite {

struct RankPlace {
  int host = 0;  ///< its place among the cluster's
  NumberSet threads = {};
  NumberSet gpus = {};                    ///< that it sees
  std::optional<int> gpu = std::nullopt;  ///< that it uses
  int app = 0;
  std::string memory = {};  ///< as an ERF gave it; it is not enforced

  bool operator==(const RankPlace&) const = default;
};

struct Plan {
  std::vector<RankPlace> ranks;
  std::map<int, std::string> apps = {};  ///< the commands

  bool operator==(const Plan&) const = default;
};

/// Gives each rank one GPU and an equal share of whole cores near it. By default a host has a rank
/// for each GPU, or one rank if it has none.
Plan plan_near_gpus(const Cluster& cluster, std::optional<int> ranks_per_host = std::nullopt);

/// An Explicit Resource File, as jsrun took them. An error or a warning names the file and the
/// line.
Plan read_erf(const std::filesystem::path& path, const Cluster& cluster,
              std::vector<std::string>* warnings = nullptr);
Plan parse_erf(std::string_view text, const std::string& name, const Cluster& cluster,
               std::vector<std::string>* warnings = nullptr);

enum class CpuIndexing { logical, physical };

/// `parse_erf` makes the same plan of it.
std::string to_erf(const Plan& plan, const Cluster& cluster,
                   CpuIndexing indexing = CpuIndexing::logical);

/// A line for each rank: rank, host, threads and GPUs.
std::string to_tsv(const Plan& plan, const Cluster& cluster);

/// The same for people, with a drawing of each rank's cores.
std::string to_table(const Plan& plan, const Cluster& cluster);

/// For `mpirun -rf`. It holds no GPUs, and its first lines give the options that it needs.
std::string to_rankfile(const Plan& plan, const Cluster& cluster);

/// A shell script that starts its arguments with srun. Where Slurm cannot bind as planned, or must
/// not bind GPUs, the ranks apply the plan themselves.
std::string to_slurm(const Plan& plan, const Cluster& cluster, bool bind_gpus = true);

/// Binds this process to its rank's threads, checks that it is bound so, and returns its place. All
/// ranks call it together, before they start threads or use a GPU.
RankPlace apply_plan(const Plan& plan, const Cluster& cluster, const Communicator& ranks);

/// The threads that this process may run on.
NumberSet real_binding();

}  // namespace cementite
