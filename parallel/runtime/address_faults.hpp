#pragma once

// Explains a GPU's illegal memory access to the user. This header needs no Kokkos.

namespace cementite::detail {

/// Installs a hook that ends the program with a message and status 1 once a kernel has used a bad
/// address. `fault` returns the name of such a fault, or null if there is none. Only the first call
/// has an effect.
///
/// The fault corrupts the CUDA context of the whole process, so an exception would not help. Kokkos
/// reacts in whichever call notices first: it writes a backtrace to std::cerr and aborts, and
/// offers no callback. But a stream flushes its tied stream before each write. So the hook is a
/// stream tied to std::cerr, whose flush calls `fault`.
void exit_on_address_faults(const char* (*fault)());

}  // namespace cementite::detail
