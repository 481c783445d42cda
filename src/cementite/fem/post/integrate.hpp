#pragma once

// Integrals of a function of a cell and one of its quadrature points:
//
//   template <class Cell, class Point>
//   KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const;
//
// The library multiplies by dV. The work is done in double, and gives the same bits on every run.

#include <string>
#include <vector>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/fem/assembly/assembler.hpp"

namespace cementite {
namespace detail {

template <Number S>
CEMENTITE_INLINE Vec<1> in_double(S value) {
  return {static_cast<double>(value)};
}

template <int N, Number S>
CEMENTITE_INLINE Vec<N> in_double(const Vec<N, S>& value) {
  return convert<double>(value);
}

template <class E, class Integrand>
struct IntegralKernel {
  using Cell = WholeCell<E, true>;
  using Value = decltype(in_double(std::declval<const Integrand&>()(
      std::declval<const Cell&>(), *std::declval<const Cell&>().quadrature_points())));
  static constexpr int width = sizeof(Value) / sizeof(double);

  Integrand integrand;
  ItemsView items;
  FailureView failure;
  bool average;
  double* results;

  KOKKOS_FUNCTION void operator()(GlobalIndex item) const {
    const Cell cell = items.whole_cell<true>(items.place<E>(static_cast<Index>(item)));
    Value sum{};
    double measure = 0;
    for (const auto& qp : cell.quadrature_points()) {
      sum += in_double(integrand(cell, qp)) * qp.dV();
      measure += qp.dV();
    }
    failure.check(cell);
    for (int c = 0; c < width; ++c) results[item * width + c] = average ? sum[c] / measure : sum[c];
  }
};

/// [item][component].
template <class Rule, bool OnFacet, bool Scalar, class Dofs, class Integrand>
DeviceArray<double> item_integrals(const Dofs& dofs, Plan& plan, const Integrand& integrand,
                                   bool average) {
  DeviceArray<double> results;
  visit(dofs.grid(), [&](auto cell) {
    using Kernel =
        IntegralKernel<ElementOf<Dofs, decltype(cell), Rule, double, OnFacet>, Integrand>;
    static_assert(!Scalar || Kernel::width == 1,
                  "integrate takes an integrand that gives a number");
    results = allocate<double>(plan.space(), "Cementite::integrate::results",
                               GlobalIndex{plan.n_items()} * Kernel::width);
    for_each(plan.space(), "Cementite::integrate", plan.n_items(),
             Kernel{integrand, plan.items(), plan.failure(), average, results.data()});
  });
  plan.throw_failure();
  return results;
}

/// The sum over all parts.
double total(const Context& context, const DeviceArray<double>& values);

template <class Rule, bool OnFacet, class Dofs, class Integrand>
double integral(const Dofs& dofs, Plan plan, const Integrand& integrand) {
  return total(dofs.context(), item_integrals<Rule, OnFacet, true>(dofs, plan, integrand, false));
}

}  // namespace detail

/// Over all cells.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
double integrate(const Dofs& dofs, const Integrand& integrand, Rule = {}) {
  return detail::integral<Rule, false>(dofs, detail::Plan(dofs), integrand);
}

/// Over a cell set.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
double integrate(const Dofs& dofs, const std::vector<Index>& cells, const Integrand& integrand,
                 Rule = {}) {
  return detail::integral<Rule, false>(dofs, detail::Plan(dofs, cells), integrand);
}

/// Over a facet set.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
double integrate(const Dofs& dofs, const std::vector<FacetIndex>& facets,
                 const Integrand& integrand, Rule = {}) {
  return detail::integral<Rule, true>(dofs, detail::Plan(dofs, facets), integrand);
}

/// The mean over each cell of an integrand that gives a number or a Vec, on the host:
/// [cell][component].
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
std::vector<double> cell_averages(const Dofs& dofs, const Integrand& integrand, Rule = {}) {
  detail::Plan plan(dofs);
  return plan.in_user_order(
      detail::item_integrals<Rule, false, false>(dofs, plan, integrand, true));
}

}  // namespace cementite
