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

// Each link's best speed, which for a latency is its inverse.
using Speeds = std::map<std::pair<int, int>, double>;

// What is usual is the upper quartile, since a slow GPU among few has half of the links.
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

  struct Side {
    int links = 0, slow = 0;
    double sum = 0, best = 0;  // of the slow ones

    [[nodiscard]] bool to_blame() const { return slow >= 2 && 2 * slow > links; }
    [[nodiscard]] bool explains(double speed) const { return to_blame() && speed > 0.3 * best; }
  };
  std::map<int, std::array<Side, 2>> gpus;  // outwards and inwards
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
    if (!out.to_blame() && !in.to_blame()) continue;
    const Side& side = out.to_blame() ? out : in;
    add(out.to_blame() ? gpu : -1, in.to_blame() ? gpu : -1, side.sum / side.slow);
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
  using Likeness = std::tuple<CopyMethod, bool, std::size_t, FabricMemory, FabricMemory,
                              std::string, bool, bool>;
  std::map<Likeness, Speeds> groups;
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
  for (const auto& [likeness, speeds] : groups)
    add_outliers(speeds, std::get<0>(likeness) == CopyMethod::latency, outliers);
  return outliers;
}

}  // namespace cementite
