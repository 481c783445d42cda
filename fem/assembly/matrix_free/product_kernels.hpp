#pragma once

// The kernels that compute Ke x for each cell by sum factorization, and the choice of a kernel for
// an element. sum_factorization.hpp defines boxes, lines and passes.

#include "cementite/fem/assembly/matrix_free/partial_sums.hpp"
#include "cementite/fem/assembly/matrix_free/sum_factorization.hpp"
#include "cementite/fem/assembly/scatter/stored_matrices.hpp"

namespace cementite::detail {

/// Whether a lane's registers hold all the boxes of a cell.
template <class E>
inline constexpr bool boxes_fit_registers = [] {
  const int side = std::max(E::max_order + 1, +E::Resolved::order);
  const int size = E::dim * PointField<E>::n_components * side * side * (E::dim == 3 ? side : 1);
  return size <= (side == 2 ? 72 : 32);  // the passes of two points need few other registers
}();

/// One lane runs all the passes of a cell. This serves small elements on a GPU, and all sizes on a
/// CPU. It returns the cell's Ke x.
template <class E, class Physics, class Geometries = GeometryFromNodes>
struct CellProductKernel {
  using T = typename E::Scalar;
  using Passes = SumFactorization<E, Physics, 1>;
  static constexpr int n_components = PointField<E>::n_components;
  static constexpr bool unrolled = boxes_fit_registers<E>;

  PhysicsJob<Physics, T> job;
  Geometries geometries = {};

  CEMENTITE_INLINE Array<T, E::n_dofs> operator()(Index item) const {
    const CellContext<E> context = job.items.template context<E>(item);
    const auto geometry = geometries.geometry(job.items, context);
    T boxes[Passes::size];
    const Passes passes(boxes, 0);
    repeat<E::n_dofs, unrolled>([&](int k) {
      passes.dof(k) = job.x[context.nodes[k / n_components] * n_components + k % n_components];
    });
    run_from<0>(passes, context.id, geometry);
    Array<T, E::n_dofs> product;
    repeat<E::n_dofs, unrolled>([&](int k) { product[k] = passes.dof(k); });
    return product;
  }

 private:
  template <int Axis, class CellMap>
  CEMENTITE_INLINE void run_from(const Passes& passes, const Index* id,
                                 const CellMap& geometry) const {
    constexpr int lines = Passes::template n_lines<Axis>;
    if constexpr (Axis == Passes::last_axis) {
      repeat<lines, unrolled>([&](int k) { passes.apply_physics(k, job.physics, id, geometry); });
    } else {
      repeat<lines, unrolled>([&](int k) { passes.template to_points<Axis>(k); });
      run_from<Axis + 1>(passes, id, geometry);
      repeat<lines, unrolled>([&](int k) { passes.template to_nodes<Axis>(k); });
    }
  }
};

/// One lane takes each line of a pass, and the boxes are in scratch memory. A team has the fewest
/// warps that cover the lines of one cell, and takes as many cells as it has lanes for.
template <class E, class Physics>
struct LineProductKernel {
  using T = typename E::Scalar;
  static constexpr int n_components = PointField<E>::n_components;
  static constexpr int most_lines =
      std::max(SumFactorization<E, Physics, 1>::template n_lines<0>,
               SumFactorization<E, Physics, 1>::template n_lines<E::dim - 1>);
  static constexpr int lanes = ceil_div(most_lines, warp_size) * warp_size;
  static constexpr int cells = lanes / most_lines;  // for each team
  static constexpr int packing = lanes == warp_size ? 4 : 1;
  static constexpr int blocks = n_components == 1 && E::Resolved::order <= 4 ? 4 : 2;
  using Passes = SumFactorization<E, Physics, cells>;

  PhysicsJob<Physics, T> job;
  T* vectors;  ///< [cell][local dof]: the result

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    // Neighbouring lanes take neighbouring local dofs, so that they read and write whole rows.
    share<E::n_dofs>(team, [&](const Passes& passes, int cell, int k) {
      const Index node = job.items.nodes[item(team, cell) * E::n_nodes + k / n_components];
      passes.dof(k) = job.x[node * n_components + k % n_components];
    });
    run_from<0>(team);
    share<E::n_dofs>(team, [&](const Passes& passes, int cell, int k) {
      const GlobalIndex to = GlobalIndex{team.index} * cells + cell;
      if (to < job.n_cells) vectors[to * E::n_dofs + k] = passes.dof(k);
    });
  }

 private:
  // The last team repeats the last cell as padding, so that its loads need no branches.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex item(const Team<lanes>& team, int cell) const {
    return min<GlobalIndex>(GlobalIndex{team.index} * cells + cell, job.n_cells - 1);
  }

  // Divides `Count` tasks for each cell among the lanes, and ends with a barrier.
  template <int Count, class Body>
  CEMENTITE_INLINE static void share(const Team<lanes>& team, const Body& body) {
    constexpr int size = Team<lanes>::size;
    repeat<ceil_div(cells * Count, size), on_gpu>([&](int round) {
      const unsigned task = round * size + static_cast<unsigned>(team.lane) % size;
      if (task >= cells * Count) return;
      const auto cell = static_cast<int>(task / Count);
      body(Passes(reinterpret_cast<T*>(team.scratch), cell), cell, static_cast<int>(task % Count));
    });
    team.barrier();
  }

  template <int Axis>
  CEMENTITE_INLINE void run_from(const Team<lanes>& team) const {
    constexpr int lines = Passes::template n_lines<Axis>;
    if constexpr (Axis == Passes::last_axis) {
      share<lines>(team, [&](const Passes& passes, int cell, int k) {
        const auto context = job.items.template context<E>(static_cast<Index>(item(team, cell)));
        passes.apply_physics(k, job.physics, context.id, job.items.geometry(context));
      });
    } else {
      share<lines>(team,
                   [](const Passes& passes, int, int k) { passes.template to_points<Axis>(k); });
      run_from<Axis + 1>(team);
      share<lines>(team,
                   [](const Passes& passes, int, int k) { passes.template to_nodes<Axis>(k); });
    }
  }
};

/// Stores the element vectors that a lane's kernel returns, as [cell][local dof].
template <class T, class CellVector>
struct StoreCellVector {
  CellVector cell;
  T* vectors;

  __attribute__((flatten)) KOKKOS_FUNCTION void operator()(Index item) const {
    store_row(cell(item), vectors, item);
  }
};

/// A plan, with what the products on its cells keep from one to the next.
struct ProductPlan {
  std::shared_ptr<AssemblyPlan> cells;
  std::optional<PartialSums> sums = std::nullopt;
  std::optional<Vec<3>> voxel = std::nullopt;  ///< the size of the cells, if they are voxels
};

/// Whether the element has a kernel of its own for voxels.
template <class E>
inline constexpr bool has_voxel_kernel =
    E::Cell::shape == Shape::hexahedron&& E::max_order == 1 && boxes_fit_registers<E>;

/// Writes or adds to y the sum of the element vectors that `cell(item)` returns.
template <class E, class CellVector, class T>
void sum_cells(ProductPlan& plan, const char* label, const CellVector& cell, T* y, bool overwrite) {
  AssemblyPlan& cells = *plan.cells;
  // Shorter vectors are faster to store, and longer ones would not fit every GPU's scratch memory.
  if constexpr (E::n_dofs > 8 && E::n_dofs <= 32) {
    if (!plan.sums) plan.sums.emplace(cells);
    GroupKernel<E, CellVector>::launch(cells, *plan.sums, label, cell, y, overwrite);
  } else {
    T* vectors = element_vectors<T>(cells);
    launch_cells(cells.space(), label, cells.n_items(),
                 StoreCellVector<T, CellVector>{cell, vectors});
    gather_vector<T>(cells, vectors, y, overwrite);
  }
}

/// Writes or adds the cells' Ke x to y. `Lanes` divides the work as on a GPU. Tests also set it on
/// the host, where a team is one lane.
template <class E, bool Lanes, class Physics, class T>
void multiply_cells(ProductPlan& plan, const PhysicsJob<Physics, T>& job, T* y, bool overwrite) {
  const char* label = "Cementite::MatrixFree::apply";
  if constexpr (E::Cell::simplex || E::dim == 1) {
    sum_cells<E>(plan, label, PointwiseKernel<E, Physics, false>{job}, y, overwrite);
  } else if constexpr (!Lanes || boxes_fit_registers<E>) {
    if constexpr (has_voxel_kernel<E>) {
      using Kernel = CellProductKernel<E, Physics, VoxelGeometry<T>>;
      if (plan.voxel) {
        return sum_cells<E>(plan, label, Kernel{job, VoxelGeometry<T>(*plan.voxel)}, y, overwrite);
      }
    }
    sum_cells<E>(plan, label, CellProductKernel<E, Physics>{job}, y, overwrite);
  } else {
    using Kernel = LineProductKernel<E, Physics>;
    const ExecutionSpace& space = plan.cells->space();
    constexpr std::size_t bytes = Kernel::Passes::size * sizeof(T);
    if constexpr (bytes * Kernel::packing > 48 << 10) {  // every GPU has 48 KB
      if (bytes * Kernel::packing > team_limits(space).block_scratch) {
        return sum_cells<E>(plan, label, PointwiseKernel<E, Physics, false>{job}, y, overwrite);
      }
    }
    T* vectors = element_vectors<T>(*plan.cells);
    launch_teams(space, label, ceil_div(job.n_cells, +Kernel::cells), bytes, Kernel{job, vectors});
    gather_vector<T>(*plan.cells, vectors, y, overwrite);
  }
}

}  // namespace cementite::detail
