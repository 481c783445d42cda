#pragma once

// What a context has for exchanging ghosts: its device's second queue, and its links.

#include <map>
#include <vector>

#include "cementite/parallel/context.hpp"
#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {

struct HaloContext {
  Endpoint endpoint;
  ExecutionSpace halo_space;
  std::map<int, Link> links = {};  ///< by peer, made when a halo first needs them
  std::vector<bool> busy_lanes = {};
};

}  // namespace cementite::detail
