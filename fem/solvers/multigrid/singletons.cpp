// Finds the singletons of a level: the nodes of sliver cells, and the nodes with dense rows.

#include "cementite/fem/solvers/multigrid/singletons.hpp"

#include "cementite/core/tensor.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// Flatness is a simplex's aspect ratio, the longest edge over the smallest height. It is about 1.2
// for a regular simplex. A cell above `least_flatness` is a sliver.
constexpr int least_flatness = 32;
constexpr int most_flatness = 1 << 24;

// `n_edges` counts the edges at a vertex: 2 for a triangle and 3 for a tetrahedron.
CEMENTITE_INLINE double squared_flatness(const GridView& grid, Index cell, int n_edges) {
  const Index* nodes = grid.nodes(cell);
  Vec<3> edges[3] = {};
  for (int k = 0; k < n_edges; ++k) {
    for (int d = 0; d < grid.dimension; ++d) {
      edges[k][d] = grid.coordinates[GlobalIndex{nodes[k + 1]} * grid.dimension + d] -
                    grid.coordinates[GlobalIndex{nodes[0]} * grid.dimension + d];
    }
  }
  double longest = 0;
  double widest = 0;
  Vec<3> last_face{};
  for (int k = 0; k < 3; ++k) {
    const Vec<3> across = edges[k] - edges[(k + 1) % 3];
    const Vec<3> face = cross(edges[k], edges[(k + 1) % 3]);
    longest = max(longest, max(dot(edges[k], edges[k]), dot(across, across)));
    widest = max(widest, dot(face, face));
    last_face = last_face + face;
  }
  if (n_edges == 2) return longest * longest / widest;
  const double volume = dot(edges[0], cross(edges[1], edges[2]));
  return longest / volume * (max(widest, dot(last_face, last_face)) / volume);
}

// [owned node]: the flatness of the node's flattest sliver, or 0 if it touches none.
DeviceArray<int> node_flatness(const DofHandlerBase& dofs, const FieldInfo& field,
                               const Subsystem& subsystem) {
  const ExecutionSpace& space = dofs.context().space();
  const Index n = subsystem.nodes->n_owned();
  auto result = allocate_filled<int>(space, "Cementite::Amg::flatness", n);
  const GridView grid = dofs.grid().view();
  const Index* cell_ids = numbering(dofs).cell_ids.data();
  const Index* cell_nodes = numbering(dofs).cell_nodes.data() + field.first_node;
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const Index* position_of = subsystem.positions.data();
  const int stride = numbering(dofs).nodes_per_cell;
  const int n_nodes = field.n_nodes;
  const int width = subsystem.width;
  for (const CellBlock& block : numbering(dofs).blocks) {
    const Shape shape = block.kind.shape;
    if (shape != Shape::triangle && shape != Shape::tetrahedron) continue;
    const int n_edges = shape == Shape::triangle ? 2 : 3;
    const Index first = block.first;
    for_each(
        space, "Cementite::Amg::flatness", block.count, KOKKOS_LAMBDA(GlobalIndex k) {
          const double square = squared_flatness(grid, cell_ids[first + k], n_edges);
          if (!(square > least_flatness * least_flatness)) return;
          const auto flatness = static_cast<int>(min(sqrt(square), double{most_flatness}));
          for (int a = 0; a < n_nodes; ++a) {
            const Index node = cell_nodes[(first + k) * stride + a];
            const Index position = node == no_node ? -1 : position_of[first_dofs[node]];
            if (position >= 0 && position < n * width) {
              Kokkos::atomic_fetch_max(&result(position / width), flatness);
            }
          }
        });
  }
  return result;
}

}  // namespace

Singletons find_slivers(const DofHandlerBase& dofs, const FieldInfo& field,
                        const Subsystem& subsystem) {
  const IndexMap& nodes = *subsystem.nodes;
  const DeviceArray<int> flatness = node_flatness(dofs, field, subsystem);
  const auto flags = allocate<std::uint8_t>(nodes.context().space(), "Cementite::Amg::singletons",
                                            nodes.n_owned());
  // Raise the limit until at most 1% of the nodes reach it.
  for (int limit = 1;; limit = max(limit, least_flatness) * 4) {
    const auto count = static_cast<GlobalIndex>(sums_over<1>(
        nodes, "Cementite::Amg::count_slivers", KOKKOS_LAMBDA(Index i, double* sums) {
          flags(i) = flatness(i) >= limit ? 1 : 0;
          sums[0] += flags(i);
        })[0]);
    if (count == 0) return {};
    if (100 * count <= nodes.n_global()) return {flags, count};
  }
}

Singletons with_dense_rows(const Singletons& singletons, const IndexMap& nodes,
                           const Graph& graph) {
  const double entries = nodes.communicator().sum(static_cast<double>(graph.n_entries));
  const double longest =
      500 + 10 * entries / static_cast<double>(max<GlobalIndex>(nodes.n_global(), 1));
  const auto flags = allocate<std::uint8_t>(nodes.context().space(), "Cementite::Amg::singletons",
                                            nodes.n_owned());
  const std::uint8_t* is_singleton = singletons.flags.data();
  const GraphView rows = graph.view();
  const auto count = static_cast<GlobalIndex>(sums_over<1>(
      nodes, "Cementite::Amg::count_dense_rows", KOKKOS_LAMBDA(Index i, double* sums) {
        const bool dense = static_cast<double>(rows.end(i) - rows.begin(i)) > longest;
        flags(i) = dense || (is_singleton != nullptr && is_singleton[i] != 0) ? 1 : 0;
        sums[0] += flags(i);
      })[0]);
  return count == singletons.count ? singletons : Singletons{flags, count};
}

Singletons coarse_singletons(const Singletons& singletons, const DeviceArray<Index>& numbers,
                             const IndexMap& coarse_nodes) {
  if (singletons.count == 0) return {};
  const ExecutionSpace& space = coarse_nodes.context().space();
  const auto flags =
      allocate_filled<std::uint8_t>(space, "Cementite::Amg::singletons", coarse_nodes.n_owned());
  const std::uint8_t* fine = singletons.flags.data();
  for_each(
      space, "Cementite::Amg::coarse_singletons", static_cast<GlobalIndex>(singletons.flags.size()),
      KOKKOS_LAMBDA(Index i) {
        if (fine[i] != 0) flags(numbers(i)) = 1;
      });
  return {flags, singletons.count};
}

}  // namespace cementite::detail
