#pragma once

// What a mesh file holds, whatever its format, and the step from there to a mesh.

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/readers/checks/facet_matching.hpp"
#include "cementite/fem/readers/read_options.hpp"

namespace cementite::detail {

/// The most nodes, and the most element-node pairs of one dimension.
constexpr std::size_t most_in_mesh = std::numeric_limits<Index>::max() - 1;

/// In all sets together, since a few lines of a file can ask for any number.
constexpr std::size_t most_set_members = 500'000'000;

/// A file's elements of one dimension, in its order.
struct FileElements {
  std::vector<CellKind> kinds;  ///< one for each; none for points
  std::vector<Index> nodes;     ///< in our order, as positions among the file's nodes
  std::vector<GlobalIndex> tags;
  std::map<std::string, std::vector<Index>> sets;

  [[nodiscard]] Index size() const { return static_cast<Index>(tags.size()); }

  /// It borrows the nodes.
  [[nodiscard]] CellTable table() const;
};

/// A facet that a file names by its cell. It is known by its vertices, since the cell may be
/// turned.
struct FileSide {
  Index cell = 0;
  FacetKey key = {};
  bool only_if_free = false;
};

struct FileMesh {
  std::string source;
  std::vector<double> coordinates;  ///< [node][3], all finite
  FileElements elements[4];         ///< by dimension
  std::map<std::string, std::vector<Index>> node_sets;
  std::map<std::string, std::vector<FileSide>> surfaces;
  ModelData model;
  std::vector<Index> cell_sections;

  /// Names an element in errors, by dimension and position, if its tag is not enough.
  std::function<std::string(int, Index)> describe;

  /// What to do about a lower element that lies on no cell.
  std::string stray_cure = "a grid's cells have one dimension, so take it out of the file";

  /// Whether such an element is an error even outside all sets.
  bool all_elements_count = true;

  /// Whether it places several instances of parts, which never merge by themselves.
  bool has_instances = false;

  /// Whether Cementite wrote it from a grid, so that its cells are joined as they are meant to be.
  bool from_grid = false;

  /// For each node the first that the file declares the same, if it does.
  std::vector<Index> same_nodes;

  /// The highest dimension that has elements, or 0.
  [[nodiscard]] int cell_dimension() const;
};

/// The elements of the highest dimension become cells, checked and mended. Surfaces and the sets of
/// those one lower become facet sets, and sets of still lower ones and of points become node sets.
MeshData make_mesh(FileMesh file, const ReadOptions& options);

}  // namespace cementite::detail
