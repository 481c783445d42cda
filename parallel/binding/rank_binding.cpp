// Applies a placement plan to this process, and chooses the process's GPU.

#include <cstdlib>
#include <iostream>
#include <utility>

#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/binding/check_plan.hpp"
#include "cementite/parallel/binding/hwloc.hpp"
#include "cementite/parallel/binding/rank_binding.hpp"
#include "cementite/parallel/runtime/device.hpp"
#include "cementite/parallel/runtime/launcher.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

std::optional<RankPlacement> applied;
std::size_t gpus_of_node = 0;  // the number of GPUs per node in the applied plan's cluster

std::string environment_value(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// Lists the hosts that the ranks run on, ordered by the lowest rank on each.
std::vector<std::string> hosts_of(const Communicator& ranks) {
  const bool is_node_root = ranks.size() == 1 || ranks.network()->local_rank == 0;
  const std::string own = is_node_root ? ',' + this_host() : "";
  const auto all = detail::gather_to_all(ranks, std::vector<char>(own.begin(), own.end()));
  return detail::split_at({all.begin() + 1, all.end()}, ',');
}

void read_and_apply_plan(const Communicator& ranks) {
  const std::string listed = environment_value("CEMENTITE_PLAN_HOSTS");
  const std::vector<std::string> found = hosts_of(ranks);
  std::optional<Cluster> cluster;
  PlacementPlan plan;
  std::vector<std::string> warnings;
  agree_on_errors(ranks, [&] {
    const std::string smt = environment_value("CEMENTITE_PLAN_SMT");
    if (smt.size() > 2 || smt.find_first_not_of("0123456789") != std::string::npos) {
      throw InputError(text("CEMENTITE_PLAN_SMT: ", detail::in_quotes(smt), " is no SMT level"));
    }
    cluster.emplace(NodeLayout::named("here"), listed.empty() ? found : parse_hosts(listed),
                    smt.empty() ? 0 : std::stoi(smt));
    plan = read_erf(environment_value("CEMENTITE_PLAN"), *cluster, &warnings);
  });
  if (ranks.rank() > 0) warnings.clear();
  for (const std::string& warning : warnings) std::cerr << "warning: " + warning + '\n';
  const RankPlacement placement = apply_plan(plan, *cluster, ranks);
  std::cerr << text("rank ", ranks.rank(), " is on ", this_host(), ", bound to the cpus ",
                    to_string(real_binding()),
                    placement.gpu ? text(", with GPU ", *placement.gpu) : "", '\n');
}

}  // namespace

RankPlacement apply_plan(const PlacementPlan& plan, const Cluster& cluster,
                         const Communicator& ranks) {
  agree_on_errors(ranks, [&] {
    detail::check_plan(plan, cluster);
    if (ranks.size() > 1 && ranks.network()->threads)
      throw InputError("a plan is for processes, not for logical devices");
    if (std::ssize(plan.ranks) != ranks.size()) {
      throw InputError(
          text("the plan has ", plan.ranks.size(), " ranks, but ", ranks.size(), " were started"));
    }
    const RankPlacement& placement = plan.ranks[ranks.rank()];
    const std::string& host = cluster.hosts()[placement.host];
    if (host != "localhost" && cluster.find_host(this_host()) != placement.host) {
      throw InputError(text("the plan puts rank ", ranks.rank(), " on ", host, ", but it runs on ",
                            this_host(),
                            "; start the ranks with the plan's rankfile or Slurm script"));
    }
    detail::bind_process(placement.threads);
    if (const NumberSet real = real_binding(); real != placement.threads) {
      throw InputError(text("the plan has the cpus ", to_string(placement.threads),
                            ", but the system gives ", to_string(real), "; ask for whole nodes"));
    }
  });
  gpus_of_node = cluster.node().gpus.size();
  return applied.emplace(plan.ranks[ranks.rank()]);
}

NumberSet real_binding() { return detail::process_binding(); }

const std::optional<RankPlacement>& apply_plan_from_environment(const Communicator& ranks) {
  const bool all_launched =
      ranks.size() > 1 ? !ranks.network()->threads : detail::least_launched_ranks() == 1;
  if (!all_launched) return applied;
  const bool wanted = !applied && !environment_value("CEMENTITE_PLAN").empty();
  const GlobalIndex count = ranks.sum(GlobalIndex{wanted ? 1 : 0});
  if (count > 0 && count < ranks.size()) {
    throw InputError(text("only ", count, " of the ", ranks.size(),
                          " ranks have CEMENTITE_PLAN; pass it on with mpirun -x CEMENTITE_PLAN"));
  }
  if (wanted) read_and_apply_plan(ranks);
  return applied;
}

std::optional<int> detail::choose_gpu(const Communicator& ranks, const RunOptions& options) {
  const std::vector<int>& named = options.devices;
  const std::optional<RankPlacement>& placement = apply_plan_from_environment(ranks);
  if (!Device::is_gpu) return std::nullopt;
  const int count = Device::count();
  if (named.empty() && placement && placement->gpu) {
    if (std::cmp_equal(count, gpus_of_node)) return Device::in_pci_order()[*placement->gpu];
    throw InputError(text("a plan numbers all ", gpus_of_node,
                          " GPUs of the node, but this process sees ", count,
                          "; unset CUDA_VISIBLE_DEVICES, or name the devices"));
  }
  for (const int id : named) {
    if (id >= 0 && id < count) continue;
    throw InputError(text("there is no GPU ", id, ": this process sees ", count,
                          ", numbered from 0; a number may repeat, as in 0,0"));
  }
  // Ranks outside this communicator take GPUs too. So unless the communicator covers the whole job,
  // only the launcher's local rank spreads all of them evenly.
  int local_rank = ranks.size() > 1 ? ranks.network()->local_rank : 0;
  if (ranks.size() > 1 ? !ranks.network()->world && !ranks.network()->threads
                       : least_launched_ranks() > 1) {
    local_rank = launcher_local_rank().value_or(local_rank);
  }
  if (!named.empty()) return named[local_rank % named.size()];
  return ranks.size() > 1 ? std::optional(local_rank % count) : std::nullopt;
}

}  // namespace cementite
