#pragma once

// Shared ownership of the storage behind views. Only the host counts: in a kernel a view is plain
// words.

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The classes that give out views of their values.
enum class Owner { vector, matrix, cell_data, point_data, table };

/// What one owner shares with its views. It lives until the owner and all of them are gone.
class Lease {
 public:
  /// Why the storage no longer holds the owner's values, if it does not.
  enum class State {
    current,
    replaced,    ///< the owner was assigned values of another layout
    moved_from,  ///< its values were moved into the storage of another owner
    contested,   ///< it was assigned again, but its storage stays with a successor that has views
  };

  Lease(Owner kind, const void* first_layout);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  virtual ~Lease();

  /// The owner's index map, sparsity pattern, grid or the like.
  [[nodiscard]] virtual const void* layout() const = 0;
  [[nodiscard]] virtual const void* data() const = 0;
  [[nodiscard]] virtual std::size_t entry_bytes() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;

  [[nodiscard]] bool has_views() const { return references_ > 1; }

  /// Throws the InputError that says why the views are stale, if they are.
  void require_current() const;

  void retain();
  static void release(Lease* lease);

  const Owner owner;
  State state = State::current;

  /// The lease of the object that the owner was moved into, storage and all.
  std::shared_ptr<Lease> successor;

 private:
  std::atomic<int> references_ = 1;  // one for each view, and one for all shared pointers together
  const void* listed_under_ = nullptr;
};

/// The leases of an index map's vectors that have views, oldest first. Only a CPU keeps the list.
std::vector<const Lease*> viewed_vectors(const void* map);

[[noreturn]] void throw_moved_from(Owner owner);

/// A view's reference to its lease.
///
/// Kokkos suspends its own reference counts while it copies a functor for a launch. A hold that is
/// copied then is null, so that copies inside a CPU's kernels count nothing either.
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

  /// For copies_writable_view.
  static void note_writable();

 private:
  /// A new reference to the last successor of `lease`, or null.
  static Lease* share(Lease* lease);

  Lease* lease_ = nullptr;
};

/// The hold of a view of T, which is not const if the view can write.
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

/// Whether `copy` copies a view that can write.
bool copies_writable_view(const std::function<void()>& copy);

/// The leases of the views that `copy` copies, in that order. A copy of an object copies each of
/// its members, however deep they lie.
std::vector<const Lease*> leases_copied_by(const std::function<void()>& copy);

/// Calls `copy` as Kokkos does for a launch, so that neither its views nor ours are counted.
void without_counting(const std::function<void()>& copy);

}  // namespace cementite::detail
