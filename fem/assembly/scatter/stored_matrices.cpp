// The simple kernels over stored element matrices and vectors: the symmetry check, the gathers with
// a lane for each node or dof, and the scatter.

#include "cementite/fem/assembly/scatter/stored_matrices.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/assembly/routine/local.hpp"

namespace cementite::detail {
namespace {

// The four tables of a StoredLookup, concatenated.
std::vector<int> lookup_tables(const std::vector<FieldInfo>& fields, const StoredFormat& format) {
  std::vector<int> tables, components, node_dofs;
  for (const FieldInfo& field : fields) {
    for (int node = 0; node < field.n_nodes; ++node) {
      node_dofs.push_back(field.first_dof + node * field.n_components);
      for (int c = 0; c < field.n_components; ++c) {
        tables.push_back(field.first_node + node);
        components.push_back(c);
      }
    }
  }
  tables.insert(tables.end(), components.begin(), components.end());
  tables.insert(tables.end(), node_dofs.begin(), node_dofs.end());
  for (int i = 0; i < format.n_dofs; ++i) {
    for (int j = 0; j < format.n_dofs; ++j) tables.push_back(format.entry(i, j));
  }
  return tables;
}

}  // namespace

StoredLookup stored_lookup(AssemblyPlan& plan, const StoredFormat& format) {
  const int n_nodes = plan.table().nodes_per_item;
  const std::ptrdiff_t n_dofs = plan.n_dofs();
  const int* tables = plan.constant("lookup " + std::to_string(format.block),
                                    [&] { return lookup_tables(plan.fields(), format); });
  return {n_nodes,         static_cast<int>(n_dofs), tables,
          tables + n_dofs, tables + 2 * n_dofs,      tables + 2 * n_dofs + n_nodes};
}

// One lane checks each row. Symmetry is exploited only for a single field, so all the entries of a
// row have the same physical unit and can share a scale.
template <class T>
void check_symmetry(AssemblyPlan& plan, const StoredMatricesView<T>& matrices, const Batch& batch) {
  const FailureView failure = plan.failure();
  const Index* ids = plan.items().ids;
  const int n = plan.n_dofs();
  for_each(
      plan.space(), "Cementite::Assembler::check_symmetry", GlobalIndex{batch.count} * n,
      KOKKOS_LAMBDA(Index k) {
        const int i = k % n;
        SymmetryCheck<T> check;
        for (int j = 0; j < n; ++j)
          check.compare(matrices(k / n, i * n + j), matrices(k / n, j * n + i));
        if (check.fails()) failure.record(FailureView::asymmetric, ids[batch[k / n]]);
      });
}

template <class T>
void gather_vector(AssemblyPlan& plan, const T* vectors, T* to, bool overwrite) {
  const StoredLookup lookup = stored_lookup(plan, {plan.n_dofs()});
  const Index* first_dofs = plan.items().first_dofs;
  const Index* offsets = plan.incidence().offsets.data();
  const Index* incidence_entries = plan.incidence().entries.data();
  const auto& fields = plan.dofs().fields();
  int most = 0;
  for (const FieldInfo& field : fields) most = max(most, field.n_components);
  const bool uniform = GlobalIndex{plan.table().n_nodes} * most == plan.dofs().map()->n_local();
  // One lane takes each component of each node, so that neighbouring lanes read adjacent values.
  for_each(
      plan.space(), "Cementite::Assembler::gather_vector", GlobalIndex{plan.table().n_nodes} * most,
      KOKKOS_LAMBDA(GlobalIndex lane) {
        const auto node = static_cast<Index>(most == 1 ? lane : lane / most);
        const auto c = static_cast<int>(lane - GlobalIndex{node} * most);
        const Index dof = uniform ? static_cast<Index>(lane) : first_dofs[node] + c;
        if (!uniform && dof >= first_dofs[node + 1]) return;
        const Index end = offsets[node + 1];
        if (!overwrite && offsets[node] == end) return;
        T sum = 0;
        for (Index k = offsets[node]; k < end; ++k) {
          const Index incidence_entry = incidence_entries[k];
          sum += vectors[uniform ? GlobalIndex{incidence_entry} * most + c
                                 : GlobalIndex{incidence_entry / lookup.n_nodes} * lookup.n_dofs +
                                       lookup.node_dofs[incidence_entry % lookup.n_nodes] + c];
        }
        to[dof] = overwrite ? sum : to[dof] + sum;
      });
}

template <class T>
void gather_rows_by_node(AssemblyPlan& plan, const StoredMatricesView<T>& matrices,
                         const Index* sources, Index first_node, Index n_nodes,
                         const Target<T>& target) {
  const StoredLookup lookup = stored_lookup(plan, matrices.format);
  const ItemsView items = plan.items();
  const FailureView failure = plan.failure();
  const Index* offsets = plan.incidence().offsets.data();
  const Index* incidence_entries = plan.incidence().entries.data();
  const bool search = plan.needs_search();
  const SlotsView slots = search ? SlotsView{} : plan.slots();
  for_each(
      plan.space(), "Cementite::Assembler::gather_rows_by_node", n_nodes, KOKKOS_LAMBDA(Index n) {
        const Index node = first_node + n;
        const Index first_row = items.first_dofs[node];
        const NodeRow rows = target.rows.row(node);
        if (target.overwrite) {
          const GlobalIndex end = target.rows.start(node + 1);
          for (GlobalIndex k = rows.start; k < end; ++k) target.matrix[k] = 0;
        }
        for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
          const Index item = incidence_entries[k] / lookup.n_nodes;
          const Index stored = sources[k] / lookup.n_nodes;
          const Index* nodes = items.nodes + GlobalIndex{item} * lookup.n_nodes;
          const GlobalIndex pairs = GlobalIndex{incidence_entries[k]} * lookup.n_nodes;
          for (int a = 0; a < items.first_dofs[node + 1] - first_row; ++a) {
            const int i = lookup.node_dofs[incidence_entries[k] % lookup.n_nodes] + a;
            for (int j = 0; j < lookup.n_dofs; ++j) {
              const T value = matrices(stored, lookup.entries[i * lookup.n_dofs + j]);
              const int column = lookup.dof_nodes[j];
              const int b = lookup.components[j];
              const GlobalIndex at =
                  search
                      ? target.rows.pattern.find(first_row + a, items.first_dofs[nodes[column]] + b)
                      : rows.start + rows.at(a, slots[pairs + column], b);
              if (at >= 0) target.matrix[at] += value;
              if (at < 0 && value != 0) failure.record(FailureView::masked, items.ids[item]);
            }
          }
        }
      });
}

template <class T>
void scatter_matrices(AssemblyPlan& plan, const StoredLookup& lookup,
                      const StoredMatricesView<T>& matrices, const T* vectors, const Batch& batch,
                      const Target<T>& target, bool atomically) {
  const Index* nodes = plan.items().nodes;
  const SlotsView slots = plan.slots();
  const int n = lookup.n_dofs;
  // Neighbouring lanes take neighbouring columns of one row.
  for_each(
      plan.space(), "Cementite::Assembler::scatter_matrices", GlobalIndex{batch.count} * n * n,
      KOKKOS_LAMBDA(GlobalIndex k) {
        const auto stored = static_cast<Index>(k / (n * n));
        const auto pair = static_cast<int>(k - GlobalIndex{stored} * n * n);
        const int i = pair / n;
        const int j = pair % n;
        const GlobalIndex incidence_entry =
            GlobalIndex{batch[stored]} * lookup.n_nodes + lookup.dof_nodes[i];
        const NodeRow row = target.rows.row(nodes[incidence_entry]);
        const int slot = slots[incidence_entry * lookup.n_nodes + lookup.dof_nodes[j]];
        add(target.matrix + row.start + row.at(lookup.components[i], slot, lookup.components[j]),
            matrices(stored, lookup.entries[pair]), atomically);
        if (j == 0 && target.vector != nullptr) {
          add(target.vector + target.rows.first_dofs[nodes[incidence_entry]] + lookup.components[i],
              vectors[GlobalIndex{batch[stored]} * n + i], atomically);
        }
      });
}

#define CEMENTITE_INSTANTIATE(T)                                                                   \
  template void check_symmetry(AssemblyPlan&, const StoredMatricesView<T>&, const Batch&);         \
  template void gather_vector<T>(AssemblyPlan&, const T*, std::add_pointer_t<T>, bool);            \
  template void gather_rows_by_node(AssemblyPlan&, const StoredMatricesView<T>&, const Index*,     \
                                    Index, Index, const Target<T>&);                               \
  template void scatter_matrices(AssemblyPlan&, const StoredLookup&, const StoredMatricesView<T>&, \
                                 const T*, const Batch&, const Target<T>&, bool);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite::detail
