#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cementite/core/tensor.hpp"
#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/parallel/context.hpp"

namespace cementite {

/// All that a grid does without knowing its cell type at compile time. Nodes and cells live on
/// the device, sets on the host. Copies are cheap and are the same grid.
class GridBase {
 public:
  /// Checks the mesh and moves it to the device.
  GridBase(const Context& context, MeshData mesh);

  /// Takes arrays that are on the device already, laid out as in MeshData, unchecked.
  GridBase(const Context& context, Shape shape, DeviceArray<double> coordinates,
           DeviceArray<Index> cells);

  [[nodiscard]] const Context& context() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] int dimension() const;
  [[nodiscard]] Index n_cells() const;
  [[nodiscard]] Index n_nodes() const;

  [[nodiscard]] const DeviceArray<double>& coordinates() const;  ///< [node][dimension]
  [[nodiscard]] const DeviceArray<Index>& cells() const;         ///< [cell][vertex]

  /// A copy of the whole grid on the host.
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

  /// For messages: "cell 12", and for a mesh from a file also its number there.
  [[nodiscard]] std::string describe_cell(Index cell) const;

  /// For messages: the names of all sets, by kind.
  [[nodiscard]] std::string describe_sets() const;

  /// Counts the times that the nodes have moved, so that copies of coordinates can keep up.
  [[nodiscard]] int coordinates_version() const;

  friend bool operator==(const GridBase& a, const GridBase& b) { return a.state_ == b.state_; }

 protected:
  using NodeTest = std::function<bool(const double*)>;

  [[nodiscard]] std::vector<Index> cells_where(const NodeTest& test) const;
  [[nodiscard]] std::vector<FacetIndex> facets_where(const NodeTest& test,
                                                     bool boundary_only) const;
  [[nodiscard]] std::vector<Index> nodes_where(const NodeTest& test) const;
  void move_nodes(const std::function<void(double*)>& move);

  /// Throws unless the cells have one of these shapes.
  void require_shape(std::initializer_list<Shape> shapes) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A grid whose cells are all of one of the listed types. Kernels are compiled for each of them,
/// and the grid's own is picked at run time.
template <class FirstCell, class... OtherCells>
class Grid : public GridBase {
 public:
  static constexpr int dim = FirstCell::dim;
  static_assert(((OtherCells::dim == dim) && ...), "a grid's cell types must have one dimension");

  using Point = Vec<dim>;
  using Predicate = std::function<bool(const Point&)>;

  explicit Grid(GridBase grid) : GridBase(std::move(grid)) {
    require_shape({FirstCell::shape, OtherCells::shape...});
  }
  Grid(const Context& context, MeshData mesh) : Grid(GridBase(context, std::move(mesh))) {}

  /// Calls `visitor` with a value of the grid's cell type.
  template <class Visitor>
  void visit(Visitor&& visitor) const {
    if (shape() == FirstCell::shape) visitor(FirstCell{});
    ((shape() == OtherCells::shape ? visitor(OtherCells{}) : void()), ...);
  }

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
  static Point point(const double* x) {
    Point result{};
    for (int d = 0; d < dim; ++d) result[d] = x[d];
    return result;
  }
  static NodeTest node_test(const Predicate& inside) {
    return [&inside](const double* x) { return inside(point(x)); };
  }
};

/// The grid type that takes every cell type of a dimension.
template <int Dim>
using AnyGrid = std::tuple_element_t<
    Dim - 1, std::tuple<Grid<Line>, Grid<Triangle, Quadrilateral>, Grid<Tetrahedron, Hexahedron>>>;

}  // namespace cementite
