// Enters names into a hash table in parallel.

#include "cementite/fem/grid/adaptivity/names.hpp"

#include <bit>

namespace cementite::detail {

struct NameTable::Enter {
  NameTable table;
  Index first;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const auto position = static_cast<Index>(first + k);
    const Name name = table.names_(position);
    if (name.empty()) return;
    for (std::size_t slot = table.home(name);; slot = table.next(slot)) {
      Index* entry = &table.slots_(slot);
      // A slot keeps its name once it has one, so a stale read at worst causes a needless atomic.
      Index held = *entry;
      if (held < 0) held = Kokkos::atomic_compare_exchange(entry, Index{-1}, position);
      if (held < 0) return;
      if (!(table.names_(held) == name)) continue;
      if (position < held) Kokkos::atomic_fetch_min(entry, position);
      return;
    }
  }
};

NameTable::NameTable(const ExecutionSpace& space, const DeviceArray<Name>& names)
    : names_(names), size_(checked_index(static_cast<GlobalIndex>(names.size()), "new nodes")) {
  clear_slots(space);
  enter(space, 0);
}

void NameTable::append(const ExecutionSpace& space, const DeviceArray<Name>& more) {
  if (more.size() == 0) return;
  const Index before = size_;
  size_ = checked_index(before + static_cast<GlobalIndex>(more.size()), "new nodes");
  const bool grows = size_ > static_cast<GlobalIndex>(names_.size());
  if (grows) {
    const auto longer = allocate<Name>(space, "Cementite::NameTable", GlobalIndex{size_} * 2);
    if (before > 0) copy_array(space, subarray(longer, 0, before), subarray(names_, 0, before));
    names_ = longer;
    clear_slots(space);
  }
  copy_array(space, subarray(names_, before, size_), more);
  enter(space, grows ? 0 : before);
}

void NameTable::clear_slots(const ExecutionSpace& space) {
  const std::size_t n_slots = std::bit_ceil(names_.size() + names_.size() / 2 + 1);
  slots_ =
      allocate_filled<Index>(space, "Cementite::NameTable", static_cast<GlobalIndex>(n_slots), -1);
}

void NameTable::enter(const ExecutionSpace& space, Index first) const {
  for_each(space, "Cementite::NameTable::enter", size_ - first, Enter{*this, first});
}

}  // namespace cementite::detail
