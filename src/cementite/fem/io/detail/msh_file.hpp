#pragma once

// Gmsh's format 4.1, in two steps: from the file to its contents, and from those to a mesh.

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Entities and physical groups are known by dimension and tag together.
using MshKey = std::pair<int, int>;

/// The elements of one type on one entity.
struct MshBlock {
  int dim = 0;
  int entity = 0;
  Shape shape = Shape::line;  ///< not used for points
  int nodes_per_element = 1;
  std::vector<GlobalIndex> tags;
  std::vector<Index> nodes;  ///< [element][vertex], as positions among the file's nodes
};

struct MshFile {
  std::map<MshKey, std::string> group_names;
  std::map<MshKey, std::vector<int>> entity_groups;  ///< every entity, with its groups' tags
  std::vector<double> coordinates;                   ///< [node][3]
  std::vector<MshBlock> blocks;                      ///< none is empty
};

/// `source` names the file in errors.
MshFile parse_msh(std::string_view content, const std::string& source);

MeshData make_mesh(const MshFile& file, const std::string& source);

}  // namespace cementite::detail
