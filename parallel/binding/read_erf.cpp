// Resolves the syntax tree of an Explicit Resource File on a cluster, which gives a placement plan.

#include <algorithm>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/binding/erf_syntax.hpp"
#include "cementite/parallel/binding/placement_plan.hpp"

namespace cementite {
namespace {

using detail::NumberList;
using detail::Policy;
using detail::ResourceLine;
using detail::text;

using Available = std::map<int, int>;  // from the file's indices to the plan's

std::string format_number_list(const NumberList& list) {
  if (list.all) return "*";
  std::vector<std::string> runs;
  runs.reserve(list.runs.size());
  for (const auto& [first, last] : list.runs) {
    runs.push_back(first == last ? text(first) : text(first, '-', last));
  }
  return text('{', detail::join_with(runs, ","), '}');
}

// The ranks that one resource line puts on one host.
struct ResourceSet {
  int host;
  std::vector<RankPlacement> placements;
};

class Resolver {
 public:
  Resolver(std::string_view content, const std::string& name, const Cluster& cluster,
           std::vector<std::string>* warnings)
      : file_(detail::parse_erf_syntax(content, name)),
        name_(name),
        cluster_(cluster),
        warnings_(warnings),
        usage_(cluster.hosts().size()) {
    const std::vector<int> usable = cluster.node().usable_threads(cluster.smt());
    for (int k = 0; k < std::ssize(usable); ++k) cpus_[file_.physical ? usable[k] : k] = usable[k];
    for (int k = 0; k < std::ssize(cluster.node().gpus); ++k) gpus_[k] = k;
  }

  PlacementPlan plan() { return {file_.lines[0].count == 0 ? by_rank() : by_count(), file_.apps}; }

 private:
  // The resources of one host that have been assigned so far.
  struct HostUsage {
    NumberSet in_sets, threads, gpus;
    std::vector<NumberList::Run> memory;
    int ranks = 0;
  };

  [[noreturn]] void fail(const std::string& why) const { detail::reject_line(name_, line_, why); }

  // Reports at most one warning of each kind per line.
  void warn(const std::string& kind, const std::string& why) {
    if (warnings_ != nullptr && warned_.emplace(line_, kind).second)
      warnings_->push_back(text(name_, ':', line_, ": ", why));
  }

  // Ignores a problem, warns or fails, as the file's policy `setting` says.
  void apply_policy(const std::string& setting, const std::string& why) {
    const Policy policy = file_.policies.at(setting);
    if (policy == Policy::error) fail(text(why, "; to accept that, set '", setting, ": allow'"));
    if (policy == Policy::warn) warn(setting, why);
  }

  [[nodiscard]] std::string why_missing(int cpu) const {
    if (!file_.physical) {
      return text("cpu ", cpu, " is missing: at SMT level ", cluster_.smt(),
                  " the logical indices end at ", cpus_.size() - 1);
    }
    for (const NodeLayout::Core& core : cluster_.node().cores) {
      if (std::ranges::count(core.threads, cpu) == 0) continue;
      return text("cpu ", cpu,
                  core.isolated ? " is on an isolated core"
                                : text(" is off at SMT level ", cluster_.smt()));
    }
    return text("cpu ", cpu, " is missing: the node has no such thread");
  }

  // Converts a list of CPUs, or else of GPUs, to the plan's indices, and skips missing ones.
  NumberSet resolve(const NumberList& list, bool cpus) {
    const Available& available = cpus ? cpus_ : gpus_;
    NumberSet found;
    if (list.all) {
      for (const auto& entry : available) found.insert(entry.second);
    }
    for (const auto& [first, last] : list.runs) {
      int missing = first;
      for (auto at = available.lower_bound(first); at != available.end() && at->first <= last;
           ++at) {
        found.insert(at->second);
        if (at->first == missing) ++missing;
      }
      if (missing > last) continue;
      apply_policy(cpus ? "skip_missing_cpu" : "skip_missing_gpu",
                   cpus ? why_missing(missing)
                        : text("gpu ", missing, " is missing: the node has ", gpus_.size()));
    }
    if (cpus && found.empty())
      fail(text("no cpu of ", detail::in_quotes(format_number_list(list)), " is left"));
    return found;
  }

  [[nodiscard]] NumberSet hosts_of(const ResourceLine& line) const {
    const auto count = static_cast<int>(cluster_.hosts().size());
    if (!line.hosts) {
      const std::optional<int> host = cluster_.find_host(line.host_name);
      if (!host)
        fail(text("the host ", detail::in_quotes(line.host_name), " is not among the ", count,
                  " that were given"));
      return {*host};
    }
    NumberSet hosts;
    for (const auto& [first, last] :
         line.hosts->all ? NumberList{{{1, count}}}.runs : line.hosts->runs) {
      if (first == 0) fail("host 0 is the launch node; hosts count from 1");
      if (last > count) fail(text("there is no host ", last, ": the list of hosts has ", count));
      for (int host = first; host <= last; ++host) hosts.insert(host - 1);
    }
    return hosts;
  }

  // Adds `numbers` to `taken`, and applies the policy `setting` to the first one that was taken
  // already.
  void claim(NumberSet& taken, const NumberSet& numbers, const char* setting, const char* kind,
             const char* how, int host) {
    bool reported = false;
    for (const int number : numbers) {
      if (taken.insert(number).second || reported) continue;
      apply_policy(setting, text(kind, ' ', number, " of ", cluster_.hosts()[host], how));
      reported = true;
    }
  }

  void claim_memory(HostUsage& usage, const NumberList& memory, int n_ranks) {
    if (file_.policies.at("oversubscribe_mem") == Policy::allow) return;
    const auto runs =
        memory.all ? NumberList{{{0, std::numeric_limits<int>::max()}}}.runs : memory.runs;
    const auto meets_earlier = [&](const auto& run) {
      return std::ranges::any_of(usage.memory, [&](const auto& other) {
        return run.first <= other.last && other.first <= run.last;
      });
    };
    if (n_ranks > 1 || std::ranges::any_of(runs, meets_earlier))
      apply_policy("oversubscribe_mem", "two ranks see the same memory");
    usage.memory.insert(usage.memory.end(), runs.begin(), runs.end());
  }

  ResourceSet make_set(const ResourceLine& line, int host, int n_ranks) {
    HostUsage& usage = usage_[host];
    usage.ranks += n_ranks;
    if (usage.ranks > detail::max_ranks_per_host) fail_too_many_ranks();
    if (!file_.apps.contains(line.app) && (line.app > 0 || !file_.apps.empty()))
      fail(text("no line gives the command of app ", line.app));
    const auto n_sets = std::ssize(line.cpus);
    if (n_sets != 1 && n_sets < n_ranks)
      fail(text(n_ranks, " ranks have ", n_sets, " cpu sets; give one for each, or one for all"));
    if (n_sets > n_ranks)
      warn("surplus", text("there are more cpu sets than ranks, so the last ", n_sets - n_ranks,
                           " bind nobody"));
    std::vector<NumberSet> sets;
    NumberSet all;
    for (const NumberList& list : line.cpus) {
      const NumberSet threads = resolve(list, true);
      all.insert(threads.begin(), threads.end());
      if (std::ssize(sets) < n_ranks) sets.push_back(threads);
    }
    claim(usage.in_sets, all, "overlapping_rs", "thread", " is in two resource sets", host);
    if (line.memory) claim_memory(usage, *line.memory, n_ranks);
    const NumberSet gpus = line.gpus ? resolve(*line.gpus, false) : NumberSet();
    ResourceSet set{host, {}};
    for (int k = 0; k < n_ranks; ++k) {
      RankPlacement& placement = set.placements.emplace_back(
          RankPlacement{host, sets[n_sets == 1 ? 0 : k], gpus, std::nullopt, line.app,
                        line.memory ? format_number_list(*line.memory) : ""});
      if (!gpus.empty()) placement.gpu = *std::next(gpus.begin(), k % std::ssize(gpus));
      claim(usage.threads, placement.threads, "oversubscribe_cpu", "thread",
            " is bound to two ranks", host);
      claim(usage.gpus, gpus, "oversubscribe_gpu", "gpu", " is seen by two ranks", host);
    }
    return set;
  }

  [[noreturn]] void fail_too_many_ranks() const {
    fail(text("a host would have more than ", detail::max_ranks_per_host, " ranks"));
  }

  // Resolves a file in the rank form, whose lines list their ranks.
  std::vector<RankPlacement> by_rank() {
    std::map<int, std::pair<RankPlacement, std::size_t>> placed;  // [rank]: placement, line
    for (const ResourceLine& line : file_.lines) {
      line_ = line.line;
      const NumberSet hosts = hosts_of(line);
      if (hosts.size() != 1) fail("a line with 'rank:' takes one host");
      std::vector<int> ranks;
      for (const auto& [first, last] : line.ranks.runs) {
        if (std::ssize(ranks) + last - first >= detail::max_ranks_per_host) fail_too_many_ranks();
        for (int rank = first; rank <= last; ++rank) {
          const auto [entry, is_new] = placed.try_emplace(rank, RankPlacement{}, line_);
          if (!is_new)
            fail(text("rank ", rank, " is given twice, first in line ", entry->second.second));
          ranks.push_back(rank);
        }
      }
      const ResourceSet set = make_set(line, *hosts.begin(), static_cast<int>(ranks.size()));
      for (std::size_t k = 0; k < ranks.size(); ++k) placed[ranks[k]].first = set.placements[k];
    }
    std::vector<RankPlacement> placements;
    for (const auto& [rank, entry] : placed) {
      line_ = entry.second;
      if (rank != std::ssize(placements))
        fail(text("there is a rank ", rank, ", but no line gives rank ", placements.size()));
      placements.push_back(entry.first);
    }
    return placements;
  }

  // Resolves a file in the count form. Ranks are distributed over the resource sets
  // block-cyclically, in the order of their hosts, with `plane` ranks per block.
  std::vector<RankPlacement> by_count() {
    std::vector<ResourceSet> sets;
    for (const ResourceLine& line : file_.lines) {
      line_ = line.line;
      for (const int host : hosts_of(line)) sets.push_back(make_set(line, host, line.count));
    }
    std::ranges::stable_sort(sets, {}, &ResourceSet::host);
    const std::size_t share = file_.plane > 0 ? file_.plane : detail::max_ranks_per_host;
    std::vector<RankPlacement> placements;
    for (std::size_t offset = 0; !sets.empty(); offset += share) {
      for (const ResourceSet& set : sets) {
        for (std::size_t k = offset; k < std::min(offset + share, set.placements.size()); ++k)
          placements.push_back(set.placements[k]);
      }
      std::erase_if(
          sets, [&](const ResourceSet& set) { return set.placements.size() <= offset + share; });
    }
    return placements;
  }

  detail::ErfFile file_;
  const std::string& name_;
  const Cluster& cluster_;
  std::vector<std::string>* warnings_;
  std::set<std::pair<std::size_t, std::string>> warned_;
  Available cpus_, gpus_;
  std::vector<HostUsage> usage_;
  std::size_t line_ = 0;
};

}  // namespace

PlacementPlan parse_erf(std::string_view text, const std::string& name, const Cluster& cluster,
                        std::vector<std::string>* warnings) {
  return Resolver(text, name, cluster, warnings).plan();
}

PlacementPlan read_erf(const std::filesystem::path& path, const Cluster& cluster,
                       std::vector<std::string>* warnings) {
  return parse_erf(detail::read_text_file(path), path.string(), cluster, warnings);
}

}  // namespace cementite
