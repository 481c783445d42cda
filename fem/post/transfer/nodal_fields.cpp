// Interpolates an old nodal field at the new nodes.

#include "cementite/fem/post/transfer/fields.hpp"

namespace cementite::detail {
namespace {

// A thread for each new node.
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
          [&](Index source, const Vec<3>& y) { add_value(1, source, y, sum); });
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

}  // namespace

void interpolate_nodes(CellLinks& links, const HandlerField& from, const SourceField& old,
                       const HandlerField& to, double* new_u) {
  const Family family = to.info.family;
  const DeviceBases old_bases(from.dofs.grid(), family, from.info.order);
  const DeviceBases new_bases(to.dofs.grid(), family, to.info.order);
  const bool same_order = from.info.order == to.info.order;
  const bool on_vertices = same_order && to.info.order == 1 &&
                           (family == Family::lagrange || family == Family::discontinuous_lagrange);
  for_each(links.space(), "Cementite::transfer::nodes", numbering(to.dofs).n_owned_nodes,
           InterpolateNodes{links.view(), old, columns_of(to), old_bases.views(), new_bases.views(),
                            to.info.order == 0 ? links.volume_shares() : nullptr, same_order,
                            on_vertices, new_u});
  links.space().fence();  // the kernel reads the tables
}

}  // namespace cementite::detail
