#pragma once

// The interpolations that a field can have. An interpolation names no cell shape: it applies to
// each shape in the grid, and must exist for all of them. `Components` is the number of components
// of the field. This header needs no Kokkos.

#include <string_view>

namespace cementite {

/// The family of an interpolation as a run-time value, for AnyInterpolation and Basis::of.
enum class Family {
  lagrange,
  serendipity,
  discontinuous_lagrange,
  bubble_enriched_lagrange,
  crouzeix_raviart,
  rannacher_turek,
};

constexpr std::string_view name(Family family) {
  constexpr std::string_view names[] = {
      "Lagrange",        "Serendipity",   "DiscontinuousLagrange", "BubbleEnrichedLagrange",
      "CrouzeixRaviart", "RannacherTurek"};
  return names[static_cast<int>(family)];
}

namespace detail {

/// The base of the interpolations whose order is a constant, from Lowest to Highest.
template <Family F, int Order, int Components, int Lowest, int Highest>
struct FixedInterpolation {
  static_assert(Order >= Lowest && Order <= Highest, "the interpolation lacks this order");
  static_assert(Components >= 1, "a field needs a component");
  static constexpr Family family = F;
  static constexpr int order = Order;
  static constexpr int n_components = Components;
};

}  // namespace detail

/// Continuous Lagrange elements with equally spaced nodes. `Lagrange<2, 3>` is a quadratic field of
/// three components. `max_order` gives the highest order on each shape.
template <int Order, int Components = 1>
struct Lagrange : detail::FixedInterpolation<Family::lagrange, Order, Components, 1, 5> {};

/// Continuous quadratic elements with nodes at vertices and on edges only.
template <int Order = 2, int Components = 1>
struct Serendipity : detail::FixedInterpolation<Family::serendipity, Order, Components, 2, 2> {};

/// The Lagrange functions with no dofs shared between cells. Order 0 is constant in each cell.
template <int Order, int Components = 1>
struct DiscontinuousLagrange
    : detail::FixedInterpolation<Family::discontinuous_lagrange, Order, Components, 0, 5> {};

/// Linear triangles with a cubic bubble, as for the velocity of the MINI element.
template <int Order = 1, int Components = 1>
struct BubbleEnrichedLagrange
    : detail::FixedInterpolation<Family::bubble_enriched_lagrange, Order, Components, 1, 1> {};

/// Nonconforming linear triangles and tetrahedra, with a node at the centre of each facet (Crouzeix
/// and Raviart 1973).
template <int Order = 1, int Components = 1>
struct CrouzeixRaviart
    : detail::FixedInterpolation<Family::crouzeix_raviart, Order, Components, 1, 1> {};

/// Nonconforming rotated multilinear quadrilaterals and hexahedra, with a node at the centre of
/// each facet (Rannacher and Turek 1992).
template <int Order = 1, int Components = 1>
struct RannacherTurek
    : detail::FixedInterpolation<Family::rannacher_turek, Order, Components, 1, 1> {};

/// An interpolation that is chosen at run time: `AnyInterpolation<3>{Family::lagrange, order}`.
template <int Components = 1>
struct AnyInterpolation {
  static_assert(Components >= 1, "a field needs a component");
  static constexpr int n_components = Components;

  Family family = Family::lagrange;
  int order = 1;
};

}  // namespace cementite
