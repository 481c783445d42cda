#pragma once

#include "cementite/fem/elements/detail/element.hpp"
#include "cementite/fem/elements/detail/functions.hpp"
#include "cementite/fem/elements/mapping/gradient_product.hpp"
#include "cementite/fem/elements/shape_tensors.hpp"

namespace cementite::detail {

/// Where in the mesh a routine is running.
template <class E>
struct CellContext {
  const Index* id = nullptr;  ///< read only if the routine asks
  Array<Index, E::n_nodes> nodes = {};
  const Index* first_dofs = nullptr;
  int side = 0;
  bool primary = true;  ///< of all the runs of a routine on this cell, the one that stores

  template <int F>
  [[nodiscard]] CEMENTITE_INLINE static constexpr FieldSpan field() {
    using Field = typename E::template Field<F>;
    return {Field::first_node, Field::n_nodes, Field::first_dof};
  }
  [[nodiscard]] CEMENTITE_INLINE static constexpr int n_dofs() { return E::n_dofs; }
};

/// The `qp` of a routine. Its source holds the numbers, in registers or in a team's scratch.
template <class E, class Source>
class Point {
  using T = typename E::Scalar;
  using Vector = Vec<E::dim, T>;
  template <int F>
  static constexpr int components = E::template Field<F>::n_components;

 public:
  template <class... Arguments>
  CEMENTITE_INLINE Point(int q, const CellContext<E>& place, Arguments&&... arguments)
      : source_(arguments...), place_(&place), q_(q) {}

  /// The point's number in its cell or facet.
  [[nodiscard]] CEMENTITE_INLINE int index() const { return q_; }

  /// The weight times the volume element; on a facet, times the surface element.
  [[nodiscard]] CEMENTITE_INLINE T dV() const { return source_.measure(); }

  [[nodiscard]] CEMENTITE_INLINE Vector position() const { return source_.position(); }

  /// The outward unit normal.
  [[nodiscard]] CEMENTITE_INLINE Vector normal() const {
    static_assert(E::on_facet, "only a facet's points have a normal; use a FacetAssembler");
    return source_.normal();
  }

  /// A number for a scalar field, a Vec for a vector field.
  template <Role R, int F, bool Plain>
  [[nodiscard]] CEMENTITE_INLINE auto shape_value(const Function<R, F, Plain>& i) const {
    const T value = source_.template value<R>(i.detail.node);
    if constexpr (components<F> == 1) {
      return value;
    } else {
      Vec<components<F>, T> result{};
      CEMENTITE_UNROLL
      for (int c = 0; c < components<F>; ++c) result[c] = c == i.component() ? value : T(0);
      return result;
    }
  }

  /// A Vec for a scalar field; for a vector field, a Tensor with a row for each component.
  template <Role R, int F, bool Plain>
  [[nodiscard]] CEMENTITE_INLINE auto shape_gradient(const Function<R, F, Plain>& i) const {
    const Vector gradient = source_.template gradient<R>(i.detail.node);
    if constexpr (components<F> == 1) {
      return std::conditional_t<Plain, Vector, MarkedGradient<R, E::dim, T>>(gradient);
    } else {
      return ShapeGradient < components<F>, E::dim, T,
             R == trial && !Plain > (i.component(), gradient);
    }
  }

  template <Role R, int F, bool Plain>
  [[nodiscard]] CEMENTITE_INLINE auto shape_symmetric_gradient(
      const Function<R, F, Plain>& i) const {
    static_assert(components<F> == E::dim, "this needs a field with a component per dimension");
    return ShapeStrain<E::dim, T>(i.component(), source_.template gradient<R>(i.detail.node));
  }

  template <Role R, int F, bool Plain>
  [[nodiscard]] CEMENTITE_INLINE T shape_divergence(const Function<R, F, Plain>& i) const {
    static_assert(components<F> == E::dim, "this needs a field with a component per dimension");
    return select(source_.template gradient<R>(i.detail.node).components, i.component());
  }

  /// A field at this point, from the view of a vector of the same dof handler.
  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_value(const Dofs& u, FieldIndex<F> = {}) const {
    Vec<components<F>, T> sum{};
    if constexpr (E::tabulated) {
      for (int n = place_->layout.first_node[F]; n < place_->layout.first_node[F + 1]; ++n) {
        sum += source_.template value<trial>(n) * nodal<F>(u, n);
      }
    } else {
      using Field = typename E::template Field<F>;
      CEMENTITE_UNROLL
      for (int n = Field::first_node; n < Field::first_node + Field::n_nodes; ++n) {
        sum += source_.template value<trial>(n) * nodal<F>(u, n);
      }
    }
    return unwrap(sum);
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_gradient(const Dofs& u, FieldIndex<F> = {}) const {
    Tensor<components<F>, E::dim, T> sum{};
    if constexpr (E::tabulated) {
      for (int n = place_->layout.first_node[F]; n < place_->layout.first_node[F + 1]; ++n) {
        sum += outer(nodal<F>(u, n), source_.template gradient<trial>(n));
      }
    } else {
      using Field = typename E::template Field<F>;
      CEMENTITE_UNROLL
      for (int n = Field::first_node; n < Field::first_node + Field::n_nodes; ++n) {
        sum += outer(nodal<F>(u, n), source_.template gradient<trial>(n));
      }
    }
    return unwrap(sum);
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_symmetric_gradient(const Dofs& u,
                                                                  FieldIndex<F> f = {}) const {
    static_assert(components<F> == E::dim && E::dim > 1,
                  "this needs a field with a component per dimension");
    return symmetric(function_gradient(u, f));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE T function_divergence(const Dofs& u, FieldIndex<F> f = {}) const {
    return trace(function_symmetric_gradient(u, f));
  }

  CEMENTITE_INLINE friend const CellContext<E>& place_of(const Point& point) {
    return *point.place_;
  }
  CEMENTITE_INLINE friend const Source& source_of(const Point& point) { return point.source_; }

 private:
  template <int F, class Dofs>
  [[nodiscard]] CEMENTITE_INLINE Vec<components<F>, T> nodal(const Dofs& u, int node) const {
    const Index first = E::first_dof(place_->first_dofs, place_->nodes[node]);
    Vec<components<F>, T> values{};
    CEMENTITE_UNROLL
    for (int c = 0; c < components<F>; ++c) values[c] = static_cast<T>(u[first + c]);
    return values;
  }

  template <int C, class V>
  CEMENTITE_INLINE static auto unwrap(const Vec<C, V>& values) {
    if constexpr (C == 1) {
      return values[0];
    } else {
      return values;
    }
  }

  Source source_;
  const CellContext<E>* place_;
  int q_;
};

template <class E, class Source>
class InterfacePoint;

/// The sizes that some elements know at compile time.
template <class E>
struct CompiledSizes {};

template <class E>
requires requires { E::n_points; }
struct CompiledSizes<E> {
  static constexpr int n_dofs = E::n_dofs;
  static constexpr int n_points = E::n_points;
};

/// The `cell` of a routine. Points makes the source of each quadrature point, and Loops yields the
/// test and trial functions.
template <class E, class Points, class Loops>
class CellView : public CompiledSizes<E> {
  using Source = typename Points::Source;
  using QuadraturePoint =
      std::conditional_t<E::on_interface, InterfacePoint<E, Source>, Point<E, Source>>;

 public:
  using Scalar = typename E::Scalar;
  using Element = E;
  static constexpr int dim = E::dim;

  CEMENTITE_INLINE CellView(const CellContext<E>& place, const Points& points,
                            const Loops& loops = {})
      : place_(place), points_(points), loops_(loops) {}

  /// The cell's number in the grid.
  [[nodiscard]] CEMENTITE_INLINE Index id() const {
    return E::tabulated || place_.id != nullptr ? *place_.id : 0;
  }

  /// The number of the cell on the other side.
  [[nodiscard]] CEMENTITE_INLINE Index neighbor_id() const {
    static_assert(E::on_interface, "only an interface has two cells; use an InterfaceAssembler");
    return place_.neighbor;
  }

  /// The size of Ke.
  [[nodiscard]] CEMENTITE_INLINE int ndofs() const { return place_.n_dofs(); }

  /// The facet's local number in its cell.
  [[nodiscard]] CEMENTITE_INLINE int facet() const {
    static_assert(E::on_facet, "only a facet has a facet number; use a FacetAssembler");
    return place_.side;
  }

  template <Role R, int F>
  struct FunctionRange {
    const CellView* cell;

    [[nodiscard]] CEMENTITE_INLINE auto begin() const {
      return cell->loops_.template begin<R, F, E::template Field<F>::n_components>(
          cell->place_.template field<F>(), &cell->status_);
    }
    [[nodiscard]] CEMENTITE_INLINE LoopEnd end() const { return {}; }
  };

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE FunctionRange<test, F> test_functions(FieldIndex<F> = {}) const {
    return {this};
  }

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE FunctionRange<trial, F> trial_functions(FieldIndex<F> = {}) const {
    return {this};
  }

  /// Both the range of points and its iterator. Points are mapped one at a time, as the loop
  /// reaches them: all at once would not fit in registers.
  struct PointRange {
    const CellView* cell;
    int q;

    [[nodiscard]] CEMENTITE_INLINE PointRange begin() const { return {cell, 0}; }
    [[nodiscard]] CEMENTITE_INLINE PointRange end() const { return {cell, cell->points_.size()}; }
    CEMENTITE_INLINE bool operator!=(const PointRange& other) const { return q < other.q; }
    CEMENTITE_INLINE void operator++() { ++q; }
    CEMENTITE_INLINE QuadraturePoint operator*() const {
      return {q, cell->place_, cell->points_, cell->place_.side, q, cell->status_};
    }
  };

  [[nodiscard]] CEMENTITE_INLINE PointRange quadrature_points() const { return {this, 0}; }

  CEMENTITE_INLINE friend const CellContext<E>& place_of(const CellView& cell) {
    return cell.place_;
  }
  CEMENTITE_INLINE friend const RoutineStatus& status_of(const CellView& cell) {
    return cell.status_;
  }

 private:
  CellContext<E> place_;
  Points points_;
  Loops loops_;
  mutable RoutineStatus status_;
};

/// The `cell` of a function of one point, such as an energy. It has no Ke to add to, so its loops
/// cover all functions, even where the routine round it has a slice.
template <class Cell>
struct UnslicedCell : CompiledSizes<typename Cell::Element> {
  using Scalar = typename Cell::Scalar;
  using Element = typename Cell::Element;
  static constexpr int dim = Cell::dim;

  CEMENTITE_INLINE explicit UnslicedCell(const Cell& cell) : cell_(&cell) {}

  [[nodiscard]] CEMENTITE_INLINE Index id() const { return cell_->id(); }
  [[nodiscard]] CEMENTITE_INLINE Index neighbor_id() const { return cell_->neighbor_id(); }
  [[nodiscard]] CEMENTITE_INLINE int ndofs() const { return cell_->ndofs(); }
  [[nodiscard]] CEMENTITE_INLINE int facet() const { return cell_->facet(); }
  [[nodiscard]] CEMENTITE_INLINE auto quadrature_points() const {
    return cell_->quadrature_points();
  }

  template <int F>
  struct FunctionRange {
    FieldSpan field;

    [[nodiscard]] CEMENTITE_INLINE auto begin() const {
      return WholeLoops<false>().begin<trial, F, Element::template Field<F>::n_components>(field,
                                                                                           nullptr);
    }
    [[nodiscard]] CEMENTITE_INLINE LoopEnd end() const { return {}; }
  };

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE FunctionRange<F> trial_functions(FieldIndex<F> = {}) const {
    return {place_of(*cell_).template field<F>()};
  }

  /// The same, since a slice's points may have just its own test functions.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE FunctionRange<F> test_functions(FieldIndex<F> f = {}) const {
    return trial_functions(f);
  }

 private:
  const Cell* cell_;
};

/// Points that each lane maps for itself, into registers.
template <class E>
struct MappedPoints {
  using T = typename E::Scalar;

  Geometry<typename E::Cell, T> geometry;

  [[nodiscard]] CEMENTITE_INLINE static constexpr int size() { return E::n_points; }

  class Source {
   public:
    CEMENTITE_INLINE Source(const MappedPoints& points, int side, int q, RoutineStatus& status)
        : point_(points.geometry, E::shared_unit_point(side, q)) {
      status.inverted = status.inverted || !point_.valid;
      if constexpr (!on_gpu) {
        CEMENTITE_UNROLL
        for (int k = 0; k < E::n_nodes * E::dim; ++k) {
          slopes_[k % E::dim][k / E::dim] = point_.gradients[k / E::dim][k % E::dim];
        }
      }
    }

    [[nodiscard]] CEMENTITE_INLINE T measure() const { return point_.measure; }
    [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> position() const { return point_.position; }
    [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> normal() const { return point_.normal; }

    template <Role>
    [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
      return point_.values[node];
    }
    template <Role>
    [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> gradient(int node) const {
      Vec<E::dim, T> result{};
      CEMENTITE_UNROLL
      for (int d = 0; d < E::dim; ++d)
        result[d] = on_gpu ? point_.gradients[node][d] : slopes_[d][node];
      return result;
    }

   protected:
    MappedPoint<E> point_;

   private:
    // The gradients by direction, so that a CPU can run the inner loop on several nodes at once.
    T slopes_[E::dim][on_gpu ? 1 : E::n_nodes];
  };
};

template <class E, bool Plain>
using WholeCell = CellView<E, MappedPoints<E>, WholeLoops<Plain>>;

}  // namespace cementite::detail
