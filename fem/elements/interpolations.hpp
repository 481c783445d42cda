#pragma once

// The interpolations that a field can have. Each serves whatever shape the cells have, where the
// shape has it. This header needs no Kokkos.

#include <string_view>

namespace cementite {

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

template <Family F, int Order, int Components, int Lowest, int Highest>
struct FixedInterpolation {
  static_assert(Order >= Lowest && Order <= Highest, "the interpolation lacks this order");
  static_assert(Components >= 1, "a field needs a component");
  static constexpr Family family = F;
  static constexpr int order = Order;
  static constexpr int n_components = Components;
};

}  // namespace detail

/// Continuous, with equally spaced nodes. `Lagrange<2, 3>` is a quadratic field of three
/// components.
template <int Order, int Components = 1>
struct Lagrange : detail::FixedInterpolation<Family::lagrange, Order, Components, 1, 5> {};

/// Continuous and quadratic, with nodes at vertices and on edges only.
template <int Order = 2, int Components = 1>
struct Serendipity : detail::FixedInterpolation<Family::serendipity, Order, Components, 2, 2> {};

/// The Lagrange functions, shared by no two cells. Order 0 is one constant.
template <int Order, int Components = 1>
struct DiscontinuousLagrange
    : detail::FixedInterpolation<Family::discontinuous_lagrange, Order, Components, 0, 5> {};

/// On triangles: linear, and a cubic bubble.
template <int Order = 1, int Components = 1>
struct BubbleEnrichedLagrange
    : detail::FixedInterpolation<Family::bubble_enriched_lagrange, Order, Components, 1, 1> {};

/// On triangles and tetrahedra: a node at the centre of each facet.
template <int Order = 1, int Components = 1>
struct CrouzeixRaviart
    : detail::FixedInterpolation<Family::crouzeix_raviart, Order, Components, 1, 1> {};

/// On quadrilaterals and hexahedra: a node at the centre of each facet.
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
