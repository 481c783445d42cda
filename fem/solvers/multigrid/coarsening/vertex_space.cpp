// Numbers the vertex space of a field, and builds the prolongator from it.

#include "cementite/fem/solvers/multigrid/coarsening/vertex_space.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/refinement/parent_grid.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

constexpr int max_vertices = 8;

// Tabulates VertexSpace::weights.
std::vector<double> tabulate_weights(const Numbering& numbering, const FieldInfo& field) {
  std::vector<double> weights(numbering.blocks.size() * numbering.nodes_per_cell * max_vertices);
  for (std::size_t k = 0; k < numbering.blocks.size(); ++k) {
    for (const FieldInfo& here : numbering.blocks[k].fields) {
      if (here.name != field.name || here.n_nodes == 0) continue;
      auto* to = &weights[(k * numbering.nodes_per_cell + field.first_node) * max_vertices];
      const Basis& basis = Basis::of(numbering.blocks[k].kind.shape, field.family, field.order);
      for (const BasisNode& node : basis.nodes()) {
        for (const double weight : node.weights) *to++ = weight / BasisNode::total_weight;
      }
    }
  }
  return weights;
}

// Converts between a local node and its position in the order of global numbers: first the ghosts
// of lower ranks, then the owned nodes, and then the other ghosts.
struct GlobalOrder {
  Index n_owned;
  Index n_lower;

  [[nodiscard]] CEMENTITE_INLINE Index position(Index node) const {
    return node < n_owned ? node + n_lower : node < n_owned + n_lower ? node - n_owned : node;
  }
  [[nodiscard]] CEMENTITE_INLINE Index node(Index position) const {
    return position < n_lower             ? position + n_owned
           : position < n_owned + n_lower ? position - n_lower
                                          : position;
  }
};

// A fine node's parents are the vertices that it interpolates from. Also the column source for the
// prolongator's pattern.
struct Parents {
  GridView grid;
  const Index* cell_blocks;
  const Index* incidences;
  const double* weights;
  const Index* of_grid_node;
  const Index* of_singleton;
  int nodes_per_cell;
  const Index* parent_cells = nullptr;  // these two are set for the vertices of the parent grid
  const std::uint16_t* places = nullptr;

  Parents(const DofHandlerBase& dofs, const VertexSpace& vertices)
      : grid(vertices.parent.value_or(dofs.grid()).view()),
        cell_blocks(numbering(dofs).blocks.size() > 1 ? numbering(dofs).cell_blocks.data()
                                                      : nullptr),
        incidences(vertices.incidences.data()),
        weights(vertices.weights.data()),
        of_grid_node(vertices.of_grid_node.data()),
        of_singleton(vertices.of_singleton.data()),
        nodes_per_cell(numbering(dofs).nodes_per_cell) {
    if (!vertices.parent) return;
    parent_cells = dofs.grid().state().parent->cells.data();
    places = dofs.grid().state().parent->places.data();
  }

  // Calls `visit(grid node, weight)` for a lane's share of the node's parents.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index node, const Visit& visit, int lane = 0,
                                 int n_lanes = 1) const {
    const Index cell = incidences[node] / nodes_per_cell;
    const GlobalIndex block = cell_blocks != nullptr ? cell_blocks[cell] : 0;
    const GlobalIndex first =
        places != nullptr ? GlobalIndex{places[cell]} * max_vertices : block * nodes_per_cell;
    const double* row = weights + (first + incidences[node] % nodes_per_cell) * max_vertices;
    const Index* vertices = grid.nodes(places != nullptr ? parent_cells[cell] : cell);
    for (int v = lane; v < max_vertices; v += n_lanes) {
      if (row[v] != 0) visit(vertices[v], row[v]);
    }
  }

  // As for_each, but passes coarse nodes. A singleton is its own only parent.
  template <class Visit>
  CEMENTITE_INLINE void for_each_coarse(Index node, const Visit& visit, int lane = 0,
                                        int n_lanes = 1) const {
    if (of_singleton == nullptr || of_singleton[node] < 0) {
      for_each(
          node, [&](Index vertex, double weight) { visit(of_grid_node[vertex], weight); }, lane,
          n_lanes);
    } else if (lane == 0) {
      visit(of_singleton[node], 1.0);
    }
  }

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    for_each_coarse(
        node, [&](Index parent, double) { take(parent); }, lane, n_lanes);
  }
};

// The column source for vertex_graph: the vertices of all cells around a coarse node.
struct CellNeighbours {
  Parents parents;
  const Index* fine_nodes;
  const Index* offsets;
  const Index* entries;
  const Index* cells;  // [cell][width]: grid nodes, of which the first `n_listed` count
  int width;
  int n_listed;

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    parents.for_each(fine_nodes[node], [&](Index vertex, double) {
      for (Index k = offsets[vertex] + lane; k < offsets[vertex + 1]; k += n_lanes) {
        for (int a = 0; a < n_listed; ++a) {
          const Index neighbour = cells[entries[k] / width * width + a];
          if (neighbour >= 0 && parents.of_grid_node[neighbour] >= 0)
            take(parents.of_grid_node[neighbour]);
        }
      }
    });
  }
};

// [cell][2 * max_vertices]: the cell's first nodes, and then the vertices of coarser cells on which
// it hangs. Those are vertices of its parent, so they fit.
DeviceArray<Index> cells_with_masters(const GridBase& grid) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::Amg::cells_with_masters";
  constexpr int width = 2 * max_vertices;
  const GridView mesh = grid.view();
  const Index size = checked_index(GlobalIndex{grid.n_cells()} * width, "cell-node pairs");
  const auto table = allocate<Index>(space, label, size);
  const int n_own = grid.state().mesh.vertices_per_cell();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        table(k) = k % width < n_own ? mesh.nodes(k / width)[k % width] : Index{no_node};
      });
  const DeviceArray<HangingEntity> pairs = hanging_entities(grid);
  const auto n_pairs = static_cast<Index>(pairs.size());
  for_each(
      space, label, n_pairs, KOKKOS_LAMBDA(Index first) {
        const Index cell = pairs(first).fine;
        if (first > 0 && pairs(first - 1).fine == cell) return;
        Index* masters = &table(cell * width + max_vertices);
        for (Index k = first; k < n_pairs && pairs(k).fine == cell; ++k) {
          unsigned mask = 0;
          for (const unsigned mean : pairs(k).means) mask |= mean;
          for (int v = 0; mask >> v != 0; ++v) {
            if ((mask >> v & 1U) == 0) continue;
            const Index vertex = mesh.nodes(pairs(k).coarse)[v];
            int at = 0;
            while (at + 1 < max_vertices && masters[at] != no_node && masters[at] != vertex) ++at;
            masters[at] = vertex;
          }
        }
      });
  return table;
}

}  // namespace

bool has_vertex_nodes(const FieldInfo& field) {
  return field.order > 0 && !is_piola(field) && field.family != Family::crouzeix_raviart &&
         field.family != Family::rannacher_turek;
}

bool is_vertex_field(const FieldInfo& field) {
  return field.order == 1 &&
         (field.family == Family::lagrange || field.family == Family::serendipity);
}

VertexSpace make_vertex_space(const DofHandlerBase& dofs, const FieldInfo& field,
                              const Subsystem& subsystem, const Singletons& singletons) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::Amg::vertex_space";
  constexpr Index none = std::numeric_limits<Index>::max();
  const Index n = subsystem.nodes->n_owned();
  const Index n_local = subsystem.nodes->n_local();
  const auto incidences = allocate<Index>(space, label, n_local);
  const auto numbers = allocate_filled<Index>(space, label, dofs.grid().n_nodes(), none);
  VertexSpace vertices{{},
                       numbers,
                       {},
                       subarray(incidences, 0, n),
                       to_device(space, label, tabulate_weights(numbering(dofs), field))};
  const Parents parents(dofs, vertices);
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const Index* first_entries = numbering(dofs).first_entries.data();
  const Index* position_of = subsystem.positions.data();
  const int width = subsystem.width;

  // A discontinuous field has several nodes at a vertex. Each vertex takes the one with the lowest
  // global number, whose owner then owns the coarse node.
  const auto& ghosts = subsystem.nodes->ghosts();
  const GlobalOrder order{n, static_cast<Index>(std::lower_bound(ghosts.begin(), ghosts.end(),
                                                                 subsystem.nodes->first_owned()) -
                                                ghosts.begin())};
  for_each(
      space, label, numbering(dofs).n_nodes, KOKKOS_LAMBDA(Index node) {
        const Index position = position_of[first_dofs[node]];
        if (position < 0) return;
        incidences(position / width) = first_entries[node];
        parents.for_each(position / width, [&](Index vertex, double weight) {
          if (weight == 1)
            Kokkos::atomic_fetch_min(&numbers(vertex), order.position(position / width));
        });
      });
  // Mark the owned fine nodes that become coarse nodes: the singletons and the chosen vertex nodes.
  const auto marks = allocate_filled<Index>(space, label, n + 1);
  const std::uint8_t* is_singleton = singletons.flags.data();
  const auto n_flags = static_cast<GlobalIndex>(singletons.flags.size());
  for_each(
      space, label, n_flags, KOKKOS_LAMBDA(Index node) { marks(node) = is_singleton[node]; });
  for_each(
      space, label, dofs.grid().n_nodes(), KOKKOS_LAMBDA(Index vertex) {
        numbers(vertex) = numbers(vertex) == none ? -1 : order.node(numbers(vertex));
        if (numbers(vertex) >= 0 && numbers(vertex) < n) marks(numbers(vertex)) = 1;
      });
  const auto fine_nodes = list_marked(space, marks);
  const auto count = static_cast<Index>(fine_nodes.size());
  const auto coarse = allocate_filled<Index>(space, label, n_local, -1);  // [local fine node]
  for_each(
      space, label, count, KOKKOS_LAMBDA(Index node) { coarse(fine_nodes(node)) = node; });
  vertices.nodes = std::make_shared<const IndexMap>(dofs.context(), count);
  update_ghost_numbers(*subsystem.nodes, coarse, vertices.nodes);
  for_each(
      space, label, dofs.grid().n_nodes(), KOKKOS_LAMBDA(Index vertex) {
        if (numbers(vertex) >= 0) numbers(vertex) = coarse(numbers(vertex));
      });
  for_each(
      space, label, n_flags, KOKKOS_LAMBDA(Index node) {
        if (is_singleton[node] == 0) marks(node) = -1;
      });
  if (n_flags > 0) vertices.of_singleton = marks;
  vertices.fine_nodes = fine_nodes;
  return vertices;
}

VertexSpace vertex_space_of(const DofHandlerBase& dofs, const DofHandlerBase& coarse) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::Amg::vertex_space";
  const Numbering& fine = numbering(dofs);
  const Numbering& own = numbering(coarse);
  const bool refined = !(coarse.grid() == dofs.grid());
  const auto numbers = allocate_filled<Index>(space, label, coarse.grid().n_nodes(), -1);
  const auto fine_nodes = allocate<Index>(space, label, own.n_owned_nodes);
  VertexSpace vertices{select_all(*coarse.map(), dofs.fields()[0].n_components).nodes, numbers,
                       fine_nodes, subarray(fine.first_entries, 0, fine.n_owned_nodes),
                       to_device(space, label,
                                 refined ? dofs.grid().state().parent->vertex_weights()
                                         : tabulate_weights(fine, dofs.fields()[0]))};
  if (refined) vertices.parent = coarse.grid();
  const GridView grid = coarse.grid().view();
  const Index* entries = own.first_entries.data();
  const int width = own.nodes_per_cell;
  for_each(
      space, label, own.n_nodes, KOKKOS_LAMBDA(Index node) {
        numbers(grid.nodes(entries[node] / width)[entries[node] % width]) = node;
      });
  const Parents parents(dofs, vertices);
  for_each(
      space, label, fine.n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        parents.for_each_coarse(node, [&](Index parent, double weight) {
          if (weight == 1) fine_nodes(parent) = node;
        });
      });
  return vertices;
}

Graph interpolation_graph(const DofHandlerBase& dofs, const VertexSpace& vertices) {
  return collect_graph(dofs.context().space(), static_cast<Index>(vertices.incidences.size()),
                       Parents(dofs, vertices));
}

BlockMatrix interpolation(const DofHandlerBase& dofs, const VertexSpace& vertices, int width,
                          const Graph& graph, const RowProperties& rows) {
  BlockMatrix P{graph, width, width};
  P.make_zeros(dofs.context().space());
  const Parents parents(dofs, vertices);
  const GraphView pattern = graph.view();
  const std::uint8_t* coupled = rows.coupled.data();
  double* values = P.values.data();
  for_each(
      dofs.context().space(), "Cementite::Amg::interpolation", graph.n_rows,
      KOKKOS_LAMBDA(Index node) {
        parents.for_each_coarse(node, [&](Index parent, double weight) {
          const GlobalIndex at = pattern.find(node, parent);
          for (int r = 0; r < width; ++r) {
            if (coupled == nullptr || coupled[node * width + r] != 0)
              values[(at * width + r) * width + r] += weight;
          }
        });
      });
  return P;
}

Graph vertex_graph(const DofHandlerBase& dofs, const VertexSpace& vertices) {
  const ExecutionSpace& space = dofs.context().space();
  const GridBase& grid = dofs.grid();
  const bool hangs = grid.state().has_hanging_nodes;
  const DeviceArray<Index> cells = hangs ? cells_with_masters(grid) : grid.cells();
  const int width = hangs ? 2 * max_vertices : grid.nodes_per_cell();
  const auto [offsets, entries] = make_incidence(space, cells, grid.n_nodes());
  return collect_graph(space, vertices.nodes->n_owned(),
                       CellNeighbours{Parents(dofs, vertices), vertices.fine_nodes.data(),
                                      offsets.data(), entries.data(), cells.data(), width,
                                      hangs ? width : min(width, int{max_vertices})});
}

NodeModes vertex_modes(const VertexSpace& vertices, int width, const NodeModes& modes) {
  return {take_rows(vertices.nodes->context().space(), modes.values, width * modes.count,
                    vertices.fine_nodes),
          modes.count, modes.constants};
}

}  // namespace cementite::detail
