#pragma once

// The element whose sizes are known only at run time, and whose functions come from tables.

#include "cementite/fem/elements/detail/point.hpp"
#include "cementite/fem/elements/detail/tables.hpp"

namespace cementite::detail {

/// What a routine integrates over. An interface is an interior facet, with both its cells.
enum class Domain { cells, facets, interfaces };

template <int Dim, class T, Domain D, int... Components>
struct TabulatedElement {
  using Scalar = T;
  static constexpr bool tabulated = true;
  static constexpr bool on_facet = D != Domain::cells;
  static constexpr bool on_interface = D == Domain::interfaces;
  static constexpr int dim = Dim;
  static constexpr int n_fields = sizeof...(Components);
  static constexpr int n_cells = on_interface ? 2 : 1;

  /// A slice has this many nodes of each field: about as many dofs as a lane's registers hold.
  static constexpr int slice_nodes = n_fields > 1 ? 1 : std::clamp(6 / (Components + ...), 1, 5);
  static constexpr int slice_side = slice_nodes * (Components + ...);

  template <int F>
  struct Field {
    static_assert(F >= 0 && F < n_fields, "the dof handler has no field of this number");
    static constexpr int components_before = sum_of_first(F, Components...);
    static constexpr int n_components = sum_of_first(F + 1, Components...) - components_before;
  };

  CEMENTITE_INLINE static Index first_dof(const Index* first_dofs, Index node) {
    return n_fields == 1 ? node * Field<0>::n_components : first_dofs[node];
  }
};

template <int Fields>
struct ItemLayout {
  int n_points = 0;
  int groups = 1;  ///< of slices
  int first_node[Fields + 1] = {};
  int first_dof[Fields + 1] = {};
};

template <int Dim, class T, Domain D, int... Components>
struct Place<TabulatedElement<Dim, T, D, Components...>> {
  const Index* id = nullptr;
  const Index* nodes = nullptr;
  const Index* first_dofs = nullptr;
  int side = 0;
  bool primary = true;
  Index neighbor = 0;
  int neighbor_side = 0;
  ItemLayout<sizeof...(Components)> layout;

  [[nodiscard]] CEMENTITE_INLINE int n_points() const { return layout.n_points; }
  [[nodiscard]] CEMENTITE_INLINE int n_dofs() const {
    return layout.first_dof[sizeof...(Components)];
  }
};

/// In place of a number of groups: that of the ItemLayout.
inline constexpr int layout_groups = 0;

template <class E, int F>
struct NodeSlice<E, F, 1, true> {
  CEMENTITE_INLINE NodeSlice(const Place<E>& place, int)
      : size(place.layout.first_dof[F + 1] - place.layout.first_dof[F]),
        first_local(place.layout.first_dof[F]),
        first(place.layout.first_node[F]) {}

  [[nodiscard]] CEMENTITE_INLINE int node(int k) const { return first + k; }

  int size, first_local, first;
};

template <class E, int F>
struct NodeSlice<E, F, layout_groups, true> {
  using Field = typename E::template Field<F>;
  static constexpr int size = E::slice_nodes * Field::n_components;
  static constexpr int first_local = E::slice_nodes * Field::components_before;

  CEMENTITE_INLINE NodeSlice(const Place<E>& place, int group)
      : first(place.layout.first_node[F] + group),
        step(place.layout.groups),
        last(place.layout.first_node[E::n_fields] - 1) {}

  [[nodiscard]] CEMENTITE_INLINE int node(int k) const { return min(first + k * step, last); }

  int first, step, last;
};

/// The tables of an item's cell, or of one of an interface's two.
template <class T>
struct CellTables {
  const T* functions = nullptr;      ///< [side][point][the item's node][table_width]
  const double* geometry = nullptr;  ///< [side][point][the cell's node][table_width]
  int n_geometry_nodes = 0;
};

/// A reference point's image in a cell.
template <int Dim, class T>
struct Frame {
  Tensor<Dim, Dim, T> to_reference;
  Vec<Dim, T> position;
  Vec<Dim, T> normal;
  T measure;
  bool valid;
};

/// Gives a line or a surface the unit normals as further tangents. The determinant is then its
/// length or area, and gradients come out tangential.
template <int Dim>
CEMENTITE_INLINE void add_normals(Tensor<Dim, Dim>& tangents, int cell_dim) {
  const Vec<Dim> t = tangents[0];
  if constexpr (Dim == 2) {
    if (cell_dim == 1) tangents[1] = Vec<2>{-t[1], t[0]} / norm(t);
  } else if constexpr (Dim == 3) {
    if (cell_dim == 1) {
      const Vec<3> across = abs(t[0]) > abs(t[2]) ? Vec<3>{-t[1], t[0], 0} : Vec<3>{0, -t[2], t[1]};
      tangents[1] = across / norm(across);
    }
    if (cell_dim < 3) tangents[2] = cross(t, tangents[1]) / norm(cross(t, tangents[1]));
  }
}

/// `row` is the geometry's table at the point, and `normal` the side's, if it is a facet.
template <int Dim, class T>
KOKKOS_INLINE_FUNCTION Frame<Dim, T> map_point(const double* coordinates, const Index* nodes,
                                               int n_nodes, int cell_dim, const double* row,
                                               double weight, const double* normal) {
  // Differences from the first node keep the digits of a cell far from the origin.
  Vec<Dim> origin{};
  for (int d = 0; d < Dim; ++d) origin[d] = coordinates[GlobalIndex{nodes[0]} * Dim + d];
  Vec<Dim> offset{};
  Tensor<Dim, Dim> tangents{};
  for (int n = 1; n < n_nodes; ++n) {
    row += table_width;
    Vec<Dim> x = -origin;
    for (int d = 0; d < Dim; ++d) x[d] += coordinates[GlobalIndex{nodes[n]} * Dim + d];
    offset += row[table_width - 1] * x;
    for (int d = 0; d < Dim; ++d) tangents[d] += row[d] * x;
  }
  add_normals(tangents, cell_dim);
  const Mapping<Dim, double> mapping = invert(tangents);
  double measure = mapping.det * weight;
  Vec<Dim> outward{};
  if (normal != nullptr) {  // Nanson's formula
    for (int d = 0; d < Dim; ++d) outward += normal[d] * mapping.to_unit[d];
    measure *= norm(outward);
    outward = outward / norm(outward);
  }
  Frame<Dim, T> frame{{},
                      convert<T>(origin + offset),
                      convert<T>(outward),
                      static_cast<T>(measure),
                      mapping.det > 0};
  for (int d = 0; d < Dim; ++d) frame.to_reference[d] = convert<T>(mapping.to_unit[d]);
  return frame;
}

/// The numbers of a Point. `Points` gives the frame and the table's row of a point in cell 0, or in
/// cell 1 of an interface. There, each cell's functions are 0 at the nodes of the other.
template <class E, bool Cached>
class TabulatedSource {
  using T = typename E::Scalar;
  using Vector = Vec<E::dim, T>;

 public:
  template <class Points>
  CEMENTITE_INLINE TabulatedSource(const Points& points, int, int q, Watch& watch, int cell = 0)
      : frame_(points.frame(q, cell)), row_(points.row(q, cell)) {
    watch.inverted = watch.inverted || (cell == 0 && !frame_.valid);
    if constexpr (Cached) {
      for (int n = 0; n < points.n_nodes(); ++n) gradients_[n] = mapped(n);
    }
  }

  [[nodiscard]] CEMENTITE_INLINE T measure() const { return frame_.measure; }
  [[nodiscard]] CEMENTITE_INLINE Vector position() const { return frame_.position; }
  [[nodiscard]] CEMENTITE_INLINE Vector normal() const { return frame_.normal; }

  template <Role>
  [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
    return row_[node * table_width + table_width - 1];
  }
  template <Role>
  [[nodiscard]] CEMENTITE_INLINE Vector gradient(int node) const {
    return Cached ? gradients_[node] : mapped(node);
  }

 private:
  [[nodiscard]] CEMENTITE_INLINE Vector mapped(int node) const {
    Vector reference{};
    CEMENTITE_UNROLL
    for (int d = 0; d < E::dim; ++d) reference[d] = row_[node * table_width + d];
    return dot(reference, frame_.to_reference);
  }

  Frame<E::dim, T> frame_;
  const T* row_;
  Vector gradients_[Cached ? max_nodes_per_field * E::n_fields * E::n_cells : 1];
};

}  // namespace cementite::detail
