#pragma once

// How kernels load the items of a plan and report failures. An *item* is what a routine runs on: a
// cell, one facet of a cell, or an interface.

#include <cstdint>

#include "cementite/core/device/launch_guard.hpp"
#include "cementite/fem/elements/detail/point.hpp"

namespace cementite::detail {

/// Loads one row of a table of N columns. A GPU uses the widest loads that the row's size allows.
template <int N, class T>
CEMENTITE_INLINE Array<T, N> load_row(const T* table, GlobalIndex row) {
  Array<T, N> result;
#ifdef __CUDA_ARCH__
  constexpr int bytes = N * sizeof(T);
  using Word = std::conditional_t<
      bytes % 16 == 0, uint4,
      std::conditional_t<bytes % 8 == 0, uint2, std::conditional_t<bytes % 4 == 0, unsigned, T>>>;
  Word words[bytes / sizeof(Word)];
  CEMENTITE_UNROLL
  for (unsigned w = 0; w < bytes / sizeof(Word); ++w) {
    words[w] = __ldg(reinterpret_cast<const Word*>(table + row * N) + w);
  }
  memcpy(&result, words, bytes);
#else
  for (int k = 0; k < N; ++k) result[k] = table[row * N + k];
#endif
  return result;
}

/// Stores one row of a table of N columns; the counterpart of load_row.
template <int N, class T>
CEMENTITE_INLINE void store_row(const Array<T, N>& values, T* table, GlobalIndex row) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<N * sizeof(T) % 16 == 0, uint4, T>;
  Word words[sizeof(values) / sizeof(Word)];
  memcpy(words, &values, sizeof(values));
  CEMENTITE_UNROLL
  for (unsigned w = 0; w < sizeof(values) / sizeof(Word); ++w) {
    reinterpret_cast<Word*>(table + row * N)[w] = words[w];
  }
#else
  for (int k = 0; k < N; ++k) table[row * N + k] = values[k];
#endif
}

/// The coordinates of a cell's geometry nodes, in the order in which they were loaded. A kernel can
/// prefetch them, since nothing waits for the loads until points() is called.
template <class E>
class LoadedNodes {
  static constexpr int size = E::n_geometry_nodes;
  // The cost of scattered loads depends on their number, so three coordinates are loaded as an
  // aligned pair and a single value. For an odd node the pair is (y, z), and points() restores the
  // order.
  static constexpr bool paired = on_gpu && E::dim == 3;

 public:
  LoadedNodes() = default;

  template <class Items>
  CEMENTITE_INLINE LoadedNodes(const Items& items, const CellContext<E>& context) {
    const double* coordinates = items.coordinates;
    CEMENTITE_UNROLL
    for (int v = 0; v < size; ++v) {
      const Index node = context.nodes[v];
      if constexpr (paired) {
        const double* first = coordinates + GlobalIndex{node} * 3;
        const auto pair = load_row<2>(first + (node & 1), 0);
        loaded_[v] = {pair[0], pair[1], load_row<1>(first + 2 * (~node & 1), 0)[0]};
      } else {
        loaded_[v] = load_row<E::dim>(coordinates, node);
      }
    }
  }

  [[nodiscard]] CEMENTITE_INLINE Array<Vec<E::dim>, size> points(
      const CellContext<E>& context) const {
    Array<Vec<E::dim>, size> points;
    CEMENTITE_UNROLL
    for (int v = 0; v < size; ++v) {
      const bool rotated = paired && (context.nodes[v] & 1) != 0;
      CEMENTITE_UNROLL
      for (int d = 0; d < E::dim; ++d) {
        const double own = loaded_[v][d];
        const double previous = loaded_[v][(d + E::dim - 1) % E::dim];
        points[v][d] = rotated ? previous : own;
      }
    }
    return points;
  }

  [[nodiscard]] CEMENTITE_INLINE auto geometry(const CellContext<E>& context) const {
    return Geometry<typename E::Cell, typename E::Scalar>(points(context).entries);
  }

 private:
  Array<double, E::dim> loaded_[size] = {};
};

/// A plan's items, as the kernels of compiled elements read them.
struct ItemsView {
  const Index* nodes = nullptr;         ///< [item][local node]
  const Index* ids = nullptr;           ///< [item]: the grid's number of its cell
  const Index* sides = nullptr;         ///< [item]: its local facet, if items are facets
  const Index* first_dofs = nullptr;    ///< [node]: its first dof
  const double* coordinates = nullptr;  ///< [node][dimension]
  const DerivativeTables* derivatives = nullptr;

  template <class E>
  [[nodiscard]] CEMENTITE_INLINE CellContext<E> context(Index item) const {
    return {ids + item, load_row<E::n_nodes>(nodes, item),
            first_dofs, E::on_facet ? sides[item] : 0,
            true,       derivatives};
  }

  template <class E>
  [[nodiscard]] CEMENTITE_INLINE Geometry<typename E::Cell, typename E::Scalar> geometry(
      const CellContext<E>& context) const {
    return LoadedNodes<E>(*this, context).geometry(context);
  }

  /// The type of the nodes that whole_cell takes, under the same name as in TabulatedItems.
  template <class E, bool = false>
  using Nodes = LoadedNodes<E>;

  /// The `cell` argument of a routine, with loops over all shape functions.
  template <bool WholeMatrix, class E>
  [[nodiscard]] CEMENTITE_INLINE WholeCell<E, WholeMatrix> whole_cell(
      const CellContext<E>& context, const LoadedNodes<E>& loaded) const {
    return WholeCell<E, WholeMatrix>(context, {loaded.geometry(context)});
  }
};

/// Runs `kernel(cell)` for each cell, in thread blocks that are small enough for each lane to have
/// the maximum number of registers.
template <class Kernel>
void launch_cells(const ExecutionSpace& space, const char* label, Index n_cells,
                  const Kernel& kernel) {
  using Policy =
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<128>>;
  CEMENTITE_GUARD_LAUNCH(space, n_cells);
  Kokkos::parallel_for(label, Policy(space, 0, n_cells), kernel);
}

/// Kernels cannot throw, so they report failed cells here and the host throws afterwards.
struct FailureView {
  static constexpr Index none = 0x7fffffff;
  /// A cell is inverted, has a nonzero entry outside the coupling mask, or has an asymmetric Ke
  /// that was assumed to be symmetric.
  enum Kind { inverted, masked, asymmetric, n_kinds };

  Index* first_cells = nullptr;  ///< [kind]: the lowest cell with that failure, or `none`

  CEMENTITE_INLINE void record(Kind kind, Index cell) const {
    Kokkos::atomic_fetch_min(first_cells + kind, cell);
  }

  template <class Cell>
  CEMENTITE_INLINE void check(const Cell& cell) const {
    if (status_of(cell).inverted) record(inverted, cell.id());
  }
};

}  // namespace cementite::detail
