#pragma once

// The kernels of a TabulatedElement. They only store records, which code that is compiled once adds
// up; so a routine is compiled just once for all kinds of cell.

#include "cementite/core/detail/team.hpp"
#include "cementite/fem/assembly/detail/local.hpp"
#include "cementite/fem/assembly/detail/schemes.hpp"
#include "cementite/fem/assembly/detail/tabulated_items.hpp"

namespace cementite::detail {

/// A whole Ke or fe in memory, which it zeroes. Unless `Kept`, additions go nowhere.
template <class T, bool Plain, bool Kept>
class StoredLocal {
 public:
  CEMENTITE_INLINE StoredLocal(T* values, GlobalIndex stride, int rows, int columns)
      : values_(values), stride_(on_gpu ? stride : 1), rows_(rows), columns_(columns) {
    for (int k = 0; Kept && k < rows_ * columns_; ++k) *at(k) = 0;
  }

  template <int F, int G>
  CEMENTITE_INLINE Entry<T> operator()(const Function<test, F, false>& i,
                                       const Function<trial, G, false>& j) {
    expect_loops(i.detail.watch, 1);
    return {at(i.detail.local * columns_ + j.detail.local), Kept};
  }
  template <int F>
  CEMENTITE_INLINE Entry<T> operator()(const Function<test, F, false>& i) {
    expect_loops(i.detail.watch, 0);
    return {at(i.detail.local), Kept};
  }
  template <class... Indices, bool P = Plain, std::enable_if_t<!P, int> = 0>
  CEMENTITE_INLINE Entry<T> operator()(const Indices&...) {
    return wrong_entry<T, Indices...>();
  }

  CEMENTITE_INLINE T& operator()(int i, int j) const requires Plain {
    CEMENTITE_CHECK_INDEX("Ke", i, rows_);
    CEMENTITE_CHECK_INDEX("Ke", j, columns_);
    return *at(i * columns_ + j);
  }
  CEMENTITE_INLINE T& operator()(int i) const requires Plain {
    CEMENTITE_CHECK_INDEX("fe", i, rows_ * columns_);
    return *at(i);
  }

 private:
  [[nodiscard]] CEMENTITE_INLINE T* at(int k) const {
    return Kept ? values_ + k * stride_ : nullptr;
  }

  T* values_;
  GlobalIndex stride_;
  int rows_, columns_;
};

/// Each worker runs the routine on whole items, straight into their records.
template <class E, class Routine, Output O>
struct TabulatedCellKernel {
  using T = typename E::Scalar;
  static constexpr bool plain = wants_whole_matrix<Routine>;

  Routine routine;
  TabulatedItems<E> items;
  FailureView failure;
  Job<T> job;
  Index n_workers;
  T* spare;  ///< for each worker, the Ke or fe that a plain routine needs and the caller does not

  static Kernels<T> kernels(Plan& plan, const Routine& routine) {
    return {{1, plan.n_dofs()}, [&](const Job<T>& job) { launch(plan, routine, job); }};
  }

  static void launch(Plan& plan, const Routine& routine, const Job<T>& job) {
    Index workers = min(job.batch.count, 16 * plan.space().concurrency());
    T* spare = nullptr;
    if (plain && O != Output::both) {
      const Index size = plan.n_dofs() * plan.n_dofs();
      workers = min(workers, max(1, (1 << 25) / size));
      spare = plan.buffer<T>(Plan::spare, GlobalIndex{workers} * size);
    }
    launch_cells(
        plan.space(), "Cementite::Assembler::tabulated_cells", workers,
        TabulatedCellKernel{routine, TabulatedItems<E>(plan), plan.failure(), job, workers, spare});
  }

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index worker) const {
    const GlobalIndex count = job.batch.count;
    const GlobalIndex end = on_gpu ? count : count * (worker + 1) / n_workers;
    for (GlobalIndex k = on_gpu ? worker : count * worker / n_workers; k < end;
         k += on_gpu ? n_workers : 1) {
      const Index item = job.batch[static_cast<Index>(k)];
      Place<E> place = items.place(item);
      place.primary = job.owns(place.nodes[0]);
      const int n = place.n_dofs();
      T* unwanted = plain && O != Output::both ? spare + GlobalIndex{worker} * n * n : nullptr;
      StoredLocal<T, plain, plain || O != Output::vector> Ke(
          O == Output::vector ? unwanted : &job.records(static_cast<Index>(k), 0),
          O == Output::vector ? 1 : job.records.entry_stride, n, n);
      StoredLocal<T, plain, plain || O != Output::matrix> fe(
          O == Output::matrix ? unwanted : job.vectors + GlobalIndex{item} * n, 1, n, 1);
      const auto cell = items.template whole_cell < plain, !on_gpu && O != Output::vector > (place);
      call_routine<O>(routine, cell, Ke, fe);
      failure.check(cell);
    }
  }
};

/// As TileKernel, but only the points' frames wait in scratch: lanes map the gradients of their
/// tiles from the tables.
template <class E, class Routine, Output O>
struct TabulatedTileKernel {
  using T = typename E::Scalar;
  using Staged = Frame<E::dim, T>;
  static constexpr int side = E::slice_side;
  static constexpr int lanes = 128, packing = 1, blocks = side > 5 ? 2 : 3;

  Routine routine;
  TabulatedItems<E> items;
  FailureView failure;
  Job<T> job;
  RecordFormat format;
  int items_per_team;

  static Kernels<T> kernels(Plan& plan, const Routine& routine) {
    const TabulatedItems<E> items(plan);
    const int groups = items.layout.groups;
    const RecordFormat format{groups, side, is_symmetric<Routine> && groups > 1, E::slice_nodes};
    return {format, [&plan, &routine, items, format](const Job<T>& job) {
              const std::size_t bytes = sizeof(Staged) * E::n_cells * max(items.layout.n_points, 1);
              const int count =
                  max(1, min(2 * lanes / format.n_tiles(), static_cast<int>((48 << 10) / bytes)));
              launch_teams(plan.space(), "Cementite::Assembler::tabulated_tiles",
                           ceil_div(job.batch.count, count), count * bytes,
                           TabulatedTileKernel{routine, items, plan.failure(), job, format, count});
            }};
  }

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index first = team.index * items_per_team;
    const int count = min(items_per_team, job.batch.count - first);
    const int frames = items.layout.n_points * E::n_cells;
    auto* staged = reinterpret_cast<Staged*>(team.scratch);
    for (int k = team.lane; k < count * frames; k += team.size) {
      const Place<E> place = items.place(job.batch[first + k / frames]);
      staged[k] = items.frame(place, k % frames / E::n_cells, k % E::n_cells);
    }
    team.barrier();
    const int n_tiles = format.n_tiles();
    for (int k = team.lane; k < count * n_tiles; k += team.size) {
      run_tile(first + k / n_tiles, k % n_tiles, staged + k / n_tiles * frames);
    }
  }

 private:
  CEMENTITE_INLINE void run_tile(Index record, int tile, const Staged* staged) const {
    using Points = typename TabulatedItems<E>::template Points<true, false>;
    const Array<int, 2> at = format.tile(tile);
    const Index item = job.batch[record];
    Place<E> place = items.place(item);
    place.primary = tile == 0 && job.owns(place.nodes[0]);
    const CellView<E, Points, layout_groups, layout_groups, false, Slice<E, side, side>> cell(
        place, {&items, place, staged}, at[0], at[1]);
    auto& Ke = slice_of(cell).matrix;
    auto& fe = slice_of(cell).vector;
    call_routine<O>(routine, cell, Ke, fe);
    failure.check(cell);

    T* to = &job.records(record, tile);
    const GlobalIndex stride = format.n_tiles() * job.records.entry_stride;
    CEMENTITE_UNROLL
    for (int k = 0; k < side * side; ++k) to[k * stride] = entry(Ke, k / side, k % side);
    if (O == Output::both && at[0] == at[1]) {
      store_vector<0>(fe, at[0], job.vectors + GlobalIndex{item} * place.n_dofs());
    }
  }

  template <int F>
  CEMENTITE_INLINE void store_vector(const SliceVector<T, side>& fe, int group, T* to) const {
    using Nodes = NodeSlice<E, F, layout_groups>;
    constexpr int c = E::template Field<F>::n_components;
    const auto& layout = items.layout;
    CEMENTITE_UNROLL
    for (int k = 0; k < Nodes::size; ++k) {
      const int dof = layout.first_dof[F] + (group + k / c * layout.groups) * c + k % c;
      if (dof < layout.first_dof[F + 1]) to[dof] = entry(fe, Nodes::first_local + k);
    }
    if constexpr (F + 1 < E::n_fields) store_vector<F + 1>(fe, group, to);
  }
};

}  // namespace cementite::detail
