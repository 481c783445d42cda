// Writes a placement plan as an Open MPI rankfile or as a Slurm launch script.

#include "cementite/parallel/binding/check_plan.hpp"
#include "cementite/parallel/placement/plan.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite {
namespace {

using detail::text;

std::string shell_quoted(const std::string& words) {
  std::string quoted = "'";
  for (const char c : words) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

// Formats a non-empty set as the hexadecimal bit mask that Slurm's binding options take.
std::string hex_mask(const NumberSet& numbers) {
  std::vector<int> digits(*numbers.rbegin() / 4 + 1);
  for (const int number : numbers) digits[number / 4] |= 1 << number % 4;
  std::string mask = "0x";
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit)
    mask += "0123456789abcdef"[*digit];
  return mask;
}

template <class List, class Format>
std::string comma_list(const List& list, const Format& format) {
  std::string all;
  for (const auto& entry : list) all += text(all.empty() ? "" : ",", format(entry));
  return all;
}

// Builds the script. Its auxiliary files go into a temporary folder within the current one, which
// all nodes of a job can see.
class SlurmScript {
 public:
  std::string add_file(const std::string& name, const std::string& content) {
    if (head_.empty()) {
      head_ =
          "files=$(mktemp -d \"$PWD/.cementite-XXXXXX\")\ntrap 'rm -r \"$files\"' EXIT\n"
          "trap 'exit 1' INT TERM HUP\n";
    }
    const std::string path = text("\"$files/", name, '"');
    head_ += "printf %s " + shell_quoted(content) + " >" + path + '\n';
    return path;
  }

  void set(const std::string& variable, const std::string& value) {
    head_ += "export " + variable + '=' + value + '\n';
  }
  void add(const std::string& option) { command_ += " \\\n  " + option; }
  [[nodiscard]] std::string whole() const {
    // Within a job, --exclusive would give a step only some of the cpus.
    return text(
        "#!/bin/sh\nset -e\nexport CUDA_DEVICE_ORDER=PCI_BUS_ID\n"
        "if [ -n \"$SLURM_JOB_ID\" ]; then whole_nodes=; else whole_nodes=--exclusive; fi\n",
        head_, command_, '\n');
  }

 private:
  std::string head_;
  std::string command_ = "srun";
};

}  // namespace

std::string to_rankfile(const PlacementPlan& plan, const Cluster& cluster) {
  detail::check_plan(plan, cluster);
  std::string lines =
      text("# The slots are the operating system's threads, so start it as\n# mpirun -n ",
           plan.ranks.size(),
           " --use-hwthread-cpus --mca rmaps_rank_file_physical 1 -rf FILE PROGRAM\n");
  int rank = 0;
  for (const RankPlacement& placement : plan.ranks) {
    lines += text("rank ", rank++, '=', cluster.hosts()[placement.host], " slot=",
                  comma_list(placement.threads, [](int thread) { return std::to_string(thread); }),
                  '\n');
  }
  return lines;
}

std::string to_slurm(const PlacementPlan& plan, const Cluster& cluster, bool bind_gpus) {
  detail::check_plan(plan, cluster);
  std::map<int, std::vector<RankPlacement>> by_host;
  std::string hosts_by_rank, apps_by_rank;
  for (int rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    const RankPlacement& placement = plan.ranks[rank];
    by_host[placement.host].push_back(
        {.threads = placement.threads, .gpus = placement.gpus, .gpu = placement.gpu});
    hosts_by_rank += cluster.hosts()[placement.host] + '\n';
    if (plan.apps.size() > 1) apps_by_rank += text(rank, ' ', plan.apps.at(placement.app), '\n');
  }
  // Slurm applies one list of masks to every node, so it can bind only if all hosts are alike.
  const std::vector<RankPlacement>& first = by_host.begin()->second;
  const bool alike =
      std::ranges::all_of(by_host, [&](const auto& host) { return host.second == first; });
  const auto all_see = [&](std::size_t least, std::size_t most) {
    return std::ranges::all_of(plan.ranks, [&](const RankPlacement& placement) {
      return placement.gpus.size() >= least && placement.gpus.size() <= most;
    });
  };
  // Without the plan, the k-th rank of a node uses its k-th visible GPU, cyclically. Slurm may bind
  // the GPUs only if that rule gives the planned ones.
  bool binds_gpus = bind_gpus && alike && all_see(1, cluster.node().gpus.size());
  for (std::size_t k = 0; binds_gpus && k < first.size(); ++k) {
    const std::vector<int> visible(first[k].gpus.begin(), first[k].gpus.end());
    binds_gpus = visible[k % visible.size()] == first[k].gpu;
  }

  SlurmScript script;
  script.add(text("--ntasks=", plan.ranks.size(), " $whole_nodes"));
  script.add(
      text("--kill-on-bad-exit --mpi=\"${SLURM_MPI_TYPE:-", detail::slurm_mpi_type(), "}\""));
  // Slurm ignores the order of --nodelist, so several hosts need a host file with a line per rank.
  if (by_host.size() == 1) {
    script.add("--nodes=1 --nodelist=" + cluster.hosts()[by_host.begin()->first]);
  } else {
    script.set("SLURM_HOSTFILE", script.add_file("hosts", hosts_by_rank));
    script.add("--distribution=arbitrary");
  }
  script.add(alike ? "--cpu-bind=mask_cpu:" + comma_list(first,
                                                         [](const RankPlacement& placement) {
                                                           return hex_mask(placement.threads);
                                                         })
                   : "--cpu-bind=none");
  if (!all_see(0, 0)) script.add(text("--gpus-per-node=", cluster.node().gpus.size()));
  if (binds_gpus && all_see(1, 1)) {
    script.add("--gpu-bind=map_gpu:" + comma_list(first, [](const RankPlacement& placement) {
                 return std::to_string(*placement.gpu);
               }));
  } else if (binds_gpus) {
    script.add("--gpu-bind=mask_gpu:" + comma_list(first, [](const RankPlacement& placement) {
                 return hex_mask(placement.gpus);
               }));
  } else if (!all_see(0, 0)) {
    script.add("--gpu-bind=none");
  }
  if (!alike || (!binds_gpus && !all_see(0, 0))) {
    script.set("CEMENTITE_PLAN",
               script.add_file("plan.erf", to_erf(plan, cluster, CpuIndexing::physical)));
    script.set("CEMENTITE_PLAN_HOSTS",
               comma_list(cluster.hosts(), [](const std::string& host) { return host; }));
  }
  script.add(plan.apps.size() > 1 ? "--multi-prog " + script.add_file("apps", apps_by_rank)
                                  : "\"$@\"");
  return script.whole();
}

}  // namespace cementite
