// Converts the contents of a Gmsh file to a mesh: physical groups become sets, and a file that
// lacks the model's cells is refused.

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/detail/tag_table.hpp"
#include "cementite/fem/readers/gmsh/msh_file.hpp"

namespace cementite::detail {
namespace {

constexpr const char* entity_names[] = {"Point", "Curve", "Surface", "Volume"};

void check_complete(const MshFile& file, int dim) {
  const int model = file.model_dimension;
  if (dim >= model) return;
  throw InputError(text(
      file.mesh.source, ": the model is ", model, "D, but the file has no ", model,
      "D cells; Gmsh saves only what is in a physical group, so add a Physical ",
      entity_names[model], " and mesh with gmsh -", model,
      dim > 0 ? text(" (to compute on the boundary alone, Delete the ", entity_names[model], ")")
              : ""));
}

/// MSH 2 does not tell a model of lines or surfaces from the boundary of a model whose cells were
/// not saved. As a heuristic, a true model of lines or surfaces has groups for its own boundary.
void check_not_only_boundary(const MshFile& file, const MeshData& mesh) {
  const int dim = mesh.cell_dimension();
  if (file.lists_entities || file.groups.empty() || file.groups.begin()->first.first < dim) return;
  if (dim > 1 && (mesh.embedding_dimension == 0 || file.group_names.empty())) return;
  throw InputError(
      text(mesh.source, ": the file has only groups of ", dim == 1 ? "curves" : "surfaces",
           ", which may be the boundary of the model; Gmsh saves only what is in a physical group, "
           "so add a Physical ",
           entity_names[dim + 1], "; if these are the cells, ", how_to_ignore({"boundary-only"})));
}

void check_tags(const std::vector<GlobalIndex>& tags, const std::string& source) {
  if (std::ranges::adjacent_find(tags, std::greater_equal()) == tags.end()) return;
  TagTable seen;
  seen.expect(tags.size());
  for (const GlobalIndex tag : tags) {
    if (seen.add(tag)) continue;
    throw InputError(text(source, ": two elements have the tag ", tag, "; list each cell once"));
  }
}

std::string set_name(const MshFile& file, MshKey group, int mesh_dim) {
  if (const auto name = file.group_names.find(group); name != file.group_names.end()) {
    return name->second;
  }
  // In 3D, groups of points and of curves both give node sets, so their numbers may clash.
  const MshKey other{1 - group.first, group.second};
  const bool shared =
      mesh_dim == 3 && file.groups.contains(other) && !file.group_names.contains(other);
  std::string name = "#";
  name += std::to_string(group.second);
  return !shared ? name : name + (group.first == 0 ? ":points" : ":curves");
}

}  // namespace

MeshData make_mesh(MshFile file, const ReadOptions& options) {
  const int dim = file.mesh.cell_dimension();
  check_complete(file, dim);
  for (auto& [group, members] : file.groups) {
    auto& set = file.mesh.elements[group.first].sets[set_name(file, group, dim)];
    if (set.empty()) set.swap(members);
    set.insert(set.end(), members.begin(), members.end());
  }
  file.mesh.refuse_all_orphans = false;  // -save_all also saves construction geometry
  file.mesh.orphan_cure = text("put the ", entity_names[dim], " next to it in a Physical ",
                               entity_names[dim], ", embed it in one, or take it out of the group");
  MeshData mesh = make_mesh(std::move(file.mesh), options);
  check_tags(mesh.cell_tags, mesh.source);
  if (!options.ignores("boundary-only")) check_not_only_boundary(file, mesh);
  return mesh;
}

}  // namespace cementite::detail
