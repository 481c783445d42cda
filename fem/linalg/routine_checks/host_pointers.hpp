#pragma once

// Detects host memory in a routine at run time, by scanning the machine words of copies of the
// routine. Unlike `holds_host_data`, this also works for lambdas and for classes with constructors.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <typeinfo>

#include "cementite/core/views/view_hold.hpp"

namespace cementite::detail {

/// A type-erased reference to a routine, so that the checks need not be templates.
struct AnyRoutine {
  const void* object;
  const std::type_info* type;
  std::size_t size;
  std::size_t alignment;
  bool polymorphic;
  void (*copy)(const void* from, void* to);
  void (*destroy)(void* object);

  /// Writes the bytes of a copy of the routine with the padding zeroed, since padding often holds
  /// remains of old pointers. Null if not requested, or if the compiler cannot clear padding.
  void (*bytes)(const void* from, void* to);
};

/// Erases the type of a routine. Kernels on a CPU can follow any pointer, so by default only a GPU
/// build sets `bytes`.
template <bool WithBytes = on_gpu, class Routine>
AnyRoutine any_routine(const Routine& routine) {
  AnyRoutine any{
      std::addressof(routine),
      &typeid(Routine),
      sizeof(Routine),
      alignof(Routine),
      std::is_polymorphic_v<Routine>,
      [](const void* from, void* to) { ::new (to) Routine(*static_cast<const Routine*>(from)); },
      [](void* object) { static_cast<Routine*>(object)->~Routine(); },
      nullptr};
#if __has_builtin(__builtin_clear_padding)
  if constexpr (WithBytes) {
    any.bytes = [](const void* from, void* to) {
      Routine copy(*static_cast<const Routine*>(from));
      __builtin_clear_padding(&copy);
      std::memcpy(to, static_cast<const void*>(&copy), sizeof(Routine));
    };
  }
#endif
  return any;
}

/// Whether the address lies in device, managed or pinned memory, which the GPU can read.
bool gpu_can_reach(std::uintptr_t address);

/// Throws an InputError if the routine owns host memory, as a std::vector does. If `routine.bytes`
/// is set, also throws if the routine holds a pointer into host memory that is not `reachable`.
void refuse_host_memory(const AnyRoutine& routine,
                        bool (*reachable)(std::uintptr_t) = gpu_can_reach);

/// Whether the routine holds a pointer that belongs to none of the library's views, such as the
/// pointer in a Kokkos view. The routine might write through such a pointer. Returns false if
/// `routine.bytes` is null.
bool holds_other_pointers(const AnyRoutine& routine);

}  // namespace cementite::detail
