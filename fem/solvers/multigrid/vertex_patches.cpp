// Gathers and inverts the dense matrix of each vertex patch, and applies the inverses.

#include "cementite/fem/solvers/multigrid/vertex_patches.hpp"

#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// One warp inverts one patch, by Gauss-Jordan elimination in `work`.
struct InvertPatch {
  GraphView A, members;
  const double* values;
  const GlobalIndex* offsets;
  double* work;
  float* inverses;
  Index first;  // the patch whose matrix starts `work`
  int b;
  double unit;

  CEMENTITE_INLINE void gather(const Index* nodes, int n, double* a, const RowLanes& lanes) const {
    const int m = n / b;
    for (int pair = lanes.lane; pair < m * m; pair += lanes.size) {
      const GlobalIndex at = A.find(nodes[pair / m], nodes[pair % m]);
      for (int k = 0; k < b * b; ++k) {
        a[(pair / m * b + k / b) * n + pair % m * b + k % b] =
            at < 0 ? 0 : values[at * b * b + k] / unit;
      }
    }
  }

  CEMENTITE_INLINE void operator()(Index index, const RowLanes& lanes) const {
    const Index patch = first + index;
    const int n = static_cast<int>(members.end(patch) - members.begin(patch)) * b;
    double* a = work + (offsets[patch] - offsets[first]);
    gather(members.columns + members.begin(patch), n, a, lanes);
    lanes.barrier();
    // Each lane keeps to its own columns, and column k is written last, since all lanes read it.
    for (int k = 0; k < n; ++k) {
      const double pivot = a[k * n + k];
      const double inverse = pivot > 0 ? 1 / pivot : 0;
      for (int j = lanes.lane; j < n; j += lanes.size) {
        if (j == k) continue;
        const double scaled = a[k * n + j] * inverse;
        for (int i = 0; i < n; ++i) a[i * n + j] -= a[i * n + k] * scaled;
        a[k * n + j] = scaled;
      }
      lanes.barrier();
      for (int i = lanes.lane; i < n; i += lanes.size) {
        a[i * n + k] = i == k ? inverse : -a[i * n + k] * inverse;
      }
      lanes.barrier();
    }
    for (int at = lanes.lane; at < n * n; at += lanes.size) {
      inverses[offsets[patch] + at] = static_cast<float>((a[at] + a[at % n * n + at / n]) / 2);
    }
  }
};

// Computes y = A x by columns, which the lanes of a GPU and the vector units of a CPU read well.
template <class T>
CEMENTITE_INLINE void multiply_symmetric(const float* __restrict__ A, int n, const T* x,
                                         T* __restrict__ y, const RowLanes& lanes) {
  if constexpr (on_gpu) {
    for (int i = lanes.lane; i < n; i += lanes.size) {
      T sum = 0;
      for (int j = 0; j < n; ++j) sum += A[j * n + i] * x[j];
      y[i] = sum;
    }
  } else {
    for (int i = 0; i < n; ++i) y[i] = 0;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) y[i] += A[j * n + i] * x[j];
    }
  }
}

DeviceArray<GlobalIndex> count_entries(const ExecutionSpace& space, const Graph& members, int b) {
  auto offsets = allocate_filled<GlobalIndex>(space, "Cementite::Amg::patches", members.n_rows + 1);
  const GraphView rows = members.view();
  for_each(
      space, "Cementite::Amg::patches", members.n_rows, KOKKOS_LAMBDA(Index patch) {
        const GlobalIndex n = (rows.end(patch) - rows.begin(patch)) * b;
        offsets(patch) = n * n;
      });
  exclusive_scan(space, offsets);
  return offsets;
}

}  // namespace

// Elements of order 2 hold quadratic displacements exactly, so the second moments of a row are
// those of the elasticity tensor. With r = x_j - x_i, the ratio of sum_j r^T A_ij r to sum_j r^T r
// trace(A_ij) tends to (dimension + 1) / 2 as lambda / mu grows. A sample of the rows will do.
// In 2D the patches save too few iterations to pay.
bool needs_patches(const Unknowns& unknowns, const BlockMatrix& A) {
  const int dim = A.width;
  if (dim != 3 || !unknowns.dofs || unknowns.field.order != 2 || unknowns.modes.count <= dim ||
      unknowns.field.family == Family::discontinuous_lagrange ||
      unknowns.dofs->grid().dimension() != dim) {
    return false;
  }
  const DeviceArray<double> x = node_coordinates(unknowns);
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  const GlobalIndex n = A.graph.n_rows;
  const GlobalIndex stride = 1 + n / 2000;
  const auto [rubbery, all] = sums_over<2>(
      *unknowns.subsystem.nodes, "Cementite::Amg::needs_patches",
      KOKKOS_LAMBDA(Index sample, double* sums) {
        if (sample * stride >= n) return;
        const auto i = static_cast<Index>(sample * stride);
        double along = 0;
        double trace = 0;
        for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
          const double* here = &x(GlobalIndex{i} * dim);
          const double* there = &x(GlobalIndex{graph.columns[at]} * dim);
          for (int k = 0; k < dim * dim; ++k) {
            const double a = there[k / dim] - here[k / dim], b = there[k % dim] - here[k % dim];
            along += a * values[at * dim * dim + k] * b;
            trace += b * b * values[at * dim * dim + k / dim * (dim + 1)];
          }
        }
        const double limit = (dim + 1) * trace / 2;
        sums[0] += abs(along - limit) < 0.04 * abs(limit) ? 1 : 0;
        sums[1] += 1;
      });
  return 5 * rubbery > all;
}

template <class T>
VertexPatches<T>::VertexPatches(const ExecutionSpace& space, const BlockMatrix& A,
                                const Graph& parents, Index n_vertices, double unit)
    : space_(space),
      width_(A.width),
      unit_(unit),
      parents_{parents.n_rows, parents.n_entries, subarray(parents.offsets, 0, parents.n_rows + 1),
               subarray(parents.columns, 0, parents.n_entries)} {
  const char* label = "Cementite::Amg::patches";
  const Transposition transposed = plan_transpose(space, parents_, n_vertices, n_vertices);
  members_ = transposed.graph;
  places_ = inverse_permutation(space, transposed.sources);
  offsets_ = count_entries(space, members_, width_);
  inverses_ = allocate<float>(space, label, read(space, offsets_, n_vertices));
  loads_ = allocate<T>(space, label, parents.n_entries * width_);
  solutions_ = allocate<T>(space, label, parents.n_entries * width_);
  constexpr Index batch = 1 << 15;  // limits the memory for the matrices in double
  for (Index first = 0; first < n_vertices; first += batch) {
    const Index end = min(first + batch, n_vertices);
    const auto work = allocate<double>(space, "Cementite::Amg::patches",
                                       read(space, offsets_, end) - read(space, offsets_, first));
    for_each_row(space, "Cementite::Amg::invert_patches", end - first, warp_size,
                 InvertPatch{A.graph.view(), members_.view(), A.values.data(), offsets_.data(),
                             work.data(), inverses_.data(), first, width_, unit});
  }
}

template <class T>
void VertexPatches<T>::apply(const T* r, const T* x, const Update<T>& update) const {
  const GraphView members = members_.view(), parents = parents_.view();
  const Index* places = places_.data();
  const GlobalIndex* offsets = offsets_.data();
  const float* inverses = inverses_.data();
  T* loads = loads_.data();
  T* solutions = solutions_.data();
  const int b = width_;
  const auto scale = static_cast<T>(1 / unit_);
  for_each_row(
      space_, "Cementite::Amg::solve_patches", members_.n_rows, warp_size,
      KOKKOS_LAMBDA(Index patch, const RowLanes& lanes) {
        const GlobalIndex begin = members.begin(patch);
        const int n = static_cast<int>(members.end(patch) - begin) * b;
        T* load = loads + begin * b;
        for (int i = lanes.lane; i < n; i += lanes.size) {
          load[i] = scale * r[GlobalIndex{members.columns[begin + i / b]} * b + i % b];
        }
        lanes.barrier();
        multiply_symmetric(inverses + offsets[patch], n, load, solutions + begin * b, lanes);
      });
  for_each(
      space_, "Cementite::Amg::add_patches", GlobalIndex{parents_.n_rows} * b,
      KOKKOS_LAMBDA(GlobalIndex row) {
        const auto node = static_cast<Index>(row / b);
        T sum = 0;
        for (GlobalIndex at = parents.begin(node); at < parents.end(node); ++at) {
          sum += solutions[GlobalIndex{places[at]} * b + row % b];
        }
        update.store(row, update.line(row, x), sum);
      });
}

template class VertexPatches<float>;
template class VertexPatches<double>;

}  // namespace cementite::detail
