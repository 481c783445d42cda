#pragma once

// All sets of one type in one device array, so that a few kernels serve any number of sets.

#include <vector>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

/// The sets come in the order of their names, and each is sorted.
template <class Member>
struct PackedSets {
  std::vector<GlobalIndex> offsets = {0};  ///< [set + 1], in `members`
  DeviceArray<Member> members = {};

  [[nodiscard]] int size() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] DeviceArray<Member> operator[](int set) const {
    return subarray(members, offsets[set], offsets[set + 1]);
  }
};

/// In a kernel, the set that has a position in `members`, given a device copy of the offsets.
CEMENTITE_INLINE int set_at(const DeviceArray<GlobalIndex>& offsets, GlobalIndex position) {
  return lower_bound(offsets.data(), 0, offsets.extent_int(0), position + 1) - 1;
}

template <class Replace>
struct CountReplacements {
  Replace replace;
  GlobalIndex* counts;
  GlobalIndex size;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    counts[k] = k < size ? replace(k, nullptr) : 0;
  }
};

template <class Member, class Replace>
struct WriteReplacements {
  Replace replace;
  const GlobalIndex* starts;
  Member* members;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    if (starts[k + 1] > starts[k]) replace(k, members + starts[k]);
  }
};

struct MoveOffsets {
  const GlobalIndex* starts;
  GlobalIndex* offsets;

  KOKKOS_FUNCTION void operator()(GlobalIndex set) const { offsets[set] = starts[offsets[set]]; }
};

/// Replaces each member by any number of others. `replace(position, to)` returns that number, and
/// writes them unless `to` is null.
template <class Member, class Replace>
PackedSets<Member> replace_members(const ExecutionSpace& space, const PackedSets<Member>& sets,
                                   const Replace& replace) {
  const GlobalIndex size = sets.offsets.back();
  if (size == 0) return sets;
  const char* label = "Cementite::PackedSets";
  const auto starts = allocate<GlobalIndex>(space, label, size + 1);
  for_each(space, label, size + 1, CountReplacements<Replace>{replace, starts.data(), size});
  const auto members = allocate<Member>(space, label, exclusive_scan(space, starts));
  for_each(space, label, size,
           WriteReplacements<Member, Replace>{replace, starts.data(), members.data()});
  const auto offsets = to_device(space, label, sets.offsets);
  for_each(space, label, sets.size() + 1, MoveOffsets{starts.data(), offsets.data()});
  return {to_host(space, offsets), members};
}

}  // namespace cementite::detail
