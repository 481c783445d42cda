#pragma once

// What a mesh file holds, whatever its format, and the step from there to a mesh.

#include <array>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/grid/detail/cell_table.hpp"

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

struct FileMesh {
  std::string source;
  std::vector<double> coordinates;  ///< [node][3], all finite
  FileElements elements[4];         ///< by dimension
  std::map<std::string, std::vector<Index>> node_sets;

  /// Names an element in errors, by dimension and position, if its tag is not enough.
  std::function<std::string(int, Index)> describe;

  /// What to do about a lower element that lies on no cell.
  std::string stray_cure = "a grid's cells have one dimension, so take it out of the file";

  /// Whether such an element is an error even outside all sets.
  bool all_elements_count = true;

  /// Whether the format has wedges of both senses.
  bool turn_wedges = false;

  /// The highest dimension that has elements, or 0.
  [[nodiscard]] int cell_dimension() const;
};

/// The elements of the highest dimension become cells, checked and turned. Sets of those one lower
/// become facet sets, and sets of still lower ones and of points become node sets.
MeshData make_mesh(FileMesh file);

/// A facet's vertices: descending, each once, then -1.
using FacetKey = std::array<Index, 4>;

FacetKey facet_key(std::span<const Index> nodes, const Entity& facet);

/// reference_shape, without the cost of building one.
const ReferenceShape& shape_of(CellKind kind);

}  // namespace cementite::detail
