#pragma once

// Decides which elements are instantiated for a dof handler, and which of them serves a plan. A
// *compiled* element has constant sizes and evaluates its shape functions by formulas. A
// *tabulated* element reads sizes and shape functions from tables at run time, and serves all other
// cases.

#include <type_traits>

#include "cementite/fem/assembly/kernels/tabulated_items.hpp"
#include "cementite/fem/assembly/plan/routine_reads.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"

namespace cementite::detail {

template <class Rule>
concept IsRule =
    std::is_same_v<Rule, DefaultQuadrature> || std::is_same_v<Rule, CustomQuadrature> || requires {
  Rule::family;
};

/// Whether a cell type has formulas for its geometry. Quadratic simplices use the linear formulas
/// if all of them are straight; see AssemblyPlan::geometry.
template <class Cell>
inline constexpr bool cell_has_formulas = false;
template <Shape S, CellGeometry G>
inline constexpr bool cell_has_formulas<CellType<S, G>> =
    G == CellGeometry::linear ? S < Shape::wedge : S == Shape::triangle || S == Shape::tetrahedron;

template <class Cell>
concept LinearCell = Cell::geometry == CellGeometry::linear;

template <class Interpolation>
inline constexpr bool field_has_formulas = false;
template <int Order, int Components>
inline constexpr bool field_has_formulas<Lagrange<Order, Components>> = Order <= 3;
template <class Interpolation>
inline constexpr bool field_has_formulas<OnSubdomain<Interpolation>> =
    field_has_formulas<Interpolation>;

/// The elements of a dof handler type, for one quadrature rule, scalar type and domain.
template <class Dofs, class Rule, class T, Domain D>
struct Elements;

template <class... Cells, class... Interpolations, class Rule, class T, Domain D>
struct Elements<DofHandler<Grid<Cells...>, Interpolations...>, Rule, T, D> {
  template <class Cell>
  using Compiled =
      Element<Layout<CellType<Cell::shape>, Interpolations...>, Rule, T, D == Domain::facets>;
  using Tabulated =
      TabulatedElement<Grid<Cells...>::dim, T, D,
                       FieldType<Interpolations::n_components, Interpolations::piola>...>;

  /// Whether cells of this type have a compiled element, provided that they are straight and have
  /// all fields.
  template <class Cell>
  static constexpr bool compiles =
      cell_has_formulas<Cell> &&
      (field_has_formulas<Interpolations> && ...) && D != Domain::interfaces &&
      !std::is_same_v<Rule, CustomQuadrature>;

  static constexpr bool all_compiled =
      ((compiles<Cells> && LinearCell<Cells>)&&...) && !(on_subdomain<Interpolations> || ...);

  /// The tabulated element that replaces E in TileKernel. If all elements are compiled, a routine
  /// may use their sizes as constants, so the replacement keeps E's sizes. Otherwise a single
  /// element serves all cell types, and is instantiated once.
  template <class E>
  static constexpr auto staged() {
    if constexpr (all_compiled) {
      return SizedElement<Tabulated, E::n_dofs, E::n_points>{};
    } else {
      return Tabulated{};
    }
  }

  /// Calls `visitor` with the std::type_identity of the plan's element.
  template <class Visitor>
  static void visit(AssemblyPlan& plan, const Visitor& visitor) {
    if ((visit_compiled<Cells>(plan, visitor) || ...)) return;
    if constexpr (!all_compiled) visitor(std::type_identity<Tabulated>{});
  }

 private:
  template <class Cell, class Visitor>
  static bool visit_compiled([[maybe_unused]] AssemblyPlan& plan,
                             [[maybe_unused]] const Visitor& visitor) {
    bool suits = false;
    if constexpr (compiles<Cell>) {
      using E = Compiled<Cell>;
      // The default rule of a curved kind of cell may have more points than the straight one's.
      suits = plan.n_dofs() == E::n_dofs && plan.geometry() == CellKind(Cell::shape) &&
              (plan.block().kind == plan.geometry() || std::ssize(plan.points()) == E::n_points);
      if (suits) visitor(std::type_identity<E>{});
    }
    return suits;
  }
};

template <class Dofs, class Cell, class Rule, class T>
using ElementOf = typename Elements<Dofs, Rule, T, Domain::cells>::template Compiled<Cell>;

template <class E, class Body>
struct ItemLoop {
  ItemsOf<E> items;
  const Index* origins;
  FailureView failure;
  Body body;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const CellContext<E> context = items.template context<E>(item);
    const typename ItemsOf<E>::template Nodes<E> nodes(items, context);
    const auto cell = items.template whole_cell<true>(context, nodes);
    body(cell, origins[item]);
    failure.check(cell);
  }
};

/// Calls `body(cell, origin)` on the device for each whole item, in double; see
/// AssemblyPlan::origins. `body.integrand` is the user's function, whose views are checked and
/// whose ghost values are exchanged. Throws an InputError if a cell is inverted.
template <class Dofs, class Rule, Domain D, class Body>
void for_each_item(const Plans& plans, const char* label, const Body& body) {
  run_plans(plans, reads_of(plans, body.integrand), [&](std::size_t k) {
    const auto& plan = plans[k];
    Elements<Dofs, Rule, double, D>::visit(*plan, [&](auto element) {
      using E = typename decltype(element)::type;
      launch_cells(
          plan->space(), label, plan->n_items(),
          ItemLoop<E, Body>{items_of<E>(*plan), plan->origins().data(), plan->failure(), body});
    });
  });
}

}  // namespace cementite::detail
