#pragma once

// Shared ownership of the storage behind views. An owner, such as a Vector, and its views share a
// reference-counted control block, the *lease*. Each view has a counted reference to the lease, its
// *hold*. Only the host counts references; in a kernel a view is plain data.

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The classes that give out views of their values.
enum class Owner { vector, matrix, cell_data, point_data, table, field };

/// The control block that one owner shares with its views. It keeps the storage alive until the
/// owner and all views are gone, and records whether the views are stale.
class Lease {
 public:
  /// Whether the storage still holds the owner's values, and if not, why.
  enum class State {
    current,
    replaced,    ///< the owner was assigned values of another layout
    moved_from,  ///< the owner's values were moved into the storage of another owner
    contested,   ///< the owner was assigned again, but a successor with views keeps the storage
  };

  Lease(Owner kind, const void* first_layout);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  virtual ~Lease();

  /// The object that defines the owner's layout: its index map, sparsity pattern, grid or the like.
  [[nodiscard]] virtual const void* layout() const = 0;
  [[nodiscard]] virtual const void* data() const = 0;
  [[nodiscard]] virtual std::size_t entry_bytes() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;

  [[nodiscard]] bool has_views() const { return references_ > 1; }

  /// Throws an InputError that explains why the views are stale, unless the state is `current`.
  void require_current() const;

  /// Intrusive reference counting. `release` deletes the lease with its last reference.
  void retain();
  static void release(Lease* lease);

  const Owner owner;
  State state = State::current;

  /// If the owner was moved into another object together with its storage, that object's lease.
  std::shared_ptr<Lease> successor;

 private:
  std::atomic<int> references_ = 1;  // one for each view, and one for all shared pointers together
  const void* registry_key_ = nullptr;  // the index map, if viewed_vectors can find this lease
};

/// The leases of all vectors on index map `map` that have views, oldest first. Only CPU builds keep
/// this registry; on a GPU the result is empty.
std::vector<const Lease*> viewed_vectors(const void* map);

/// Throws the InputError for taking a view of an owner that has been moved from.
[[noreturn]] void throw_moved_from(Owner owner);

/// A view's counted reference to its lease.
///
/// Kokkos suspends its own reference counting while it copies a functor for a launch. A hold that
/// is copied during that time is null, so that copies inside CPU kernels do not touch the count
/// either.
class ViewHold {
 public:
  ViewHold() = default;
  explicit ViewHold(Lease& lease) : lease_(&lease) { lease.retain(); }

  CEMENTITE_INLINE ViewHold([[maybe_unused]] const ViewHold& other) {
#ifndef __CUDA_ARCH__
    if (other.lease_ != nullptr) lease_ = share(other.lease_);
#endif
  }

  CEMENTITE_INLINE ViewHold& operator=([[maybe_unused]] const ViewHold& other) {
#ifndef __CUDA_ARCH__
    if (this != &other) {
      ViewHold copy(other);
      std::swap(lease_, copy.lease_);
    }
#endif
    return *this;
  }

  CEMENTITE_INLINE ~ViewHold() {
#ifndef __CUDA_ARCH__
    if (lease_ != nullptr) Lease::release(lease_);
#endif
  }

 protected:
  [[nodiscard]] bool is_counted() const { return lease_ != nullptr; }

  /// Records that a writable view has been copied; see copies_writable_view.
  static void note_writable();

 private:
  /// Follows the chain of successors from `lease`, and returns a new reference to the last lease.
  /// Returns null while Kokkos has suspended reference counting.
  static Lease* share(Lease* lease);

  Lease* lease_ = nullptr;
};

/// The hold of a view with entries of type T. T is const for a read-only view.
template <class T>
struct ViewHoldOf : ViewHold {
  ViewHoldOf() = default;
  CEMENTITE_INLINE ViewHoldOf(const ViewHold& hold) : ViewHold(hold) {}
  CEMENTITE_INLINE ViewHoldOf(const ViewHoldOf& other) : ViewHold(other) {
#ifndef __CUDA_ARCH__
    if (!std::is_const_v<T> && is_counted()) note_writable();
#endif
  }
  ViewHoldOf& operator=(const ViewHoldOf&) = default;
  ~ViewHoldOf() = default;
};

/// Calls `copy`, and returns whether it copied a writable view.
bool copies_writable_view(const std::function<void()>& copy);

/// Calls `copy`, and returns the leases of the views that it copied, in order. Copying an object
/// copies all nested members, so this finds every view that a routine holds by value.
std::vector<const Lease*> leases_copied_by(const std::function<void()>& copy);

/// Calls `copy` with reference counting suspended, for both Kokkos's views and ours, as it is
/// during a kernel launch.
void without_counting(const std::function<void()>& copy);

}  // namespace cementite::detail
