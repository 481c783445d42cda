#pragma once

// The last stage of the adjoint method by itself, for drivers that solve for the solution and the
// adjoint vector in their own way. It needs no matrix.

#include "cementite/fem/adjoint/detail/contraction.hpp"
#include "cementite/fem/adjoint/dirichlet_parameter.hpp"
#include "cementite/fem/adjoint/shape_parameter.hpp"

namespace cementite {

namespace detail {

template <class Parameter>
inline constexpr Reach reach_of = Reach::fields;

template <class Value>
inline constexpr Reach reach_of<NumberParameter<Value>> = Reach::cells;

template <class Value>
inline constexpr Reach reach_of<CellParameter<Value>> = Reach::cells;

template <>
inline constexpr Reach reach_of<ShapeParameter> = Reach::coordinates;

template <class Parameter>
inline constexpr bool is_cell_parameter = false;

template <class Value>
inline constexpr bool is_cell_parameter<CellParameter<Value>> = true;

/// Throws an InputError unless a routine with these leases can be differentiated by the parameter,
/// and reads it.
void check_reads(const DofHandlerBase& dofs, const std::vector<const Lease*>& leases,
                 const ParameterState& parameter);

template <Form Kind, class Dofs, class Rule, Domain D, class Function, class Parameter>
auto gradient_of_term(const BasicAssembler<Dofs, Rule, D>& assembler, const Function& function,
                      const VectorView<const double>& u, const VectorView<const double>& adjoint,
                      const Parameter& parameter) {
  static_assert(!std::is_same_v<Parameter, DirichletParameter>,
                "no term reads prescribed values; use a ReducedFunctional");
  const auto& state = *SubjectAccess::state(parameter);
  const DofHandlerBase& dofs = assembler.dof_handler();
  check_reads(dofs, leases_copied_by([&] { static_cast<void>(Function(function)); }), state);
  Seed seed = state.seed();
  if constexpr (is_cell_parameter<Parameter>) {
    decltype(state.values) result(dofs.grid());
    seed.sums = state.numbers_of(result.view());
    contract_term<Kind, Reach::cells>(assembler, function, u, adjoint, seed);
    result.update_ghosts();
    return result;
  } else {
    const DeviceArray<double> sums = allocate_sums(dofs.grid(), seed.width);
    seed.sums = sums.data();
    contract_term<Kind, reach_of<Parameter>>(assembler, function, u, adjoint, seed);
    const auto entries = allocate<double>(dofs.context().space(), sums.label(), state.n_entries());
    state.collect(sums, entries.data());
    return SubjectAccess::values_from(parameter, entries.data());
  }
}

}  // namespace detail

/// Returns the derivative of dot(adjoint, r) by a parameter, where r is the residual that the
/// assembler makes of `from_energy(energy, u)`. The result has the type of the parameter's values.
/// Collective. Throws an InputError if the energy does not read the parameter, or holds a plain
/// view of its values.
template <class Dofs, class Rule, detail::Domain D, class Energy, class Parameter>
[[nodiscard]] auto parameter_gradient(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                                      const detail::EnergyRoutine<Energy, double>& routine,
                                      const Vector<double>& adjoint, const Parameter& parameter) {
  return detail::gradient_of_term<detail::Form::energy>(assembler, routine.energy, routine.u,
                                                        adjoint.view(), parameter);
}

/// The same for `from_residual(residual, u)`.
template <class Dofs, class Rule, detail::Domain D, class Residual, class Parameter>
[[nodiscard]] auto parameter_gradient(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                                      const detail::ResidualRoutine<Residual, double>& routine,
                                      const Vector<double>& adjoint, const Parameter& parameter) {
  return detail::gradient_of_term<detail::Form::residual>(assembler, routine.residual, routine.u,
                                                          adjoint.view(), parameter);
}

/// The derivative of the integral of `integrand_of(function, u)`, with u held fixed.
template <class Dofs, class Rule, detail::Domain D, class Function, class Parameter>
[[nodiscard]] auto parameter_gradient(const detail::BasicAssembler<Dofs, Rule, D>& assembler,
                                      const detail::SolutionIntegrand<Function, double>& integrand,
                                      const Parameter& parameter) {
  return detail::gradient_of_term<detail::Form::integrand>(assembler, integrand.function,
                                                           integrand.u, integrand.u, parameter);
}

}  // namespace cementite
