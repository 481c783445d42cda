#pragma once

// This header needs no Kokkos.

namespace cementite::detail {

/// Ends the program with a message and status 1 once a kernel has followed a bad pointer.
///
/// Such a fault spoils the GPU for the whole process, so there is nothing to catch. Kokkos answers
/// it, in whichever call notices first, by writing a backtrace to std::cerr and aborting, and has
/// no hook for that. But a stream flushes the one that it is tied to before it writes, and that
/// flush asks `fault`, which gives the fault's name or null. Only the first call has an effect.
void exit_on_address_faults(const char* (*fault)());

}  // namespace cementite::detail
