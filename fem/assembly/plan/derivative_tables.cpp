// Tabulates the first and second derivatives of a plan's shape functions, for SecondOrderMap.

#include <algorithm>
#include <cstring>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {
namespace {

// The powers x^n, with their first and second derivatives.
struct Powers {
  static constexpr int most = 8;
  double of[most][3] = {};

  // With `reciprocal`, these are the powers of 1 / (1 - x), as a pyramid has them.
  explicit Powers(double x, bool reciprocal = false) {
    if (reciprocal) x = std::abs(1 - x) < 1e-14 ? 0 : 1 / (1 - x);
    of[0][0] = 1;
    for (int n = 1; n < most; ++n) {
      of[n][0] = of[n - 1][0] * x;
      of[n][1] = reciprocal ? n * of[n][0] * x : n * of[n - 1][0];
      of[n][2] = reciprocal ? (n + 1) * of[n][1] * x : n * of[n - 1][1];
    }
  }
};

void differentiate(const Basis& basis, const ReferencePoint& point, ReferenceDerivatives* to) {
  const Powers xs(point[0]), ys(point[1]), zs(point[2]), ws(point[2], true);
  const std::size_t n_terms = basis.monomials().size();
  for (std::size_t m = 0; m < n_terms; ++m) {
    const Monomial& term = basis.monomials()[m];
    const double *x = xs.of[term.a], *y = ys.of[term.b], *p = zs.of[term.c], *w = ws.of[term.d];
    const double z[] = {p[0] * w[0], p[1] * w[0] + p[0] * w[1],
                        p[2] * w[0] + 2 * p[1] * w[1] + p[0] * w[2]};
    const Vec<3> first{x[1] * y[0] * z[0], x[0] * y[1] * z[0], x[0] * y[0] * z[1]};
    const SymmetricTensor<3> second{{x[2] * y[0] * z[0], x[0] * y[2] * z[0], x[0] * y[0] * z[2],
                                     x[0] * y[1] * z[1], x[1] * y[0] * z[1], x[1] * y[1] * z[0]}};
    for (int n = 0; n < basis.size(); ++n) {
      const double coefficient = basis.coefficients()[n * n_terms + m];
      if (coefficient == 0) continue;
      to[n].first += coefficient * first;
      to[n].second += coefficient * second;
    }
  }
}

void append_rows(const AssemblyPlan& plan, int cell, std::vector<ReferenceDerivatives>& rows) {
  const CellKind kind = plan.block(cell).kind;
  for (const Side& side : plan.sides(cell)) {
    for (const ReferencePoint& point : points_on_side(kind.shape, side, plan.points())) {
      const std::size_t first = rows.size(), first_function = first + 1 + n_nodes(kind);
      rows.resize(first_function + plan.table().nodes_per_item);
      rows[first].first = {point[0], point[1], point[2]};
      differentiate(Basis::of(kind), point, &rows[first + 1]);
      for (std::size_t f = 0; f < plan.fields().size(); ++f) {
        const FieldInfo& field = plan.block(cell).fields[f];
        if (field.n_nodes == 0 || is_piola(field)) continue;
        const int node = plan.fields()[f].first_node + cell * plan.block().fields[f].n_nodes;
        differentiate(Basis::of(kind.shape, field.family, field.order), point,
                      &rows[first_function + node]);
      }
    }
  }
}

}  // namespace

DeviceArray<char> make_derivative_tables(const AssemblyPlan& plan) {
  const GridView grid = plan.dofs().grid().view();
  DerivativeTables head{grid.coordinates,
                        grid.cells,
                        grid.nodes_per_cell,
                        plan.dofs().grid().cell_dimension(),
                        static_cast<int>(plan.points().size()),
                        plan.table().nodes_per_item,
                        {},
                        {}};
  std::vector<ReferenceDerivatives> rows;
  std::size_t starts[2] = {};
  for (int cell = 0; cell < (plan.on_interface() ? 2 : 1); ++cell) {
    starts[cell] = rows.size();
    head.n_geometry_nodes[cell] = n_nodes(plan.block(cell).kind);
    append_rows(plan, cell, rows);
  }
  std::vector<char> bytes(sizeof head + rows.size() * sizeof(ReferenceDerivatives));
  auto tables =
      allocate<char>(plan.space(), "Cementite::AssemblyPlan::derivatives", std::ssize(bytes));
  for (int cell = 0; cell < 2; ++cell) {
    head.rows[cell] =
        reinterpret_cast<ReferenceDerivatives*>(tables.data() + sizeof head) + starts[cell];
  }
  std::memcpy(bytes.data(), static_cast<const void*>(&head), sizeof head);
  std::ranges::copy(std::as_bytes(std::span(rows)),
                    reinterpret_cast<std::byte*>(bytes.data() + sizeof head));
  copy_array(plan.space(), tables, HostSpan<const char>(bytes.data(), bytes.size()));
  plan.space().fence();  // the source is freed on return
  return tables;
}

}  // namespace cementite::detail
