#pragma once

// FileMesh, the format-independent form that every reader fills, and its conversion to MeshData.

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/readers/checks/facet_matching.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite::detail {

/// The limit on the number of nodes, and on the element-node pairs of one dimension.
constexpr std::size_t max_mesh_entries = std::numeric_limits<Index>::max() - 1;

/// The limit on the members of all sets together. A few lines of a file can ask for any number.
constexpr std::size_t max_set_members = 500'000'000;

/// A file's elements of one dimension, in the file's order.
struct FileElements {
  std::vector<CellKind> kinds;    ///< [element]; empty for points
  std::vector<Index> nodes;       ///< [element][node in our order]: an index into the file's nodes
  std::vector<GlobalIndex> tags;  ///< [element]: its number in the file
  std::map<std::string, std::vector<Index>> sets;

  [[nodiscard]] Index size() const { return static_cast<Index>(tags.size()); }

  /// The connectivity, as a table that borrows `nodes`.
  [[nodiscard]] CellTable table() const;
};

/// A facet that a file names as a side of a cell. It is identified by its vertices, since
/// reorienting the cell changes the local facet numbers.
struct FileSide {
  Index cell = 0;
  FacetKey key = {};
  bool only_if_free = false;  ///< whether to skip the facet if another cell shares it
};

struct FileMesh {
  std::string source;
  std::vector<double> coordinates;  ///< [node][3], all finite
  FileElements elements[4];         ///< by dimension
  std::map<std::string, std::vector<Index>> node_sets;
  std::map<std::string, std::vector<FileSide>> surfaces;
  ModelData model;
  std::vector<Index> cell_sections;

  /// Names an element in errors, given its dimension and position. By default its tag is used.
  std::function<std::string(int, Index)> describe;

  /// The advice for an orphan: an element of lower dimension that lies on no cell.
  std::string orphan_cure = "a grid's cells have one dimension, so take it out of the file";

  /// Whether an orphan is an error even if it belongs to no set.
  bool refuse_all_orphans = true;

  /// Whether the file has several instances of parts, whose nodes are merged only on request.
  bool has_instances = false;

  /// Whether Cementite wrote the file from a grid, so that its connectivity can be trusted.
  bool from_grid = false;

  /// [node]: the first node that the file declares identical to it. Empty if the file declares
  /// none.
  std::vector<Index> same_nodes;

  /// The highest dimension that has elements, or 0.
  [[nodiscard]] int cell_dimension() const;
};

/// The elements of the highest dimension become cells, which are checked and mended. Surfaces, and
/// sets of elements one dimension lower, become facet sets. Sets of points, and of lines in a
/// solid, become node sets.
MeshData make_mesh(FileMesh file, const ReadOptions& options);

}  // namespace cementite::detail
