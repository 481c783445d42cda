// Lists the copies of a halo exchange, so that the fabric test can replay a solver's communication.

#include <algorithm>
#include <map>

#include "cementite/parallel/fabric/traffic.hpp"
#include "cementite/parallel/index_map.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

TrafficPattern halo_traffic(const IndexMap& map, std::size_t entry_bytes) {
  const Communicator& ranks = map.communicator();
  const std::vector<GlobalIndex> firsts = ranks.all_gather(map.first_owned());
  std::map<int, std::size_t> by_owner;
  for (const GlobalIndex ghost : map.ghosts()) {
    ++by_owner[static_cast<int>(std::upper_bound(firsts.begin(), firsts.end(), ghost) -
                                firsts.begin()) -
               1];
  }
  std::vector<FabricCopy> own;
  own.reserve(by_owner.size());
  for (const auto& [owner, count] : by_owner)
    own.push_back({.source = owner, .destination = ranks.rank(), .bytes = count * entry_bytes});
  TrafficPattern traffic;
  for (const FabricCopy& copy : detail::gather_to_all(ranks, std::move(own))) {
    traffic.push_back({0, copy, std::to_string(copy.bytes / entry_bytes) + " ghosts"});
  }
  return traffic;
}

}  // namespace cementite
