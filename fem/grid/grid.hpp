#pragma once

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

/// Fills the rows of cells that have fewer nodes than the widest.
inline constexpr Index no_node = -1;

/// A grid's cells and nodes for a kernel: copy it in by value. It does not keep the grid alive.
struct GridView {
  const double* coordinates = nullptr;         ///< [node][dimension]
  const Index* cells = nullptr;                ///< [cell][nodes_per_cell]
  const std::uint8_t* kind_numbers = nullptr;  ///< [cell]; null if there is one kind
  int dimension = 0;
  int nodes_per_cell = 0;

  [[nodiscard]] CEMENTITE_INLINE const Index* nodes(Index cell) const {
    return cells + GlobalIndex{cell} * nodes_per_cell;
  }

  /// Where the cell's kind stands in GridBase::kinds().
  [[nodiscard]] CEMENTITE_INLINE int kind_number(Index cell) const {
    return kind_numbers != nullptr ? kind_numbers[cell] : 0;
  }
};

class GridBase;

namespace detail {

/// The same cells, with a copy of a node for each group of `alike` cells around it, so that a
/// continuous field can jump between the groups. It is `grid` itself if no node needs a copy.
GridBase split_nodes(const GridBase& grid, const std::function<bool(Index, Index)>& alike);

}  // namespace detail

/// All that a grid does without knowing its cell type at compile time. Nodes and cells live on
/// the device, sets on the host. Copies are cheap and are the same grid.
///
/// On several parts it is this part's share: its own cells, then ghost cells. Counts, numbers and
/// sets are those of the share.
class GridBase {
 public:
  /// Checks the mesh and moves it to the device. On several parts, part 0's mesh is dealt out, and
  /// the others may pass an empty one.
  GridBase(const Context& context, MeshData mesh, const PartitionOptions& options = {});

  /// Takes arrays that are on the device already, laid out as in MeshData, and checks a copy of
  /// them on the host. It is for one part.
  GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
           DeviceArray<Index> cells);

  /// For the library's own use: these check nothing.
  GridBase(const Context& context, CellKind kind, DeviceArray<double> coordinates,
           DeviceArray<Index> cells, std::optional<detail::LocalPartition> cut);
  GridBase(const Context& context, detail::MeshPart part);

  [[nodiscard]] const Context& context() const;
  [[nodiscard]] int dimension() const;       ///< of the space
  [[nodiscard]] int cell_dimension() const;  ///< less, for surfaces and lines in space
  [[nodiscard]] Index n_cells() const;
  [[nodiscard]] Index n_nodes() const;

  /// The first so many cells are this part's own.
  [[nodiscard]] Index n_owned_cells() const;
  [[nodiscard]] GlobalIndex n_global_cells() const;

  /// A cell's number in the whole mesh.
  [[nodiscard]] GlobalIndex global_cell(Index cell) const;

  /// The members that a cell set or a facet set has over all parts.
  [[nodiscard]] GlobalIndex count(const std::vector<Index>& cells) const;
  [[nodiscard]] GlobalIndex count(const std::vector<FacetIndex>& facets) const;

  /// Gives ghost cells their owners' entries, in an array with some for each cell.
  [[nodiscard]] const IndexMap& cell_map() const;

  /// For the library's own use; null on one part.
  [[nodiscard]] const detail::LocalPartition* cut() const;

  /// The kinds of cell that occur in any part, each once.
  [[nodiscard]] const std::vector<CellKind>& kinds() const;
  [[nodiscard]] CellKind kind(Index cell) const;

  /// The shape of all cells. If they differ, that is an error.
  [[nodiscard]] Shape shape() const;

  /// The most that any cell has.
  [[nodiscard]] int nodes_per_cell() const;

  [[nodiscard]] const DeviceArray<double>& coordinates() const;  ///< [node][dimension]

  /// [cell][nodes_per_cell()], vertices first, and filled up with `no_node`.
  [[nodiscard]] const DeviceArray<Index>& cells() const;

  [[nodiscard]] GridView view() const;

  /// A copy on the host.
  [[nodiscard]] MeshData to_host() const;

  /// Sets are sorted and hold no repeats. An unknown name is an error that lists the known ones.
  [[nodiscard]] const std::vector<Index>& cell_set(const std::string& name) const;
  [[nodiscard]] const std::vector<FacetIndex>& facet_set(const std::string& name) const;
  [[nodiscard]] const std::vector<Index>& node_set(const std::string& name) const;

  [[nodiscard]] const std::map<std::string, std::vector<Index>>& cell_sets() const;
  [[nodiscard]] const std::map<std::string, std::vector<FacetIndex>>& facet_sets() const;
  [[nodiscard]] const std::map<std::string, std::vector<Index>>& node_sets() const;

  /// A name that is taken, or a member that the grid does not have, is an error.
  void add_cell_set(const std::string& name, std::vector<Index> cells);
  void add_facet_set(const std::string& name, std::vector<FacetIndex> facets);
  void add_node_set(const std::string& name, std::vector<Index> nodes);

  /// What the mesh's file says beside the mesh, and each cell's place in `model().sections`.
  [[nodiscard]] const ModelData& model() const;
  [[nodiscard]] const std::vector<Index>& cell_sections() const;

  /// Throws unless the grid has all these facets.
  void check_facets(const std::vector<FacetIndex>& facets) const;

  /// For messages: "cell 12", and for a mesh from a file also its number there.
  [[nodiscard]] std::string describe_cell(Index cell) const;

  /// For messages: the names of all sets, by kind.
  [[nodiscard]] std::string describe_sets() const;

  /// Counts the times that the nodes have moved, so that copies of coordinates can keep up.
  [[nodiscard]] int coordinates_version() const;

  /// For the library's own use: the grid that this one was split from, or else this one.
  [[nodiscard]] const GridBase& unsplit() const;

  friend bool operator==(const GridBase& a, const GridBase& b) { return a.state_ == b.state_; }

 protected:
  using NodeTest = std::function<bool(const double*)>;

  [[nodiscard]] std::vector<Index> cells_where(const NodeTest& test) const;
  [[nodiscard]] std::vector<FacetIndex> facets_where(const NodeTest& test,
                                                     bool boundary_only) const;
  [[nodiscard]] std::vector<Index> nodes_where(const NodeTest& test) const;
  void move_nodes(const std::function<void(double*)>& move);

  /// Throws unless space has this dimension and each cell is of one of these kinds, which are
  /// any if one is empty.
  void require_cells(int dim, std::initializer_list<std::optional<CellKind>> allowed) const;

 private:
  struct State;

  friend GridBase detail::split_nodes(const GridBase&, const std::function<bool(Index, Index)>&);

  void set_unsplit(const GridBase& grid);
  void take_mesh(MeshData mesh);
  void take_partition(std::optional<detail::LocalPartition> cut);

  std::shared_ptr<State> state_;
};

/// A grid whose cells are of the listed types, in any mix. Kernels are compiled for the types, and
/// picked at run time for each block of like cells.
template <class FirstCell, class... OtherCells>
class Grid : public GridBase {
 public:
  static constexpr int dim = FirstCell::dim;
  static_assert(((OtherCells::dim == dim) && ...), "a grid's cell types must have one dimension");

  using Point = Vec<dim>;
  using Predicate = std::function<bool(const Point&)>;

  explicit Grid(GridBase grid) : GridBase(std::move(grid)) {
    require_cells(dim, {kind_of(FirstCell{}), kind_of(OtherCells{})...});
  }
  Grid(const Context& context, MeshData mesh, const PartitionOptions& options = {})
      : Grid(GridBase(context, std::move(mesh), options)) {}

  using GridBase::add_cell_set;
  using GridBase::add_facet_set;
  using GridBase::add_node_set;

  /// A cell or a facet joins the set if the predicate holds at all its nodes. An interior facet
  /// joins once, from its lower-numbered cell. Predicates run on the host.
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

  /// Moves every node from x to `map(x)`, which runs on the host.
  void transform_coordinates(const std::function<Point(const Point&)>& map) {
    move_nodes([&](double* x) {
      const Point moved = map(point(x));
      for (int d = 0; d < dim; ++d) x[d] = moved[d];
    });
  }

 private:
  template <Shape S, CellGeometry G>
  static std::optional<CellKind> kind_of(CellType<S, G>) {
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

/// The grid type that takes every mesh in a space of Dim dimensions, with kernels of their own for
/// the most common cells.
template <int Dim>
using AnyGrid = std::tuple_element_t<
    Dim - 1, std::tuple<Grid<Line, AnyCell<1>>, Grid<Triangle, Quadrilateral, AnyCell<2>>,
                        Grid<Tetrahedron, Hexahedron, AnyCell<3>>>>;

}  // namespace cementite
