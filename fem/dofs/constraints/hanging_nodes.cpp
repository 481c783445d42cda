// A hanging node's weights on the fine cell's vertices give its place in the coarse cell, where the
// coarse shape functions are its weights on the masters. Reference coordinates alone are used, so
// curved cells need nothing more.

#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/device_basis.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr const char* hanging_label = "Cementite::HangingNodes";
constexpr Index no_pair = 0x7FFFFFFF;

// One field on the pairs of a fine and a coarse cell. An *entry* stands for one of the field's
// nodes in the fine cell of one pair: it is pair * n_nodes + local node.
struct FieldOnPairs {
  GridView grid;
  const HangingEntity* pairs;
  const Index* groups;  // [cell]; null unless the grid has split nodes
  const BasisView* bases;
  const Index* positions;
  const Index* first_nodes;
  GlobalIndex stride;
  int n_nodes;

  [[nodiscard]] KOKKOS_FUNCTION const Index* nodes(Index cell) const {
    return first_nodes + positions[cell] * stride;
  }
  [[nodiscard]] KOKKOS_FUNCTION Index node_of(Index entry) const {
    return nodes(pairs[entry / n_nodes].fine)[entry % n_nodes];
  }

  // The entry's node must lie on the pair's entity, and not at a vertex that both cells have.
  [[nodiscard]] KOKKOS_FUNCTION bool hangs(Index entry) const {
    const HangingEntity& pair = pairs[entry / n_nodes];
    if (node_of(entry) == no_node || nodes(pair.coarse)[0] == no_node) return false;
    if (groups != nullptr && groups[pair.fine] != groups[pair.coarse]) return false;
    const BasisView& fine = bases[grid.kind_number(pair.fine)];
    unsigned span = 0;
    for (int v = 0; v < fine.n_vertices; ++v) {
      if (fine.weights[entry % n_nodes * fine.n_vertices + v] == 0) continue;
      if (pair.means[v] == 0) return false;
      span |= pair.means[v];
    }
    return (span & (span - 1)) != 0;
  }

  // The place of the entry's node in the coarse cell, whose first nodes are its vertices.
  [[nodiscard]] KOKKOS_FUNCTION Vec<3> coarse_point(Index entry) const {
    const HangingEntity& pair = pairs[entry / n_nodes];
    const BasisView& fine = bases[grid.kind_number(pair.fine)];
    const BasisView& coarse = bases[grid.kind_number(pair.coarse)];
    Vec<3> point{};
    for (int v = 0; v < fine.n_vertices; ++v) {
      Vec<3> sum{};
      int count = 0;
      for (int w = 0; w < coarse.n_vertices; ++w) {
        if ((pair.means[v] >> w & 1) == 0) continue;
        sum += coarse.point(w);
        ++count;
      }
      if (count > 0) point += fine.weights[entry % n_nodes * fine.n_vertices + v] / count * sum;
    }
    return point;
  }

  // Calls `take(master, weight)` for an entry that hangs. Halving equispaced nodes gives dyadic
  // weights, so rounding to such numbers makes them exact, whichever pair they come from.
  template <class Take>
  KOKKOS_FUNCTION void for_each_master(Index entry, const Take& take) const {
    constexpr double scale = 1 << 20;
    const Index cell = pairs[entry / n_nodes].coarse;
    const BasisView& coarse = bases[grid.kind_number(cell)];
    const Vec<3> point = coarse_point(entry);
    double terms[BasisView::max_size];
    for (int m = 0; m < coarse.n_monomials; ++m)
      terms[m] = evaluate(coarse.monomials[m], point).value;
    for (int n = 0; n < coarse.size; ++n) {
      double weight = 0;
      for (int m = 0; m < coarse.n_monomials; ++m)
        weight += coarse.coefficients[n * coarse.n_monomials + m] * terms[m];
      weight = ::rint(weight * scale) / scale;
      if (weight != 0) take(nodes(cell)[n], weight);
    }
  }
};

// Returns one entry for each of the field's hanging nodes.
DeviceArray<Index> hanging_entries(const ExecutionSpace& space, const FieldOnPairs& field,
                                   GlobalIndex n_pairs, Index n_nodes) {
  const auto first = allocate_filled<Index>(space, hanging_label, n_nodes, no_pair);
  for_each(
      space, hanging_label, checked_index(n_pairs * field.n_nodes, "nodes of cells that hang"),
      KOKKOS_LAMBDA(Index entry) {
        if (field.hangs(entry)) Kokkos::atomic_fetch_min(&first(field.node_of(entry)), entry);
      });
  const auto marks = allocate<Index>(space, hanging_label, GlobalIndex{n_nodes} + 1);
  for_each(
      space, hanging_label, GlobalIndex{n_nodes} + 1, KOKKOS_LAMBDA(Index node) {
        marks(node) = node < n_nodes && first(node) != no_pair ? 1 : 0;
      });
  return take_rows(space, first, 1, list_marked(space, marks));
}

void count_masters(const ExecutionSpace& space, const FieldOnPairs& field,
                   const DeviceArray<Index>& entries, const DeviceArray<Index>& counts) {
  for_each(
      space, hanging_label, static_cast<GlobalIndex>(entries.size()), KOKKOS_LAMBDA(Index k) {
        Index count = 0;
        field.for_each_master(entries(k), [&](Index, double) { ++count; });
        counts(field.node_of(entries(k))) = count;
      });
}

void list_hanging_terms(const ExecutionSpace& space, const FieldOnPairs& field,
                        const DeviceArray<Index>& entries, const HangingNodes& result) {
  for_each(
      space, hanging_label, static_cast<GlobalIndex>(entries.size()), KOKKOS_LAMBDA(Index k) {
        const Index node = field.node_of(entries(k));
        Index next = result.offsets(node);
        field.for_each_master(entries(k), [&](Index master, double weight) {
          result.nodes(next) = node;
          result.masters(next) = master;
          result.weights(next++) = weight;
        });
      });
}

}  // namespace

std::shared_ptr<const HangingNodes> find_hanging_nodes(const GridBase& grid,
                                                       const std::vector<FieldInfo>& fields,
                                                       const Numbering& numbering) {
  if (!grid.state().has_hanging_nodes) return nullptr;
  const ExecutionSpace& space = grid.context().space();
  const DeviceArray<HangingEntity>& pairs = hanging_entities(grid);
  const DeviceArray<Index>& groups = grid.state().split_groups;
  struct Found {
    DeviceBases bases;
    FieldOnPairs field;
    DeviceArray<Index> entries;
  };
  std::vector<Found> found;
  HangingNodes result;
  result.offsets = allocate_filled<Index>(space, hanging_label, GlobalIndex{numbering.n_nodes} + 1);
  for (const FieldInfo& field : fields) {
    if (field.family == Family::discontinuous_lagrange) continue;
    const DeviceBases bases(grid, field.family, field.order);
    const FieldOnPairs on_pairs{grid.view(),
                                pairs.data(),
                                groups.size() > 0 ? groups.data() : nullptr,
                                bases.views(),
                                numbering.cell_positions.data(),
                                numbering.cell_nodes.data() + field.first_node,
                                numbering.nodes_per_cell,
                                field.n_nodes};
    found.push_back({bases, on_pairs,
                     hanging_entries(space, on_pairs, static_cast<GlobalIndex>(pairs.size()),
                                     numbering.n_nodes)});
    count_masters(space, on_pairs, found.back().entries, result.offsets);
  }
  const Index n_terms =
      checked_index(exclusive_scan(space, result.offsets), "masters of hanging nodes");
  if (!on_any_rank(grid.context().communicator(), n_terms > 0)) return nullptr;
  result.nodes = allocate<Index>(space, hanging_label, n_terms);
  result.masters = allocate<Index>(space, hanging_label, n_terms);
  result.weights = allocate<double>(space, hanging_label, n_terms);
  for (const Found& one : found) list_hanging_terms(space, one.field, one.entries, result);
  result.by_master = make_incidence(space, result.masters, numbering.n_nodes);
  space.fence();  // the kernels read the bases
  return std::make_shared<const HangingNodes>(std::move(result));
}

HangingView hanging_view(const DofHandlerBase& dofs) {
  const HangingNodes& hanging = *numbering(dofs).hanging;
  return {hanging.offsets.data(),           hanging.nodes.data(),
          hanging.masters.data(),           hanging.weights.data(),
          hanging.by_master.offsets.data(), hanging.by_master.entries.data(),
          numbering(dofs).first_dofs.data()};
}

void refuse_hanging_dofs(const std::shared_ptr<const IndexMap>& map, const char* cure) {
  const auto dofs = DofHandlerAccess::handler_of(map);
  if (!dofs || !has_hanging_dofs(*dofs)) return;
  throw InputError(text("the grid has hanging nodes, which only a ConstraintHandler ties to their ",
                        "neighbours, even one with no conditions; ", cure));
}

template <class T>
void distribute_hanging(const DofHandlerBase& dofs, const DeviceArray<T>& values,
                        const FieldInfo* field) {
  if (!has_hanging_dofs(dofs)) return;
  const HangingView hanging = hanging_view(dofs);
  const Index* entries = numbering(dofs).first_entries.data();
  const int width = numbering(dofs).nodes_per_cell;
  const int begin = field != nullptr ? field->first_node : 0;
  const int end = field != nullptr ? begin + field->n_nodes : width;
  dofs.map()->update_ghosts(values);
  for_each(
      dofs.context().space(), "Cementite::HangingNodes::distribute", numbering(dofs).n_owned_nodes,
      KOKKOS_LAMBDA(Index node) {
        if (!hanging.hangs(node) || entries[node] % width < begin || entries[node] % width >= end)
          return;
        const Index* first = hanging.first_dofs;
        for (int c = 0; c < first[node + 1] - first[node]; ++c) {
          double sum = 0;
          hanging.for_each_master(node, [&](Index master, double weight) {
            sum += weight * values(first[master] + c);
          });
          values(first[node] + c) = static_cast<T>(sum);
        }
      });
  dofs.map()->update_ghosts(values);
}

template <class T>
void condense_hanging(const DofHandlerBase& dofs, const DeviceArray<T>& values) {
  if (!has_hanging_dofs(dofs)) return;
  const HangingView hanging = hanging_view(dofs);
  const char* label = "Cementite::HangingNodes::condense";
  const Index* first = hanging.first_dofs;
  dofs.map()->update_ghosts(values);
  for_each(
      dofs.context().space(), label, numbering(dofs).n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        if (hanging.master_offsets[node] == hanging.master_offsets[node + 1]) return;
        for (int c = 0; c < first[node + 1] - first[node]; ++c) {
          double sum = values(first[node] + c);
          hanging.for_each_dependent(
              node, [&](Index other, double weight) { sum += weight * values(first[other] + c); });
          values(first[node] + c) = static_cast<T>(sum);
        }
      });
  for_each(
      dofs.context().space(), label, numbering(dofs).n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        if (!hanging.hangs(node)) return;
        for (Index dof = first[node]; dof < first[node + 1]; ++dof) values(dof) = 0;
      });
}

template void distribute_hanging(const DofHandlerBase&, const DeviceArray<float>&,
                                 const FieldInfo*);
template void distribute_hanging(const DofHandlerBase&, const DeviceArray<double>&,
                                 const FieldInfo*);
template void condense_hanging(const DofHandlerBase&, const DeviceArray<float>&);
template void condense_hanging(const DofHandlerBase&, const DeviceArray<double>&);

}  // namespace cementite::detail
