#pragma once

// Lets a solver see which routines a user's function assembles, and what they read.

#include <functional>
#include <utility>
#include <vector>

#include "cementite/core/views/view_hold.hpp"

namespace cementite::detail {

/// One call of an assembler, after it has ended.
struct ObservedAssembly {
  const void *matrix, *vector;       ///< the addresses of the targets, or null
  std::vector<const Lease*> leases;  ///< of all views that the routine holds
  const Lease* linearized_at;        ///< of the vector given to from_energy or the like, or null
};

/// Receives this thread's assemblies while it lives. An inner observer hides an outer one.
class AssemblyObserver {
 public:
  explicit AssemblyObserver(std::function<void(const ObservedAssembly&)> receive)
      : receive_(std::move(receive)), outer_(std::exchange(innermost(), this)) {}
  AssemblyObserver(const AssemblyObserver&) = delete;
  AssemblyObserver& operator=(const AssemblyObserver&) = delete;
  ~AssemblyObserver() { innermost() = outer_; }

  template <class Routine>
  static void report(const Routine& routine, const void* matrix, const void* vector) {
    if (innermost() == nullptr) return;
    const Lease* linearized_at = nullptr;
    if constexpr (requires { routine.linearized_at(); }) {
      linearized_at = lease_of(routine.linearized_at());
    }
    innermost()->receive_({matrix, vector, leases_of(routine), linearized_at});
  }

  template <class View>
  static const Lease* lease_of(const View& view) {
    const std::vector<const Lease*> leases = leases_of(view);
    return leases.empty() ? nullptr : leases[0];
  }

 private:
  template <class Holder>
  static std::vector<const Lease*> leases_of(const Holder& holder) {
    return leases_copied_by([&] { static_cast<void>(Holder(holder)); });
  }

  static const AssemblyObserver*& innermost() {
    static thread_local const AssemblyObserver* observer = nullptr;
    return observer;
  }

  std::function<void(const ObservedAssembly&)> receive_;
  const AssemblyObserver* outer_;
};

}  // namespace cementite::detail
