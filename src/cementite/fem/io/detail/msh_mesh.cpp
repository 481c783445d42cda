// From the contents of a Gmsh file to a mesh: which elements are cells, and what groups become.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/cell_table.hpp"
#include "cementite/fem/grid/detail/mesh_checks.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"
#include "cementite/fem/io/detail/orientation.hpp"

namespace cementite::detail {
namespace {

constexpr const char* entity_names[] = {"Point", "Curve", "Surface", "Volume"};

std::string group_cure(int dim) {
  return text("Gmsh saves only what is in a physical group, so add a Physical ", entity_names[dim],
              " and mesh with gmsh -", dim);
}

/// The shape of the elements of the highest dimension.
Shape cell_shape(const MshFile& file, const std::string& source) {
  const auto top = std::ranges::max_element(file.blocks, {}, &MshBlock::dim);
  const int dim = top == file.blocks.end() ? 0 : top->dim;
  const int model_dim = file.entity_groups.empty() ? 0 : file.entity_groups.rbegin()->first.first;
  if (dim < model_dim) {
    throw InputError(text(source, ": the model is ", model_dim, "D, but the file has no ",
                          model_dim, "D cells; ", group_cure(model_dim)));
  }
  if (dim == 0) {
    throw InputError(text(source, ": the file has no cells; mesh the model before you save it"));
  }
  for (const MshBlock& block : file.blocks) {
    if (block.dim < dim || block.shape == top->shape) continue;
    throw InputError(text(source, ": the mesh mixes ", name(top->shape), " and ", name(block.shape),
                          " cells, and mixed cell types are not supported; mesh without Recombine, "
                          "or set Mesh.SubdivisionAlgorithm = ",
                          dim - 1));
  }
  return top->shape;
}

void take_cells(const MshFile& file, int dim, MeshData& mesh) {
  for (const MshBlock& block : file.blocks) {
    if (block.dim != dim) continue;
    mesh.cells.insert(mesh.cells.end(), block.nodes.begin(), block.nodes.end());
    mesh.cell_tags.insert(mesh.cell_tags.end(), block.tags.begin(), block.tags.end());
  }
  if (mesh.cells.size() >= std::numeric_limits<Index>::max()) {
    throw InputError(text(mesh.source, ": the mesh has ", mesh.cells.size(),
                          " cell-node pairs, more than 32 bits can number; use a coarser mesh"));
  }
  auto tags = mesh.cell_tags;
  if (!std::ranges::is_sorted(tags)) std::ranges::sort(tags);
  if (const auto twin = std::ranges::adjacent_find(tags); twin != tags.end()) {
    throw InputError(
        text(mesh.source, ": two elements have the tag ", *twin, "; list each cell once"));
  }
}

/// Throws unless the cells do not extend along the axes that a mesh of their dimension drops.
void check_flat(const MshFile& file, int dim, const MeshData& mesh) {
  double lower[3];
  double upper[3];
  std::ranges::fill(lower, std::numeric_limits<double>::max());
  std::ranges::fill(upper, std::numeric_limits<double>::lowest());
  for (const std::size_t node : mesh.cells) {
    for (int d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], file.coordinates[3 * node + d]);
      upper[d] = std::max(upper[d], file.coordinates[3 * node + d]);
    }
  }
  const double size = std::max(upper[0] - lower[0], upper[1] - lower[1]);
  for (int d = dim; d < 3; ++d) {
    if (upper[d] - lower[d] <= 1e-8 * size) continue;
    throw InputError(
        text(mesh.source, ": a ", name(mesh.kinds[0].shape), " mesh must be ",
             dim == 1 ? "straight and parallel to x" : "flat, in a plane z = const", ", but ",
             "xyz"[d], " runs from ", lower[d], " to ", upper[d],
             "; rotate the model, or if this is only its boundary: ", group_cure(dim + 1)));
  }
}

void take_nodes(const MshFile& file, int dim, MeshData& mesh) {
  mesh.coordinates.reserve(file.coordinates.size() / 3 * dim);
  for (std::size_t first = 0; first < file.coordinates.size(); first += 3) {
    for (int d = 0; d < dim; ++d) mesh.coordinates.push_back(file.coordinates[first + d]);
  }
}

/// Finds facets by their nodes.
class FacetFinder {
 public:
  FacetFinder(const CellTable& table, Shape shape)
      : table_(table), cells_at_(table), shape_(reference_shape(shape)) {}

  /// An interior facet is found in its lower-numbered cell.
  [[nodiscard]] std::optional<FacetIndex> find(std::span<const Index> nodes) const {
    for (const Index cell : cells_at_[nodes[0]]) {
      for (int facet = 0; facet < shape_.n_facets; ++facet) {
        const Entity& entity = shape_.facets[facet];
        const auto same = [&](int vertex) {
          return std::ranges::find(nodes, table_[cell][vertex]) != nodes.end();
        };
        if (entity.size == std::ssize(nodes) &&
            std::all_of(entity.vertices, entity.vertices + entity.size, same)) {
          return FacetIndex{cell, facet};
        }
      }
    }
    return std::nullopt;
  }

 private:
  CellTable table_;
  CellsByNode cells_at_;
  ReferenceShape shape_;
};

/// The name of each group's set.
std::map<MshKey, std::string> set_names(const MshFile& file, int mesh_dim) {
  auto names = file.group_names;
  for (const auto& [entity, groups] : file.entity_groups) {
    for (const int tag : groups) names.try_emplace({entity.first, tag}, text("#", tag));
  }
  // In 3D both points and curves give node sets, and there one number can mean two groups.
  for (auto& [group, name] : names) {
    if (mesh_dim < 3 || group.first != 0 || file.group_names.contains(group)) continue;
    const auto curves = names.find({1, group.second});
    if (curves == names.end() || curves->second != name) continue;
    name += ":points";
    curves->second += ":curves";
  }
  return names;
}

void add_facets(const MshBlock& block, const FacetFinder& finder, const std::string& name,
                MeshData& mesh) {
  const CellTable elements{block.nodes, block.nodes_per_element};
  auto& set = mesh.facet_sets[name];
  for (Index i = 0; i < elements.n_cells(); ++i) {
    const auto facet = finder.find(elements[i]);
    if (!facet) {
      const char* cells = entity_names[block.dim + 1];
      throw InputError(text(mesh.source, ": element ", block.tags[i], " of the group '", name,
                            "' is not a facet of any cell; put the ", cells, " next to ",
                            entity_names[block.dim], " ", block.entity, " in a Physical ", cells,
                            ", embed it in one, or take it out of the group"));
    }
    set.push_back(*facet);
  }
}

void make_sets(const MshFile& file, int dim, MeshData& mesh) {
  const CellTable table{mesh.cells, reference_shape(mesh.kinds[0].shape).n_vertices,
                        static_cast<Index>(file.coordinates.size() / 3)};
  const FacetFinder finder(table, mesh.kinds[0].shape);
  const auto names = set_names(file, dim);
  Index next_cell = 0;
  for (const MshBlock& block : file.blocks) {
    const Index first_cell = next_cell;
    if (block.dim == dim) next_cell += static_cast<Index>(block.tags.size());
    const auto groups = file.entity_groups.find({block.dim, block.entity});
    if (groups == file.entity_groups.end()) continue;
    for (const int tag : groups->second) {
      const std::string& name = names.at({block.dim, tag});
      if (block.dim == dim) {
        auto& set = mesh.cell_sets[name];
        for (Index cell = first_cell; cell < next_cell; ++cell) set.push_back(cell);
      }
      if (block.dim == dim - 1) add_facets(block, finder, name, mesh);
      if (block.dim < dim - 1 || block.dim == 0) {
        auto& set = mesh.node_sets[name];
        set.insert(set.end(), block.nodes.begin(), block.nodes.end());
      }
    }
  }
  for (auto& [name, set] : mesh.cell_sets) normalize_set("cell", name, set, table.n_cells());
  for (auto& [name, set] : mesh.facet_sets) normalize_set(name, set, mesh.kinds, table.n_cells());
  for (auto& [name, set] : mesh.node_sets) normalize_set("node", name, set, table.n_nodes);
}

}  // namespace

MeshData make_mesh(const MshFile& file, const std::string& source) {
  MeshData mesh;
  mesh.source = source;
  mesh.kinds = {cell_shape(file, source)};
  const int dim = reference_shape(mesh.kinds[0].shape).dim;
  take_cells(file, dim, mesh);
  if (dim < 3) check_flat(file, dim, mesh);
  take_nodes(file, dim, mesh);
  orient_cells(mesh);  // before the sets, since it renumbers facets
  make_sets(file, dim, mesh);
  return mesh;
}

}  // namespace cementite::detail
