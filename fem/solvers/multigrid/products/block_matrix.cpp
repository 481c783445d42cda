// Allocation, transposition and matrix-vector products of multigrid's block matrices.

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

DeviceArray<float> in_float(const ExecutionSpace& space, const BlockMatrix& matrix, double unit) {
  const GlobalIndex size = matrix.graph.n_entries * matrix.height * matrix.width;
  auto singles = allocate<float>(space, "Cementite::Amg::singles", size);
  const double* values = matrix.values.data();
  const double factor = 1 / unit;
  for_each(
      space, "Cementite::Amg::round", size,
      KOKKOS_LAMBDA(GlobalIndex k) { singles(k) = static_cast<float>(values[k] * factor); });
  return singles;
}

}  // namespace

void BlockMatrix::make_zeros(const ExecutionSpace& space) {
  values = {};  // frees the old values first, to lower the peak memory
  values = allocate_filled<double>(space, "Cementite::Amg::values",
                                   static_cast<GlobalIndex>(graph.columns.size()) * height * width);
}

Transposition plan_transpose(const ExecutionSpace& space, const Graph& original, Index n_columns,
                             Index n_rows) {
  const Incidence by_column = make_incidence(space, original.columns, n_columns);
  const GlobalIndex size = read(space, by_column.offsets, n_rows);
  const Graph graph{n_rows, size,
                    allocate<GlobalIndex>(space, "Cementite::Amg::offsets", n_rows + 1),
                    allocate<Index>(space, "Cementite::Amg::columns", size)};
  const auto rows = allocate<Index>(space, "Cementite::Amg::rows",
                                    static_cast<GlobalIndex>(original.columns.size()));
  const GraphView from = original.view();
  for_each(
      space, "Cementite::Amg::list_rows", static_cast<GlobalIndex>(original.offsets.size()) - 1,
      KOKKOS_LAMBDA(Index row) {
        for (GlobalIndex at = from.begin(row); at < from.end(row); ++at) rows(at) = row;
      });
  for_each(
      space, "Cementite::Amg::transpose_graph", max<GlobalIndex>(size, n_rows + 1),
      KOKKOS_LAMBDA(GlobalIndex k) {
        if (k <= n_rows) graph.offsets(k) = by_column.offsets(k);
        if (k < size) graph.columns(k) = rows(by_column.entries(k));
      });
  return {graph, by_column.entries};
}

BlockMatrix transpose(const ExecutionSpace& space, const BlockMatrix& original,
                      const Transposition& plan) {
  const int height = original.width;
  const int width = original.height;
  const int size = height * width;
  const auto values =
      allocate<double>(space, "Cementite::Amg::transpose", plan.graph.n_entries * size);
  const double* from = original.values.data();
  const Index* sources = plan.sources.data();
  for_each_row(
      space, "Cementite::Amg::transpose", plan.graph.n_entries, lanes_for(size),
      KOKKOS_LAMBDA(Index entry, const RowLanes& lanes) {
        for (int k = lanes.lane; k < size; k += lanes.size) {
          values(GlobalIndex{entry} * size + k) =
              from[GlobalIndex{sources[entry]} * size + k % width * height + k / width];
        }
      });
  return {plan.graph, height, width, values};
}

CycleMatrix::CycleMatrix(const ExecutionSpace& space, const BlockMatrix& matrix, bool single,
                         double unit)
    : matrix_(matrix), unit_(unit), single_(single) {
  if (!single) return;
  singles_ = in_float(space, matrix, unit);
  matrix_.values = {};
}

template <class T>
void CycleMatrix::multiply(const IndexMap& columns, const DeviceArray<T>& x,
                           const Update<T>& update) const {
  const BlockRows<double> A = matrix_.rows();
  if (!boundary_rows_)
    boundary_rows_ = find_partition_boundary_rows(columns, A.pattern, A.n_rows, columns.n_owned());
  if constexpr (std::is_same_v<T, double>) {
    if (!single_) return multiply_overlapped(columns, A.width, *boundary_rows_, A, x, update);
  }
  const BlockRows<float> rounded{A.pattern, A.n_rows,        A.n_blocks, A.height,
                                 A.width,   singles_.data(), unit_};
  multiply_overlapped(columns, A.width, *boundary_rows_, rounded, x, update);
}

template void CycleMatrix::multiply(const IndexMap&, const DeviceArray<float>&,
                                    const Update<float>&) const;
template void CycleMatrix::multiply(const IndexMap&, const DeviceArray<double>&,
                                    const Update<double>&) const;

}  // namespace cementite::detail
