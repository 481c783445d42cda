// Numbers the nodes in the order in which the cells first visit them, as Ferrite.jl does, and then
// permutes them into the requested order. Two cells recognize a shared node by its weights on the
// vertices of the edge or face that holds it, so no list of edges or faces is needed.

#include "cementite/fem/dofs/numbering/numbering.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/divisor.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/fem/dofs/numbering/orient.hpp"
#include "cementite/fem/dofs/numbering/ownership.hpp"
#include "cementite/fem/dofs/numbering/spatial_order.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

// A local node of a cell, identified by the vertices of its entity (vertex, edge or face) and by
// its integer weights on those vertices.
struct LocalNode {
  int field = 0;
  int n_components = 0;                  // 0 if the cell lacks the node
  int n_vertices = 0;                    // of the cell
  bool shared = false;                   // whether another cell can have the same node
  int field_begin = 0, field_end = 0;    // the local nodes of its field
  int entity_begin = 0, entity_end = 0;  // the local nodes of its field in its entity
  int size = 0;                          // the entity's vertices; 0 in a volume or if discontinuous
  int vertices[4] = {};                  // in cyclic order, if the entity is a face
  int weights[4] = {};                   // [vertex of the entity]
  int weight_at[8] = {};                 // [vertex of the cell]

  // The moments of an edge or a face element share their weights, and are told apart by their
  // place in the entity, which is the same in all cells.
  bool moment = false;
};

LocalNode local_node(const ReferenceShape& shape, const Basis& basis, const FieldInfo& field,
                     int n) {
  const BasisNode& node = basis.nodes()[n];
  LocalNode local{0, field.n_components, shape.n_vertices};
  if (field.family == Family::discontinuous_lagrange || node.entity_dim == 3) return local;
  local.moment = is_piola(field);
  local.shared = node.entity_dim < shape.dim;
  local.field_begin = field.first_node;
  local.field_end = field.first_node + basis.size();
  for (int m = 0; m < basis.size(); ++m) {
    const BasisNode& other = basis.nodes()[m];
    if (other.entity_dim != node.entity_dim || other.entity != node.entity) continue;
    if (local.entity_end == 0) local.entity_begin = field.first_node + m;
    local.entity_end = field.first_node + m + 1;
  }
  const ShapeEntity entity = node.entity_dim == 0   ? ShapeEntity{1, {node.entity}}
                             : node.entity_dim == 1 ? shape.edges[node.entity]
                                                    : shape.faces[node.entity];
  for (; local.size < entity.size; ++local.size) {
    const int v = entity.vertices[local.size];
    local.vertices[local.size] = v;
    local.weights[local.size] = local.weight_at[v] = node.weights[v];
  }
  return local;
}

// The local nodes of each block, for kernels.
struct LocalTables {
  DeviceArray<LocalNode> nodes;  // [block][local node]

  // [block][local node][geometry node]: the geometric shape functions at each local node.
  DeviceArray<double> geometry_values;
};

LocalTables local_tables(const GridBase& grid, const std::vector<FieldInfo>& fields,
                         const Numbering& numbering) {
  const std::size_t width = grid.nodes_per_cell();
  std::vector<LocalNode> nodes(numbering.blocks.size() * numbering.nodes_per_cell);
  std::vector<double> geometry_values(nodes.size() * width);
  for (std::size_t b = 0; b < numbering.blocks.size(); ++b) {
    const CellBlock& block = numbering.blocks[b];
    for (std::size_t f = 0; f < fields.size(); ++f) {
      for (int n = 0; n < block.fields[f].n_nodes; ++n) {
        const Basis& basis = Basis::of(block.kind.shape, fields[f].family, fields[f].order);
        const std::size_t at = b * numbering.nodes_per_cell + fields[f].first_node + n;
        nodes[at] = local_node(reference_shape(block.kind.shape), basis, fields[f], n);
        nodes[at].field = static_cast<int>(f);
        double* next = &geometry_values[at * width];
        // Snap to exact zeros and ones, so that a node on a grid node or on a plane lies exactly
        // there.
        for (const double value : Basis::of(block.kind).evaluate(basis.nodes()[n].point).values) {
          *next++ = std::abs(value - std::round(value)) < 1e-13 ? std::round(value) : value;
        }
      }
    }
  }
  const auto& space = grid.context().space();
  return {to_device(space, "Cementite::Numbering::local_nodes", nodes),
          to_device(space, "Cementite::Numbering::geometry_values", geometry_values)};
}

// The cells and their local nodes, for kernels. An *incidence entry*, or entry, stands for one
// local node of one cell: it is cell * n_locals + local node, with the cells in the grid's order.
struct Cells {
  GridView grid;
  const Index* blocks;  // [cell]; null if there is one block
  const LocalNode* all_locals;
  const double* geometry_values;
  Divisor n_locals;
  Divisor grid_width;  // GridView::nodes_per_cell

  [[nodiscard]] KOKKOS_FUNCTION const LocalNode* locals(Index cell) const {
    return all_locals + (blocks != nullptr ? blocks[cell] * n_locals : 0);
  }
  [[nodiscard]] KOKKOS_FUNCTION const LocalNode& at(Index entry) const {
    return locals(entry / n_locals)[entry % n_locals];
  }

  // Returns the lowest entry that holds the same node as `entry`, or no_node for padding. The
  // search covers the earlier cells around one vertex of the node's entity. `offsets` and
  // `incident` are the Incidence of the grid's nodes.
  [[nodiscard]] KOKKOS_FUNCTION Index first_entry(Index entry, const Index* offsets,
                                                  const Index* incident) const {
    const Index cell = entry / n_locals;
    const LocalNode& node = at(entry);
    if (!node.shared) return node.n_components > 0 ? entry : Index{no_node};
    const Index* own = grid.nodes(cell);
    const Index anchor = own[node.vertices[0]];
    for (Index k = offsets[anchor]; k < offsets[anchor + 1]; ++k) {
      const Index other = incident[k] / grid_width;
      if (other == cell) break;
      const LocalNode* others = locals(other);
      const LocalNode& first = others[node.field_begin];
      const int corner = incident[k] % grid_width;
      if (corner >= first.n_vertices) continue;  // no such field or vertex in that cell
      if (node.size == 1) return other * n_locals + node.field_begin + corner;
      int there[4];
      int found = 0;
      for (; found < node.size; ++found) {
        int v = 0;
        while (v < first.n_vertices && grid.nodes(other)[v] != own[node.vertices[found]]) ++v;
        if (v == first.n_vertices) break;
        there[found] = v;
      }
      for (int m = first.field_begin; found == node.size && m < first.field_end; ++m) {
        int same = 0;
        while (same < found && others[m].weight_at[there[same]] == node.weights[same]) ++same;
        if (same < found) continue;
        return other * n_locals + m + (node.moment ? entry % n_locals - node.entity_begin : 0);
      }
    }
    return entry;
  }

  // A sort key for the nodes within an entity, in Ferrite.jl's order, on which all cells around the
  // entity agree. An edge starts at its lower-numbered vertex. A face starts at its lowest vertex,
  // and is oriented by the lower of that vertex's two neighbours.
  [[nodiscard]] KOKKOS_FUNCTION int canonical_key(Index cell, int local) const {
    const LocalNode& node = locals(cell)[local];
    const auto global = [&](int k) { return grid.nodes(cell)[node.vertices[k % node.size]]; };
    int a = 0;
    for (int k = 1; k < node.size; ++k) a = global(k) < global(a) ? k : a;
    if (node.size == 2) return node.weights[1 - a];
    const int step = global(a + 1) < global(a + node.size - 1) ? 1 : node.size - 1;
    const auto weight = [&](int steps) { return node.weights[(a + steps * step) % node.size]; };
    if (node.size == 3) return weight(1) * BasisNode::total_weight + weight(0);
    return (weight(2) + weight(3)) * BasisNode::total_weight + weight(1) + weight(2);
  }

  // Returns a node's canonical rank within its entity minus its local rank there.
  [[nodiscard]] KOKKOS_FUNCTION int canonical_shift(Index entry) const {
    const int local = entry % n_locals;
    const LocalNode& node = at(entry);
    if (node.entity_end - node.entity_begin <= 1 || node.moment) return 0;
    const int key = canonical_key(entry / n_locals, local);
    int rank = 0;
    for (int m = node.entity_begin; m < node.entity_end; ++m) {
      rank += canonical_key(entry / n_locals, m) < key ? 1 : 0;
    }
    return node.entity_begin + rank - local;
  }
};

Cells cells_of(const GridBase& grid, const LocalTables& tables, const Numbering& numbering) {
  return {grid.view(),
          numbering.blocks.size() > 1 ? numbering.cell_blocks.data() : nullptr,
          tables.nodes.data(),
          tables.geometry_values.data(),
          Divisor(std::max(numbering.nodes_per_cell, 1)),
          Divisor(grid.nodes_per_cell())};
}

// Numbers the nodes as Ferrite.jl's serial loop over the cells does, but in parallel: each entry
// finds the first entry of its node, and a scan over the first entries gives the numbers.
void number_by_first_visit(const GridBase& grid, const std::vector<FieldInfo>& fields, Cells cells,
                           Numbering& result) {
  const auto& space = grid.context().space();
  const Index size =
      checked_index(GlobalIndex{grid.n_cells()} * result.nodes_per_cell, "cell-node pairs");
  const Incidence incidence = make_incidence(space, grid.cells(), grid.n_nodes());
  if (std::ranges::any_of(fields, is_piola)) result.orientations = orient(grid, fields, incidence);
  const auto nodes = allocate<Index>(space, "Cementite::Numbering::cell_nodes", size);
  const auto earlier = allocate<Index>(space, "Cementite::Numbering::earlier", size);
  for_each(
      space, "Cementite::Numbering::find_first_entries", size, KOKKOS_LAMBDA(GlobalIndex entry) {
        nodes(entry) = cells.first_entry(static_cast<Index>(entry), incidence.offsets.data(),
                                         incidence.entries.data());
        earlier(entry) = nodes(entry) == entry ? 1 : 0;
      });
  result.n_nodes = static_cast<Index>(exclusive_scan(space, earlier));
  const auto first_entries =
      allocate<Index>(space, "Cementite::Numbering::first_entries", result.n_nodes);
  for_each(
      space, "Cementite::Numbering::number_nodes", size, KOKKOS_LAMBDA(GlobalIndex entry) {
        const Index first = nodes(entry);
        if (first == no_node) return;
        nodes(entry) = earlier(first) + cells.canonical_shift(first);
        if (first == entry) first_entries(nodes(entry)) = first;
      });
  result.cell_nodes = nodes;
  result.first_entries = first_entries;
}

// Maps each node from the reference cell to space, through the first cell that has it.
void compute_coordinates(const GridBase& grid, Cells cells, const Numbering& numbering) {
  const int dim = grid.dimension();
  const auto first_entries = numbering.first_entries;
  const auto coordinates = numbering.coordinates;
  for_each(
      grid.context().space(), "Cementite::Numbering::coordinates", numbering.n_nodes,
      KOKKOS_LAMBDA(GlobalIndex n) {
        const int width = cells.grid.nodes_per_cell;
        const double* geometry_values =
            cells.geometry_values + (&cells.at(first_entries(n)) - cells.all_locals) * width;
        const Index* own = cells.grid.nodes(first_entries(n) / cells.n_locals);
        for (int d = 0; d < dim; ++d) {
          double x = 0;
          for (int k = 0; k < width; ++k) {
            if (geometry_values[k] != 0)
              x += geometry_values[k] * cells.grid.coordinates[GlobalIndex{own[k]} * dim + d];
          }
          coordinates(n * dim + d) = x;
        }
      });
}

// Gives the old node order(k) the number k. `order` is overwritten and becomes `first_entries`.
void renumber_nodes(const ExecutionSpace& space, const DeviceArray<Index>& order,
                    Numbering& numbering) {
  const auto numbers = inverse_permutation(space, order);
  const auto nodes = numbering.cell_nodes;
  const auto first_entries = numbering.first_entries;
  for_each(
      space, "Cementite::Numbering::renumber_cells", static_cast<GlobalIndex>(nodes.size()),
      KOKKOS_LAMBDA(GlobalIndex entry) {
        if (nodes(entry) != no_node) nodes(entry) = numbers(nodes(entry));
      });
  for_each(
      space, "Cementite::Numbering::renumber_nodes", numbering.n_nodes,
      KOKKOS_LAMBDA(GlobalIndex n) { order(n) = first_entries(order(n)); });
  numbering.first_entries = order;
}

// Sorts a list stably by `key(item)`. All keys must be below `limit`.
template <class Key>
DeviceArray<Index> sorted_by(const ExecutionSpace& space, const DeviceArray<Index>& list,
                             Index limit, Key key) {
  const auto size = static_cast<Index>(list.size());
  PairSorter sorter(space, size);
  const auto keys = sorter.keys();
  const auto values = sorter.values();
  for_each(
      space, "Cementite::Numbering::keys", size, KOKKOS_LAMBDA(GlobalIndex k) {
        keys(k) = key(list(k));
        values(k) = list(k);
      });
  sorter.sort(limit);
  return sorter.values();
}

// A cell's lowest node, or 0 if it has none. The unsigned comparison skips no_node.
struct LowestNode {
  const Index* nodes;
  int n;

  KOKKOS_FUNCTION Index operator()(GlobalIndex cell) const {
    unsigned lowest = static_cast<unsigned>(no_node);
    for (int k = 0; k < n; ++k) lowest = min<unsigned>(lowest, nodes[cell * n + k]);
    return max(static_cast<Index>(lowest), 0);
  }
};

template <class T>
struct LookUp {
  const T* table;

  KOKKOS_FUNCTION Index operator()(Index k) const { return static_cast<Index>(table[k]); }
};

struct FieldOfNode {
  Cells cells;
  const Index* first_entries;

  KOKKOS_FUNCTION Index operator()(Index node) const { return cells.at(first_entries[node]).field; }
};

// Sorts the cells by block, then by zone, then by lowest node, so that they inherit the spatial
// locality of the nodes. The stable sorts run from the least significant key to the most.
void order_cells(const GridBase& grid, Numbering& numbering) {
  const auto& space = grid.context().space();
  const int n = numbering.nodes_per_cell;
  const auto nodes = numbering.cell_nodes;
  auto ids = sorted_by(space, iota(space, "Cementite::Numbering::cell_ids", grid.n_cells()),
                       numbering.n_nodes, LowestNode{nodes.data(), n});
  if (grid.local_partition() != nullptr) {
    const auto zones =
        to_device(space, "Cementite::Numbering::zones", grid.local_partition()->zones);
    ids = sorted_by(space, ids, 3, LookUp<Zone>{zones.data()});
  }
  if (const auto n_blocks = static_cast<Index>(numbering.blocks.size()); n_blocks > 1) {
    ids = sorted_by(space, ids, n_blocks, LookUp<Index>{numbering.cell_blocks.data()});
  }
  numbering.cell_ids = ids;
  numbering.cell_positions = inverse_permutation(space, numbering.cell_ids);
  numbering.cell_nodes = take_rows(space, nodes, n, numbering.cell_ids);
}

void assign_dofs(const ExecutionSpace& space, Cells cells, Numbering& numbering) {
  const Index n_nodes = numbering.n_nodes;
  const auto first_entries = numbering.first_entries;
  const auto first_dofs = allocate<Index>(space, "Cementite::Numbering::first_dofs", n_nodes + 1);
  for_each(
      space, "Cementite::Numbering::count_dofs", n_nodes + 1, KOKKOS_LAMBDA(GlobalIndex n) {
        first_dofs(n) = n < n_nodes ? cells.at(first_entries(n)).n_components : 0;
      });
  checked_index(exclusive_scan(space, first_dofs), "dofs");
  numbering.first_dofs = first_dofs;
}

// Orders the ghosts and the cells, and computes the coordinates and dofs. On entry the owned nodes
// must be in their final order, and the cells in the grid's order.
void finish(const GridBase& grid, Cells cells, Numbering& numbering) {
  const auto& space = grid.context().space();
  if (grid.local_partition() != nullptr) {
    assign_dofs(space, cells, numbering);
    renumber_nodes(space, order_ghosts(grid, numbering), numbering);
  }
  compute_coordinates(grid, cells, numbering);
  order_cells(grid, numbering);
  assign_dofs(space, cells, numbering);
}

}  // namespace

void number_dofs(const GridBase& grid, const std::vector<FieldInfo>& fields, DofOrder order,
                 Numbering& numbering) {
  const auto& space = grid.context().space();
  const LocalTables tables = local_tables(grid, fields, numbering);
  const Cells cells = cells_of(grid, tables, numbering);
  const int dim = grid.dimension();
  number_by_first_visit(grid, fields, cells, numbering);
  numbering.n_owned_nodes = numbering.n_nodes;
  if (grid.local_partition() != nullptr)
    renumber_nodes(space, owned_first(grid, numbering), numbering);
  numbering.coordinates = allocate<double>(space, "Cementite::Numbering::coordinates",
                                           GlobalIndex{numbering.n_nodes} * dim);
  if (order != DofOrder::first_visit) {
    compute_coordinates(grid, cells, numbering);
    const GlobalIndex n_owned = numbering.n_owned_nodes;
    auto owned = spatial_order(space, subarray(numbering.coordinates, 0, n_owned * dim), dim);
    if (order == DofOrder::by_field) {
      owned = sorted_by(space, owned, static_cast<Index>(fields.size()),
                        FieldOfNode{cells, numbering.first_entries.data()});
    }
    const auto nodes = iota(space, "Cementite::Numbering::order", numbering.n_nodes);
    copy_array(space, subarray(nodes, 0, n_owned), owned);
    renumber_nodes(space, nodes, numbering);
  }
  finish(grid, cells, numbering);
}

void renumber(const GridBase& grid, const std::vector<FieldInfo>& fields,
              const DeviceArray<Index>& order, Numbering& numbering) {
  const auto& space = grid.context().space();
  const LocalTables tables = local_tables(grid, fields, numbering);
  numbering.cell_nodes =
      take_rows(space, numbering.cell_nodes, numbering.nodes_per_cell, numbering.cell_positions);
  numbering.coordinates = clone(space, numbering.coordinates);
  renumber_nodes(space, order, numbering);
  finish(grid, cells_of(grid, tables, numbering), numbering);
}

void update_coordinates(const GridBase& grid, const std::vector<FieldInfo>& fields,
                        const Numbering& numbering) {
  const LocalTables tables = local_tables(grid, fields, numbering);
  compute_coordinates(grid, cells_of(grid, tables, numbering), numbering);
  grid.context().fence();  // the kernel reads the tables
}

}  // namespace cementite::detail
