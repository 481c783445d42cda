// Writes a placement plan as a table, for people or for scripts.

#include <array>
#include <iomanip>
#include <sstream>

#include "cementite/parallel/binding/check_plan.hpp"
#include "cementite/parallel/placement/plan.hpp"

namespace cementite {
namespace {

std::string draw_cores(const NodeLayout& node, const NumberSet& threads) {
  std::string drawing;
  int socket = node.cores.at(0).socket;
  for (const NodeLayout::Core& core : node.cores) {
    if (core.socket != socket) drawing += '|';
    socket = core.socket;
    const bool used =
        std::ranges::any_of(core.threads, [&](int thread) { return threads.contains(thread); });
    drawing += used ? '#' : core.isolated ? 'x' : '.';
  }
  return drawing;
}

std::string describe_gpu(const NodeLayout& node, const RankPlacement& placement) {
  if (!placement.gpu) return "-";
  const NumberSet& near = node.gpus[*placement.gpu];
  const auto count =
      std::ranges::count_if(placement.threads, [&](int thread) { return near.contains(thread); });
  return detail::text(*placement.gpu, count == std::ssize(placement.threads) ? " near"
                                      : count > 0                            ? " partly far"
                                                                             : " far");
}

}  // namespace

std::string to_tsv(const PlacementPlan& plan, const Cluster& cluster) {
  detail::check_plan(plan, cluster);
  std::string lines;
  int rank = 0;
  for (const RankPlacement& placement : plan.ranks) {
    lines += detail::text(rank++, '\t', cluster.hosts()[placement.host], '\t',
                          to_string(placement.threads), '\t', to_string(placement.gpus), '\n');
  }
  return lines;
}

std::string to_table(const PlacementPlan& plan, const Cluster& cluster) {
  detail::check_plan(plan, cluster);
  using Row = std::array<std::string, 7>;
  std::vector<Row> rows{{"rank", "host", "app", "threads", "GPUs", "uses",
                         "cores (# its own, x isolated, | next socket)"}};
  for (const RankPlacement& placement : plan.ranks) {
    rows.push_back({std::to_string(rows.size() - 1), cluster.hosts()[placement.host],
                    std::to_string(placement.app), to_string(placement.threads),
                    to_string(placement.gpus), describe_gpu(cluster.node(), placement),
                    draw_cores(cluster.node(), placement.threads)});
  }
  std::array<int, 6> widths{};
  for (const Row& row : rows) {
    for (int k = 0; k < 6; ++k)
      widths[k] = std::max(widths[k], static_cast<int>(row[k].size()) + 2);
  }
  std::ostringstream out;
  for (const Row& row : rows) {
    for (int k = 0; k < 6; ++k) out << std::left << std::setw(widths[k]) << row[k];
    out << row.back() << '\n';
  }
  return out.str();
}

}  // namespace cementite
