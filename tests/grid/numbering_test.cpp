// Checkpoints of refined grids stay valid only while refinement numbers everything as it did when
// they were written. The digests were recorded with the sequential code of format version 1.

#include <cmath>
#include <cstdint>

#include "cementite/fem/grid/refine.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/fem/readers/read_mesh.hpp"
#include "grid/boxes.hpp"

namespace cementite {
namespace {

/// A hash of all numbers in some meshes, and a weighted sum of their coordinates.
struct Digest {
  std::uint64_t hash = 0;
  double moment = 0;

  void add(GlobalIndex number) { hash = (hash ^ hash >> 29U) * 0x100000001B3U + number + 1; }
  void add(FacetIndex at) { add(GlobalIndex{at.cell} * 8 + at.facet); }
  void add(CellKind kind) { add(n_nodes(kind) * 8 + static_cast<int>(kind.shape)); }

  template <class T>
  void add(const std::vector<T>& list) {
    add(std::ssize(list));
    for (const T& entry : list) add(entry);
  }

  void add(const GridBase& grid) {
    const MeshData mesh = grid.to_host();
    add(grid.kinds());
    add(mesh.kinds);
    add(mesh.cells);
    add(mesh.cell_tags);
    add(mesh.cell_sections);
    for (const auto& set : mesh.cell_sets) add(set.second);
    for (const auto& set : mesh.facet_sets) add(set.second);
    for (const auto& set : mesh.node_sets) add(set.second);
    for (std::size_t k = 0; k < mesh.coordinates.size(); ++k)
      moment += mesh.coordinates[k] * std::sin(static_cast<double>(k));
  }
};

/// Adds sections, and sets of every type: on the boundary, inside, scattered, empty and whole.
GridBase with_many_sets(MeshData mesh) {
  mesh.model.sections.resize(3);
  mesh.cell_sections.resize(mesh.n_cells());
  for (Index cell = 0; cell < mesh.n_cells(); ++cell) {
    mesh.cell_sections[cell] = cell % 3;
    mesh.cell_sets["class " + std::to_string(cell % 4)].push_back(cell);
  }
  mesh.cell_sets["none"] = {};
  for (Index node = 0; node < mesh.n_nodes(); ++node) {
    mesh.node_sets["all"].push_back(node);
    if (mesh.coordinates[GlobalIndex{node} * mesh.dimension()] < 0.1)
      mesh.node_sets["west"].push_back(node);
    for (int k = 2; k < 70; ++k) {
      if (node % k != 1) mesh.node_sets["sieve " + std::to_string(k)].push_back(node);
    }
  }
  GridBase grid(test::context(), mesh);
  grid.add_facet_set("skeleton", Topology(grid).facet_skeleton());
  grid.add_node_set("skin", boundary_nodes(grid));
  grid.add_node_set("void", {});
  return grid;
}

void expect_digest(const Digest& found, const Digest& recorded, const std::string& what) {
  EXPECT_EQ(found.hash, recorded.hash) << what;
  EXPECT_NEAR(found.moment, recorded.moment, 1e-9 * (1 + std::abs(recorded.moment))) << what;
}

void add_derived_grids(Digest& digest, const GridBase& grid, int times) {
  digest.add(refine(grid, times));
  for (const auto geometry :
       {CellGeometry::linear, CellGeometry::quadratic, CellGeometry::serendipity})
    digest.add(with_geometry(grid, geometry));
}

TEST(Numbering, OfEveryKindIsThatOfStoredCheckpoints) {
  Digest digest;
  for (const CellKind kind : test::all_kinds()) {
    std::vector<Index> counts{2, 2, 2};
    counts.resize(reference_shape(kind.shape).dim);
    MeshData mesh = generate_grid(test::context(), kind, counts).to_host();
    for (std::size_t k = 0; k < mesh.coordinates.size(); ++k)
      mesh.coordinates[k] += 0.01 * std::sin(static_cast<double>(k * k));
    add_derived_grids(digest, with_many_sets(mesh), 2);
  }
  expect_digest(digest, {0x10CF222BFD53F01FU, -46.3059930508415}, "boxes");
}

TEST(Numbering, OfFilesIsThatOfStoredCheckpoints) {
  const std::pair<const char*, Digest> files[] = {
      {"hybrid-o1-v41.msh", {0xE75270B85D5E6F4FU, 11.7161795131106}},
      {"hybrid-o2-complete-v41-bin.msh", {0x363EA842B27FE43DU, -2.60158852638523}},
      {"hybrid-o2-incomplete-v22.msh", {0x8ED614FF9F847705U, -1.00660437643228}},
      {"rod-tet10-v41-bin.msh", {0xD93A8F156A8F2A8BU, 9.05875672090886}},
      {"plate-quad8-v41.msh", {0xEE1DD0D841645C3FU, 0.19939826920933}}};
  for (const auto& [name, recorded] : files) {
    Digest digest;
    add_derived_grids(digest, with_many_sets(read_mesh(test::data_path("meshes") / name)), 1);
    expect_digest(digest, recorded, name);
  }
}

// A linear cell meets a quadratic one on either side of it, and no cell uses the last node.
TEST(Numbering, OfMixedGeometriesIsThatOfStoredCheckpoints) {
  const CellKind curved{Shape::triangle, CellGeometry::quadratic};
  const MeshData mesh{{curved, Shape::quadrilateral, curved},
                      {0, 0,  1, 0,  0, 1,  0.5, 0,    0.5, 0.5,  0, 0.5, -1,
                       0, -1, 1, -2, 0, -1, 0.5, -1.5, 0.5, -1.5, 0, 7,   7},
                      {0, 1, 2, 3, 4, 5, 6, 0, 2, 7, 6, 7, 8, 9, 10, 11}};
  Digest digest;
  add_derived_grids(digest, with_many_sets(mesh), 3);
  expect_digest(digest, {0x37FDC5EC73FC5527U, -22.783098014265}, "mixed");
}

}  // namespace
}  // namespace cementite
