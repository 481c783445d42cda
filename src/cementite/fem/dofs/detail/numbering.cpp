#include "cementite/fem/dofs/detail/numbering.hpp"

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/detail/sort.hpp"
#include "cementite/fem/dofs/detail/spatial_order.hpp"
#include "cementite/fem/elements/detail/lagrange_nodes.hpp"
#include "cementite/fem/grid/detail/incidence.hpp"

namespace cementite::detail {
namespace {

// A cell's local node, by the vertices of the entity that it lies in and their weights.
struct LocalNode {
  int n_components = 0;
  int field_begin = 0, field_end = 0;    // the local nodes of its field
  int entity_begin = 0, entity_end = 0;  // those of them in its entity
  int size = 0;
  int vertices[8] = {};  // round the rim, if the entity is a face
  int weights[8] = {};
  int weight_at[8] = {};  // by local vertex
  int total_weight = 0;
};

std::vector<LocalNode> local_nodes(Shape kind, const std::vector<FieldInfo>& fields) {
  const ReferenceShape shape = reference_shape(kind);
  std::vector<LocalNode> result;
  for (const FieldInfo& field : fields) {
    const LagrangeNodes all = lagrange_nodes(kind, field.order);
    for (int n = 0; n < all.size; ++n) {
      const LagrangeNode& node = all.nodes[n];
      LocalNode local{field.n_components, field.first_node, field.first_node + all.size};
      local.total_weight = all.total_weight;
      for (int m = 0; m < all.size; ++m) {
        const LagrangeNode& other = all.nodes[m];
        if (other.entity_dim != node.entity_dim || other.entity != node.entity) continue;
        if (local.entity_end == 0) local.entity_begin = field.first_node + m;
        local.entity_end = field.first_node + m + 1;
      }
      for (int v = 0; v < shape.n_vertices; ++v) {
        local.weight_at[v] = node.weights[v];
        if (node.weights[v] != 0) local.vertices[local.size++] = v;
      }
      for (int k = 0; k < local.size; ++k) {
        if (node.entity_dim == 2) local.vertices[k] = shape.faces[node.entity].vertices[k];
        local.weights[k] = node.weights[local.vertices[k]];
      }
      result.push_back(local);
    }
  }
  return result;
}

// A *place* is cell * nodes per cell + local node, with cells in the grid's order.
struct Cells {
  const Index* vertices;
  const LocalNode* locals;
  int n_vertices;
  int n_locals;

  // The first place that holds the same node as this one.
  [[nodiscard]] KOKKOS_FUNCTION Index first_place(Index place, const Index* offsets,
                                                  const Index* incident) const {
    const Index cell = place / n_locals;
    const LocalNode& node = locals[place % n_locals];
    const Index* own = vertices + cell * n_vertices;
    const Index anchor = own[node.vertices[0]];
    for (Index k = offsets[anchor]; k < offsets[anchor + 1]; ++k) {
      const Index other = incident[k] / n_vertices;
      if (node.size == 1) return other * n_locals + node.field_begin + incident[k] % n_vertices;
      if (other == cell) break;
      int there[8];
      int found = 0;
      for (; found < node.size; ++found) {
        int v = 0;
        while (v < n_vertices && vertices[other * n_vertices + v] != own[node.vertices[found]]) ++v;
        if (v == n_vertices) break;
        there[found] = v;
      }
      for (int m = node.field_begin; found == node.size && m < node.field_end; ++m) {
        int same = 0;
        while (same < found && locals[m].weight_at[there[same]] == node.weights[same]) ++same;
        if (same == found) return other * n_locals + m;
      }
    }
    return place;
  }

  // Ferrite stores an entity's nodes in an order that all its cells agree on: along an edge from
  // the lower-numbered vertex; on a face from the lowest, fastest towards its lower neighbour.
  [[nodiscard]] KOKKOS_FUNCTION int canonical_key(Index cell, int local) const {
    const LocalNode& node = locals[local];
    if (node.size != 2 && node.size != 4) return local;
    const auto global = [&](int k) {
      return vertices[cell * n_vertices + node.vertices[k % node.size]];
    };
    int a = 0;
    for (int k = 1; k < node.size; ++k) a = global(k) < global(a) ? k : a;
    if (node.size == 2) return node.weights[1 - a];
    const int step = global(a + 1) < global(a + 3) ? 1 : 3;
    const auto weight = [&](int steps) { return node.weights[(a + steps * step) % 4]; };
    return (weight(2) + weight(3)) * node.total_weight + weight(1) + weight(2);
  }

  // How far a node's number lies from where its local order alone would put it.
  [[nodiscard]] KOKKOS_FUNCTION int canonical_shift(Index place) const {
    const int local = place % n_locals;
    const LocalNode& node = locals[local];
    if (node.entity_end - node.entity_begin == 1) return 0;
    const int key = canonical_key(place / n_locals, local);
    int rank = 0;
    for (int m = node.entity_begin; m < node.entity_end; ++m) {
      rank += canonical_key(place / n_locals, m) < key ? 1 : 0;
    }
    return node.entity_begin + rank - local;
  }
};

Cells cells_of(const GridBase& grid, const DeviceArray<LocalNode>& locals) {
  return {grid.cells().data(), locals.data(), reference_shape(grid.shape()).n_vertices,
          static_cast<int>(locals.size())};
}

DeviceArray<LocalNode> upload_local_nodes(const GridBase& grid,
                                          const std::vector<FieldInfo>& fields) {
  return to_device(grid.context().space(), "Cementite::Numbering::local_nodes",
                   local_nodes(grid.shape(), fields));
}

// Numbers the nodes as Ferrite does. First visits are a minimum over places, then a scan.
void number_by_first_visit(const GridBase& grid, Cells cells, Numbering& result) {
  const auto& space = grid.context().space();
  const Index size = checked_index(GlobalIndex{grid.n_cells()} * cells.n_locals, "cell-node pairs");
  const Incidence incidence = make_incidence(space, grid.cells(), grid.n_nodes());
  const auto nodes = allocate<Index>(space, "Cementite::Numbering::cell_nodes", size);
  const auto earlier = allocate<Index>(space, "Cementite::Numbering::earlier", size);
  for_each(
      space, "Cementite::Numbering::find_first_places", size, KOKKOS_LAMBDA(GlobalIndex place) {
        nodes(place) = cells.first_place(static_cast<Index>(place), incidence.offsets.data(),
                                         incidence.places.data());
        earlier(place) = nodes(place) == place ? 1 : 0;
      });
  result.n_nodes = static_cast<Index>(exclusive_scan(space, earlier));
  const auto first_places =
      allocate<Index>(space, "Cementite::Numbering::first_places", result.n_nodes);
  for_each(
      space, "Cementite::Numbering::number_nodes", size, KOKKOS_LAMBDA(GlobalIndex place) {
        const Index first = nodes(place);
        nodes(place) = earlier(first) + cells.canonical_shift(first);
        if (first == place) first_places(nodes(place)) = first;
      });
  result.cell_nodes = nodes;
  result.first_places = first_places;
}

void compute_coordinates(const GridBase& grid, Cells cells, const Numbering& numbering) {
  const int dim = grid.dimension();
  const auto& vertices = grid.coordinates();
  const auto first_places = numbering.first_places;
  const auto coordinates = numbering.coordinates;
  for_each(
      grid.context().space(), "Cementite::Numbering::coordinates", numbering.n_nodes,
      KOKKOS_LAMBDA(GlobalIndex n) {
        const LocalNode& node = cells.locals[first_places(n) % cells.n_locals];
        const Index* own = cells.vertices + first_places(n) / cells.n_locals * cells.n_vertices;
        for (int d = 0; d < dim; ++d) {
          double x = 0;
          for (int k = 0; k < node.size; ++k) {
            x += static_cast<double>(node.weights[k]) / node.total_weight *
                 vertices(GlobalIndex{own[node.vertices[k]]} * dim + d);
          }
          coordinates(n * dim + d) = x;
        }
      });
}

// Makes node order(k) node k.
void renumber_nodes(const ExecutionSpace& space, const DeviceArray<Index>& order,
                    Numbering& numbering) {
  const auto numbers = inverse_permutation(space, order);
  const auto nodes = numbering.cell_nodes;
  const auto first_places = numbering.first_places;
  for_each(
      space, "Cementite::Numbering::renumber_cells", static_cast<GlobalIndex>(nodes.size()),
      KOKKOS_LAMBDA(GlobalIndex place) { nodes(place) = numbers(nodes(place)); });
  for_each(
      space, "Cementite::Numbering::renumber_nodes", numbering.n_nodes,
      KOKKOS_LAMBDA(GlobalIndex n) { order(n) = first_places(order(n)); });
  numbering.first_places = order;
}

// Cells follow their lowest node, and so take on the nodes' locality.
void order_cells(const ExecutionSpace& space, Index n_cells, Numbering& numbering) {
  const int n = numbering.nodes_per_cell;
  const auto nodes = numbering.cell_nodes;
  PairSorter sorter(space, n_cells);
  const auto keys = sorter.keys();
  const auto values = sorter.values();
  for_each(
      space, "Cementite::Numbering::cell_keys", n_cells, KOKKOS_LAMBDA(GlobalIndex cell) {
        Index lowest = nodes(cell * n);
        for (int k = 1; k < n; ++k) lowest = min(lowest, nodes(cell * n + k));
        keys(cell) = lowest;
        values(cell) = static_cast<Index>(cell);
      });
  sorter.sort(numbering.n_nodes);
  numbering.cell_ids = sorter.values();
  numbering.cell_positions = inverse_permutation(space, numbering.cell_ids);
  numbering.cell_nodes = take_rows(space, nodes, n, numbering.cell_ids);
}

void count_dofs(const ExecutionSpace& space, Cells cells, Numbering& numbering) {
  const Index n_nodes = numbering.n_nodes;
  const auto first_places = numbering.first_places;
  const auto first_dofs = allocate<Index>(space, "Cementite::Numbering::first_dofs", n_nodes + 1);
  for_each(
      space, "Cementite::Numbering::count_dofs", n_nodes + 1, KOKKOS_LAMBDA(GlobalIndex n) {
        first_dofs(n) =
            n < n_nodes ? cells.locals[first_places(n) % cells.n_locals].n_components : 0;
      });
  checked_index(exclusive_scan(space, first_dofs), "dofs");
  numbering.first_dofs = first_dofs;
}

}  // namespace

Numbering number_dofs(const GridBase& grid, const std::vector<FieldInfo>& fields, DofOrder order) {
  const auto& space = grid.context().space();
  const auto locals = upload_local_nodes(grid, fields);
  const Cells cells = cells_of(grid, locals);
  Numbering result;
  result.nodes_per_cell = cells.n_locals;
  result.dofs_per_cell =
      fields.back().first_dof + fields.back().n_nodes * fields.back().n_components;
  number_by_first_visit(grid, cells, result);
  result.coordinates = allocate<double>(space, "Cementite::Numbering::coordinates",
                                        GlobalIndex{result.n_nodes} * grid.dimension());
  compute_coordinates(grid, cells, result);
  if (order == DofOrder::local) {
    renumber_nodes(space, spatial_order(space, result.coordinates, grid.dimension()), result);
    compute_coordinates(grid, cells, result);
  }
  order_cells(space, grid.n_cells(), result);
  count_dofs(space, cells, result);
  return result;
}

void update_coordinates(const GridBase& grid, const std::vector<FieldInfo>& fields,
                        const Numbering& numbering) {
  const auto locals = upload_local_nodes(grid, fields);
  compute_coordinates(grid, cells_of(grid, locals), numbering);
  grid.context().fence();  // the kernel reads `locals`
}

}  // namespace cementite::detail
