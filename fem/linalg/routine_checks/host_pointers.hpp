#pragma once

// Finds host memory in a routine by looking at the words of copies of it. Unlike
// `holds_host_data`, that sees into lambdas and into classes with constructors.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <typeinfo>

#include "cementite/core/views/view_hold.hpp"

namespace cementite::detail {

/// A routine, for the code that is compiled once.
struct AnyRoutine {
  const void* object;
  const std::type_info* type;
  std::size_t size;
  std::size_t alignment;
  bool polymorphic;
  void (*copy)(const void* from, void* to);
  void (*destroy)(void* object);

  /// Writes the bytes of a copy, with zeros for its padding, which often holds parts of old
  /// pointers. Null where the compiler cannot tell padding from members.
  void (*bytes)(const void* from, void* to);
};

/// On a CPU any pointer is a device pointer, so only a GPU needs the bytes.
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

/// Whether the GPU can follow a pointer: one into device, managed or pinned memory.
bool gpu_can_reach(std::uintptr_t address);

/// Throws an InputError if the routine owns host memory, as a std::vector does. If it has `bytes`,
/// it is also refused for a pointer into host memory that is not `reachable`.
void refuse_host_memory(const AnyRoutine& routine,
                        bool (*reachable)(std::uintptr_t) = gpu_can_reach);

/// Whether a routine that has `bytes` holds a pointer besides those of the library's views, as in a
/// Kokkos view. Nothing says if it writes there.
bool holds_other_pointers(const AnyRoutine& routine);

}  // namespace cementite::detail
