// Selects a subsystem's dofs, and extracts its matrix and vectors from those of the whole system.

#include "cementite/fem/solvers/multigrid/subsystem.hpp"

#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

// Visits the entries of the user's matrix that lie in the rows of one subsystem and the columns of
// another. Also a column source for collect_graph.
struct Entries {
  SparsityView pattern;
  const Index* positions;
  const Index* dofs;
  int height, width;

  Entries(const Subsystem& rows, const Subsystem& columns, const SparsityPattern& whole)
      : pattern(whole.view()),
        positions(columns.positions.data()),
        dofs(rows.dofs.data()),
        height(rows.width),
        width(columns.width) {}

  // Calls `visit(column's position, offset in K's values)` for a lane's share of one row.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index position, int lane, int n_lanes, const Visit& visit) const {
    const int b = pattern.block_size;
    const Index row = dofs[position];
    const GlobalIndex end = pattern.offset(row / b + 1);
    for (GlobalIndex block = pattern.offset(row / b) + lane; block < end; block += n_lanes) {
      for (int c = 0; c < b; ++c) {
        const Index column = positions[pattern.columns[block] * b + c];
        if (column >= 0) visit(column, (block * b + row % b) * b + c);
      }
    }
  }

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    for (int r = 0; r < height; ++r) {
      for_each(node * height + r, lane, n_lanes,
               [&](Index column, GlobalIndex) { take(column / width); });
    }
  }
};

// Whether the subsystem's nodes are exactly the pattern's block rows, so that arrays can be shared.
bool same_blocks(const Subsystem& subsystem, const SparsityPattern& pattern) {
  return subsystem.whole && pattern.block_size == subsystem.width;
}

}  // namespace

Subsystem select_marked(const IndexMap& map, const DeviceArray<Index>& marks, int width) {
  const ExecutionSpace& space = map.context().space();
  const auto size = static_cast<Index>(exclusive_scan(space, marks));
  const auto positions = allocate<Index>(space, "Cementite::Amg::positions", map.n_local());
  const auto dofs = allocate<Index>(space, "Cementite::Amg::dofs", size);
  for_each(
      space, "Cementite::Amg::select", map.n_owned(), KOKKOS_LAMBDA(Index dof) {
        positions(dof) = marks(dof + 1) > marks(dof) ? marks(dof) : -1;
        if (positions(dof) >= 0) dofs(positions(dof)) = dof;
      });
  NodeMap nodes = std::make_shared<const IndexMap>(map.context(), size / width);
  update_ghost_numbers(map, positions, nodes, width);
  const bool whole = size == map.n_owned() && nodes->n_local() * width == map.n_local();
  return {nodes, width, positions, dofs, map.communicator().min(whole ? 1 : 0) > 0};
}

Subsystem select_all(const IndexMap& map, int width) {
  const auto marks =
      allocate_filled<Index>(map.context().space(), "Cementite::Amg::marks", map.n_local() + 1);
  fill(map.context().space(), subarray(marks, 0, map.n_owned()), 1);
  return select_marked(map, marks, width);
}

Subsystem with_ghosts_of(const Subsystem& subsystem, const IndexMap& map, bool is_vector_map) {
  const auto marks =
      allocate_filled<Index>(map.context().space(), "Cementite::Amg::marks", map.n_local() + 1);
  const Index* dofs = subsystem.dofs.data();
  for_each(
      map.context().space(), "Cementite::Amg::marks", subsystem.size(),
      KOKKOS_LAMBDA(Index position) { marks(dofs[position]) = 1; });
  Subsystem result = select_marked(map, marks, subsystem.width);
  result.whole = result.whole && is_vector_map;
  return result;
}

Subsystem select_field(const DofHandlerBase& dofs, const FieldInfo& field, int width) {
  const ExecutionSpace& space = dofs.context().space();
  const Index n_owned = dofs.map()->n_owned();
  const auto marks =
      allocate_filled<Index>(space, "Cementite::Amg::marks", dofs.map()->n_local() + 1);
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const Index* incidences = numbering(dofs).first_entries.data();
  const int nodes_per_cell = numbering(dofs).nodes_per_cell;
  const int begin = field.first_node;
  const int end = begin + field.n_nodes;
  for_each(
      space, "Cementite::Amg::mark_field", numbering(dofs).n_nodes, KOKKOS_LAMBDA(Index node) {
        const int local = incidences[node] % nodes_per_cell;
        if (local < begin || local >= end || first_dofs[node] >= n_owned) return;
        for (Index dof = first_dofs[node]; dof < first_dofs[node + 1]; ++dof) marks(dof) = 1;
      });
  return select_marked(*dofs.map(), marks, width);
}

Graph node_graph(const Subsystem& rows, const Subsystem& columns, const SparsityPattern& pattern) {
  const ExecutionSpace& space = rows.nodes->context().space();
  const Index n = rows.nodes->n_owned();
  if (!same_blocks(rows, pattern)) return collect_graph(space, n, Entries(rows, columns, pattern));
  const SparsityView from = pattern.view();
  const auto offsets = allocate<GlobalIndex>(space, "Cementite::Amg::offsets", n + 1);
  for_each(
      space, "Cementite::Amg::widen_offsets", n + 1,
      KOKKOS_LAMBDA(Index row) { offsets(row) = from.offset(row); });
  return {n, static_cast<GlobalIndex>(pattern.columns.size()), offsets, pattern.columns};
}

template <class T>
BlockMatrix node_matrix(const Subsystem& rows, const Subsystem& columns, const CsrMatrix<T>& K,
                        const Graph& graph) {
  const int h = rows.width;
  const int w = columns.width;
  BlockMatrix A{graph, h, w};
  if constexpr (std::is_same_v<T, double>) {
    if (same_blocks(rows, *K.pattern())) return {graph, h, w, K.values()};
  }
  A.make_zeros(K.context().space());
  const Entries entries(rows, columns, *K.pattern());
  const GraphView nodes = graph.view();
  const T* from = K.values().data();
  double* to = A.values.data();
  for_each_row(
      K.context().space(), "Cementite::Amg::node_matrix", rows.size(),
      lanes_for(graph.mean_length() * w), KOKKOS_LAMBDA(Index position, const RowLanes& lanes) {
        entries.for_each(position, lanes.lane, lanes.size, [&](Index column, GlobalIndex at) {
          to[(nodes.find(position / h, column / w) * h + position % h) * w + column % w] = from[at];
        });
      });
  return A;
}

template <class T>
void gather(const Subsystem& subsystem, const T* whole, T* values) {
  const Index* dofs = subsystem.dofs.data();
  for_each(
      subsystem.nodes->context().space(), "Cementite::Amg::gather", subsystem.size(),
      KOKKOS_LAMBDA(Index position) { values[position] = whole[dofs[position]]; });
}

template <class T>
void scatter(const Subsystem& subsystem, const T* values, T* whole) {
  const Index* dofs = subsystem.dofs.data();
  for_each(
      subsystem.nodes->context().space(), "Cementite::Amg::scatter", subsystem.size(),
      KOKKOS_LAMBDA(Index position) { whole[dofs[position]] = values[position]; });
}

template <class T>
DeviceArray<double> interleave_vectors(const Subsystem& subsystem,
                                       const std::vector<Vector<T>>& vectors) {
  const ExecutionSpace& space = subsystem.nodes->context().space();
  const int width = subsystem.width;
  const int count = vectors.empty() ? width : static_cast<int>(vectors.size());
  auto result = allocate<double>(space, "Cementite::Amg::modes",
                                 GlobalIndex{subsystem.nodes->n_local()} * width * count);
  const Index* dofs = subsystem.dofs.data();
  for (int k = 0; k < count; ++k) {
    const T* values = vectors.empty() ? nullptr : vectors[k].values().data();
    for_each(
        space, "Cementite::Amg::gather_mode", subsystem.size(),
        KOKKOS_LAMBDA(GlobalIndex position) {
          result(position * count + k) =
              values != nullptr ? values[dofs[position]] : (position % width == k ? 1 : 0);
        });
  }
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                                                            \
  template BlockMatrix node_matrix(const Subsystem&, const Subsystem&, const CsrMatrix<T>&, \
                                   const Graph&);                                           \
  template void gather(const Subsystem&, const T*, T*);                                     \
  template void scatter(const Subsystem&, const T*, T*);                                    \
  template DeviceArray<double> interleave_vectors(const Subsystem&, const std::vector<Vector<T>>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
