#pragma once

// How much host memory there is. This header needs no Kokkos.

namespace cementite::detail {

/// The bytes of this computer's memory, or the limit of its container if that is lower. Unlike the
/// free memory, it is the same on every run.
double host_memory_limit();

}  // namespace cementite::detail
