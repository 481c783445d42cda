#include "cementite/fem/solvers/multigrid/coarsening/vertex_space.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

constexpr int max_vertices = 8;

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

// A part's nodes by their global numbers: the ghosts of lower parts, its own, and the other ghosts.
struct GlobalOrder {
  Index n_owned;
  Index n_lower;

  [[nodiscard]] CEMENTITE_INLINE Index place(Index node) const {
    return node < n_owned ? node + n_lower : node < n_owned + n_lower ? node - n_owned : node;
  }
  [[nodiscard]] CEMENTITE_INLINE Index node(Index place) const {
    return place < n_lower ? place + n_owned : place < n_owned + n_lower ? place - n_lower : place;
  }
};

// The vertices that the field's nodes interpolate from.
struct Parents {
  GridView grid;
  const Index* cell_blocks;
  const Index* origins;
  const double* weights;
  const Index* of_grid_node;
  const Index* of_pinned;
  int nodes_per_cell;

  Parents(const DofHandlerBase& dofs, const VertexSpace& vertices)
      : grid(dofs.grid().view()),
        cell_blocks(numbering(dofs).blocks.size() > 1 ? numbering(dofs).cell_blocks.data()
                                                      : nullptr),
        origins(vertices.origins.data()),
        weights(vertices.weights.data()),
        of_grid_node(vertices.of_grid_node.data()),
        of_pinned(vertices.of_pinned.data()),
        nodes_per_cell(numbering(dofs).nodes_per_cell) {}

  // Calls `visit(the grid's node, weight)` for a lane's share.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index node, const Visit& visit, int lane = 0,
                                 int n_lanes = 1) const {
    const Index cell = origins[node] / nodes_per_cell;
    const GlobalIndex block = cell_blocks != nullptr ? cell_blocks[cell] : 0;
    const double* row =
        weights + (block * nodes_per_cell + origins[node] % nodes_per_cell) * max_vertices;
    for (int v = lane; v < max_vertices; v += n_lanes) {
      if (row[v] != 0) visit(grid.nodes(cell)[v], row[v]);
    }
  }

  // The same with the coarse nodes' numbers. A pinned node is its own parent.
  template <class Visit>
  CEMENTITE_INLINE void for_each_coarse(Index node, const Visit& visit, int lane = 0,
                                        int n_lanes = 1) const {
    if (of_pinned == nullptr || of_pinned[node] < 0) {
      for_each(
          node, [&](Index vertex, double weight) { visit(of_grid_node[vertex], weight); }, lane,
          n_lanes);
    } else if (lane == 0) {
      visit(of_pinned[node], 1.0);
    }
  }

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    for_each_coarse(
        node, [&](Index parent, double) { take(parent); }, lane, n_lanes);
  }
};

struct CellMates {
  Parents parents;
  const Index* fine_nodes;
  const Index* offsets;
  const Index* places;

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    const GridView& grid = parents.grid;
    parents.for_each(fine_nodes[node], [&](Index vertex, double) {
      for (Index k = offsets[vertex] + lane; k < offsets[vertex + 1]; k += n_lanes) {
        for (int a = 0; a < min(grid.nodes_per_cell, int{max_vertices}); ++a) {
          const Index mate = grid.nodes(places[k] / grid.nodes_per_cell)[a];
          if (mate >= 0 && parents.of_grid_node[mate] >= 0) take(parents.of_grid_node[mate]);
        }
      }
    });
  }
};

}  // namespace

bool has_vertex_nodes(const FieldInfo& field) {
  return field.order > 0 && field.family != Family::crouzeix_raviart &&
         field.family != Family::rannacher_turek;
}

bool is_vertex_field(const FieldInfo& field) {
  return field.order == 1 &&
         (field.family == Family::lagrange || field.family == Family::serendipity);
}

VertexSpace make_vertex_space(const DofHandlerBase& dofs, const FieldInfo& field,
                              const Subsystem& part, const Pins& pins) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::Amg::vertex_space";
  constexpr Index none = std::numeric_limits<Index>::max();
  const Index n = part.nodes->n_owned();
  const Index n_local = part.nodes->n_local();
  const auto origins = allocate<Index>(space, label, n_local);
  const auto numbers = allocate_filled<Index>(space, label, dofs.grid().n_nodes(), none);
  VertexSpace vertices{{},
                       numbers,
                       {},
                       stretch(origins, 0, n),
                       to_device(space, label, tabulate_weights(numbering(dofs), field))};
  const Parents parents(dofs, vertices);
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const Index* first_places = numbering(dofs).first_places.data();
  const Index* places = part.places.data();
  const int width = part.width;

  // A grid's node first holds the lowest of the field's nodes on it, by their global numbers.
  const auto& ghosts = part.nodes->ghosts();
  const GlobalOrder order{n, static_cast<Index>(std::lower_bound(ghosts.begin(), ghosts.end(),
                                                                 part.nodes->first_owned()) -
                                                ghosts.begin())};
  for_each(
      space, label, numbering(dofs).n_nodes, KOKKOS_LAMBDA(Index node) {
        const Index place = places[first_dofs[node]];
        if (place < 0) return;
        origins(place / width) = first_places[node];
        parents.for_each(place / width, [&](Index vertex, double weight) {
          if (weight == 1) Kokkos::atomic_fetch_min(&numbers(vertex), order.place(place / width));
        });
      });
  const auto marks = allocate_filled<Index>(space, label, n + 1);
  const std::uint8_t* pinned = pins.flags.data();
  const auto n_flags = static_cast<GlobalIndex>(pins.flags.size());
  for_each(
      space, label, n_flags, KOKKOS_LAMBDA(Index node) { marks(node) = pinned[node]; });
  for_each(
      space, label, dofs.grid().n_nodes(), KOKKOS_LAMBDA(Index vertex) {
        numbers(vertex) = numbers(vertex) == none ? -1 : order.node(numbers(vertex));
        if (numbers(vertex) >= 0 && numbers(vertex) < n) marks(numbers(vertex)) = 1;
      });
  const auto fine_nodes = list_marked(space, marks);
  const auto count = static_cast<Index>(fine_nodes.size());
  const auto coarse = allocate_filled<Index>(space, label, n_local, -1);  // [the field's node]
  for_each(
      space, label, count, KOKKOS_LAMBDA(Index node) { coarse(fine_nodes(node)) = node; });
  vertices.nodes = std::make_shared<const IndexMap>(dofs.context(), count);
  share_numbers(*part.nodes, coarse, vertices.nodes);
  for_each(
      space, label, dofs.grid().n_nodes(), KOKKOS_LAMBDA(Index vertex) {
        if (numbers(vertex) >= 0) numbers(vertex) = coarse(numbers(vertex));
      });
  for_each(
      space, label, n_flags, KOKKOS_LAMBDA(Index node) {
        if (pinned[node] == 0) marks(node) = -1;
      });
  if (n_flags > 0) vertices.of_pinned = marks;
  vertices.fine_nodes = fine_nodes;
  return vertices;
}

Graph interpolation_graph(const DofHandlerBase& dofs, const VertexSpace& vertices) {
  return collect_graph(dofs.context().space(), static_cast<Index>(vertices.origins.size()),
                       Parents(dofs, vertices));
}

BlockMatrix interpolation(const DofHandlerBase& dofs, const VertexSpace& vertices, int width,
                          const Graph& graph, const Rows& rows) {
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
            if (coupled[node * width + r] != 0) values[(at * width + r) * width + r] += weight;
          }
        });
      });
  return P;
}

Graph vertex_graph(const DofHandlerBase& dofs, const VertexSpace& vertices) {
  const ExecutionSpace& space = dofs.context().space();
  const Incidence cells = make_incidence(space, dofs.grid().cells(), dofs.grid().n_nodes());
  return collect_graph(space, vertices.nodes->n_owned(),
                       CellMates{Parents(dofs, vertices), vertices.fine_nodes.data(),
                                 cells.offsets.data(), cells.places.data()});
}

NodeModes vertex_modes(const VertexSpace& vertices, int width, const NodeModes& modes) {
  return {take_rows(vertices.nodes->context().space(), modes.values, width * modes.count,
                    vertices.fine_nodes),
          modes.count, modes.constants};
}

}  // namespace cementite::detail
