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
  nedelec,
  raviart_thomas,
  brezzi_douglas_marini,
};

constexpr std::string_view name(Family family) {
  constexpr std::string_view names[] = {"Lagrange",
                                        "Serendipity",
                                        "DiscontinuousLagrange",
                                        "BubbleEnrichedLagrange",
                                        "CrouzeixRaviart",
                                        "RannacherTurek",
                                        "Nedelec",
                                        "RaviartThomas",
                                        "BrezziDouglasMarini"};
  return names[static_cast<int>(family)];
}

namespace detail {

/// The map of a field's shape functions from the reference cell. The covariant Piola map keeps the
/// tangential components of edge elements continuous, and the contravariant one the normal
/// components of face elements.
enum class Piola { none, covariant, contravariant };

constexpr Piola piola_of(Family family) {
  return family == Family::nedelec ? Piola::covariant
         : family == Family::raviart_thomas || family == Family::brezzi_douglas_marini
             ? Piola::contravariant
             : Piola::none;
}

/// The base of the interpolations whose order is a constant, from Lowest to Highest.
template <Family F, int Order, int Components, int Lowest, int Highest>
struct FixedInterpolation {
  static_assert(Order >= Lowest && Order <= Highest, "the interpolation lacks this order");
  static_assert(Components >= 1, "a field needs a component");
  static constexpr Family family = F;
  static constexpr int order = Order;
  static constexpr int n_components = Components;
  static constexpr Piola piola = piola_of(F);
};

/// An edge or face element whose order is chosen at run time.
template <Family F>
struct AnyOrder {
  static constexpr Family family = F;
  static constexpr int n_components = 1;
  static constexpr Piola piola = piola_of(F);

  int order = 1;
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

/// Edge elements of the first kind, for a vector field in H(curl) (Nedelec 1980). Order 1 has one
/// dof on each edge, which is the field's integral along it. As for the face elements below, each
/// shape function is a vector and has a single dof, so the field counts as one component.
template <int Order>
struct Nedelec : detail::FixedInterpolation<Family::nedelec, Order, 1, 1, 3> {};

/// Face elements, for a vector field in H(div) (Raviart and Thomas 1977). Order 1 has one dof on
/// each facet, which is the flux through it.
template <int Order>
struct RaviartThomas : detail::FixedInterpolation<Family::raviart_thomas, Order, 1, 1, 3> {};

/// Face elements on triangles and tetrahedra that hold all polynomials of their order (Brezzi,
/// Douglas and Marini 1985).
template <int Order>
struct BrezziDouglasMarini
    : detail::FixedInterpolation<Family::brezzi_douglas_marini, Order, 1, 1, 3> {};

/// The same three with an order that is chosen at run time: `AnyNedelec{order}`.
using AnyNedelec = detail::AnyOrder<Family::nedelec>;
using AnyRaviartThomas = detail::AnyOrder<Family::raviart_thomas>;
using AnyBrezziDouglasMarini = detail::AnyOrder<Family::brezzi_douglas_marini>;

/// A nodal interpolation that is chosen at run time: `AnyInterpolation<3>{Family::lagrange,
/// order}`.
template <int Components = 1>
struct AnyInterpolation {
  static_assert(Components >= 1, "a field needs a component");
  static constexpr int n_components = Components;
  static constexpr detail::Piola piola = detail::Piola::none;

  Family family = Family::lagrange;
  int order = 1;
};

}  // namespace cementite
