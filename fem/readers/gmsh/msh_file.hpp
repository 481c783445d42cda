#pragma once

// The reader of Gmsh's formats 2.2, 4.0 and 4.1, in two steps: parse_msh collects the file's
// contents, and make_mesh turns them into a mesh.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {

/// The (dimension, tag) that identifies an entity or a physical group.
using MshKey = std::pair<int, int>;

struct MshFile {
  FileMesh mesh;  ///< without sets
  std::map<MshKey, std::string> group_names;
  std::map<MshKey, std::vector<Index>> groups;  ///< as positions among the elements of a dimension
  int model_dimension = 0;                      ///< as far as the file shows it
  bool lists_entities = false;                  ///< false for MSH 2
};

MshFile parse_msh(InputFile& file);

MeshData make_mesh(MshFile file, const ReadOptions& options);

}  // namespace cementite::detail
