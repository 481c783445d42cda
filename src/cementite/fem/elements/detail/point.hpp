#pragma once

#include "cementite/fem/elements/detail/element.hpp"
#include "cementite/fem/elements/detail/functions.hpp"
#include "cementite/fem/elements/detail/gradient_product.hpp"
#include "cementite/fem/elements/shape_tensors.hpp"

namespace cementite::detail {

/// Where in the mesh a routine is running.
template <class E>
struct Place {
  const Index* id = nullptr;  ///< read only if the routine asks
  Array<Index, E::n_nodes> nodes = {};
  const Index* first_dofs = nullptr;
  int side = 0;
  bool primary = true;  ///< of all the runs of a routine on this cell, the one that stores

  [[nodiscard]] CEMENTITE_INLINE static constexpr int n_points() { return E::n_points; }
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
  CEMENTITE_INLINE Point(int q, const Place<E>& place, Arguments&&... arguments)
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

  CEMENTITE_INLINE friend const Place<E>& place_of(const Point& point) { return *point.place_; }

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
  const Place<E>* place_;
  int q_;
};

template <class E, class Source>
class InterfacePoint;

/// What only an element with a kernel of its own knows at compile time.
template <class E, bool Tabulated = E::tabulated>
struct CompiledSizes {
  static constexpr int n_dofs = E::n_dofs;
  static constexpr int n_points = E::n_points;
};

template <class E>
struct CompiledSizes<E, true> {};

/// The `cell` of a routine. It yields the test functions of one of TestGroups groups and the
/// trial functions of one of TrialGroups; Points makes the source of each quadrature point.
template <class E, class Points, int TestGroups, int TrialGroups, bool Plain, class Slice = NoSlice>
class CellView : public CompiledSizes<E> {
  using Source = typename Points::Source;
  using QuadraturePoint =
      std::conditional_t<E::on_interface, InterfacePoint<E, Source>, Point<E, Source>>;

 public:
  using Scalar = typename E::Scalar;
  using Element = E;
  static constexpr int dim = E::dim;

  CEMENTITE_INLINE CellView(const Place<E>& place, const Points& points, int test_group = 0,
                            int trial_group = 0)
      : place_(place), points_(points), groups_{test_group, trial_group} {}

  /// The cell's number in the grid.
  [[nodiscard]] CEMENTITE_INLINE Index id() const { return place_.id != nullptr ? *place_.id : 0; }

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

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE Functions<E, test, F, TestGroups, Plain, Slice> test_functions(
      FieldIndex<F> = {}) const {
    return {{place_, groups_[test]}, &watch_, &slice_};
  }

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE Functions<E, trial, F, TrialGroups, Plain> trial_functions(
      FieldIndex<F> = {}) const {
    return {{place_, groups_[trial]}, &watch_};
  }

  /// Both the range of points and its iterator. Points are mapped one at a time, as the loop
  /// reaches them: all at once would not fit in registers.
  struct PointRange {
    const CellView* cell;
    int q;

    [[nodiscard]] CEMENTITE_INLINE PointRange begin() const { return {cell, 0}; }
    [[nodiscard]] CEMENTITE_INLINE PointRange end() const {
      return {cell, cell->place_.n_points()};
    }
    CEMENTITE_INLINE bool operator!=(const PointRange& other) const { return q < other.q; }
    CEMENTITE_INLINE void operator++() { ++q; }
    CEMENTITE_INLINE QuadraturePoint operator*() const {
      return {q, cell->place_, cell->points_, cell->place_.side, q, cell->watch_};
    }
  };

  [[nodiscard]] CEMENTITE_INLINE PointRange quadrature_points() const { return {this, 0}; }

  CEMENTITE_INLINE friend const Place<E>& place_of(const CellView& cell) { return cell.place_; }
  CEMENTITE_INLINE friend Slice& slice_of(const CellView& cell) { return cell.slice_; }
  CEMENTITE_INLINE friend const Watch& watch_of(const CellView& cell) { return cell.watch_; }

 private:
  Place<E> place_;
  Points points_;
  int groups_[2];
  mutable Slice slice_;
  mutable Watch watch_;
};

/// Points that each lane maps for itself, into registers.
template <class E>
struct MappedPoints {
  using T = typename E::Scalar;

  Geometry<typename E::Cell, T> geometry;

  class Source {
   public:
    CEMENTITE_INLINE Source(const MappedPoints& points, int side, int q, Watch& watch)
        : point_(points.geometry, E::shared_unit_point(side, q)) {
      watch.inverted = watch.inverted || !point_.valid;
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
using WholeCell = CellView<E, MappedPoints<E>, 1, 1, Plain>;

}  // namespace cementite::detail
