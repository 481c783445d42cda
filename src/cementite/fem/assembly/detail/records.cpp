#include "cementite/fem/assembly/detail/records.hpp"

#include "cementite/core/detail/arrays.hpp"
#include "cementite/fem/assembly/detail/local.hpp"

namespace cementite::detail {
namespace {

// The tables of a RecordLookup, one after the other.
std::vector<int> lookup_tables(const std::vector<FieldInfo>& fields, const RecordFormat& format) {
  std::vector<int> tables, components, node_dofs, groups, locals;
  int first_local = 0;
  for (const FieldInfo& field : fields) {
    for (int node = 0; node < field.n_nodes; ++node) {
      node_dofs.push_back(field.first_dof + node * field.n_components);
      for (int c = 0; c < field.n_components; ++c) {
        tables.push_back(field.first_node + node);
        components.push_back(c);
        groups.push_back(node % format.groups);
        locals.push_back(first_local + node / format.groups * field.n_components + c);
      }
    }
    first_local +=
        max(format.slice_nodes, ceil_div(field.n_nodes, format.groups)) * field.n_components;
  }
  tables.insert(tables.end(), components.begin(), components.end());
  tables.insert(tables.end(), node_dofs.begin(), node_dofs.end());
  std::map<std::pair<int, int>, int> tiles;
  for (int k = 0; k < format.n_tiles(); ++k) tiles[{format.tile(k)[0], format.tile(k)[1]}] = k;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    for (std::size_t column = 0; column < groups.size(); ++column) {
      const bool mirror = groups[row] == groups[column]
                              ? format.symmetric && locals[row] > locals[column]
                              : !tiles.contains({groups[row], groups[column]});
      const std::size_t i = mirror ? column : row;
      const std::size_t j = mirror ? row : column;
      const bool packed = format.symmetric && format.groups == 1;
      tables.push_back(local_entry(locals[i], locals[j], format.side, packed) * format.n_tiles() +
                       tiles.at({groups[i], groups[j]}));
    }
  }
  return tables;
}

}  // namespace

RecordLookup record_lookup(Plan& plan, const RecordFormat& format) {
  const int n_nodes = plan.table().nodes_per_item;
  const std::ptrdiff_t n_dofs = plan.n_dofs();
  const std::string key = "lookup " +
                          std::to_string(format.symmetric ? -format.groups : format.groups) + " " +
                          std::to_string(format.slice_nodes);
  const int* tables = plan.constant(key, [&] { return lookup_tables(plan.fields(), format); });
  return {n_nodes,         static_cast<int>(n_dofs), tables,
          tables + n_dofs, tables + 2 * n_dofs,      tables + 2 * n_dofs + n_nodes};
}

template <class T>
void gather_vector(Plan& plan, const T* vectors, T* to, bool overwrite) {
  const RecordLookup lookup = record_lookup(plan, {1, plan.n_dofs()});
  const Index* first_dofs = plan.items().first_dofs;
  const Index* offsets = plan.incidence().offsets.data();
  const Index* places = plan.incidence().places.data();
  const bool scalar =
      lookup.n_dofs == lookup.n_nodes && plan.dofs().map()->n_local() == plan.table().n_nodes;
  for_each(
      plan.space(), "Cementite::Assembler::gather_vector", plan.table().n_nodes,
      KOKKOS_LAMBDA(GlobalIndex node) {
        if (!overwrite && offsets[node] == offsets[node + 1]) return;
        const Index first = scalar ? static_cast<Index>(node) : first_dofs[node];
        const int n_components = scalar ? 1 : first_dofs[node + 1] - first;
        for (int c = 0; c < n_components; ++c) {
          T sum = 0;
          for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
            const Index place = places[k];
            sum += vectors[scalar ? place
                                  : GlobalIndex{place / lookup.n_nodes} * lookup.n_dofs +
                                        lookup.node_dofs[place % lookup.n_nodes] + c];
          }
          to[first + c] = overwrite ? sum : to[first + c] + sum;
        }
      });
}

template <class T>
void search_rows(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                 const Index* sources, Index first_node, Index n_nodes, const Target<T>& target) {
  const ItemsView items = plan.items();
  const FailureView failure = plan.failure();
  const Index* offsets = plan.incidence().offsets.data();
  const Index* places = plan.incidence().places.data();
  for_each(
      plan.space(), "Cementite::Assembler::search_rows", n_nodes, KOKKOS_LAMBDA(Index n) {
        const Index node = first_node + n;
        const Index first_row = items.first_dofs[node];
        if (target.overwrite) {
          const GlobalIndex end = target.rows.start(node + 1);
          for (GlobalIndex k = target.rows.start(node); k < end; ++k) target.matrix[k] = 0;
        }
        for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
          const Index item = places[k] / lookup.n_nodes;
          const Index* nodes = items.nodes + GlobalIndex{item} * lookup.n_nodes;
          for (Index row = first_row; row < items.first_dofs[node + 1]; ++row) {
            const int i = lookup.node_dofs[places[k] % lookup.n_nodes] + row - first_row;
            for (int j = 0; j < lookup.n_dofs; ++j) {
              const T value =
                  records(sources[k] / lookup.n_nodes, lookup.entries[i * lookup.n_dofs + j]);
              if (value == 0) continue;
              const GlobalIndex at = target.rows.pattern.find(
                  row, items.first_dofs[nodes[lookup.dof_nodes[j]]] + lookup.components[j]);
              if (at < 0) failure.record(FailureView::masked, items.ids[item]);
              if (at >= 0) target.matrix[at] += value;
            }
          }
        }
      });
}

template <class T>
void scatter_records(Plan& plan, const RecordLookup& lookup, const RecordsView<T>& records,
                     const T* vectors, const Batch& batch, const Target<T>& target,
                     bool atomically) {
  const Index* nodes = plan.items().nodes;
  const SlotsView slots = plan.slots();
  const int n = lookup.n_dofs;
  // Neighbouring lanes take neighbouring columns of one row.
  for_each(
      plan.space(), "Cementite::Assembler::scatter_records", GlobalIndex{batch.count} * n * n,
      KOKKOS_LAMBDA(GlobalIndex k) {
        const auto record = static_cast<Index>(k / (n * n));
        const auto pair = static_cast<int>(k - GlobalIndex{record} * n * n);
        const int i = pair / n;
        const int j = pair % n;
        const GlobalIndex place = GlobalIndex{batch[record]} * lookup.n_nodes + lookup.dof_nodes[i];
        const NodeRow row = target.rows.row(nodes[place]);
        const int slot = slots[place * lookup.n_nodes + lookup.dof_nodes[j]];
        add(target.matrix + row.start + row.at(lookup.components[i], slot, lookup.components[j]),
            records(record, lookup.entries[pair]), atomically);
        if (j == 0 && target.vector != nullptr) {
          add(target.vector + target.rows.first_dofs[nodes[place]] + lookup.components[i],
              vectors[GlobalIndex{batch[record]} * n + i], atomically);
        }
      });
}

#define CEMENTITE_INSTANTIATE(T)                                                             \
  template void gather_vector<T>(Plan&, const T*, std::add_pointer_t<T>, bool);              \
  template void search_rows(Plan&, const RecordLookup&, const RecordsView<T>&, const Index*, \
                            Index, Index, const Target<T>&);                                 \
  template void scatter_records(Plan&, const RecordLookup&, const RecordsView<T>&, const T*, \
                                const Batch&, const Target<T>&, bool);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite::detail
