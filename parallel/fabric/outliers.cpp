// Finds slow links and GPUs by comparing each link with those that should be equally fast.

#include <algorithm>
#include <array>
#include <iomanip>
#include <map>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/parallel/fabric/detail/case_plan.hpp"

namespace cementite {
namespace {

using detail::text;

// The best speed of each link (source, destination). A latency counts by its inverse.
using Speeds = std::map<std::pair<int, int>, double>;

// The reference speed is the upper quartile. The median would not do, because one slow GPU among
// few can have half of all links.
void add_outliers(const Speeds& speeds, bool latency, std::vector<Outlier>& outliers) {
  std::vector<double> sorted;
  for (const auto& link : speeds) sorted.push_back(link.second);
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() * 3 / 4];
  const auto is_slow = [&](double speed) { return speed < 0.6 * usual; };
  const auto add = [&](int source, int destination, double speed) {
    outliers.push_back(
        {source, destination, latency ? 1 / speed : speed, latency ? 1 / usual : usual, latency});
  };

  // The outgoing or the incoming links of one GPU. If most are slow, the GPU is reported instead of
  // them, apart from any link that is far slower still.
  struct Side {
    int links = 0, slow = 0;
    double sum = 0, best = 0;  // over the slow links

    [[nodiscard]] bool mostly_slow() const { return slow >= 2 && 2 * slow > links; }
    [[nodiscard]] bool explains(double speed) const { return mostly_slow() && speed > 0.3 * best; }
  };
  std::map<int, std::array<Side, 2>> gpus;  // [rank]: outgoing, incoming
  for (const auto& [link, speed] : speeds) {
    for (Side* side : {&gpus[link.first].front(), &gpus[link.second].back()}) {
      ++side->links;
      side->slow += is_slow(speed) ? 1 : 0;
      side->sum += is_slow(speed) ? speed : 0;
      if (is_slow(speed)) side->best = std::max(side->best, speed);
    }
  }
  for (const auto& [gpu, sides] : gpus) {
    const auto& [out, in] = sides;
    if (!out.mostly_slow() && !in.mostly_slow()) continue;
    const Side& side = out.mostly_slow() ? out : in;
    add(out.mostly_slow() ? gpu : -1, in.mostly_slow() ? gpu : -1, side.sum / side.slow);
  }
  for (const auto& [link, speed] : speeds) {
    if (is_slow(speed) && !gpus[link.first][0].explains(speed) &&
        !gpus[link.second][1].explains(speed))
      add(link.first, link.second, speed);
  }
}

}  // namespace

std::string Outlier::description() const {
  const std::string who = source == destination ? text("the GPU of rank ", source)
                          : source < 0          ? text("the GPU of rank ", destination, ", inwards")
                          : destination < 0     ? text("the GPU of rank ", source, ", outwards")
                                                : text("link ", source, "->", destination);
  return text(who, ": ", std::fixed, std::setprecision(2), value, latency ? " ns" : " GB/s",
              ", where ", usual, " is usual");
}

std::vector<Outlier> detail::find_outliers(const std::vector<CopyResult>& results,
                                           const std::vector<FabricRank>& ranks) {
  // Links are comparable if they have the same kind of copy and the same path, and agree in whether
  // they cross between hosts and between racks.
  using GroupKey = std::tuple<CopyMethod, bool, std::size_t, FabricMemory, FabricMemory,
                              std::string, bool, bool>;
  std::map<GroupKey, Speeds> groups;
  for (const auto& [copy, value, path] : results) {
    const FabricRank& from = ranks.at(copy.source);
    const FabricRank& to = ranks.at(copy.destination);
    Speeds& speeds =
        groups[{copy.method, copy.write, copy.bytes, copy.source_memory, copy.destination_memory,
                path, from.host == to.host, from.rack == to.rack}];
    double& best = speeds[{copy.source, copy.destination}];
    best = std::max(best, copy.method == CopyMethod::latency ? 1 / value : value);
  }
  std::vector<Outlier> outliers;
  for (const auto& [key, speeds] : groups)
    add_outliers(speeds, std::get<0>(key) == CopyMethod::latency, outliers);
  return outliers;
}

}  // namespace cementite
