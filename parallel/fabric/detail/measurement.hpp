#pragma once

// One measurement of the fabric test: a set of copies that run concurrently.

#include "cementite/parallel/fabric/detail/routes.hpp"

namespace cementite::detail {

/// The state of a Fabric that a measurement uses.
struct Testbed {
  const Communicator& ranks;
  const FabricOptions& options;
  Hardware& hardware;
  const Routes& routes;
  Buffers& buffers;
  std::uint32_t& last_seed;  ///< the last seed of a Pattern; no two buffers get the same seed
};

/// Fills the buffers, runs and times the copies, and verifies what arrived. The call is collective.
/// The copies must have passed `check_copies`, and the routes must support them.
std::vector<CopyResult> measure(const Testbed& bed, const std::vector<FabricCopy>& copies);

}  // namespace cementite::detail
