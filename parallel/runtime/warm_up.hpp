#pragma once

// Starts CUDA ahead of the first context. This header needs no Kokkos.

#include <thread>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// Returns a thread that starts the driver and, where they are known yet, the GPUs that a context
/// with these options will use. Join it before the context is made, which changes the environment.
[[nodiscard]] std::jthread warm_up_gpus(const Communicator& ranks, const RunOptions& options);

}  // namespace cementite::detail
