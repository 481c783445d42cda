#pragma once

// The grid: a mesh on the device, with its named sets. GridBase holds any cells, and Grid adds the
// cell types for which kernels are compiled.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cementite/core/tensor.hpp"
#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/grid/partition.hpp"
#include "cementite/fem/grid/partition/local_partition.hpp"
#include "cementite/parallel/context.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

/// Pads the rows of cells that have fewer than `nodes_per_cell` nodes.
inline constexpr Index no_node = -1;

/// A grid's cells and nodes for a kernel: copy it in by value. It does not keep the grid alive.
struct GridView {
  const double* coordinates = nullptr;         ///< [node][dimension]
  const Index* cells = nullptr;                ///< [cell][nodes_per_cell]
  const std::uint8_t* kind_numbers = nullptr;  ///< [cell]; null if there is one kind
  int dimension = 0;
  int nodes_per_cell = 0;

  /// The cell's row of `nodes_per_cell` nodes.
  [[nodiscard]] CEMENTITE_INLINE const Index* nodes(Index cell) const {
    return cells + GlobalIndex{cell} * nodes_per_cell;
  }

  /// The index of the cell's kind in GridBase::kinds().
  [[nodiscard]] CEMENTITE_INLINE int kind_number(Index cell) const {
    return kind_numbers != nullptr ? kind_numbers[cell] : 0;
  }
};

class GridBase;

namespace detail {

class NodeCover;
struct GridState;

/// Returns the same cells with a copy of each node for each group of cells around it, so that a
/// continuous field can jump between the groups. `groups` has a number for each cell, ghosts
/// included. The result shares the sets of `grid`, and is `grid` itself if no node needs a copy.
/// The call is collective.
GridBase split_nodes(const GridBase& grid, const DeviceArray<Index>& groups);

}  // namespace detail

/// A grid whose cell types are known only at run time. Nodes and cells live on the device, and
/// facet sets and node sets on the host. A cell set is copied from one to the other when it is
/// first needed there. Copies of a grid are cheap and refer to the same grid.
///
/// On several parts, it holds this part's owned cells and then its ghost cells. Counts, numbers and
/// sets are local to the part, unless a function says otherwise.
class GridBase {
 public:
  /// Checks the mesh and moves it to the device. Throws an InputError if the arrays or sets are
  /// inconsistent, or a cell is tangled. On several parts, the call is collective: part 0's mesh is
  /// partitioned and distributed, and the other parts may pass an empty one.
  GridBase(const Context& context, MeshData mesh, const PartitionOptions& options = {});

  /// Takes arrays that are on the device already, laid out as in MeshData, and checks a host copy
  /// of them. Throws an InputError if the check fails, or if there are several parts.
  GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
           DeviceArray<Index> cells);

  /// For the library's own use: these three constructors do not check the cells.
  GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
           DeviceArray<Index> cells, std::optional<detail::LocalPartition> partition);
  GridBase(const Context& context, detail::MeshPart part);
  explicit GridBase(std::shared_ptr<detail::GridState> state) : state_(std::move(state)) {}

  [[nodiscard]] const Context& context() const;
  [[nodiscard]] int dimension() const;       ///< of the space
  [[nodiscard]] int cell_dimension() const;  ///< lower for surfaces and lines in space
  [[nodiscard]] Index n_cells() const;
  [[nodiscard]] Index n_nodes() const;

  /// The number of cells that this part owns. They come before the ghost cells.
  [[nodiscard]] Index n_owned_cells() const;
  /// The number of cells in the whole mesh.
  [[nodiscard]] GlobalIndex n_global_cells() const;

  /// A cell's number in the whole mesh.
  [[nodiscard]] GlobalIndex global_cell(Index cell) const;

  /// The size of a cell set or a facet set over all parts, without ghosts. The call is collective.
  [[nodiscard]] GlobalIndex count(const std::vector<Index>& cells) const;
  [[nodiscard]] GlobalIndex count(const std::vector<FacetIndex>& facets) const;
  [[nodiscard]] GlobalIndex count(const DeviceArray<Index>& cells) const;

  /// The index map of the cells, with which a halo exchange updates values of ghost cells.
  [[nodiscard]] const IndexMap& cell_map() const;

  /// For the library's own use; null on one part.
  [[nodiscard]] const detail::LocalPartition* local_partition() const;

  /// The kinds of cell that occur in any part, each once.
  [[nodiscard]] const std::vector<CellKind>& kinds() const;
  [[nodiscard]] CellKind kind(Index cell) const;

  /// The shape that all cells have. Throws an InputError if there are several.
  [[nodiscard]] Shape shape() const;

  /// The largest number of nodes that any cell has.
  [[nodiscard]] int nodes_per_cell() const;

  [[nodiscard]] const DeviceArray<double>& coordinates() const;  ///< [node][dimension]

  /// [cell][nodes_per_cell()]: each cell's nodes, with the vertices first, padded with `no_node`.
  [[nodiscard]] const DeviceArray<Index>& cells() const;

  [[nodiscard]] GridView view() const;

  /// A host copy of some nodes' coordinates, as [listed node][dimension]. Throws an InputError if
  /// the grid lacks one of the nodes.
  [[nodiscard]] std::vector<double> coordinates_of(const std::vector<Index>& nodes) const;

  /// A host copy of this part's nodes, cells and sets.
  [[nodiscard]] MeshData to_host() const;

  /// The members of a set, sorted and without repeats. An unknown name throws an InputError that
  /// lists the existing sets.
  [[nodiscard]] const std::vector<Index>& cell_set(const std::string& name) const;
  [[nodiscard]] const std::vector<FacetIndex>& facet_set(const std::string& name) const;
  [[nodiscard]] const std::vector<Index>& node_set(const std::string& name) const;

  /// The members of a cell set as cell_set lists them, but on the device. Do not change them.
  [[nodiscard]] DeviceArray<Index> device_cell_set(const std::string& name) const;

  /// The names of the cell sets, sorted, and whether there is one of some name. Neither copies a
  /// set.
  [[nodiscard]] std::vector<std::string> cell_set_names() const;
  [[nodiscard]] bool has_cell_set(const std::string& name) const;

  /// All sets of one type, by name.
  [[nodiscard]] const std::map<std::string, std::vector<Index>>& cell_sets() const;
  [[nodiscard]] const std::map<std::string, std::vector<FacetIndex>>& facet_sets() const;
  [[nodiscard]] const std::map<std::string, std::vector<Index>>& node_sets() const;

  /// Adds a set from a list in any order. Throws an InputError if the name is taken, or if the grid
  /// lacks a member.
  void add_cell_set(const std::string& name, std::vector<Index> cells);
  void add_facet_set(const std::string& name, std::vector<FacetIndex> facets);
  void add_node_set(const std::string& name, std::vector<Index> nodes);

  /// The materials, sections and notes from the mesh file.
  [[nodiscard]] const ModelData& model() const;
  /// [cell]: an index into `model().sections`. It is empty if there are no sections. For kernels,
  /// see the function cell_sections.
  [[nodiscard]] const std::vector<Index>& cell_sections() const;

  /// Throws an InputError unless the grid has all these facets.
  void check_facets(const std::vector<FacetIndex>& facets) const;

  /// For messages: "cell 12", and for a mesh from a file also its number there.
  [[nodiscard]] std::string describe_cell(Index cell) const;

  /// For messages: the names of all sets, by kind.
  [[nodiscard]] std::string describe_sets() const;

  /// How many times the nodes have moved. A holder of copied coordinates compares it to find out
  /// whether they are stale.
  [[nodiscard]] int coordinates_version() const;

  /// For the library's own use: the grid from which split_nodes made this one, or else this one.
  [[nodiscard]] const GridBase& unsplit() const;

  /// For the library's own use: what interprets the node sets as facets. The first call builds it,
  /// and the grid keeps it until its nodes move.
  [[nodiscard]] detail::NodeCover& node_cover() const;

  /// For the library's own use: what all copies of the grid share.
  [[nodiscard]] detail::GridState& state() const { return *state_; }

  /// Whether both are copies of one grid. Two grids that were built from equal meshes differ.
  friend bool operator==(const GridBase& a, const GridBase& b) { return a.state_ == b.state_; }

 protected:
  using NodeTest = std::function<bool(const double*)>;

  [[nodiscard]] std::vector<Index> cells_where(const NodeTest& test) const;
  [[nodiscard]] std::vector<FacetIndex> facets_where(const NodeTest& test,
                                                     bool boundary_only) const;
  [[nodiscard]] std::vector<Index> nodes_where(const NodeTest& test) const;
  void move_nodes(const std::function<void(double*)>& move);

  /// Throws an InputError unless space has `dim` dimensions and each cell is of an allowed kind. An
  /// empty optional allows every kind.
  void require_cells(int dim, std::initializer_list<std::optional<CellKind>> allowed) const;

 private:
  std::shared_ptr<detail::GridState> state_;
};

/// A grid whose cells are of the listed types, in any mix. Kernels are compiled for each type, and
/// chosen at run time for each block of cells.
template <class FirstCell, class... OtherCells>
class Grid : public GridBase {
 public:
  static constexpr int dim = FirstCell::dim;
  static_assert(((OtherCells::dim == dim) && ...), "a grid's cell types must have one dimension");

  using Point = Vec<dim>;
  using Predicate = std::function<bool(const Point&)>;

  /// Refers to the same grid. Throws an InputError if its cells or its dimension do not fit the
  /// type.
  explicit Grid(GridBase grid) : GridBase(std::move(grid)) {
    require_cells(dim, {kind_of(FirstCell{}), kind_of(OtherCells{})...});
  }
  Grid(const Context& context, MeshData mesh, const PartitionOptions& options = {})
      : Grid(GridBase(context, std::move(mesh), options)) {}

  using GridBase::add_cell_set;
  using GridBase::add_facet_set;
  using GridBase::add_node_set;

  /// Adds the set of the cells, facets or nodes for which the predicate holds at every node. An
  /// interior facet is listed once, from its lower-numbered cell. Predicates run on the host.
  void add_cell_set(const std::string& name, const Predicate& inside) {
    add_cell_set(name, cells_where(node_test(inside)));
  }
  void add_facet_set(const std::string& name, const Predicate& inside) {
    add_facet_set(name, facets_where(node_test(inside), false));
  }
  void add_boundary_facet_set(const std::string& name, const Predicate& inside) {
    add_facet_set(name, facets_where(node_test(inside), true));
  }
  void add_node_set(const std::string& name, const Predicate& inside) {
    add_node_set(name, nodes_where(node_test(inside)));
  }

  /// Moves every node from x to `map(x)`, which runs on the host. If a result is not finite or a
  /// cell becomes tangled, it throws an InputError and moves no node. The call is collective.
  void transform_coordinates(const std::function<Point(const Point&)>& map) {
    move_nodes([&](double* x) {
      const Point moved = map(point(x));
      for (int d = 0; d < dim; ++d) x[d] = moved[d];
    });
  }

 private:
  template <Shape S, CellGeometry G>
  static std::optional<CellKind> kind_of(detail::CellType<S, G>) {
    return CellKind(S, G);
  }
  static std::optional<CellKind> kind_of(AnyCell<dim>) { return std::nullopt; }

  static Point point(const double* x) {
    Point result{};
    for (int d = 0; d < dim; ++d) result[d] = x[d];
    return result;
  }
  static NodeTest node_test(const Predicate& inside) {
    return [&inside](const double* x) { return inside(point(x)); };
  }
};

/// The grid type that takes every mesh in a space of Dim dimensions, with specialised kernels for
/// the most common cells.
template <int Dim>
using AnyGrid = std::tuple_element_t<
    Dim - 1, std::tuple<Grid<Line, AnyCell<1>>, Grid<Triangle, Quadrilateral, AnyCell<2>>,
                        Grid<Tetrahedron, Hexahedron, AnyCell<3>>>>;

}  // namespace cementite
