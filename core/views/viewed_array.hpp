#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/views/view_hold.hpp"

namespace cementite::detail {

/// The values of a vector, a matrix or the like, with copies and moves that keep views right. A
/// view holds a bare pointer, so the storage must stay with the variable that it was taken from:
///
/// - An assignment of the same layout writes in place. Any other makes the views stale.
/// - A move into an object that is new, or has no views, hands the storage over, and the views
///   follow. If the source is then assigned again, as in std::swap, it takes the storage back and
///   leaves a copy.
///
/// The layout must keep Kokkos and the execution space alive. Layouts are the same if they are one
/// object, or compare equal.
template <class T, class Layout>
class ViewedArray {
 public:
  /// `spare` entries lie behind the end of `values`, in the same allocation.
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

  /// Describes the same storage anew. Views stay good.
  void set_layout(std::shared_ptr<const Layout> layout) {
    lease_->storage.layout = layout_ = std::move(layout);
  }

  /// Empty after a move.
  [[nodiscard]] const DeviceArray<T>& values() const {
    static const DeviceArray<T> none;
    return layout_ ? lease_->storage.values : none;
  }

  [[nodiscard]] ViewHold hold() const {
    if (!layout_) throw_moved_from(owner_);
    return ViewHold(*lease_);
  }

 private:
  struct Storage {
    std::shared_ptr<const Layout> layout;  // first: it keeps Kokkos alive for the values
    const ExecutionSpace* space;
    DeviceArray<T> values;
    GlobalIndex spare;

    [[nodiscard]] Storage clone() const {
      const auto size = static_cast<GlobalIndex>(values.size());
      const auto all = allocate<T>(*space, values.label(), size + spare);
      Kokkos::deep_copy(*space, all, DeviceArray<T>(values.data(), all.size()));
      return {layout, space, stretch(all, 0, size), spare};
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

  // A second shared pointer is a predecessor's, whose views have followed the storage here.
  [[nodiscard]] bool viewed() const {
    return lease_ && (lease_->has_views() || lease_.use_count() > 1);
  }

  [[nodiscard]] bool fits(const ViewedArray& other) const {
    if (!lease_ || !other.layout_) return false;
    if constexpr (std::equality_comparable<Layout>) {
      return *lease_->storage.layout == *other.layout_;
    } else {
      return lease_->storage.layout == other.layout_;
    }
  }

  bool write_in_place(const ViewedArray& other) {
    if (!fits(other) || !(layout_ || take_back())) return false;
    Kokkos::deep_copy(*lease_->storage.space, values(), other.values());
    return true;
  }

  // Undoes a move for the sake of the views, unless the storage has gained views since.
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

  void replace_with(ViewedArray& other) {
    if (lease_) {
      lease_->state = fits(other) ? Lease::State::contested : Lease::State::replaced;
      lease_->successor.reset();
      lease_.reset();
    }
    take(other);
  }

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
  std::shared_ptr<StorageLease> lease_;  // it stays after a move, if there are views
};

}  // namespace cementite::detail
