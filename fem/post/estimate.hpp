#pragma once

// An estimate of the discretisation error by recovery, after Zienkiewicz and Zhu. A *flux* is an
// integrand, as in integrate.hpp, that holds first derivatives of the solution: a gradient, a heat
// flux or a stress. A smooth flux is fitted to it, and the difference stands for its error.

#include <concepts>
#include <optional>

#include "cementite/fem/post/l2_projector.hpp"

namespace cementite {

/// What a flux returns if its norm is the root of the integral of `weight` |value|² dV. The energy
/// norm of conduction has the gradient as its value, and the conductivity as its weight.
template <class Value>
struct Weighted {
  Value value;
  double weight;
};

template <class Value>
Weighted(Value, double) -> Weighted<Value>;

struct ErrorEstimate {
  /// The square of each cell's error, ghosts included. It is 0 in a cell that has no dofs.
  CellData<double> squared;

  double absolute = 0;   ///< the root of the sum of `squared` over the mesh
  double flux_norm = 0;  ///< the norm of the flux itself
  double relative = 0;   ///< absolute / sqrt(absolute² + flux_norm²), or 0 if both are 0

  /// Roughly the norm that a gradient gets from random errors of 1 in the nodal values. Times the
  /// accuracy of a solution, it is the level below which the figures above are noise.
  double noise_gain = 0;
};

namespace detail {

template <class Value>
CEMENTITE_INLINE Weighted<Value> as_weighted(const Value& value) {
  return {value, 1};
}

template <class Value>
CEMENTITE_INLINE Weighted<Value> as_weighted(const Weighted<Value>& value) {
  return value;
}

/// Component c of a flux, scaled so that the squares of all components add up to its squared norm.
template <class Value>
CEMENTITE_INLINE double flux_component(const Value& value, int c) {
  return Components<Value>::get(value, c);
}

template <int N, class T>
CEMENTITE_INLINE double flux_component(const SymmetricTensor<N, T>& value, int c) {
  return (c < N ? 1 : 1.4142135623730951) * value.components[c];
}

/// Fills a SampleTable with the weight times dV, and then the components of the flux.
template <class Flux>
struct TabulateFlux {
  SampleTable table;
  Flux integrand;

  template <class Cell>
  CEMENTITE_INLINE void operator()(const Cell& cell, GlobalIndex) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto flux = as_weighted(call_integrand(integrand, cell, qp));
      double* sample = table.at(cell.id(), qp.index());
      sample[0] = flux.weight * qp.dV();
      CEMENTITE_UNROLL
      for (int c = 0; c < Components<decltype(flux.value)>::count; ++c) {
        sample[1 + c] = flux_component(flux.value, c);
      }
    }
  }
};

/// The room for a flux's samples, and the plans that fill it.
struct FluxSamples {
  FluxSamples(const DofHandlerBase& dofs, int n_components);

  int degree;  ///< of the recovered flux
  Plans plans;
  DeviceArray<double> values;
  SampleTable table;
};

/// The points of FluxSamples at order 1, for compiled elements. Sampling is much of the work there.
struct LinearSampling {};

template <class L>
struct ResolvedRule<LinearSampling, L, false> : QuadratureRule<L::Cell::simplex ? 1 : 2> {};

template <class Dofs>
struct SamplingRule : std::type_identity<CustomQuadrature> {};

template <class G, int... N>
struct SamplingRule<DofHandler<G, Lagrange<1, N>...>> : std::type_identity<LinearSampling> {};

template <class Dofs, class Flux>
FluxSamples sample_flux(const Dofs& dofs, const Flux& flux) {
  using Result = typename IntegrandValue<Dofs, Flux>::Type;
  using Value = decltype(as_weighted(std::declval<Result>()).value);
  FluxSamples samples(dofs, Components<Value>::count);
  for_each_item<Dofs, typename SamplingRule<Dofs>::type, Domain::cells>(
      samples.plans, "Cementite::estimate_error::sample", TabulateFlux<Flux>{samples.table, flux});
  samples.plans = {};
  return samples;
}

/// `groups` numbers the cells' materials, as material_groups does.
ErrorEstimate estimate_from(const GridBase& grid, const FluxSamples& samples,
                            const std::optional<DeviceArray<Index>>& groups);

}  // namespace detail

/// Estimates the error of `flux(cell, qp)` in the L2 norm. The flux returns a number, a Vec, a
/// Tensor or a SymmetricTensor, or a Weighted one. Around each vertex, a polynomial of the fields'
/// highest order, or one more, is fitted to it by least squares, and the fits are blended linearly.
///
/// The true flux must be continuous. Within a triangle or a tetrahedron, the computed one counts as
/// a polynomial of one degree less than that order, so a coefficient that varies belongs in the
/// weight. A cell that touches no other gives nothing to compare, and all its flux counts as error.
///
/// The call is collective. Throws an InputError that names the cell if a value is not finite or a
/// weight is negative.
template <std::derived_from<DofHandlerBase> Dofs, class Flux>
[[nodiscard]] ErrorEstimate estimate_error(const Dofs& dofs, const Flux& flux) {
  return detail::estimate_from(dofs.grid(), detail::sample_flux(dofs, flux), std::nullopt);
}

/// Recovers the flux separately within each material, that is, each set of cells whose `materials`
/// are equal, so that its jumps between materials do not count as error. Throws an InputError if
/// the materials are on another grid.
template <std::derived_from<DofHandlerBase> Dofs, class Flux, std::equality_comparable Material>
[[nodiscard]] ErrorEstimate estimate_error(const Dofs& dofs, const Flux& flux,
                                           const CellData<Material>& materials) {
  if (!(materials.grid().unsplit() == dofs.grid().unsplit())) {
    throw InputError("the materials are on another grid than the dofs; make them from that grid");
  }
  return detail::estimate_from(dofs.grid(), detail::sample_flux(dofs, flux),
                               detail::material_groups(materials));
}

}  // namespace cementite
