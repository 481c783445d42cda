// The checks that all functionals share, and their parameters as vectors and lists.

#include "cementite/fem/adjoint/functional.hpp"

#include <list>

#include "cementite/fem/adjoint/detail/term.hpp"
#include "cementite/fem/adjoint/parameter_gradient.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/solvers/stepping/scoped_flag.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

Functional::Functional(const ConstraintHandler& constraints,
                       std::vector<std::shared_ptr<detail::ParameterState>> states)
    : constraints_(constraints), list_(constraints.dof_handler().context(), std::move(states)) {
  using detail::ConstraintAccess;
  int n_shapes = 0;
  for (const auto& state : list_.states) {
    state->check(constraints.dof_handler());
    if (state->seed().subject == detail::Variation::coordinates && ++n_shapes > 1) {
      throw InputError("the shape is named twice");
    }
    const auto* prescribed = dynamic_cast<const detail::DirichletState*>(state.get());
    if (prescribed != nullptr && &ConstraintAccess::history(prescribed->constraints) !=
                                     &ConstraintAccess::history(constraints)) {
      throw InputError("prescribed values belong to another constraint handler than the problem's");
    }
  }
}

void Functional::accept(const detail::Term& term) const {
  detail::require_same_map(constraints_.dof_handler().map(), term.dofs.map(),
                           "the constraints and a term's assembler");
}

void Functional::check_terms(const std::vector<const detail::Term*>& terms) const {
  std::vector<const detail::Lease*> leases;
  for (const detail::Term* term : terms)
    std::ranges::copy(term->leases(), std::back_inserter(leases));
  for (const auto& state : list_.states) {
    detail::check_reads(constraints_.dof_handler(), leases, *state);
  }
}

double Functional::checked_value(detail::Sensitivities* sums) {
  std::list<detail::ScopedFlag> flags;
  for (const auto& state : list_.states) {
    state->prepare();
    if (sums != nullptr) flags.emplace_back(state->is_differentiated);
  }
  const double result = evaluate(sums);
  if (std::isfinite(result)) return result;
  throw SolverError(detail::text("the functional's value is ", result, "; check its objectives"));
}

double Functional::value() { return checked_value(nullptr); }

FunctionalGradient Functional::gradient() {
  detail::Sensitivities sums(list_, constraints_.dof_handler());
  const double result = checked_value(&sums);
  Vector<double> entries = sums.collect();
  if (!std::isfinite(norm(entries))) {
    throw SolverError(
        "the gradient holds NaN or infinity; a term has no derivative here, as a root or a norm "
        "has "
        "none at 0");
  }
  return {result, std::move(entries), list_};
}

Vector<double> Functional::parameters() const {
  Vector<double> x(list_.map);
  for (const auto& state : list_.states) state->read(x.view().data + list_.offset_of(*state));
  return x;
}

void Functional::set_parameters(const Vector<double>& x) {
  detail::require_same_map(list_.map, x.map(), "the functional's parameters and their new values");
  if (!std::isfinite(norm(x))) throw InputError("the new parameters hold NaN or infinity");
  for (const auto& state : list_.states) state->write(x.values().data() + list_.offset_of(*state));
}

std::vector<double> Functional::listed(const Vector<double>& x) const {
  const std::vector<double> own = x.to_host();
  std::vector<double> all;
  for (const auto& state : list_.states) {
    const auto first = own.begin() + list_.offset_of(*state);
    std::ranges::copy(detail::gather_to_all(list_.map->communicator(),
                                            std::vector<double>(first, first + state->n_entries())),
                      std::back_inserter(all));
  }
  return all;
}

std::vector<double> Functional::parameter_list() const { return listed(parameters()); }

double Functional::operator()(const std::vector<double>& x, std::vector<double>& slopes) {
  if (std::ssize(x) != list_.map->n_global()) {
    throw InputError(detail::text("the list has ", x.size(), " numbers, but the parameters have ",
                                  list_.map->n_global()));
  }
  const Communicator& ranks = list_.map->communicator();
  std::vector<double> own;
  auto start = x.begin();
  for (const auto& state : list_.states) {
    const GlobalIndex count = state->n_entries();
    const auto first = start + ranks.sum_below(count);
    own.insert(own.end(), first, first + count);
    start += ranks.sum(count);
  }
  set_parameters(Vector<double>(list_.map, own));
  if (slopes.empty()) return value();
  const FunctionalGradient result = gradient();
  slopes = listed(result.entries);
  return result.value;
}

}  // namespace cementite
