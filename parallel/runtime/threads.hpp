#pragma once

// Ranks that are threads of one process. This header needs neither MPI nor Kokkos.

#include <functional>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Calls `body` on `count` new threads, and returns when all are done. If one throws, the rest are
/// unwound from their next wait, and its exception is thrown here.
///
/// With `take_turns`, one thread runs at a time, until it has to wait for a message.
void run_threads(int count, bool take_turns, const std::function<void(const Communicator&)>& body);

}  // namespace cementite::detail
