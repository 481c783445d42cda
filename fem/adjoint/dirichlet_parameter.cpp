// Gives a Dirichlet condition a table of values, and takes derivatives by dofs back to that table.

#include "cementite/fem/adjoint/dirichlet_parameter.hpp"

#include "cementite/fem/adjoint/detail/keyed_sums.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr const char* dirichlet_label = "Cementite::DirichletParameter";

// [node][component]
DeviceArray<Index> list_dofs(const DofHandlerBase& dofs, const NodalValues& values) {
  const ExecutionSpace& space = dofs.context().space();
  const Index n_nodes = values.nodes.extent_int(0);
  const auto width = static_cast<int>(values.components.size());
  const auto list = allocate<Index>(space, dirichlet_label, GlobalIndex{n_nodes} * width);
  const Index *nodes = values.nodes.data(), *first_dofs = numbering(dofs).first_dofs.data();
  for (int k = 0; k < width; ++k) {
    const int component = values.components[k];
    for_each(
        space, dirichlet_label, n_nodes,
        KOKKOS_LAMBDA(GlobalIndex i) { list(i * width + k) = first_dofs[nodes[i]] + component; });
  }
  return list;
}

void zero_at(const ExecutionSpace& space, const Index* dofs, Index count, double* values) {
  for_each(
      space, dirichlet_label, count, KOKKOS_LAMBDA(GlobalIndex k) { values[dofs[k]] = 0; });
}

// Moves the derivative by each dependent dof to its prescribed masters, with their weights.
void pass_to_masters(const ResolvedConstraints& resolved, Vector<double>& slopes) {
  const Context& context = slopes.context();
  const ExecutionSpace& space = context.space();
  const DependentDofs dependent = resolved.dependent();
  const IndexMap& remote = resolved.remote_map();
  const Index n_owned = slopes.size(), n_local = slopes.map()->n_local();
  const Index n_targets = remote.n_local();
  const DeviceArray<Index> offsets(const_cast<Index*>(dependent.offsets), dependent.count + 1);
  const Index n_terms = dependent.count == 0 ? 0 : read(space, offsets, dependent.count);

  PairSorter pairs(space, n_terms);
  std::uint32_t* keys = pairs.keys().data();
  Index* places = pairs.values().data();
  const auto terms = allocate<double>(space, dirichlet_label, n_terms);
  double* values = slopes.view().data;
  for_each(
      space, dirichlet_label, dependent.count, KOKKOS_LAMBDA(GlobalIndex k) {
        for (Index at = dependent.offsets[k]; at < dependent.offsets[k + 1]; ++at) {
          const Index source = dependent.sources[at].dof;
          keys[at] = source >= dependent.first_constant ? n_targets
                     : source < n_local                 ? source
                                                        : n_owned + source - n_local;
          places[at] = at;
          terms(at) = dependent.sources[at].weight * values[dependent.dofs[k]];
        }
      });
  const auto passed = allocate_filled<double>(space, dirichlet_label, n_targets);
  KeyedSums(context, pairs, n_targets).add(terms.data(), passed.data());
  remote.accumulate(passed);
  for_each(
      space, dirichlet_label, n_owned, KOKKOS_LAMBDA(GlobalIndex i) { values[i] += passed(i); });
  zero_at(space, dependent.dofs, dependent.count, values);
}

}  // namespace

DirichletState::DirichletState(const ConstraintHandler& handler, const Dirichlet& condition)
    : constraints(handler), number_(ConstraintAccess::dirichlet(handler).size()) {
  if (ConstraintAccess::takes_time(condition)) {
    throw InputError("prescribed values that are a parameter cannot be a function of time");
  }
  constraints.add(condition);
  const DofHandlerBase& dofs = constraints.dof_handler();
  const NodalValues& values = ConstraintAccess::dirichlet(constraints).back().values;
  dofs_ = list_dofs(dofs, values);
  allocate_own(dofs.context(), dofs_.extent_int(0));
  Vector<double> given(dofs.map());
  values.write(dofs, given.view().data, nullptr);
  take_from(given, own.data());
}

void DirichletState::take_from(const Vector<double>& u, double* entries) const {
  require_same_map(constraints.dof_handler().map(), u.map(), "the constraints and the new values");
  for_each(u.context().space(), dirichlet_label, n_entries(),
           TakeRows<double>{entries, u.values().data(), dofs_.data(), 1});
}

Vector<double> DirichletState::as_vector(const double* entries) const {
  Vector<double> result(constraints.dof_handler().map());
  double* values = result.view().data;
  const Index* dofs = dofs_.data();
  for_each(
      result.context().space(), dirichlet_label, n_entries(),
      KOKKOS_LAMBDA(GlobalIndex k) { values[dofs[k]] = entries[k]; });
  return result;
}

void DirichletState::read(double* entries) const {
  copy_numbers(constraints.dof_handler().context(), entries, own.data(), n_entries());
}

void DirichletState::write(const double* entries) {
  copy_numbers(constraints.dof_handler().context(), own.data(), entries, n_entries());
  ConstraintAccess::set_table(constraints, number_, own);
}

void DirichletState::collect(const DeviceArray<double>& sums, double* entries) const {
  const DofHandlerBase& dofs = constraints.dof_handler();
  Vector<double> slopes(dofs.map());
  copy_numbers(dofs.context(), slopes.view().data, sums.data(), slopes.size());
  if (const auto resolved = ConstraintAccess::resolved(constraints)) {
    pass_to_masters(*resolved, slopes);
  }
  // A later condition wins where it overlaps.
  const auto& conditions = ConstraintAccess::dirichlet(constraints);
  for (std::size_t k = number_ + 1; k < conditions.size(); ++k) {
    const DeviceArray<Index> lost = list_dofs(dofs, conditions[k].values);
    zero_at(dofs.context().space(), lost.data(), lost.extent_int(0), slopes.view().data);
  }
  take_from(slopes, entries);
}

}  // namespace detail

void DirichletParameter::set(const Vector<double>& u) {
  if (!std::isfinite(norm(u))) throw InputError("the new prescribed values hold NaN or infinity");
  const auto entries = detail::clone(u.context().space(), state_->own);
  state_->take_from(u, entries.data());
  state_->write(entries.data());
}

}  // namespace cementite
