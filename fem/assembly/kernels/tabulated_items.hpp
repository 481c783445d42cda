#pragma once

// How kernels load the items of a tabulated element, whose sizes and shape functions come from
// tables at run time.

#include "cementite/fem/assembly/plan/plan.hpp"
#include "cementite/fem/elements/detail/interface_point.hpp"
#include "cementite/fem/elements/piola/whitney.hpp"
#include "cementite/fem/elements/tables/tabulated.hpp"

namespace cementite::detail {

/// The device tables of a plan's cell 0, or of an interface's cell 1. The plan caches them.
template <int Dim, class T>
CellTables<Dim, T> cell_tables(AssemblyPlan& plan, int cell) {
  const auto functions = [&] {
    const std::vector<double> table = tabulate_functions(plan, cell);
    return std::vector<T>(table.begin(), table.end());
  };
  const CellKind kind = plan.geometry(cell);
  const std::string number = std::to_string(cell) + ' ';
  const auto n_points = static_cast<int>(plan.points().size());
  const int n_rows = n_points * static_cast<int>(plan.sides(cell).size());
  const auto values = [&] {
    const std::vector<T> table = functions();
    std::vector<T> result;
    for (int row = 0; row < n_rows; ++row) {
      for (int n = 0; n < plan.table().nodes_per_item + table_padding; ++n) {
        result.push_back(table[((2 * n + 1) * n_rows + row) * 2 + 1]);
      }
    }
    return result;
  };
  const double* rule = plan.constant("rule " + number, [&] { return tabulate_rule(plan, cell); });
  return {{plan.constant("functions " + number + std::to_string(sizeof(T)), functions), n_rows},
          {plan.constant("geometry " + number + std::to_string(n_nodes(kind)),
                         [&] { return tabulate_geometry(plan, cell, kind); }),
           n_rows},
          n_nodes(kind),
          plan.dofs().grid().cell_dimension(),
          plan.constant("values " + number + std::to_string(sizeof(T)), values),
          rule,
          rule + n_points};
}

/// Adds the tables of the edge and face elements.
template <int Dim, class T>
void add_vector_tables(AssemblyPlan& plan, int cell, CellTables<Dim, T>& tables) {
  const auto functions = [&] {
    const std::vector<double> table = tabulate_vectors(plan, cell);
    return std::vector<T>(table.begin(), table.end());
  };
  const std::string number = std::to_string(cell) + ' ';
  tables.vectors = {plan.constant("vectors " + number + std::to_string(sizeof(T)), functions),
                    tables.functions.n_rows};
  tables.oriented_nodes =
      plan.constant("oriented " + number, [&] { return oriented_nodes(plan, cell); });
}

/// The counterpart of ItemsView for a tabulated element. The geometry comes from the grid's nodes,
/// not from the dof handler's.
template <class E>
struct TabulatedItems {
  using T = typename E::Scalar;
  static constexpr int most_geometry_nodes = E::dim == 3 ? 27 : E::dim == 2 ? 9 : 3;

  ItemsView items;
  const Index* neighbors;
  const Index* neighbor_sides;
  GridView grid;
  const Orientations* orientations;  ///< [grid cell]
  int n_points;
  ItemLayout<E::n_fields> layout{};
  CellTables<E::dim, T> tables[E::n_cells] = {};

  explicit TabulatedItems(AssemblyPlan& plan)
      : items(plan.items()),
        neighbors(plan.neighbors()),
        neighbor_sides(plan.neighbor_sides()),
        grid(plan.dofs().grid().view()),
        orientations(numbering(plan.dofs()).orientations.data()),
        n_points(static_cast<int>(plan.points().size())) {
    for (int f = 0; f < E::n_fields; ++f) {
      const FieldInfo& field = plan.fields()[f];
      layout.first_node[f + 1] = field.first_node + field.n_nodes;
      layout.first_dof[f + 1] = field.first_dof + field.n_nodes * field.n_components;
    }
    for (int cell = 0; cell < E::n_cells; ++cell) {
      tables[cell] = cell_tables<E::dim, T>(plan, cell);
      if constexpr (E::has_piola) add_vector_tables(plan, cell, tables[cell]);
    }
  }

  [[nodiscard]] CEMENTITE_INLINE int nodes_per_item() const {
    return layout.first_node[E::n_fields];
  }

  template <class = E>
  [[nodiscard]] CEMENTITE_INLINE CellContext<E> context(Index item) const {
    return {items.ids + item,
            items.nodes + GlobalIndex{item} * nodes_per_item(),
            items.first_dofs,
            E::on_facet ? items.sides[item] : 0,
            true,
            E::on_interface ? neighbors[item] : 0,
            E::on_interface ? neighbor_sides[item] : 0,
            layout,
            items.derivatives};
  }

  /// Geometry node n of cell 0 or 1, as CellTables::map takes it: node 0 is absolute, and the other
  /// nodes are relative to node 0.
  [[nodiscard]] CEMENTITE_INLINE Vec<E::dim> node(const CellContext<E>& context, int cell,
                                                  int n) const {
    const Index* nodes = grid.nodes(cell == 0 ? *context.id : context.neighbor);
    const double* first = grid.coordinates + GlobalIndex{nodes[0]} * E::dim;
    const double* own = grid.coordinates + GlobalIndex{nodes[n]} * E::dim;
    Vec<E::dim> x{};
    CEMENTITE_UNROLL
    for (int d = 0; d < E::dim; ++d) x[d] = own[d] - (n == 0 ? 0 : first[d]);
    return x;
  }

  [[nodiscard]] CEMENTITE_INLINE static int side(const CellContext<E>& context, int cell) {
    return cell == 0 ? context.side : context.neighbor_side;
  }

  [[nodiscard]] CEMENTITE_INLINE int table_row(const CellContext<E>& context, int q,
                                               int cell) const {
    return side(context, cell) * n_points + q;
  }

  /// Maps quadrature point q of cell 0 or 1.
  [[nodiscard]] CEMENTITE_INLINE PointGeometry<E::dim, T> map(const CellContext<E>& context,
                                                              const Vec<E::dim>* nodes, int q,
                                                              int cell) const {
    return tables[cell].template map<E::on_facet>(nodes, table_row(context, q, cell),
                                                  side(context, cell), q);
  }

  [[nodiscard]] CEMENTITE_INLINE TableRow<E::dim, T> functions(const CellContext<E>& context, int q,
                                                               int cell) const {
    return tables[cell].functions + table_row(context, q, cell);
  }

  [[nodiscard]] CEMENTITE_INLINE VectorRow<E::dim, T> vectors(const CellContext<E>& context, int q,
                                                              int cell) const {
    return {tables[cell].vectors + table_row(context, q, cell), tables[cell].oriented_nodes,
            orientations[cell == 0 ? *context.id : context.neighbor]};
  }

  /// The geometry nodes of an item's cells, on the stack. With `Cached`, there is also room for the
  /// mapped shape functions at one point.
  template <class, bool Cached = false>
  struct Nodes {
    Vec<E::dim> of[E::n_cells][most_geometry_nodes];
    mutable Vec<E::dim, T> gradients[E::n_cells][Cached ? E::max_nodes : 1];
    mutable VectorJet<E::dim, T> jets[E::n_cells][Cached && E::has_piola ? E::max_nodes : 1];

    CEMENTITE_INLINE Nodes(const TabulatedItems& items, const CellContext<E>& context) {
      CEMENTITE_UNROLL
      for (int cell = 0; cell < E::n_cells; ++cell) {
        const int count = items.tables[cell].n_geometry_nodes;
        for (int n = 0; n < count; ++n) of[cell][n] = items.node(context, cell, n);
      }
    }
  };

  /// Quadrature points that a lane maps on demand, one at a time.
  template <bool Cached>
  struct Points {
    using Source = std::conditional_t<E::has_piola, PiolaSource<E, Cached>,
                                      TabulatedSource<E::dim, T, Cached>>;

    const TabulatedItems* items;
    CellContext<E> context;
    const Nodes<E, Cached>* nodes;
    mutable int cached_points[E::n_cells] = {};

    [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T>* cache(int cell) const {
      return nodes->gradients[cell];
    }
    [[nodiscard]] CEMENTITE_INLINE VectorJet<E::dim, T>* vector_cache(int cell) const {
      return nodes->jets[cell];
    }
    [[nodiscard]] CEMENTITE_INLINE VectorRow<E::dim, T> vector_row(int q, int cell) const {
      return items->vectors(context, q, cell);
    }
    [[nodiscard]] CEMENTITE_INLINE int size() const { return items->n_points; }
    [[nodiscard]] CEMENTITE_INLINE int n_nodes() const { return items->nodes_per_item(); }
    [[nodiscard]] CEMENTITE_INLINE PointGeometry<E::dim, T> geometry(int q, int cell) const {
      return items->map(context, nodes->of[cell], q, cell);
    }
    [[nodiscard]] CEMENTITE_INLINE TableRow<E::dim, T> row(int q, int cell) const {
      return items->functions(context, q, cell);
    }
  };

  template <bool WholeMatrix, bool Cached = false>
  using WholeCell = CellView<E, Points<Cached>, WholeLoops<WholeMatrix>>;

  template <bool WholeMatrix, bool Cached>
  [[nodiscard]] CEMENTITE_INLINE WholeCell<WholeMatrix, Cached> whole_cell(
      const CellContext<E>& context, const Nodes<E, Cached>& nodes) const {
    return {context, {this, context, &nodes}};
  }
};

/// The ItemsView of an IsoparametricElement, which has a constant number of nodes but tabulated
/// shape functions.
template <class E>
struct IsoparametricItems : ItemsView {
  CellTables<E::dim, typename E::Scalar> tables;
  int n_points;

  explicit IsoparametricItems(AssemblyPlan& plan)
      : ItemsView(plan.items()),
        tables(cell_tables<E::dim, typename E::Scalar>(plan, 0)),
        n_points(static_cast<int>(plan.points().size())) {}

  template <bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE CellView<E, typename E::Points, WholeLoops<WholeMatrix>>
  whole_cell(const CellContext<E>& context, const LoadedNodes<E>& loaded) const {
    auto points = loaded.points(context);
    CEMENTITE_UNROLL
    for (int n = 1; n < E::n_nodes; ++n) points[n] -= points[0];
    return {context, {tables, n_points, points}};
  }
};

/// The ItemsView of a WhitneyElement, for PatchKernel.
template <class T>
struct WhitneyItems : IsoparametricItems<WhitneyElement<T>> {
  using E = WhitneyElement<T>;
  using IsoparametricItems<E>::IsoparametricItems;

  const Orientations* orientations = nullptr;  ///< [item]

  template <class>
  [[nodiscard]] CEMENTITE_INLINE CellContext<E> context(Index item) const {
    CellContext<E> result = ItemsView::context<E>(item);
    result.orientations = orientations[item];
    return result;
  }

  template <bool WholeMatrix>
  [[nodiscard]] CEMENTITE_INLINE CellView<E, typename E::Points, WholeLoops<WholeMatrix>>
  whole_cell(const CellContext<E>& context, const LoadedNodes<E>& loaded) const {
    return {context, {this->tables, this->n_points, loaded.points(context), context.orientations}};
  }
};

/// The view of a plan's items that suits element E.
template <class E>
auto items_of(AssemblyPlan& plan) {
  if constexpr (E::tabulated) {
    return TabulatedItems<E>(plan);
  } else if constexpr (std::is_same_v<E, WhitneyElement<typename E::Scalar>>) {
    return WhitneyItems<typename E::Scalar>(plan);
  } else if constexpr (requires { typename E::Points; }) {
    return IsoparametricItems<E>(plan);
  } else {
    return plan.items();
  }
}

template <class E>
using ItemsOf = decltype(items_of<E>(std::declval<AssemblyPlan&>()));

}  // namespace cementite::detail
