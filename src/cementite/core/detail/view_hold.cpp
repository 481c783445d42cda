#include "cementite/core/detail/view_hold.hpp"

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using KokkosCounts = Kokkos::Impl::SharedAllocationRecord<void, void>;

thread_local std::vector<const Lease*>* copied_leases = nullptr;
thread_local bool copied_writable = false;

struct OwnerWords {
  const char* name;
  const char* layout;
};

OwnerWords words_for(Owner owner) {
  switch (owner) {
    case Owner::vector:
      return {"Vector", "index map"};
    case Owner::matrix:
      return {"CsrMatrix", "sparsity pattern"};
    case Owner::cell_data:
      return {"CellData", "grid"};
    case Owner::point_data:
      return {"PointData", "grid or quadrature"};
    case Owner::table:
      break;
  }
  return {"DeviceTable", "size"};
}

}  // namespace

void Lease::require_current() const {
  if (state == State::current) return;
  const auto [name, its_layout] = words_for(owner);
  const std::string start = text("a routine holds a view of a ", name, " that has since been ");
  if (state == State::replaced) {
    throw InputError(text(start, "assigned one with another ", its_layout,
                          "; give the routine a new view() after that assignment"));
  }
  if (state == State::moved_from) {
    throw InputError(text(start, "moved from; give the routine the view() of the ", name,
                          " that took the values, or copy them instead of moving them"));
  }
  throw InputError(text(start, "moved into another, which has views of its own, and then assigned ",
                        "again; give the routine a new view() of the one that it is to read"));
}

void Lease::retain() { references_.fetch_add(1, std::memory_order_relaxed); }

void Lease::release(Lease* lease) {
  if (lease->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete lease;
}

void throw_moved_from(Owner owner) {
  throw InputError(text("a ", words_for(owner).name,
                        " that has been moved from has no view; assign to it first"));
}

Lease* ViewHold::share(Lease* lease) {
  if (KokkosCounts::tracking_enabled() == 0) return nullptr;
  while (lease->successor) lease = lease->successor.get();
  if (copied_leases != nullptr) copied_leases->push_back(lease);
  lease->retain();
  return lease;
}

void ViewHold::note_writable() { copied_writable = true; }

std::vector<const Lease*> leases_copied_by(const std::function<void()>& copy) {
  std::vector<const Lease*> leases;
  const auto stop = [](auto*) { copied_leases = nullptr; };
  const std::unique_ptr<decltype(leases), decltype(stop)> watching(copied_leases = &leases, stop);
  copy();
  return std::move(*watching);
}

bool copies_writable_view(const std::function<void()>& copy) {
  copied_writable = false;
  copy();
  return copied_writable;
}

void without_counting(const std::function<void()>& copy) {
  struct Pause {
    bool counting = KokkosCounts::tracking_enabled() != 0;
    Pause() { KokkosCounts::tracking_disable(); }
    ~Pause() {
      if (counting) KokkosCounts::tracking_enable();
    }
  };
  const Pause pause;
  copy();
}

}  // namespace cementite::detail
