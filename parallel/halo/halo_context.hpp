#pragma once

// The state that all halos of a context share: the halo queue, and the links to other parts.

#include <map>
#include <vector>

#include "cementite/parallel/context.hpp"
#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {

struct HaloContext {
  Endpoint endpoint;
  ExecutionSpace halo_space;             ///< the device's halo queue, as a Kokkos instance
  std::map<int, Link> links = {};        ///< by peer, made when a halo first needs them
  std::vector<bool> busy_channels = {};  ///< [channel], whether an exchange is in flight
};

}  // namespace cementite::detail
