#pragma once

// Starts and ends a program that needs its ranks but no Context, and so no Kokkos. This header
// needs neither MPI nor Kokkos.

#include <functional>
#include <string>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite {

/// Like `run`, without a Context: calls `work` once on each launched rank or, in a single process,
/// on a thread for each of `options.devices`. Returns the exit status for `main`, which is 0, or 1
/// after one rank has printed the message of an exception. Every rank's stdout appears.
int run_on_ranks(const RunOptions& options, const std::function<void(const Communicator&)>& work);

/// Prints "error: " and the message to stderr, on just one of the ranks that call it. Any number of
/// ranks may call it, and each must then leave `main`. It returns on the others only after that one
/// has had time to print, since a launcher ends all ranks once one has failed.
void report_failure(const Communicator& ranks, const std::string& message);

}  // namespace cementite
