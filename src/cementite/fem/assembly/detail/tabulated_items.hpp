#pragma once

#include "cementite/fem/assembly/detail/plan.hpp"
#include "cementite/fem/elements/detail/interface_point.hpp"
#include "cementite/fem/elements/detail/tabulated.hpp"

namespace cementite::detail {

/// ItemsView for a TabulatedElement. Geometry comes from the grid's own nodes.
template <class E>
struct TabulatedItems {
  using T = typename E::Scalar;

  ItemsView items;
  const Index* neighbors;
  const Index* neighbor_sides;
  GridView grid;
  int cell_dim;
  const double* rule;  ///< see tabulate_rule
  ItemLayout<E::n_fields> layout{};
  CellTables<T> tables[E::n_cells] = {};

  explicit TabulatedItems(Plan& plan)
      : items(plan.items()),
        neighbors(plan.neighbors()),
        neighbor_sides(plan.neighbor_sides()),
        grid(plan.dofs().grid().view()),
        cell_dim(plan.dofs().grid().cell_dimension()),
        rule(plan.constant("rule", [&] { return tabulate_rule(plan); })) {
    layout.n_points = static_cast<int>(plan.points().size());
    for (int f = 0; f < E::n_fields; ++f) {
      const FieldInfo& field = plan.fields()[f];
      layout.first_node[f + 1] = field.first_node + field.n_nodes;
      layout.first_dof[f + 1] = field.first_dof + field.n_nodes * field.n_components;
      layout.groups = max(layout.groups, ceil_div(field.n_nodes, +E::slice_nodes));
    }
    for (int cell = 0; cell < E::n_cells; ++cell) {
      const auto functions = [&] {
        const std::vector<double> table = tabulate_functions(plan, cell);
        return std::vector<T>(table.begin(), table.end());
      };
      const std::string number = std::to_string(cell);
      tables[cell] = {
          plan.constant("functions " + number + std::to_string(sizeof(T)), functions),
          plan.constant("geometry " + number, [&] { return tabulate_geometry(plan, cell); }),
          n_nodes(plan.block(cell).kind)};
    }
  }

  [[nodiscard]] CEMENTITE_INLINE int nodes_per_item() const {
    return layout.first_node[E::n_fields];
  }

  template <class = E>
  [[nodiscard]] CEMENTITE_INLINE Place<E> place(Index item) const {
    return {items.ids + item,
            items.nodes + GlobalIndex{item} * nodes_per_item(),
            items.first_dofs,
            E::on_facet ? items.sides[item] : 0,
            true,
            E::on_interface ? neighbors[item] : 0,
            E::on_interface ? neighbor_sides[item] : 0,
            layout};
  }

  /// Point q, counted over all the sides of cell 0 or 1.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex table_row(const Place<E>& at, int q, int cell) const {
    return (cell == 0 ? at.side : at.neighbor_side) * layout.n_points + q;
  }

  /// On an interface, the normal and the measure are right for cell 0 only.
  [[nodiscard]] CEMENTITE_INLINE Frame<E::dim, T> frame(const Place<E>& at, int q, int cell) const {
    const CellTables<T> own = cell == 0 ? tables[0] : tables[E::n_cells - 1];
    return map_point<E::dim, T>(
        grid.coordinates, grid.nodes(cell == 0 ? *at.id : at.neighbor), own.n_geometry_nodes,
        cell_dim, own.geometry + table_row(at, q, cell) * own.n_geometry_nodes * table_width,
        rule[q], E::on_facet ? rule + layout.n_points + 3 * at.side : nullptr);
  }

  /// The Points of a CellView. With `Staged`, their frames wait in scratch, as [point][cell].
  template <bool Staged, bool Cached>
  struct Points {
    using Source = TabulatedSource<E, Cached>;

    const TabulatedItems* items;
    Place<E> place;
    const Frame<E::dim, T>* staged = nullptr;

    [[nodiscard]] CEMENTITE_INLINE int n_nodes() const { return items->nodes_per_item(); }

    [[nodiscard]] CEMENTITE_INLINE Frame<E::dim, T> frame(int q, int cell) const {
      if constexpr (Staged) {
        return staged[q * E::n_cells + cell];
      } else {
        return items->frame(place, q, cell);
      }
    }
    [[nodiscard]] CEMENTITE_INLINE const T* row(int q, int cell) const {
      return items->tables[cell].functions +
             items->table_row(place, q, cell) * n_nodes() * table_width;
    }
  };

  /// With `Cached`, a point maps all its gradients at once, which pays where a CPU fills a matrix.
  template <bool Plain, bool Cached = false>
  [[nodiscard]] CEMENTITE_INLINE CellView<E, Points<false, Cached>, 1, 1, Plain> whole_cell(
      const Place<E>& at) const {
    return {at, {this, at}};
  }
};

template <class E>
auto items_of(Plan& plan) {
  if constexpr (E::tabulated) {
    return TabulatedItems<E>(plan);
  } else {
    return plan.items();
  }
}

}  // namespace cementite::detail
