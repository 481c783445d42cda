// Reference counting of leases, the messages for stale views, and the hooks that observe which
// views a copy touches.

#include "cementite/core/views/view_hold.hpp"

#include <map>
#include <mutex>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using KokkosCounts = Kokkos::Impl::SharedAllocationRecord<void, void>;

// What the copy constructors of holds report to leases_copied_by and copies_writable_view.
thread_local std::vector<const Lease*>* copied_leases = nullptr;
thread_local bool copied_writable = false;

// What error messages call an owner and its layout.
struct OwnerNames {
  const char* name;
  const char* layout;
};

OwnerNames names_of(Owner owner) {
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
    case Owner::field:
      break;
  }
  return {"DeviceTable", "size"};
}

// The leases of all vectors, by index map.
struct VectorRegistry {
  std::mutex mutex;
  std::multimap<const void*, const Lease*> by_map;
};

// Never destroyed, since a user's vector may be a global variable.
VectorRegistry& vector_registry() {
  static auto* list = new VectorRegistry;
  return *list;
}

}  // namespace

Lease::Lease(Owner kind, const void* first_layout) : owner(kind) {
  if (on_gpu || kind != Owner::vector) return;
  const std::lock_guard lock(vector_registry().mutex);
  vector_registry().by_map.emplace(registry_key_ = first_layout, this);
}

Lease::~Lease() {
  if (registry_key_ == nullptr) return;
  const std::lock_guard lock(vector_registry().mutex);
  auto at = vector_registry().by_map.upper_bound(registry_key_);
  while ((--at)->second != this) continue;
  vector_registry().by_map.erase(at);
}

std::vector<const Lease*> viewed_vectors(const void* map) {
  const std::lock_guard lock(vector_registry().mutex);
  std::vector<const Lease*> leases;
  for (auto [at, end] = vector_registry().by_map.equal_range(map); at != end; ++at) {
    if (at->second->has_views()) leases.push_back(at->second);
  }
  return leases;
}

void Lease::require_current() const {
  if (state == State::current) return;
  const auto [name, its_layout] = names_of(owner);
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
  throw InputError(text("a ", names_of(owner).name,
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
