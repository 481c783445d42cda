#pragma once

// A communicator whose ranks are threads of one process, for logical devices. This header needs
// neither MPI nor Kokkos.

#include <functional>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Calls `body` on `count` new threads, and returns when all are done. If one throws, the others
/// are unwound when they next wait for a thread that has ended, and the first exception is rethrown
/// here.
///
/// With `serialize`, only one thread runs at a time, until it has to wait for a message.
void run_threads(int count, bool serialize, const std::function<void(const Communicator&)>& body);

}  // namespace cementite::detail
