// Refinement and the check of supports on several parts, against the whole mesh.

#include <numeric>

#include "cementite/fem/grid/partition/local_partition.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

/// The coordinates of the listed nodes, rounded so that parts agree on them.
std::vector<std::array<long, 3>> rounded_places(const MeshData& mesh,
                                                const std::vector<Index>& nodes) {
  std::vector<std::array<long, 3>> places(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    for (int d = 0; d < mesh.dimension(); ++d)
      places[k][d] = std::lround(12345.678 * mesh.coordinates[nodes[k] * mesh.dimension() + d]);
  }
  return places;
}

void expect_same_part(const GridBase& grid, const GridBase& expected) {
  const detail::LocalPartition& partition = *grid.local_partition();
  EXPECT_EQ(partition.n_owned, expected.local_partition()->n_owned);
  EXPECT_EQ(partition.ids, expected.local_partition()->ids);
  EXPECT_EQ(partition.zones, expected.local_partition()->zones);
  EXPECT_EQ(partition.owners, expected.local_partition()->owners);
  EXPECT_EQ(grid.n_nodes(), expected.n_nodes());
  const MeshData a = grid.to_host();
  const MeshData b = expected.to_host();
  EXPECT_EQ(a.kinds.size() > 1 ? a.kinds : b.kinds, b.kinds);
  EXPECT_EQ(a.cell_tags, b.cell_tags);
  EXPECT_EQ(a.cell_sets, b.cell_sets);
  EXPECT_EQ(a.facet_sets, b.facet_sets);
  EXPECT_EQ(rounded_places(a, a.cells), rounded_places(b, b.cells));
  for (const auto& [name, nodes] : a.node_sets) {
    auto own = rounded_places(a, nodes);
    auto theirs = rounded_places(b, b.node_sets.at(name));
    std::ranges::sort(own);
    std::ranges::sort(theirs);
    EXPECT_EQ(own, theirs) << name;
  }
}

TEST(RefinedParts, AreThoseCutFromTheRefinedWhole) {
  for (const auto& file : {std::pair("hybrid-o1-v41.msh", 1), {"plate-tri6-v22-bin.msh", 2}}) {
    const int times = file.second;
    MeshData mesh = read_mesh(data_path("meshes") / file.first);
    std::iota(mesh.cell_tags.begin(), mesh.cell_tags.end(),
              0);  // children then name their ancestor
    mesh.node_sets["skin"] = boundary_nodes(GridBase(context(), mesh));
    const MeshData whole = refine(GridBase(context(), mesh), times).to_host();
    for (const PartitionOptions& options :
         {PartitionOptions{Partitioner::geometric}, scattered()}) {
      const auto inherited = [&](const MeshData& fine, int n_parts) {
        const std::vector<int> coarse = partition_cells(mesh, n_parts, options);
        std::vector<int> owners(fine.cell_tags.size());
        std::ranges::transform(fine.cell_tags, owners.begin(),
                               [&](GlobalIndex tag) { return coarse[tag]; });
        return owners;
      };
      on_each_split([&](const Context& parts) {
        if (parts.communicator().size() == 1) return;
        const GridBase fine = refine(GridBase(parts, mesh, options), times);
        expect_same_part(fine, GridBase(parts, whole, {.parts = inherited}));
      });
    }
  }
}

TEST(Supports, HoldEachBodyAcrossParts) {
  // A long bar, and a copy of it 3 further along y whose cells are numbered from 40.
  MeshData mesh =
      generate_grid(context(), Shape::hexahedron, {20, 2, 1}, {0, 0, 0}, {20, 2, 1}).to_host();
  const MeshData bar = mesh;
  for (const Index node : bar.cells) mesh.cells.push_back(node + bar.n_nodes());
  for (std::size_t k = 0; k < bar.coordinates.size(); ++k)
    mesh.coordinates.push_back(bar.coordinates[k] + (k % 3 == 1 ? 3 : 0));
  for (const PartitionOptions& options : {PartitionOptions{Partitioner::geometric}, scattered()}) {
    on_each_split([&](const Context& parts) {
      Grid<AnyCell<3>> grid(parts, mesh, options);
      grid.add_node_set("first end", [](const Vec<3>& x) { return x[0] == 0 && x[1] < 2.5; });
      grid.add_node_set("axle", [](const Vec<3>& x) { return x[1] == 3 && x[2] == 0; });
      grid.add_node_set("pin",
                        [](const Vec<3>& x) { return x[0] > 19.5 && x[1] == 5 && x[2] == 0; });
      const auto verdict = [&](const std::vector<SupportedNodes>& supports) {
        const auto loose = find_loose_body(grid, supports);
        return loose ? loose->cell + (loose->alone ? " alone: " : ": ") + loose->motion : "held";
      };
      const SupportedNodes end{grid.node_set("first end")};
      const SupportedNodes axle{grid.node_set("axle")};
      EXPECT_EQ(verdict({axle}), "cell 0: move along x and y and z");
      EXPECT_EQ(verdict({end, {axle.nodes, {0, 2}}}), "cell 40: move along y");
      EXPECT_EQ(verdict({end, axle}), "cell 40: rotate");
      EXPECT_EQ(verdict({end, axle, {grid.node_set("pin"), {0, 1}}}), "cell 40: rotate");
      EXPECT_EQ(verdict({end, axle, {grid.node_set("pin"), {2}}}), "held");
    });
  }
}

}  // namespace
}  // namespace cementite::test
