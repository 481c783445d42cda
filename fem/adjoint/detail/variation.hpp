#pragma once

// The `cell` and `qp` with which a user's function is differentiated along one direction. A view of
// a parameter can be read only through a point, so it learns from the point when to return duals.

#include "cementite/core/dual.hpp"
#include "cementite/core/mechanics.hpp"
#include "cementite/fem/elements/detail/point.hpp"

namespace cementite::detail {

/// A number with its derivative along the direction.
using Varied = Dual<double>;

/// A constant unless it is `active`, so that an infinite slope of a function of it does no harm.
CEMENTITE_INLINE Varied varied_if(bool active, double value, double slope = 1) {
  return active ? Varied(value, 0, slope) : Varied(value);
}

/// The direction of one call of a user's function, and what the call did with histories.
struct Variation {
  /// The subjects that are no parameters, whose ids are positive.
  enum : int { nothing = 0, solution = -1, coordinates = -2 };
  static constexpr int max_histories = 8;

  int subject = nothing;
  int direction = 0;  ///< which of the subject's numbers at the point varies

  GlobalIndex place = -1;  ///< of the point's numbers, if the subject is a history and was read
  int n_stores = 0;
  int stored_ids[max_histories];
  double stored_slopes[max_histories];  ///< of the new state times its adjoint

  /// As in point data, a later store replaces an earlier one.
  CEMENTITE_INLINE void store(int id, double slope) {
    int k = 0;
    while (k < n_stores && stored_ids[k] != id) ++k;
    if (k == max_histories) return;  // a functional refuses such a term
    if (k == n_stores) ++n_stores;
    stored_ids[k] = id;
    stored_slopes[k] = slope;
  }

  [[nodiscard]] CEMENTITE_INLINE double slope_of_stores() const {
    double sum = 0;
    for (int k = 0; k < n_stores; ++k) sum += stored_slopes[k];
    return sum;
  }
};

template <class Point>
concept IsVaried = requires(const Point& qp) {
  variation_of(qp);
};

/// Returns x, whose numbers are those of subject `id` from `first` on. They become duals if the
/// point is a varied one.
template <class Point, class X>
CEMENTITE_INLINE auto as_subject([[maybe_unused]] const Point& qp, [[maybe_unused]] int id,
                                 [[maybe_unused]] int first, const X& x) {
  if constexpr (IsVaried<Point>) {
    const Variation& variation = variation_of(qp);
    WithEntries<X, Varied> result;
    CEMENTITE_UNROLL
    for (int k = 0; k < Entries<X>::size; ++k) {
      const bool active = variation.subject == id && variation.direction == first + k;
      stored(result, k) = active ? Varied(value_of(stored(x, k)), 0, 1) : Varied(stored(x, k));
    }
    return result;
  } else {
    return x;
  }
}

/// A cell without its other points and its nodes, through which nothing would be differentiated.
template <class Cell>
class VariedCell : public CompiledSizes<typename Cell::Element> {
 public:
  using Scalar = double;
  using Element = typename Cell::Element;
  static constexpr int dim = Cell::dim;

  CEMENTITE_INLINE explicit VariedCell(const Cell& cell) : cell_(&cell) {}

  [[nodiscard]] CEMENTITE_INLINE Index id() const { return cell_->id(); }
  [[nodiscard]] CEMENTITE_INLINE int ndofs() const { return cell_->ndofs(); }
  [[nodiscard]] CEMENTITE_INLINE int facet() const { return cell_->facet(); }

  template <int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto test_functions(FieldIndex<F> f = {}) const {
    return cell_->test_functions(f);
  }

 private:
  const Cell* cell_;
};

/// A point of a mesh that stays in place.
template <class E, class Base>
class FixedPoint : public Base {
 public:
  CEMENTITE_INLINE FixedPoint(const Base& point, Variation& variation)
      : Base(point), variation_(&variation) {}

  CEMENTITE_INLINE friend Variation& variation_of(const FixedPoint& qp) { return *qp.variation_; }

 private:
  Variation* variation_;
};

/// A point of a mesh whose nodes move with a velocity V. The directions are the components of V at
/// the point, and then those of its gradient. Fields move with the mesh, so their values stay and
/// their gradients change by -∇u ∇V. This is exact for the discrete problem. The calls that are
/// missing here are not differentiated.
template <class E, class Base>
class MovingPoint {
  static constexpr int dim = E::dim;

  template <int F>
  using Gradient = std::conditional_t<E::template Field<F>::n_components == 1, Vec<dim>,
                                      Tensor<E::template Field<F>::n_components, dim>>;

 public:
  CEMENTITE_INLINE MovingPoint(const Base& point, Variation& variation)
      : point_(&point), variation_(&variation) {}

  [[nodiscard]] CEMENTITE_INLINE int index() const { return point_->index(); }

  [[nodiscard]] CEMENTITE_INLINE Vec<dim> reference_position() const {
    return point_->reference_position();
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<dim, Varied> position() const {
    return as_subject(*this, Variation::coordinates, 0, point_->position());
  }

  [[nodiscard]] CEMENTITE_INLINE Varied dV() const {
    double stretch = row() == column() ? 1 : 0;
    if constexpr (E::on_facet) {
      stretch -= entry(point_->normal(), row()) * entry(point_->normal(), column());
    }
    return varied_if(deforms(), point_->dV(), stretch * point_->dV());
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<dim, Varied> normal() const {
    const Vec<dim> n = point_->normal();
    Vec<dim, Varied> result;
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) {
      const double turn = n[d] * entry(n, column()) - (d == column() ? 1 : 0);
      result[d] = varied_if(deforms(), n[d], entry(n, row()) * turn);
    }
    return result;
  }

  template <Role R, int F, bool Whole>
  [[nodiscard]] CEMENTITE_INLINE auto shape_value(const Function<R, F, Whole>& i) const {
    return point_->shape_value(i);
  }

  template <Role R, int F, bool Whole>
  [[nodiscard]] CEMENTITE_INLINE auto shape_gradient(const Function<R, F, Whole>& i) const {
    return moved(Gradient<F>(point_->shape_gradient(i)));
  }

  template <class Test>
  [[nodiscard]] CEMENTITE_INLINE auto shape_symmetric_gradient(const Test& i) const {
    return symmetric(shape_gradient(i));
  }

  template <class Test>
  [[nodiscard]] CEMENTITE_INLINE Varied shape_divergence(const Test& i) const {
    return trace(shape_gradient(i));
  }

  template <class Test>
  [[nodiscard]] CEMENTITE_INLINE auto shape_curl(const Test& i) const {
    return curl_of(shape_gradient(i));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_value(const Dofs& u, FieldIndex<F> f = {}) const {
    if constexpr (ForeignField<Dofs>) {
      static_assert(Dofs::piola == Piola::none, "a gradient by the shape needs nodal fields");
    }
    return point_->function_value(u, f);
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_gradient(const Dofs& u, FieldIndex<F> f = {}) const {
    return moved(point_->function_gradient(u, f));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_symmetric_gradient(const Dofs& u,
                                                                  FieldIndex<F> f = {}) const {
    return symmetric(function_gradient(u, f));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE Varied function_divergence(const Dofs& u,
                                                            FieldIndex<F> f = {}) const {
    return trace(function_gradient(u, f));
  }

  /// For the library's own use: the gradient of a field that moves with the mesh.
  template <class X>
  [[nodiscard]] CEMENTITE_INLINE WithEntries<X, Varied> moved(const X& gradient) const {
    WithEntries<X, Varied> result;
    CEMENTITE_UNROLL
    for (int k = 0; k < Entries<X>::size; ++k) {
      double slope = 0;
      CEMENTITE_UNROLL
      for (int d = 0; d < dim; ++d) {
        if (d == row() && k % dim == column()) slope = -stored(gradient, k - k % dim + d);
      }
      stored(result, k) = varied_if(deforms(), stored(gradient, k), slope);
    }
    return result;
  }

  CEMENTITE_INLINE friend Variation& variation_of(const MovingPoint& qp) { return *qp.variation_; }

  CEMENTITE_INLINE friend const CellContext<E>& context_of(const MovingPoint& qp) {
    return context_of(*qp.point_);
  }

 private:
  /// Whether ∇V varies, and in which entry.
  [[nodiscard]] CEMENTITE_INLINE bool deforms() const {
    return variation_->subject == Variation::coordinates && variation_->direction >= dim;
  }
  [[nodiscard]] CEMENTITE_INLINE int row() const { return variation_->direction / dim - 1; }
  [[nodiscard]] CEMENTITE_INLINE int column() const { return variation_->direction % dim; }

  CEMENTITE_INLINE static double entry(const Vec<dim>& x, int d) {
    double chosen = 0;
    CEMENTITE_UNROLL
    for (int k = 0; k < dim; ++k) chosen = k == d ? x[k] : chosen;
    return chosen;
  }

  const Base* point_;
  Variation* variation_;
};

}  // namespace cementite::detail
