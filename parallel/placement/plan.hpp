#pragma once

// Makes placement plans, and writes them for launchers. This header needs neither hwloc nor Kokkos.

#include "cementite/parallel/binding/placement_plan.hpp"

namespace cementite {

/// Gives each rank one GPU and an equal share of whole cores near it. By default a host has a rank
/// for each GPU, or one rank if it has none.
PlacementPlan plan_near_gpus(const Cluster& cluster,
                             std::optional<int> ranks_per_host = std::nullopt);

enum class CpuIndexing { logical, physical };

/// `parse_erf` makes the same plan of it.
std::string to_erf(const PlacementPlan& plan, const Cluster& cluster,
                   CpuIndexing indexing = CpuIndexing::logical);

/// A line for each rank: rank, host, threads and GPUs.
std::string to_tsv(const PlacementPlan& plan, const Cluster& cluster);

/// The same for people, with a drawing of each rank's cores.
std::string to_table(const PlacementPlan& plan, const Cluster& cluster);

/// For `mpirun -rf`. It holds no GPUs, and its first lines give the options that it needs.
std::string to_rankfile(const PlacementPlan& plan, const Cluster& cluster);

/// A shell script that starts its arguments with srun. Where Slurm cannot bind as planned, or must
/// not bind GPUs, the ranks apply the plan themselves.
std::string to_slurm(const PlacementPlan& plan, const Cluster& cluster, bool bind_gpus = true);

}  // namespace cementite
