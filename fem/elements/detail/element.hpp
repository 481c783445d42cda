#pragma once

// Compiled elements: Lagrange fields on a straight cell, whose sizes, quadrature rule and shape
// functions are all known at compile time. tables/tabulated.hpp has the run-time counterpart.

#include <tuple>
#include <utility>

#include "cementite/fem/elements/lagrange.hpp"
#include "cementite/fem/elements/mapping/geometry.hpp"
#include "cementite/fem/elements/rules/point_table.hpp"

namespace cementite::detail {

/// The sum of the first `count` of the values.
template <class... Values>
constexpr int sum_of_first(int count, Values... values) {
  int sum = 0;
  ((sum += count-- > 0 ? values : 0), ...);
  return sum;
}

/// The local numbering of the fields on one cell type. Local nodes and dofs are ordered field by
/// field, and the components of a node are adjacent.
template <class CellT, class... Interpolations>
struct Layout {
  static_assert(((Interpolations::piola == Piola::none) && ...),
                "edge and face elements need the orientations of a grid; use an Assembler");
  using Cell = CellT;
  static constexpr bool tabulated = false;
  static constexpr int dim = Cell::dim;
  static constexpr int n_fields = sizeof...(Interpolations);
  static constexpr int n_components = (Interpolations::n_components + ...);
  static constexpr int n_geometry_nodes = Cell::n_vertices;
  static constexpr int n_nodes = (n_lagrange_nodes<Cell, Interpolations::order> + ...);
  static constexpr int n_dofs =
      ((n_lagrange_nodes<Cell, Interpolations::order> * Interpolations::n_components) + ...);
  static constexpr int max_order = std::max({Interpolations::order...});

  template <int F>
  struct Field {
    static_assert(F >= 0 && F < n_fields, "the dof handler has no field of this number");
    using Interpolation = std::tuple_element_t<F, std::tuple<Interpolations...>>;
    static constexpr int order = Interpolation::order;
    static constexpr Piola piola = Piola::none;
    static constexpr int n_components = Interpolation::n_components;
    static constexpr int components_before = sum_of_first(F, Interpolations::n_components...);
    static constexpr int n_nodes = n_lagrange_nodes<Cell, order>;
    static constexpr int first_node =
        sum_of_first(F, n_lagrange_nodes<Cell, Interpolations::order>...);
    static constexpr int first_dof = sum_of_first(
        F, n_lagrange_nodes<Cell, Interpolations::order>* Interpolations::n_components...);
  };

  /// The first global dof of a node of the dof handler. With one field the number follows from the
  /// node's, so the table `first_dofs` is read only if there are several fields.
  CEMENTITE_INLINE static Index first_dof(const Index* first_dofs, Index node) {
    return n_fields == 1 ? node * Field<0>::n_components : first_dofs[node];
  }
};

/// The order and family of a rule, with DefaultQuadrature replaced by the rule that it selects.
template <class Rule, class L, bool OnFacet>
struct ResolvedRule : Rule {};

template <class L, bool OnFacet>
struct ResolvedRule<DefaultQuadrature, L, OnFacet> {
  static constexpr Shape shape = OnFacet ? facet_shape(L::Cell::shape) : L::Cell::shape;
  static constexpr int order = default_rule(shape, L::max_order).order;
  static constexpr QuadratureFamily family = default_rule(shape, L::max_order).family;
};

/// All that a kernel knows at compile time: the Layout, the quadrature rule and the number type.
template <class L, class Rule, class T, bool OnFacet = false>
struct Element : L {
  using Scalar = T;
  using Resolved = ResolvedRule<Rule, L, OnFacet>;
  static constexpr bool on_facet = OnFacet;
  static constexpr bool on_interface = false;
  static constexpr int n_sides = OnFacet ? L::Cell::n_facets : 1;
  static constexpr int n_points =
      count_points(L::Cell::shape, OnFacet, Resolved::order, Resolved::family);

  /// A quadrature point in unit coordinates, which rules/point_table.hpp defines.
  struct UnitPoint {
    Vec<L::dim, T> t;
    Vec<L::dim, T> normal;  ///< on a facet: see PointTable::normals
    T weight;
  };

  /// Quadrature point q of the cell, for which `side` is 0, or of the facet numbered `side`.
  CEMENTITE_INLINE static UnitPoint unit_point(int side, int q) {
    static constexpr Table table = points;
    return look_up(table, side, q);
  }

  /// unit_point for a q that is uniform across a warp. Constant memory serves such reads fastest,
  /// but a program has only 64 KB of it, so only small tables go there.
  CEMENTITE_INLINE static UnitPoint uniform_unit_point(int side, int q) {
#ifdef __CUDA_ARCH__
    if constexpr (!OnFacet && n_points > 1 && sizeof(Table) <= 512) {
      static __constant__ const Table table = points;
      return look_up(table, 0, q);
    }
#endif
    return unit_point(side, q);
  }

 private:
  using Table = PointTable<T, L::dim, n_points, n_sides>;
  static constexpr Table points =
      make_point_table<T, typename L::Cell, OnFacet, Resolved::order, Resolved::family>();

  CEMENTITE_INLINE static UnitPoint look_up(const Table& table, int side, int q) {
    UnitPoint point{};
    CEMENTITE_UNROLL
    for (int d = 0; d < L::dim; ++d) {
      point.t[d] = table.points[side * n_points + q][d];
      point.normal[d] = table.normals[side][d];
    }
    point.weight = table.weights[q];
    return point;
  }
};

/// A quadrature point mapped to a cell, with the value and the spatial gradient of every scalar
/// shape function. After inlining, the compiler drops whatever the routine does not read.
template <class E>
struct MappedPoint : PointGeometry<E::dim, typename E::Scalar> {
  using T = typename E::Scalar;

  CEMENTITE_INLINE MappedPoint(const Geometry<typename E::Cell, T>& geometry,
                               const typename E::UnitPoint& unit)
      : PointGeometry<E::dim, T>(map_point<T, E::on_facet>(
            geometry.position(unit.t), geometry.mapping(unit.t), unit.weight, unit.normal)) {
    evaluate<0>(unit.t);
  }

  T values[E::n_nodes];
  Vec<E::dim, T> gradients[E::n_nodes];

 private:
  template <int F>
  CEMENTITE_INLINE void evaluate(const Vec<E::dim, T>& t) {
    using Field = typename E::template Field<F>;
    evaluate_lagrange<typename E::Cell, Field::order>(
        t, this->to_reference, values + Field::first_node, gradients + Field::first_node);
    if constexpr (F + 1 < E::n_fields) evaluate<F + 1>(t);
  }
};

}  // namespace cementite::detail
