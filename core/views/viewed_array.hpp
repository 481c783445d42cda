#pragma once

// The storage of the classes that give out views, such as Vector and CsrMatrix.

#include <concepts>
#include <memory>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/views/view_hold.hpp"

namespace cementite::detail {

/// A device array whose copy and move operations keep existing views valid. A view holds a raw
/// pointer, so the storage must stay with the variable that the view was taken from:
///
/// - An assignment with the same layout writes in place. Any other makes the views stale.
/// - A move into an object that is new, or has no views, hands the storage over, and the views
///   follow. If the source is then assigned again, as in std::swap, it takes the storage back and
///   leaves a copy.
///
/// `Layout` describes the entries, as an index map or a sparsity pattern does, and must keep Kokkos
/// and the execution space alive. Two layouts are the same if they compare equal or, for a type
/// without operator==, if they are one object.
template <class T, class Layout>
class ViewedArray {
 public:
  /// Shares `values`. The same allocation has `spare` more entries after the end of `values`, which
  /// copies of this array preserve.
  ViewedArray(Owner owner, std::shared_ptr<const Layout> layout, const ExecutionSpace& space,
              const DeviceArray<T>& values, GlobalIndex spare = 0)
      : layout_(std::move(layout)),
        owner_(owner),
        lease_(lease({layout_, &space, values, spare})) {}

  ViewedArray(const ViewedArray& other) : layout_(other.layout_), owner_(other.owner_) {
    if (layout_) lease_ = lease(other.lease_->storage.clone());
  }

  ViewedArray(ViewedArray&& other) noexcept : owner_(other.owner_) { take(other); }

  ViewedArray& operator=(const ViewedArray& other) {
    if (this == &other || write_in_place(other)) return *this;
    ViewedArray copy(other);
    replace_with(copy);
    return *this;
  }

  ViewedArray& operator=(ViewedArray&& other) noexcept(false) {
    if (this == &other) return *this;
    const bool hand_over = other.viewed() && !viewed();
    if (hand_over || !write_in_place(other)) {
      replace_with(other);
      return *this;
    }
    other.layout_.reset();
    other.lease_->state = Lease::State::moved_from;
    if (!other.lease_->has_views()) other.lease_.reset();
    return *this;
  }

  ~ViewedArray() = default;

  /// Null after a move.
  [[nodiscard]] const std::shared_ptr<const Layout>& layout() const { return layout_; }

  /// Replaces the layout and keeps the storage. Existing views stay valid.
  void set_layout(std::shared_ptr<const Layout> layout) {
    lease_->storage.layout = layout_ = std::move(layout);
  }

  /// Empty after a move.
  [[nodiscard]] const DeviceArray<T>& values() const {
    static const DeviceArray<T> none;
    return layout_ ? lease_->storage.values : none;
  }

  /// A counted reference for a new view. Throws an InputError after a move.
  [[nodiscard]] ViewHold hold() const {
    if (!layout_) throw_moved_from(owner_);
    return ViewHold(*lease_);
  }

 private:
  struct Storage {
    std::shared_ptr<const Layout> layout;  // declared first, to keep Kokkos alive for `values`
    const ExecutionSpace* space;
    DeviceArray<T> values;
    GlobalIndex spare;

    [[nodiscard]] Storage clone() const {
      const auto size = static_cast<GlobalIndex>(values.size());
      const auto all = allocate<T>(*space, values.label(), size + spare);
      copy_array(*space, all, DeviceArray<T>(values.data(), all.size()));
      return {layout, space, subarray(all, 0, size), spare};
    }
  };

  struct StorageLease final : Lease {
    StorageLease(Owner kind, Storage given)
        : Lease(kind, given.layout.get()), storage(std::move(given)) {}

    [[nodiscard]] const void* layout() const override { return storage.layout.get(); }
    [[nodiscard]] const void* data() const override { return storage.values.data(); }
    [[nodiscard]] std::size_t entry_bytes() const override { return sizeof(T); }
    [[nodiscard]] std::size_t size() const override { return storage.values.size(); }

    Storage storage;
  };

  [[nodiscard]] std::shared_ptr<StorageLease> lease(const Storage& storage) const {
    return {new StorageLease(owner_, storage), &Lease::release};
  }

  // Whether any view points into the storage. A second shared pointer to the lease belongs to a
  // predecessor, whose views have followed the storage here.
  [[nodiscard]] bool viewed() const {
    return lease_ && (lease_->has_views() || lease_.use_count() > 1);
  }

  // Whether the storage has the layout of `other`.
  [[nodiscard]] bool fits(const ViewedArray& other) const {
    if (!lease_ || !other.layout_) return false;
    if constexpr (std::equality_comparable<Layout>) {
      return *lease_->storage.layout == *other.layout_;
    } else {
      return lease_->storage.layout == other.layout_;
    }
  }

  // Copies the values of `other` into the present storage. Returns false if that is not possible.
  bool write_in_place(const ViewedArray& other) {
    if (!fits(other) || !(layout_ || take_back())) return false;
    copy_array(*lease_->storage.space, values(), other.values());
    return true;
  }

  // Undoes a move from this object, so that its views see the next assignment. A successor that is
  // still alive gets a copy of the values. Returns false if there are no views to preserve, or if a
  // successor has views of its own.
  bool take_back() {
    if (!viewed()) return false;
    const std::shared_ptr<Lease>* last = nullptr;
    for (const auto* next = &lease_->successor; *next; next = &(*next)->successor) {
      if ((*next)->has_views()) return false;
      last = next;
    }
    if (last != nullptr && last->use_count() > 1) {  // its owner lives
      Storage& theirs = static_cast<StorageLease&>(**last).storage;
      theirs.values = theirs.clone().values;
    }
    lease_->successor.reset();
    lease_->state = Lease::State::current;
    layout_ = lease_->storage.layout;
    return true;
  }

  // Marks the views of the present storage as stale, and takes the storage of `other`.
  void replace_with(ViewedArray& other) {
    if (lease_) {
      lease_->state = fits(other) ? Lease::State::contested : Lease::State::replaced;
      lease_->successor.reset();
      lease_.reset();
    }
    take(other);
  }

  // Takes the storage of `other`. If `other` has views, it keeps its lease, with ours as successor.
  void take(ViewedArray& other) {
    layout_ = std::move(other.layout_);
    if (!layout_) return;
    if (other.lease_->has_views()) {
      other.lease_->successor = lease_ = lease(other.lease_->storage);
    } else {
      lease_ = std::move(other.lease_);
    }
  }

  std::shared_ptr<const Layout> layout_;
  Owner owner_;
  std::shared_ptr<StorageLease> lease_;  // kept after a move, if there are views
};

}  // namespace cementite::detail
