// Writes a placement plan as an Explicit Resource File (ERF).

#include <sstream>
#include <tuple>

#include "cementite/parallel/binding/check_plan.hpp"
#include "cementite/parallel/placement/plan.hpp"

namespace cementite {
namespace {

using detail::text;

// Returns the ranks of each resource line. In an ERF, the k-th rank of a line uses the line's k-th
// GPU. So a rank that uses its k-th visible GPU, for k > 0, must join a line that has the same
// resources and k ranks so far.
std::vector<std::vector<int>> group_into_lines(const PlacementPlan& plan) {
  std::map<std::size_t, std::vector<int>> by_position;
  for (int rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    const RankPlacement& placement = plan.ranks[rank];
    by_position[placement.gpu
                    ? std::distance(placement.gpus.begin(), placement.gpus.find(*placement.gpu))
                    : 0]
        .push_back(rank);
  }
  std::vector<std::vector<int>> lines;
  std::multimap<std::tuple<std::size_t, int, NumberSet, int, std::string>, std::size_t> open;
  for (const auto& [position, ranks] : by_position) {
    for (const int rank : ranks) {
      const RankPlacement& placement = plan.ranks[rank];
      const auto key = [&](std::size_t length) {
        return std::tuple(length, placement.host, placement.gpus, placement.app, placement.memory);
      };
      std::size_t line = lines.size();
      if (position == 0) {
        lines.emplace_back();
      } else if (const auto found = open.lower_bound(key(position));
                 found != open.end() && found->first == key(position)) {
        line = open.extract(found).mapped();
      } else {
        throw InputError(text("an ERF cannot say that rank ", rank, " sees the GPUs ",
                              to_string(placement.gpus), " and uses ", *placement.gpu,
                              "; let it see that one alone"));
      }
      lines[line].push_back(rank);
      open.emplace(key(position + 1), line);
    }
  }
  return lines;
}

}  // namespace

std::string to_erf(const PlacementPlan& plan, const Cluster& cluster, CpuIndexing indexing) {
  detail::check_plan(plan, cluster);
  const bool logical = indexing == CpuIndexing::logical;
  std::map<int, int> indices;
  for (const int thread : cluster.node().usable_threads(cluster.smt())) {
    indices.emplace(thread, logical ? static_cast<int>(indices.size()) : thread);
  }
  std::ostringstream out;
  for (const auto& [app, command] : plan.apps) out << "app " << app << ": " << command << '\n';
  out << "cpu_index_using: " << (logical ? "logical" : "physical") << '\n';
  for (const std::vector<int>& line : group_into_lines(plan)) {
    std::string ranks, sets;
    for (const int rank : line) {
      NumberSet cpus;
      for (const int thread : plan.ranks[rank].threads) cpus.insert(indices.at(thread));
      ranks += text(',', rank);
      sets += text(",{", to_string(cpus), '}');
    }
    const RankPlacement& placement = plan.ranks[line[0]];
    out << "rank: " << ranks.substr(1) << ": { host: " << placement.host + 1
        << "; cpu: " << sets.substr(1);
    if (!placement.gpus.empty()) out << "; gpu: {" << to_string(placement.gpus) << '}';
    if (!placement.memory.empty()) out << "; mem: " << placement.memory;
    out << " }" << (plan.apps.empty() ? "" : text(" : app ", placement.app)) << '\n';
  }
  return out.str();
}

}  // namespace cementite
