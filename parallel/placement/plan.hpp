#pragma once

// Makes placement plans, and writes them in the formats of launchers. Each writer throws an
// InputError if the plan does not suit the cluster. This header needs neither hwloc nor Kokkos.

#include "cementite/parallel/binding/placement_plan.hpp"

namespace cementite {

/// Gives each rank one GPU and an equal share of whole cores near that GPU. By default a host has a
/// rank for each GPU, or one rank if it has no GPU. Throws an InputError if `ranks_per_host` is
/// below 1, or if some rank would get no core.
PlacementPlan plan_near_gpus(const Cluster& cluster,
                             std::optional<int> ranks_per_host = std::nullopt);

/// Physical indices are the operating system's numbers for hardware threads. Logical indices are
/// positions in `NodeLayout::usable_threads`.
enum class CpuIndexing { logical, physical };

/// Writes an Explicit Resource File (ERF), from which `parse_erf` recovers the same plan. Throws an
/// InputError if the format cannot express which of its visible GPUs a rank uses.
std::string to_erf(const PlacementPlan& plan, const Cluster& cluster,
                   CpuIndexing indexing = CpuIndexing::logical);

/// Writes a tab-separated line for each rank: rank, host, threads and GPUs.
std::string to_tsv(const PlacementPlan& plan, const Cluster& cluster);

/// Writes an aligned table for people to read, with a drawing of each rank's cores.
std::string to_table(const PlacementPlan& plan, const Cluster& cluster);

/// Writes an Open MPI rankfile for `mpirun -rf`, whose opening comment gives the options that it
/// needs. A rankfile assigns no GPUs.
std::string to_rankfile(const PlacementPlan& plan, const Cluster& cluster);

/// Writes a shell script that launches its arguments with srun. If Slurm cannot bind as planned, or
/// if the plan has GPUs and `bind_gpus` is false, the script has the ranks apply the plan
/// themselves.
std::string to_slurm(const PlacementPlan& plan, const Cluster& cluster, bool bind_gpus = true);

}  // namespace cementite
