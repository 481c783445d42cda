#pragma once

#include "cementite/parallel/fabric/detail/routes.hpp"

namespace cementite::detail {

struct Testbed {
  const Communicator& ranks;
  const FabricOptions& options;
  Hardware& hardware;
  const Routes& routes;
  Buffers& buffers;
  std::uint32_t& last_seed;  ///< of a pattern; no two buffers ever get the same
};

/// Fills, copies, times and checks. The copies have been checked, and the routes do not object.
std::vector<CopyResult> measure(const Testbed& bed, const std::vector<FabricCopy>& copies);

}  // namespace cementite::detail
