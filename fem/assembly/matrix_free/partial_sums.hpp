#pragma once

// Sums the element vectors of a matrix-free product in two stages. A team first sums those of a
// *group* of consecutive cells in scratch memory, which leaves one *partial sum* for each of the
// group's nodes. Each node then adds up its partial sums. On hexahedra, a quarter as many numbers
// pass through memory as if each cell stored its vector.

#include <cstdint>

#include "cementite/core/device/team.hpp"
#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// The tables of both stages, for the cells of one plan.
struct PartialSums {
  static constexpr int group_size = 128;

  explicit PartialSums(const AssemblyPlan& plan);

  /// The second stage: writes or adds each node's `partials`, [slot][component], to y.
  template <class T>
  void gather(const ExecutionSpace& space, const T* partials, int n_components, T* y,
              bool overwrite) const;

  /// [cell][local node]: its position among the group's entries, which are sorted by node.
  DeviceArray<std::uint16_t> positions;
  DeviceArray<Index> group_offsets;  ///< [group + 1], into the partial sums
  DeviceArray<std::uint16_t> ends;   ///< [partial sum]: the position after its last entry
  DeviceArray<Index> slots;          ///< [partial sum]: where it is stored
  DeviceArray<Index> node_offsets;   ///< [node + 1], into the slots
};

/// The first stage. `cell(item)` returns the element vector of a cell of the element E.
template <class E, class CellVector>
struct GroupKernel {
  using T = typename E::Scalar;
  static constexpr int lanes = PartialSums::group_size, packing = 1;
  // A trilinear solid in float just fits the registers of four teams.
  static constexpr int blocks = E::n_dofs == 24 && sizeof(T) == 4 ? 4 : 1;
  static constexpr int n_components = E::n_components;
  static constexpr int stride = lanes * E::n_nodes + lanes * E::n_nodes / warp_size;

  CellVector cell;
  Index n_cells;
  const std::uint16_t* positions;
  const Index* group_offsets;
  const std::uint16_t* ends;
  const Index* slots;
  T* partials;

  static void launch(AssemblyPlan& plan, const PartialSums& sums, const char* label,
                     const CellVector& cell, T* y, bool overwrite) {
    T* partials = plan.buffer<T>(AssemblyPlan::vectors,
                                 static_cast<GlobalIndex>(sums.slots.size()) * n_components);
    launch_teams(plan.space(), label, ceil_div(plan.n_items(), +lanes),
                 sizeof(T) * stride * n_components,
                 GroupKernel{cell, plan.n_items(), sums.positions.data(), sums.group_offsets.data(),
                             sums.ends.data(), sums.slots.data(), partials});
    sums.gather(plan.space(), partials, n_components, y, overwrite);
  }

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    T* entries = reinterpret_cast<T*>(team.scratch);  // [component][padded position]
    const Index first = group_offsets[team.index];
    const Index last = group_offsets[team.index + 1];
    // Most lanes take two partial sums, whose ranges arrive while the cells are computed.
    const Range ahead[2] = {range_of(first + team.lane, first, last),
                            range_of(first + team.lane + team.size, first, last)};
    for (int lane = team.lane; lane < lanes; lane += team.size) {
      const Index item = team.index * lanes + lane;
      if (item >= n_cells) break;
      const auto at = load_row<E::n_nodes>(positions, item);
      const Array<T, E::n_dofs> vector = cell(item);
      repeat<E::n_dofs, true>([&](int k) {
        entries[k % n_components * stride + padded(at[k / n_components])] = vector[k];
      });
      if (on_gpu) break;
    }
    team.barrier();
    sum(entries, ahead[0]);
    sum(entries, ahead[1]);
    for (Index partial = first + team.lane + 2 * team.size; partial < last; partial += team.size)
      sum(entries, range_of(partial, first, last));
  }

 private:
  // The entries of one partial sum. It is empty past the group's last.
  struct Range {
    std::uint16_t begin = 0, end = 0;
    Index slot = 0;
  };

  [[nodiscard]] CEMENTITE_INLINE Range range_of(Index partial, Index first, Index last) const {
    if (partial >= last) return {};
    return {partial == first ? std::uint16_t{0} : ends[partial - 1], ends[partial], slots[partial]};
  }

  CEMENTITE_INLINE void sum(const T* entries, const Range& range) const {
    if (range.end == 0) return;
    T sums[n_components] = {};
    const auto add = [&](unsigned k) {
      repeat<n_components, true>([&](int c) { sums[c] += entries[c * stride + padded(k)]; });
    };
    // As many cells meet at a node of a structured grid as each has vertices.
    repeat<1 << E::dim, true>([&](int k) {
      if (range.begin + k < range.end) add(range.begin + k);
    });
    for (int k = range.begin + (1 << E::dim); k < range.end; ++k) add(k);
    T* result = partials + GlobalIndex{range.slot} * n_components;
    repeat<n_components, true>([&](int c) { result[c] = sums[c]; });
  }

  // Neighbouring lanes read entries that are up to 8 apart, which would meet in few banks.
  CEMENTITE_INLINE static unsigned padded(unsigned position) {
    return position + position / warp_size;
  }
};

}  // namespace cementite::detail
