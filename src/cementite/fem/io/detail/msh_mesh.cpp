// From the contents of a Gmsh file to a mesh: what is missing or repeated, and what groups become.

#include <algorithm>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"
#include "cementite/fem/io/detail/tag_table.hpp"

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

/// For each cell its first listing, or nothing if no cell is listed for two groups.
std::vector<Index> first_listings(const CellTable& table, const std::vector<int>& listed_for) {
  // Repeats share their lowest node, and few nodes are the lowest in cells of two groups.
  constexpr int unseen = -1;
  constexpr int several = -2;
  std::vector<int> group_at(table.n_nodes, unseen);
  const Index n_cells = table.n_cells();
  for (Index cell = 0; cell < n_cells; ++cell) {
    int& group = group_at[std::ranges::min(table[cell])];
    group = group == unseen || group == listed_for[cell] ? listed_for[cell] : several;
  }
  std::vector<std::pair<std::vector<Index>, Index>> suspects;
  for (Index cell = 0; cell < n_cells; ++cell) {
    if (group_at[std::ranges::min(table[cell])] != several) continue;
    suspects.emplace_back(std::vector(table[cell].begin(), table[cell].end()), cell);
    std::ranges::sort(suspects.back().first);
  }
  std::ranges::sort(suspects);
  std::vector<Index> first;
  for (std::size_t i = 1; i < suspects.size(); ++i) {
    if (suspects[i].first != suspects[i - 1].first) continue;
    if (first.empty()) {
      first.resize(n_cells);
      std::iota(first.begin(), first.end(), 0);
    }
    first[suspects[i].second] = first[suspects[i - 1].second];
  }
  return first;
}

/// Gmsh lists repeats in a row, and the parser has dropped those. Other writers scatter them.
void drop_repeats(MshFile& file, int dim) {
  const std::vector<int>& listed_for = file.listed_for[dim];
  FileElements& cells = file.mesh.elements[dim];
  if (std::ranges::adjacent_find(listed_for, std::not_equal_to()) == listed_for.end()) return;
  CellTable table = cells.table();
  table.n_nodes = static_cast<Index>(file.mesh.coordinates.size() / 3);
  std::vector<Index> numbers = first_listings(table, listed_for);
  if (numbers.empty()) return;
  FileElements kept;
  for (Index cell = 0; cell < cells.size(); ++cell) {
    if (numbers[cell] != cell) {
      numbers[cell] = numbers[numbers[cell]];
      continue;
    }
    numbers[cell] = kept.size();
    kept.kinds.push_back(cells.kinds[cell]);
    kept.tags.push_back(cells.tags[cell]);
    kept.nodes.insert(kept.nodes.end(), table[cell].begin(), table[cell].end());
  }
  cells = std::move(kept);
  for (auto& [group, members] : file.groups) {
    if (group.first != dim) continue;
    for (Index& member : members) member = numbers[member];
  }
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
  // In 3D both points and curves give node sets, and there one number can mean two groups.
  const MshKey other{1 - group.first, group.second};
  const bool shared =
      mesh_dim == 3 && file.groups.contains(other) && !file.group_names.contains(other);
  std::string name = "#";
  name += std::to_string(group.second);
  return !shared ? name : name + (group.first == 0 ? ":points" : ":curves");
}

}  // namespace

MeshData make_mesh(MshFile file) {
  const int dim = file.mesh.cell_dimension();
  check_complete(file, dim);
  if (dim > 0) drop_repeats(file, dim);
  check_tags(file.mesh.elements[dim].tags, file.mesh.source);
  for (auto& [group, members] : file.groups) {
    auto& set = file.mesh.elements[group.first].sets[set_name(file, group, dim)];
    if (set.empty()) set.swap(members);
    set.insert(set.end(), members.begin(), members.end());
  }
  file.mesh.all_elements_count = false;  // -save_all also saves what only served to draw the model
  file.mesh.stray_cure = text("put the ", entity_names[dim], " next to it in a Physical ",
                              entity_names[dim], ", embed it in one, or take it out of the group");
  return make_mesh(std::move(file.mesh));
}

}  // namespace cementite::detail
