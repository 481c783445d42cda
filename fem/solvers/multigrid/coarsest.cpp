// Gathers the coarsest matrix on every rank, inverts it densely, and applies the inverse.

#include "cementite/fem/solvers/multigrid/coarsest.hpp"

#include <numeric>
#include <utility>
#include <vector>

namespace cementite::detail {
namespace {

// A map of the level's single unknowns, in which every unknown of another rank is a ghost.
NodeMap map_of_all(const IndexMap& nodes, int width) {
  std::vector<GlobalIndex> ghosts(nodes.n_global() * width);
  std::iota(ghosts.begin(), ghosts.end(), 0);
  const auto first = ghosts.begin() + nodes.first_owned() * width;
  ghosts.erase(first, first + GlobalIndex{nodes.n_owned()} * width);
  return std::make_shared<const IndexMap>(nodes.context(), nodes.n_owned() * width,
                                          std::move(ghosts));
}

// Converts a global unknown to its local index in the map of map_of_all.
struct GlobalToLocal {
  Index first, n_owned;

  explicit GlobalToLocal(const IndexMap& all)
      : first(static_cast<Index>(all.first_owned())), n_owned(all.n_owned()) {}

  CEMENTITE_INLINE Index operator()(Index k) const {
    return k < first ? k + n_owned : k < first + n_owned ? k - first : k;
  }
};

// Gathers A on every rank as a dense array, [local row of `all`][global column]. An extra last
// column holds the row's magnitude.
DeviceArray<double> gather_rows(const IndexMap& all, const IndexMap& nodes, const BlockMatrix& A,
                                const DeviceArray<double>& magnitudes) {
  const ExecutionSpace& space = all.context().space();
  const GlobalIndex stride = all.n_local() + 1;
  auto dense = allocate_filled<double>(space, "Cementite::Amg::dense", all.n_local() * stride);
  const auto ghosts = to_device(space, "Cementite::Amg::ghosts", nodes.ghosts());
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  const int b = A.width;
  const Index n_owned = nodes.n_owned();
  const GlobalIndex first = nodes.first_owned();
  for_each(
      space, "Cementite::Amg::dense", all.n_owned(), KOKKOS_LAMBDA(Index row) {
        for (GlobalIndex at = graph.begin(row / b); at < graph.end(row / b); ++at) {
          const Index j = graph.columns[at];
          const GlobalIndex node = j < n_owned ? first + j : ghosts(j - n_owned);
          for (int c = 0; c < b; ++c) {
            dense(row * stride + node * b + c) = values[(at * b + row % b) * b + c];
          }
        }
        dense(row * stride + stride - 1) = magnitudes(row);
      });
  all.update_ghosts(dense, static_cast<int>(stride));
  return dense;
}

// Gauss-Jordan inversion without pivoting, which suits a definite matrix. A negative pivot is
// replaced by its absolute value. Each step reads a copy of its pivot row, which the step before
// has made, so the rows can change in place.
DeviceArray<double> invert(const IndexMap& all, DeviceArray<double> dense, double rounding) {
  const ExecutionSpace& space = all.context().space();
  const Index n = all.n_local();
  const GlobalIndex stride = n + 1;
  const GlobalToLocal local(all);
  const auto pivot_rows = allocate<double>(space, "Cementite::Amg::pivots", 2 * stride);
  double* rows = dense.data();
  for (Index k = -1; k < n; ++k) {
    const double* pivot_row = pivot_rows.data() + (k + 2) % 2 * stride;
    double* next_pivot_row = pivot_rows.data() + (k + 1) % 2 * stride;
    for_each_row(
        space, "Cementite::Amg::invert", n, warp_size,
        KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
          double* own = rows + row * stride;
          const bool is_pivot = k >= 0 && row == local(k);
          const double entry = k >= 0 ? own[k] : 0;
          lanes.barrier();
          if (is_pivot || entry != 0) {
            const double inverse =
                abs(pivot_row[k]) > rounding * pivot_row[n] ? 1 / abs(pivot_row[k]) : 0;
            const double keep = is_pivot ? 0 : 1, factor = is_pivot ? inverse : -entry * inverse;
            for (Index j = lanes.lane; j < n; j += lanes.size) {
              own[j] = keep * own[j] + factor * pivot_row[j];
            }
            if (lanes.lane == k % lanes.size) own[k] = factor;
          }
          if (k + 1 == n || row != local(k + 1)) return;
          for (Index j = lanes.lane; j <= n; j += lanes.size) next_pivot_row[j] = own[j];
        });
  }
  return dense;
}

template <class T>
void multiply_dense(const IndexMap& all, const double* inverse, const T* b, T* x) {
  const Index n = all.n_local();
  const GlobalToLocal local(all);
  for_each_row(
      all.context().space(), "Cementite::Amg::coarsest", all.n_owned(), warp_size,
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        double sum = 0;
        for (Index j = lanes.lane; j < n; j += lanes.size) {
          sum += inverse[GlobalIndex{row} * (n + 1) + j] * b[local(j)];
        }
        sum = lanes.sum(sum);
        if (lanes.lane == 0) x[row] = static_cast<T>(sum);
      });
}

}  // namespace

template <class T>
Coarsest<T>::Coarsest(const IndexMap& nodes, const BlockMatrix& A,
                      const DeviceArray<double>& magnitudes, double rounding)
    : all_(map_of_all(nodes, A.width)),
      inverse_(invert(*all_, gather_rows(*all_, nodes, A, magnitudes), rounding)),
      load_(allocate<T>(nodes.context().space(), "Cementite::Amg::load", all_->n_local())) {}

template <class T>
void Coarsest<T>::solve(const T* b, T* x) const {
  if (all_->communicator().size() > 1) {
    const Index n = all_->n_owned();
    copy_array(all_->context().space(), Kokkos::subview(load_, std::pair(0, n)),
               DeviceArray<const T>(b, n));
    all_->update_ghosts(load_);
    b = load_.data();
  }
  multiply_dense(*all_, inverse_.data(), b, x);
}

template class Coarsest<float>;
template class Coarsest<double>;

}  // namespace cementite::detail
