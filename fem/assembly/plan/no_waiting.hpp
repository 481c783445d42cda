#pragma once

// The flag with which an explicit time stepper keeps assemblers from waiting for the device.

namespace cementite::detail {

/// While it is set, the assembly of a vector returns at once, provided that an earlier call has
/// found its cells valid. Nothing else can fail in such an assembly.
inline thread_local bool avoids_waiting = false;

}  // namespace cementite::detail
