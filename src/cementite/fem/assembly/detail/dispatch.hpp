#pragma once

// Which elements are compiled for a dof handler, and which of them serves a plan.

#include <type_traits>

#include "cementite/fem/assembly/detail/tabulated_items.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"

namespace cementite::detail {

template <class Rule>
concept IsRule =
    std::is_same_v<Rule, DefaultQuadrature> || std::is_same_v<Rule, CustomQuadrature> || requires {
  Rule::family;
};

template <class Cell>
inline constexpr bool cell_has_formulas = false;
template <Shape S>
inline constexpr bool cell_has_formulas<CellType<S, CellGeometry::linear>> = S < Shape::wedge;

template <class Interpolation>
inline constexpr bool field_has_formulas = false;
template <int Order, int Components>
inline constexpr bool field_has_formulas<Lagrange<Order, Components>> = Order <= 3;
template <class Interpolation>
inline constexpr bool field_has_formulas<OnSubdomain<Interpolation>> =
    field_has_formulas<Interpolation>;

template <class Dofs, class Rule, class T, Domain D>
struct Elements;

template <class... Cells, class... Interpolations, class Rule, class T, Domain D>
struct Elements<DofHandler<Grid<Cells...>, Interpolations...>, Rule, T, D> {
  template <class Cell>
  using Compiled = Element<Layout<Cell, Interpolations...>, Rule, T, D == Domain::facets>;
  using Tabulated = TabulatedElement<Grid<Cells...>::dim, T, D, Interpolations::n_components...>;

  /// Whether cells of this type, where they have all fields, get a kernel of their own.
  template <class Cell>
  static constexpr bool compiles =
      cell_has_formulas<Cell> &&
      (field_has_formulas<Interpolations> && ...) && D != Domain::interfaces &&
      !std::is_same_v<Rule, CustomQuadrature>;

  /// Calls `visitor` with the std::type_identity of the plan's element.
  template <class Visitor>
  static void visit(const Plan& plan, const Visitor& visitor) {
    if ((visit_compiled<Cells>(plan, visitor) || ...)) return;
    if constexpr (!(compiles<Cells> && ...) || (on_subdomain<Interpolations> || ...)) {
      visitor(std::type_identity<Tabulated>{});
    }
  }

 private:
  template <class Cell, class Visitor>
  static bool visit_compiled([[maybe_unused]] const Plan& plan,
                             [[maybe_unused]] const Visitor& visitor) {
    bool suits = false;
    if constexpr (compiles<Cell>) {
      suits = plan.block().kind == CellKind(Cell::shape) && plan.n_dofs() == Compiled<Cell>::n_dofs;
      if (suits) visitor(std::type_identity<Compiled<Cell>>{});
    }
    return suits;
  }
};

template <class Dofs, class Cell, class Rule, class T>
using ElementOf = typename Elements<Dofs, Rule, T, Domain::cells>::template Compiled<Cell>;

template <class E, class Items, class Body>
struct ItemLoop {
  Items items;
  const Index* origins;
  FailureView failure;
  Body body;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const auto cell = items.template whole_cell<true>(items.template place<E>(item));
    body(cell, origins[item]);
    failure.check(cell);
  }
};

/// Calls `body(cell, origin)` with each item whole, in double; see Plan::origins.
template <class Dofs, class Rule, Domain D, class Body>
void for_each_item(const Plans& plans, const char* label, const Body& body) {
  run_plans(plans, vectors_read_by(body), [&](std::size_t k) {
    const auto& plan = plans[k];
    Elements<Dofs, Rule, double, D>::visit(*plan, [&](auto element) {
      using E = typename decltype(element)::type;
      const auto items = items_of<E>(*plan);
      launch_cells(plan->space(), label, plan->n_items(),
                   ItemLoop<E, std::remove_const_t<decltype(items)>, Body>{
                       items, plan->origins().data(), plan->failure(), body});
    });
  });
}

}  // namespace cementite::detail
