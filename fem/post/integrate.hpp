#pragma once

// Integrals and cell averages of an *integrand*, which is a function of a cell and one of its
// quadrature points:
//
//   template <class Cell, class Point>
//   KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const;
//
// The integrand returns a number, a Vec, a Tensor or a SymmetricTensor, and the library multiplies
// by dV. The work is done in double, and gives the same bits on every run. The calls are
// collective. They throw an InputError if a cell is inverted, a listed cell or facet does not
// exist, or a view in the integrand does not match the dof handler.

#include <cstring>
#include <vector>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/symmetric_tensor.hpp"
#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/routine/calls.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/linalg/products/totals.hpp"
#include "cementite/fem/post/value_kind.hpp"

namespace cementite {
namespace detail {

template <Number S>
CEMENTITE_INLINE double in_double(S value) {
  return static_cast<double>(value);
}

template <int N, Number S>
CEMENTITE_INLINE Vec<N> in_double(const Vec<N, S>& value) {
  return precision_cast<double>(value);
}

template <int M, int N>
CEMENTITE_INLINE Tensor<M, N> in_double(const Tensor<M, N>& value) {
  return value;
}

template <int N>
CEMENTITE_INLINE SymmetricTensor<N> in_double(const SymmetricTensor<N>& value) {
  return value;
}

/// `Type` is the type of an integrand's integral.
template <class Dofs, Domain D, class Integrand>
struct IntegralOf {
  using E = typename Elements<Dofs, DefaultQuadrature, double, D>::Tabulated;
  using Cell = typename TabulatedItems<E>::template WholeCell<true>;
  using Type = decltype(in_double(
      call_integrand(std::declval<const Integrand&>(), std::declval<const Cell&>(),
                     *std::declval<const Cell&>().quadrature_points())));
};

/// Writes the integral or the average over one item to that item's row of `results`.
template <class Value, class Integrand>
struct Integrate {
  static constexpr int width = Entries<Value>::size;

  Integrand integrand;
  bool average;
  Index n_owned_cells;
  double* results;

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, GlobalIndex origin) const {
    if (cell.id() >= n_owned_cells) return;
    Value sum{};
    double measure = 0;
    for (const auto& qp : cell.quadrature_points()) {
      sum += in_double(call_integrand(integrand, cell, qp)) * qp.dV();
      measure += qp.dV();
    }
    if (average) sum = sum / measure;
    *reinterpret_cast<Value*>(results + origin * width) = sum;
  }
};

/// The integral or the average over each item, as [origin][component] with `count` rows; see
/// AssemblyPlan::origins. The rows of ghost cells and of cells without dofs are 0.
template <Domain D, class Dofs, class Integrand, class Rule>
DeviceArray<double> item_integrals(const Dofs& dofs, const std::vector<Selection>& items,
                                   GlobalIndex count, const Integrand& integrand, const Rule& rule,
                                   bool average) {
  using Body = Integrate<typename IntegralOf<Dofs, D, Integrand>::Type, Integrand>;
  auto results = allocate_filled<double>(dofs.context().space(), "Cementite::integrate::results",
                                         count * Body::width);
  const Plans plans = make_plans(dofs, items, rule_points(rule));
  for_each_item<Dofs, Rule, D>(
      plans, "Cementite::integrate",
      Body{integrand, average, dofs.grid().n_owned_cells(), results.data()});
  return results;
}

template <Domain D, class Dofs, class Integrand, class Rule>
auto integral(const Dofs& dofs, const std::vector<Selection>& items, GlobalIndex count,
              const Integrand& integrand, const Rule& rule) {
  typename IntegralOf<Dofs, D, Integrand>::Type sum{};
  const auto sums =
      totals(dofs.context(), item_integrals<D>(dofs, items, count, integrand, rule, false),
             Entries<decltype(sum)>::size);
  std::memcpy(&sum, sums.data(), sizeof sum);
  return sum;
}

template <class Dofs, class Integrand, class Rule>
auto by_cell(const Dofs& dofs, const Integrand& integrand, const Rule& rule, bool average) {
  const auto values = item_integrals<Domain::cells>(
      dofs, select_all_cells(dofs), dofs.grid().n_cells(), integrand, rule, average);
  CellData<typename IntegralOf<Dofs, Domain::cells, Integrand>::Type> result(dofs.grid());
  const std::size_t bytes = values.size() * sizeof(double);
  copy_bytes(dofs.context().space(), CopyDirection::on_device, result.view().values, bytes,
             values.data(), bytes);
  result.update_ghosts();
  return result;
}

}  // namespace detail

/// Returns the integral over all cells that have dofs, summed over all parts.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
auto integrate(const Dofs& dofs, const Integrand& integrand, const Rule& rule = {}) {
  return detail::integral<detail::Domain::cells>(dofs, detail::select_all_cells(dofs),
                                                 dofs.grid().n_cells(), integrand, rule);
}

/// Returns the integral over a list of cells, such as a cell set.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
auto integrate(const Dofs& dofs, const std::vector<Index>& cells, const Integrand& integrand,
               const Rule& rule = {}) {
  return detail::integral<detail::Domain::cells>(dofs, detail::select_cells(dofs, cells),
                                                 std::ssize(cells), integrand, rule);
}

/// Returns the integral over a list of facets, such as a facet set.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
auto integrate(const Dofs& dofs, const std::vector<FacetIndex>& facets, const Integrand& integrand,
               const Rule& rule = {}) {
  return detail::integral<detail::Domain::facets>(dofs, detail::select_facets(dofs, facets),
                                                  std::ssize(facets), integrand, rule);
}

/// Returns the integrand's mean over each cell, as CellData. The mean is 0 in a cell that has no
/// dofs.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
auto average_by_cell(const Dofs& dofs, const Integrand& integrand, const Rule& rule = {}) {
  return detail::by_cell(dofs, integrand, rule, true);
}

/// Returns the integral over each cell in the same way.
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
auto integrate_by_cell(const Dofs& dofs, const Integrand& integrand, const Rule& rule = {}) {
  return detail::by_cell(dofs, integrand, rule, false);
}

/// Returns the means on the host, as [cell][component].
template <class Dofs, class Integrand, detail::IsRule Rule = DefaultQuadrature>
std::vector<double> cell_averages(const Dofs& dofs, const Integrand& integrand,
                                  const Rule& rule = {}) {
  return detail::flatten(average_by_cell(dofs, integrand, rule).to_host());
}

}  // namespace cementite
