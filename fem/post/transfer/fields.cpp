// Interpolates an old field at the new nodes, or takes its moments over the new edges, faces and
// cells. Both are done in reference coordinates, where a child's map into its parent is affine even
// if the cells are curved.

#include "cementite/fem/post/transfer/fields.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/moments/moment_rules.hpp"
#include "cementite/fem/post/detail/piola_field.hpp"

namespace cementite::detail {
namespace {

// The nodes of one field in each cell.
struct FieldColumns {
  const Index* cell_positions;
  const Index* cell_nodes;
  const Index* first_dofs;
  const Index* first_entries;
  const Orientations* orientations;  // null for nodal fields
  int nodes_per_cell, first_node, n_nodes, n_components;

  [[nodiscard]] CEMENTITE_INLINE const Index* nodes(Index cell) const {
    return cell_nodes + GlobalIndex{cell_positions[cell]} * nodes_per_cell + first_node;
  }

  // The first cell that has a node, and the node's number in this field there, or -1 if the node
  // belongs to another field.
  [[nodiscard]] CEMENTITE_INLINE Index cell(Index node) const {
    return first_entries[node] / nodes_per_cell;
  }
  [[nodiscard]] CEMENTITE_INLINE int local(Index node) const {
    const int n = first_entries[node] % nodes_per_cell - first_node;
    return n >= 0 && n < n_nodes ? n : -1;
  }
};

FieldColumns columns_of(const HandlerField& field) {
  const Numbering& nodes = numbering(field.dofs);
  return {nodes.cell_positions.data(),
          nodes.cell_nodes.data(),
          nodes.first_dofs.data(),
          nodes.first_entries.data(),
          is_piola(field.info) ? nodes.orientations.data() : nullptr,
          nodes.nodes_per_cell,
          field.info.first_node,
          field.info.n_nodes,
          field.info.n_components};
}

// The old field in each source. This part's own cells are read in place. The row of another part's
// cell has its orientations, or -1 if it lacks the field, and then its dofs.
struct SourceField {
  FieldColumns columns;
  const double* u;
  SourceRows<double> rows;

  [[nodiscard]] CEMENTITE_INLINE bool lives_in(Index source) const {
    return source < rows.n_owned ? columns.nodes(source)[0] != no_node : rows[source][0] >= 0;
  }
  [[nodiscard]] CEMENTITE_INLINE Orientations orientations(Index source) const {
    return source < rows.n_owned ? columns.orientations[source]
                                 : static_cast<Orientations>(rows[source][0]);
  }

  // The components at a local node.
  [[nodiscard]] CEMENTITE_INLINE const double* at(Index source, int n) const {
    return source < rows.n_owned ? u + columns.first_dofs[columns.nodes(source)[n]]
                                 : rows[source] + 1 + GlobalIndex{n} * columns.n_components;
  }
};

SourceField fetch_field(CellLinks& links, const HandlerField& field, const double* u) {
  const FieldColumns columns = columns_of(field);
  const Index n_owned = field.dofs.grid().n_owned_cells();
  if (field.dofs.context().communicator().size() == 1) return {columns, u, {.n_owned = n_owned}};
  const char* label = "Cementite::transfer::pack";
  const GlobalIndex width = 1 + columns.n_nodes * columns.n_components;
  const auto rows = allocate<double>(links.space(), label, n_owned * width);
  for_each(
      links.space(), label, n_owned * width, KOKKOS_LAMBDA(GlobalIndex k) {
        const auto cell = static_cast<Index>(k / width);
        const auto dof = static_cast<int>(k % width) - 1;
        const Index node = columns.nodes(cell)[max(dof, 0) / columns.n_components];
        if (node == no_node) {
          rows(k) = -1;
        } else if (dof < 0) {
          rows(k) = columns.orientations != nullptr ? columns.orientations[cell] : 0;
        } else {
          rows(k) = u[columns.first_dofs[node] + dof % columns.n_components];
        }
      });
  SourceRows<double> fetched = links.fetch<double>(rows.data(), width);
  links.space().fence();  // the exchange reads `rows`
  fetched.owned = nullptr;
  return {columns, u, fetched};
}

void require_sources(const CellLinksView& links, const SourceField& old, const HandlerField& to) {
  const GridBase& grid = to.dofs.grid();
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::transfer::check_sources";
  const FieldColumns columns = columns_of(to);
  const auto bad_cell = allocate_filled<Index>(space, label, 1, grid.n_cells());
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        if (columns.nodes(cell)[0] == no_node) return;
        for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
          if (!old.lives_in(links.link(k).source)) Kokkos::atomic_fetch_min(bad_cell.data(), cell);
        }
      });
  agree_on_errors(grid.context().communicator(), [&] {
    if (const Index cell = read(space, bad_cell, 0); cell < grid.n_cells()) {
      throw InputError(text("cannot transfer the field '", to.info.name, "' to ",
                            grid.describe_cell(cell), ", where the old field does not live; give ",
                            "the field the same cell set in both dof handlers"));
    }
  });
}

// The kernel for nodal fields, with a thread for each new node.
struct InterpolateNodes {
  CellLinksView links;
  SourceField old;
  FieldColumns columns;
  const BasisView* old_bases;
  const BasisView* new_bases;
  const double* volume_shares;  // only for piecewise constants
  bool same_order;
  bool on_vertices;  // whether both fields have the cells' vertices as their nodes
  double* u;

  KOKKOS_FUNCTION void operator()(Index node) const {
    const int local = columns.local(node);
    if (local < 0) return;
    const Index cell = columns.cell(node);
    const CellLink link = links.link(links.first(cell));
    const bool merged = links.is_merged(cell);
    double* sum = u + columns.first_dofs[node];
    if (!merged && link.descent == 0 && same_order) {
      add(1, link.source, local, sum);
    } else if (!merged && on_vertices) {
      const Subcell place = links.descents(link.descent);
      for (int w = 0; w < links.old_frame(link.source).n_vertices; ++w)
        add(place.weight(local, w), link.source, w, sum);
    } else if (merged && volume_shares != nullptr) {
      for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
        const Index source = links.link(k).source;
        const ShapeFrame& frame = links.old_frame(source);
        const Vec<3> centre = frame.point([&](int) { return 1.0 / frame.n_vertices; });
        add_value(volume_shares[k], source, centre, sum);
      }
    } else {
      const int count = links.for_each_source(
          cell, new_bases[links.grid.kind_number(cell)].point(local),
          [&](Index source, const AffineMap&, const Vec<3>& y) { add_value(1, source, y, sum); });
      for (int c = 0; c < columns.n_components; ++c) sum[c] /= count;
    }
  }

  CEMENTITE_INLINE void add(double weight, Index source, int n, double* sum) const {
    if (weight == 0) return;
    const double* values = old.at(source, n);
    for (int c = 0; c < columns.n_components; ++c) sum[c] += weight * values[c];
  }

  KOKKOS_INLINE_FUNCTION void add_value(double weight, Index source, const Vec<3>& y,
                                        double* sum) const {
    const BasisView& basis = old_bases[links.kind(source)];
    double terms[BasisView::max_size];
    for (int m = 0; m < basis.n_monomials; ++m) terms[m] = monomial_at(basis.monomials[m], y);
    for (int n = 0; n < basis.size; ++n) {
      const double* coefficients = basis.coefficients + GlobalIndex{n} * basis.n_monomials;
      double value = 0;
      for (int m = 0; m < basis.n_monomials; ++m) value += coefficients[m] * terms[m];
      // Without the rounding errors, a node on a facet depends only on the old nodes there.
      value = abs(value) < 1e-12 ? 0 : abs(value - 1) < 1e-12 ? 1 : value;
      add(weight * value, source, n, sum);
    }
  }
};

// The kernel for edge and face fields, with a thread for each new node.
struct TakeMoments {
  CellLinksView links;
  SourceField old;
  FieldColumns columns;
  const VectorBasisView* old_bases;
  MomentRulesView rules;
  bool same_order;
  double* u;

  KOKKOS_FUNCTION void operator()(Index node) const {
    const int local = columns.local(node);
    if (local < 0) return;
    const Index cell = columns.cell(node);
    const MomentRule& rule = rules.rule(node);
    const int orientation = rules.orientation(node);
    const CellLink link = links.link(links.first(cell));
    if (!links.is_merged(cell) && link.descent == 0 && same_order &&
        orientation == orientation_of(rule.oriented, old.orientations(link.source))) {
      u[columns.first_dofs[node]] = *old.at(link.source, local);
      return;
    }
    double moment = 0;
    for (int q = 0; q < rule.n_points; ++q) {
      const double* linear = rules.linear + GlobalIndex{8} * (rule.first_point + q);
      Vec<3> sum{};
      const int count = links.for_each_source(
          cell, links.new_frame(cell).point([&](int v) { return linear[v]; }),
          [&](Index source, const AffineMap& map, const Vec<3>& y) {
            const Vec<3> v = value(source, y);
            sum += rules.covariant ? dot(v, map.jacobian) : dot(adjugate(map.jacobian), v);
          });
      moment +=
          dot(rules.weights[rule.first_weight + orientation * rule.n_points + q], sum) / count;
    }
    u[columns.first_dofs[node]] = moment;
  }

  // The old field in the source's reference shape.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Vec<3> value(Index source, const Vec<3>& y) const {
    const VectorBasisView& basis = old_bases[links.kind(source)];
    const Orientations orientations = old.orientations(source);
    Vec<3> sum{};
    for (int m = 0; m < basis.n_monomials; ++m) {
      const double term = monomial_at(basis.monomials[m], y);
      for (int n = 0; n < basis.size; ++n) {
        const int f = function_of(basis.nodes[n], orientations);
        sum += (f < 0 ? -term : term) * *old.at(source, n) *
               basis.coefficients[abs(f) * basis.n_monomials + m];
      }
    }
    return sum;
  }
};

}  // namespace

void transfer_field(CellLinks& links, const HandlerField& from, const double* old_u,
                    const HandlerField& to, double* new_u) {
  const SourceField old = fetch_field(links, from, old_u);
  if (from.info.cell_set) require_sources(links.view(), old, to);
  const ExecutionSpace& space = links.space();
  const Index n_nodes = numbering(to.dofs).n_owned_nodes;
  const bool same_order = from.info.order == to.info.order;
  if (is_piola(to.info)) {
    const PiolaField field(from.dofs, from.info);
    const MomentRules rules(to.dofs, to.info);
    for_each(space, "Cementite::transfer::moments", n_nodes,
             TakeMoments{links.view(), old, columns_of(to), field.view().bases, rules.view(),
                         same_order, new_u});
    space.fence();  // the kernel reads the tables
    return;
  }
  const Family family = to.info.family;
  const DeviceBases old_bases(from.dofs.grid(), family, from.info.order);
  const DeviceBases new_bases(to.dofs.grid(), family, to.info.order);
  const bool on_vertices = same_order && to.info.order == 1 &&
                           (family == Family::lagrange || family == Family::discontinuous_lagrange);
  for_each(space, "Cementite::transfer::nodes", n_nodes,
           InterpolateNodes{links.view(), old, columns_of(to), old_bases.views(), new_bases.views(),
                            to.info.order == 0 ? links.volume_shares() : nullptr, same_order,
                            on_vertices, new_u});
  space.fence();  // the kernel reads the tables
}

}  // namespace cementite::detail
