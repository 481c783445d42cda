#pragma once

// The quadrature point of an interface, with the jumps and averages of discontinuous Galerkin
// methods. The concept InterfacePoint in cell.hpp documents its members.

#include "cementite/fem/elements/detail/point.hpp"

namespace cementite::detail {

/// The `qp` of an interface: one Point for each of the two cells, *here* and *there*. As in
/// Ferrite, a jump is the value there minus the value here, and the normal points out of the cell
/// here.
template <class E, class Source>
class TwoSidedPoint {
  using Side = Point<E, Source>;
  using T = typename E::Scalar;

 public:
  template <class Points>
  CEMENTITE_INLINE TwoSidedPoint(int q, const CellContext<E>& context, const Points& points,
                                 int side, int, RoutineStatus& status)
      : here_(q, context, points, side, q, status, 0),
        there_(q, context, points, side, q, status, 1) {
    there_.there_ = true;
  }

  /// The point as one cell sees it. The other cell's shape functions are 0 in it.
  [[nodiscard]] CEMENTITE_INLINE const Side& here() const { return here_; }
  [[nodiscard]] CEMENTITE_INLINE const Side& there() const { return there_; }

  [[nodiscard]] CEMENTITE_INLINE int index() const { return here_.index(); }
  [[nodiscard]] CEMENTITE_INLINE T dV() const { return here_.dV(); }
  [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> position() const { return here_.position(); }
  [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> normal() const { return here_.normal(); }

  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_value_jump(const Function<R, F, WholeMatrix>& i) const {
    return jump(here_.shape_value(i), there_.shape_value(i));
  }
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_value_average(
      const Function<R, F, WholeMatrix>& i) const {
    return average(here_.shape_value(i), there_.shape_value(i));
  }
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_gradient_jump(
      const Function<R, F, WholeMatrix>& i) const {
    return jump(here_.shape_gradient(i), there_.shape_gradient(i));
  }
  template <Role R, int F, bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE auto shape_gradient_average(
      const Function<R, F, WholeMatrix>& i) const {
    return average(here_.shape_gradient(i), there_.shape_gradient(i));
  }

  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_value_jump(const Dofs& u,
                                                          FieldIndex<F> f = {}) const {
    return jump(here_.function_value(u, f), there_.function_value(u, f));
  }
  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_value_average(const Dofs& u,
                                                             FieldIndex<F> f = {}) const {
    return average(here_.function_value(u, f), there_.function_value(u, f));
  }
  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_gradient_jump(const Dofs& u,
                                                             FieldIndex<F> f = {}) const {
    return jump(here_.function_gradient(u, f), there_.function_gradient(u, f));
  }
  template <class Dofs, int F = 0>
  [[nodiscard]] CEMENTITE_INLINE auto function_gradient_average(const Dofs& u,
                                                                FieldIndex<F> f = {}) const {
    return average(here_.function_gradient(u, f), there_.function_gradient(u, f));
  }

  CEMENTITE_INLINE friend const CellContext<E>& context_of(const TwoSidedPoint& point) {
    return context_of(point.here_);
  }

 private:
  template <class V>
  CEMENTITE_INLINE static auto jump(const V& here, const V& there) {
    return there - here;
  }
  template <class V>
  CEMENTITE_INLINE static auto average(const V& here, const V& there) {
    return T(0.5) * (here + there);
  }

  Side here_;
  Side there_;
};

}  // namespace cementite::detail
