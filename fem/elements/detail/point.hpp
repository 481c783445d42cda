#pragma once

// The classes behind a routine's `cell` and `qp`. Every assembly kernel uses CellView and Point,
// with its own policies for the loops and for the source of the shape functions. The concepts in
// cell.hpp document the members that a routine may call.

#include "cementite/fem/elements/detail/element.hpp"
#include "cementite/fem/elements/detail/functions.hpp"
#include "cementite/fem/elements/mapping/gradient_product.hpp"
#include "cementite/fem/elements/mapping/second_order.hpp"
#include "cementite/fem/elements/piola/piola_map.hpp"
#include "cementite/fem/elements/shape_tensors.hpp"

namespace cementite::detail {

/// Identifies the cell or facet that a routine is running on, and its nodes in the dof handler.
template <class E>
struct CellContext {
  static constexpr bool on_facet = E::on_facet;

  const Index* id = nullptr;  ///< the cell's number in the grid, loaded only if it is used
  Array<Index, E::n_nodes> nodes = {};  ///< [local node]: the dof handler's node
  const Index* first_dofs = nullptr;    ///< [node]: see first_dof
  int side = 0;                         ///< the local number of the facet, or 0 in a cell

  /// A routine may run several times on one cell. Only the primary run stores point data.
  bool primary = true;

  const DerivativeTables* derivatives = nullptr;
  Orientations orientations = 0;  ///< only for an edge element

  template <int F>
  [[nodiscard]] CEMENTITE_INLINE static constexpr FieldSpan field() {
    using Field = typename E::template Field<F>;
    return {Field::first_node, Field::n_nodes, Field::first_dof};
  }
  [[nodiscard]] CEMENTITE_INLINE static constexpr int n_dofs() { return E::n_dofs; }

  /// The first dof of a local node. A cell of several fields that belongs to no dof handler has no
  /// `first_dofs`, and numbers each node by its first dof.
  [[nodiscard]] CEMENTITE_INLINE Index first_dof(int node) const {
    if (E::n_fields > 1 && first_dofs == nullptr) return nodes[node];
    return E::first_dof(first_dofs, nodes[node]);
  }
};

/// A FieldView, which evaluates a field of another dof handler by itself.
template <class Dofs>
concept ForeignField = requires {
  Dofs::is_field_view;
};

template <class E, class Source>
class TwoSidedPoint;

/// The `qp` of a routine. `Source` supplies the geometry and the scalar shape functions, from
/// registers, tables or shared memory; Point builds the vector functions and the fields from them.
template <class E, class Source>
class Point {
  using T = typename E::Scalar;
  using Vector = Vec<E::dim, T>;
  using Matrix = Tensor<E::dim, E::dim, T>;
  template <int F>
  static constexpr int components = E::template Field<F>::n_components;
  template <int F>
  static constexpr Piola piola = E::template Field<F>::piola;
  template <Role R, bool WholeMatrix>
  using Marked = std::conditional_t<WholeMatrix, Vector, MarkedGradient<R, E::dim, T>>;

 public:
  template <class... Arguments>
  CEMENTITE_INLINE Point(int q, const CellContext<E>& context, Arguments&&... arguments)
      : source_(arguments...), context_(&context), q_(q) {}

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

  [[nodiscard]] CEMENTITE_INLINE Vector reference_position() const {
    return precision_cast<T>(SecondOrderMap<E::dim>::truncated(map().reference_point()));
  }
  [[nodiscard]] CEMENTITE_INLINE Matrix jacobian() const {
    return rounded(transpose(map().tangents()));
  }
  [[nodiscard]] CEMENTITE_INLINE Vector cell_normal() const {
    return precision_cast<T>(map().normal());
  }
  [[nodiscard]] CEMENTITE_INLINE Matrix curvature() const { return rounded(map().curvature()); }

  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_reference_gradient(
      const Function<R, F, WholeMatrix>& i) const {
    require_nodal<piola<F>>();
    const Vec<3> first = map().function(i.detail.node).first;
    return in_component<F>(i.component(),
                           precision_cast<T>(SecondOrderMap<E::dim>::truncated(first)));
  }

  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_hessian(const Function<R, F, WholeMatrix>& i) const {
    require_nodal<piola<F>>();
    return in_component<F>(i.component(), rounded(map().hessian(map().function(i.detail.node))));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_hessian(const Dofs& u, FieldIndex<F> = {}) const {
    static_assert(!ForeignField<Dofs>, "a FieldView has values and gradients, but no Hessian");
    require_nodal<piola<F>>();
    const FieldSpan field = context_->template field<F>();
    Vec<components<F>, Matrix> result{};
    CEMENTITE_UNROLL
    for (int c = 0; c < components<F>; ++c) {
      ReferenceDerivatives sum{};
      for (int n = field.first_node; n < field.first_node + field.n_nodes; ++n) {
        const double value = u[context_->first_dof(n) + c];
        sum.first += value * map().function(n).first;
        sum.second += value * map().function(n).second;
      }
      result[c] = rounded(map().hessian(sum));
    }
    return unwrap(result);
  }

  /// A number for a scalar field, a Vec for a vector field.
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_value(const Function<R, F, WholeMatrix>& i) const {
    if constexpr (piola<F> != Piola::none) {
      return Marked<R, WholeMatrix>(jet<F>(i.detail.node).value);
    } else if constexpr (components<F> == 1) {
      return source_.template value<R>(i.detail.node);
    } else {
      const T value = source_.template value<R>(i.detail.node);
      Vec<components<F>, T> result{};
      CEMENTITE_UNROLL
      for (int c = 0; c < components<F>; ++c) result[c] = c == i.component() ? value : T(0);
      return result;
    }
  }

  /// A Vec for a scalar field; for a vector field, a Tensor with a row for each component.
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_gradient(const Function<R, F, WholeMatrix>& i) const {
    require_nodal<piola<F>>();
    const Vector gradient = source_.template gradient<R>(i.detail.node);
    if constexpr (components<F> == 1) {
      return Marked<R, WholeMatrix>(gradient);
    } else {
      return ShapeGradient < components<F>, E::dim, T,
             R == trial && !WholeMatrix > (i.component(), gradient);
    }
  }

  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_symmetric_gradient(
      const Function<R, F, WholeMatrix>& i) const {
    require_nodal<piola<F>>();
    static_assert(components<F> == E::dim, "this needs a field with a component per dimension");
    return ShapeStrain<E::dim, T>(i.component(), source_.template gradient<R>(i.detail.node));
  }

  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE T shape_divergence(const Function<R, F, WholeMatrix>& i) const {
    if constexpr (piola<F> != Piola::none) {
      require_divergence<piola<F>>();
      return shape_derivative(i);
    } else {
      static_assert(components<F> == E::dim, "this needs a field with a component per dimension");
      return select(source_.template gradient<R>(i.detail.node).components, i.component());
    }
  }

  /// A Vec in 3D, and a number in 2D.
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_curl(const Function<R, F, WholeMatrix>& i) const {
    if constexpr (piola<F> != Piola::none) {
      require_curl<piola<F>>();
      return shape_derivative(i);
    } else {
      static_assert(components<F> == E::dim, "this needs a field with a component per dimension");
      return curl_of(Matrix(shape_gradient(i)));
    }
  }

  /// For the library's own use: the derivative that the field's space controls, which is the
  /// gradient, the curl or the divergence.
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_derivative(const Function<R, F, WholeMatrix>& i) const {
    if constexpr (piola<F> == Piola::none) {
      return shape_gradient(i);
    } else if constexpr (derivative_size<piola<F>, E::dim> == 3) {
      return Marked<R, WholeMatrix>(jet<F>(i.detail.node).derivative);
    } else {
      return T{jet<F>(i.detail.node).derivative[0]};
    }
  }

  /// The sum of N_n u_n over the nodes n of field F. `u` is indexed by the dof handler's dofs.
  template <class Dofs, int F = 0>
  requires(!ForeignField<Dofs>) [[nodiscard]] CEMENTITE_INLINE
      auto function_value(const Dofs& u, FieldIndex<F> = {}) const {
    if constexpr (piola<F> != Piola::none) {
      return interpolated_jet<F>(u).value;
    } else {
      Vec<components<F>, T> sum{};
      if constexpr (E::tabulated) {
        for (int n = context_->layout.first_node[F]; n < context_->layout.first_node[F + 1]; ++n) {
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
  }

  template <class Dofs, int F = 0>
  requires(!ForeignField<Dofs>) [[nodiscard]] CEMENTITE_INLINE
      auto function_gradient(const Dofs& u, FieldIndex<F> = {}) const {
    require_nodal<piola<F>>();
    Tensor<components<F>, E::dim, T> sum{};
    if constexpr (E::tabulated) {
      for (int n = context_->layout.first_node[F]; n < context_->layout.first_node[F + 1]; ++n) {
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

  template <ForeignField View>
  [[nodiscard]] CEMENTITE_INLINE auto function_value(const View& u, FieldIndex<0> = {}) const {
    const auto value = u.interpolate(map().cell(), map().reference_point()).value;
    if constexpr (View::piola == Piola::none) {
      return unwrap(precision_cast<T>(value));
    } else {
      return precision_cast<T>(SecondOrderMap<E::dim>::truncated(value));
    }
  }

  template <ForeignField View>
  [[nodiscard]] CEMENTITE_INLINE auto function_gradient(const View& u, FieldIndex<0> = {}) const {
    require_nodal<View::piola>();
    const auto slopes = u.interpolate(map().cell(), map().reference_point()).gradient;
    const Tensor<E::dim> inverse = map().to_reference();
    Tensor<View::n_components, E::dim, T> result{};
    CEMENTITE_UNROLL
    for (int c = 0; c < View::n_components; ++c) {
      result[c] = precision_cast<T>(dot(SecondOrderMap<E::dim>::truncated(slopes[c]), inverse));
    }
    return unwrap(result);
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_symmetric_gradient(const Dofs& u,
                                                                  FieldIndex<F> f = {}) const {
    return symmetric(square_gradient(u, f));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE T function_divergence(const Dofs& u, FieldIndex<F> f = {}) const {
    if constexpr (piola_read<Dofs, F>() == Piola::none) {
      return trace(square_gradient(u, f));
    } else {
      require_divergence<piola_read<Dofs, F>()>();
      return function_derivative(u, f);
    }
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_curl(const Dofs& u, FieldIndex<F> f = {}) const {
    if constexpr (piola_read<Dofs, F>() == Piola::none) {
      return curl_of(square_gradient(u, f));
    } else {
      require_curl<piola_read<Dofs, F>()>();
      return function_derivative(u, f);
    }
  }

  /// For the library's own use, as shape_derivative.
  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_derivative(const Dofs& u,
                                                          FieldIndex<F> f = {}) const {
    constexpr Piola map_of_u = piola_read<Dofs, F>();
    if constexpr (map_of_u == Piola::none) {
      return function_gradient(u, f);
    } else if constexpr (ForeignField<Dofs>) {
      const auto sample = u.interpolate(map().cell(), map().reference_point());
      return derivative_of<map_of_u>(
          precision_cast<T>(SecondOrderMap<E::dim>::truncated(sample.derivative)));
    } else {
      return derivative_of<map_of_u>(interpolated_jet<F>(u).derivative);
    }
  }

  CEMENTITE_INLINE friend const CellContext<E>& context_of(const Point& point) {
    return *point.context_;
  }
  CEMENTITE_INLINE friend const Source& source_of(const Point& point) { return point.source_; }

 private:
  friend class TwoSidedPoint<E, Source>;

  [[nodiscard]] CEMENTITE_INLINE SecondOrderMap<E::dim> map() const {
    const DerivativeTables& tables = required(context_->derivatives);
    if constexpr (E::on_interface) {
      if (there_) return {tables, 1, context_->neighbor, context_->neighbor_side, q_};
    }
    return {tables, 0, *context_->id, context_->side, q_};
  }

  /// The map of the field that a `function_` call reads.
  template <class Dofs, int F>
  CEMENTITE_INLINE static constexpr Piola piola_read() {
    if constexpr (ForeignField<Dofs>) {
      return Dofs::piola;
    } else {
      return piola<F>;
    }
  }

  template <int F>
  [[nodiscard]] CEMENTITE_INLINE VectorJet<E::dim, T> jet(int node) const {
    return source_.template vector<piola<F>>(node);
  }

  template <int F, class Dofs>
  [[nodiscard]] CEMENTITE_INLINE VectorJet<E::dim, T> interpolated_jet(const Dofs& u) const {
    const FieldSpan field = context_->template field<F>();
    VectorJet<E::dim, T> sum{};
    for (int n = field.first_node; n < field.first_node + field.n_nodes; ++n) {
      const T factor = nodal<F>(u, n)[0];
      const VectorJet<E::dim, T> function = jet<F>(n);
      sum.value += factor * function.value;
      sum.derivative += factor * function.derivative;
    }
    return sum;
  }

  template <Piola P>
  CEMENTITE_INLINE static auto derivative_of(const Vector& stored) {
    if constexpr (derivative_size<P, E::dim> == 3) {
      return stored;
    } else {
      return stored[0];
    }
  }

  template <class Dofs, int F>
  [[nodiscard]] CEMENTITE_INLINE auto square_gradient(const Dofs& u, FieldIndex<F> f) const {
    static_assert(std::is_same_v<decltype(function_gradient(u, f)), Matrix> && E::dim > 1,
                  "this needs a field with a component per dimension");
    return function_gradient(u, f);
  }

  CEMENTITE_INLINE static Matrix rounded(const Tensor<E::dim>& A) {
    Matrix result{};
    CEMENTITE_UNROLL
    for (int d = 0; d < E::dim; ++d) result[d] = precision_cast<T>(A[d]);
    return result;
  }

  /// Makes a quantity of a scalar function into that of field F's function in one component.
  template <int F, class V>
  CEMENTITE_INLINE static auto in_component(int component, const V& value) {
    Vec<components<F>, V> result{};
    CEMENTITE_UNROLL
    for (int c = 0; c < components<F>; ++c) result[c] = c == component ? value : V{};
    return unwrap(result);
  }

  /// The dofs of field F at a local node.
  template <int F, class Dofs>
  [[nodiscard]] CEMENTITE_INLINE Vec<components<F>, T> nodal(const Dofs& u, int node) const {
    const Index first = context_->first_dof(node);
    Vec<components<F>, T> values{};
    CEMENTITE_UNROLL
    for (int c = 0; c < components<F>; ++c) values[c] = static_cast<T>(u[first + c]);
    return values;
  }

  /// Drops the component index of a scalar field.
  template <int C, class V>
  CEMENTITE_INLINE static auto unwrap(const Vec<C, V>& values) {
    if constexpr (C == 1) {
      return values[0];
    } else {
      return values;
    }
  }

  Source source_;
  const CellContext<E>* context_;
  int q_;
  bool there_ = false;  // whether this is the far side of an interface
};

/// Gives a cell the constants `n_dofs` and `n_points` if its element has them at compile time.
template <class E>
struct CompiledSizes {};

template <class E>
requires requires { E::n_points; }
struct CompiledSizes<E> {
  static constexpr int n_dofs = E::n_dofs;
  static constexpr int n_points = E::n_points;
};

/// The `cell` of a routine. `Points` has the number of quadrature points and the `Source` of each.
/// `Loops` yields the test and trial functions: all of them, or a slice.
template <class E, class Points, class Loops>
class CellView : public CompiledSizes<E> {
  using Source = typename Points::Source;
  using QuadraturePoint =
      std::conditional_t<E::on_interface, TwoSidedPoint<E, Source>, Point<E, Source>>;

 public:
  using Scalar = typename E::Scalar;
  using Element = E;
  static constexpr int dim = E::dim;

  CEMENTITE_INLINE CellView(const CellContext<E>& context, const Points& points,
                            const Loops& loops = {})
      : context_(context), points_(points), loops_(loops) {}

  /// The cell's number in the grid.
  [[nodiscard]] CEMENTITE_INLINE Index id() const {
    return E::tabulated || context_.id != nullptr ? *context_.id : 0;
  }

  /// The number of the cell on the other side.
  [[nodiscard]] CEMENTITE_INLINE Index neighbor_id() const {
    static_assert(E::on_interface, "only an interface has two cells; use an InterfaceAssembler");
    return context_.neighbor;
  }

  /// The number of the cell's nodes in the grid, and the position of one of them.
  [[nodiscard]] CEMENTITE_INLINE int n_nodes() const {
    return required(context_.derivatives).n_geometry_nodes[0];
  }
  [[nodiscard]] CEMENTITE_INLINE Vec<dim> coordinates(int node) const {
    CEMENTITE_CHECK_INDEX("a cell's nodes", node, n_nodes());
    return required(context_.derivatives).template node<dim>(id(), node);
  }

  /// The size of Ke.
  [[nodiscard]] CEMENTITE_INLINE int ndofs() const { return context_.n_dofs(); }

  /// The facet's local number in its cell.
  [[nodiscard]] CEMENTITE_INLINE int facet() const {
    static_assert(E::on_facet, "only a facet has a facet number; use a FacetAssembler");
    return context_.side;
  }

  template <Role R, int F>
  struct FunctionRange {
    const CellView* cell;

    [[nodiscard]] CEMENTITE_INLINE auto begin() const {
      return cell->loops_.template begin<R, F, E::template Field<F>::n_components>(
          cell->context_.template field<F>(), &cell->status_);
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

  /// The range of quadrature points, which is also its own iterator. Each point is mapped when the
  /// loop reaches it, because all points together would not fit in registers.
  struct PointRange {
    const CellView* cell;
    int q;

    [[nodiscard]] CEMENTITE_INLINE PointRange begin() const { return {cell, 0}; }
    [[nodiscard]] CEMENTITE_INLINE PointRange end() const { return {cell, cell->points_.size()}; }
    CEMENTITE_INLINE bool operator!=(const PointRange& other) const { return q < other.q; }
    CEMENTITE_INLINE void operator++() { ++q; }
    CEMENTITE_INLINE QuadraturePoint operator*() const {
      return {q, cell->context_, cell->points_, cell->context_.side, q, cell->status_};
    }
  };

  [[nodiscard]] CEMENTITE_INLINE PointRange quadrature_points() const { return {this, 0}; }

  CEMENTITE_INLINE friend const CellContext<E>& context_of(const CellView& cell) {
    return cell.context_;
  }
  CEMENTITE_INLINE friend const RoutineStatus& status_of(const CellView& cell) {
    return cell.status_;
  }

 private:
  CellContext<E> context_;
  Points points_;
  Loops loops_;
  mutable RoutineStatus status_;
};

/// The `cell` of a pointwise function, such as an energy or a physics. Such a function has no Ke to
/// add to, so its loops cover all shape functions even if the enclosing routine runs on a slice.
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
  [[nodiscard]] CEMENTITE_INLINE int n_nodes() const { return cell_->n_nodes(); }
  [[nodiscard]] CEMENTITE_INLINE Vec<dim> coordinates(int node) const {
    return cell_->coordinates(node);
  }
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
    return {context_of(*cell_).template field<F>()};
  }

  /// Yields trial functions, because the points of a slice may hold only the slice's test
  /// functions.
  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE FunctionRange<F> test_functions(FieldIndex<F> f = {}) const {
    return trial_functions(f);
  }

 private:
  const Cell* cell_;
};

/// The `Points` of a compiled element: each lane evaluates the formulas itself, into registers.
template <class E>
struct MappedPoints {
  using T = typename E::Scalar;

  Geometry<typename E::Cell, T> geometry;

  [[nodiscard]] CEMENTITE_INLINE static constexpr int size() { return E::n_points; }

  class Source {
   public:
    CEMENTITE_INLINE Source(const MappedPoints& points, int side, int q, RoutineStatus& status)
        : point_(points.geometry, E::uniform_unit_point(side, q)) {
      status.inverted = status.inverted || !point_.valid;
      if constexpr (!on_gpu) {
        CEMENTITE_UNROLL
        for (int k = 0; k < E::n_nodes * E::dim; ++k) {
          gradients_by_axis_[k % E::dim][k / E::dim] = point_.gradients[k / E::dim][k % E::dim];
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
        result[d] = on_gpu ? point_.gradients[node][d] : gradients_by_axis_[d][node];
      return result;
    }

   protected:
    MappedPoint<E> point_;

   private:
    // The transposed gradients, [axis][node], with which a CPU vectorises the loop over nodes.
    T gradients_by_axis_[E::dim][on_gpu ? 1 : E::n_nodes];
  };
};

/// The `cell` of a compiled element, with loops over all its shape functions.
template <class E, bool WholeMatrix>
using WholeCell = CellView<E, MappedPoints<E>, WholeLoops<WholeMatrix>>;

}  // namespace cementite::detail
