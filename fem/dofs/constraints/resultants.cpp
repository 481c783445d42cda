// Sums forces over sets of nodes and over Dirichlet conditions, on the device. The order in which
// Kokkos adds depends only on the size and the device, so the sums are repeatable.

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite {
namespace detail {
namespace {

constexpr const char* resultant_label = "Cementite::resultant";

// Each component of each Dirichlet condition is a *support*, with a number from 0.
constexpr Index no_support = -1;

// Adds the force on one component of a node. If there are `supports`, only those of one count.
template <class T>
struct ForceAtNode {
  const Index* nodes;
  const Index* first_dofs;
  int component;
  const T* forces;
  const Index* supports = nullptr;  // [dof]
  Index support = no_support;

  KOKKOS_FUNCTION void operator()(GlobalIndex k, double& sum) const {
    const Index dof = first_dofs[nodes[k]] + component;
    if (supports == nullptr || supports[dof] == support) sum += forces[dof];
  }
};

// Adds the force that a dependent dof passes on to the masters that one support prescribes.
template <class T>
struct ForcePassedOn {
  DependentDofs dependent;
  const T* forces;
  FetchedValues<Index> supports;
  Index support;

  KOKKOS_FUNCTION void operator()(GlobalIndex k, double& sum) const {
    for (Index at = dependent.offsets[k]; at < dependent.offsets[k + 1]; ++at) {
      const AffineTerm source = dependent.sources[at];
      if (source.dof >= dependent.first_constant || supports[source.dof] != support) continue;
      sum += source.weight * forces[dependent.dofs[k]];
    }
  }
};

template <class Term>
double sum_of_terms(const ExecutionSpace& space, std::size_t size, const Term& term) {
  double sum = 0;
  if (size == 0) return sum;
  const auto n = static_cast<GlobalIndex>(size);
  CEMENTITE_GUARD_LAUNCH(space, n);
  Kokkos::parallel_reduce(resultant_label, Range(space, 0, n), term, sum);
  return sum;
}

// Returns the support that prescribes each owned dof: the last one, unless the dof is dependent.
DeviceArray<Index> supports_by_dof(const DofHandlerBase& dofs,
                                   const std::vector<PrescribedDofs>& conditions,
                                   const DependentDofs& dependent) {
  const ExecutionSpace& space = dofs.context().space();
  const auto supports =
      allocate_filled<Index>(space, resultant_label, dofs.map()->n_owned(), no_support);
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  Index support = 0;
  for (const PrescribedDofs& condition : conditions) {
    const Index* nodes = condition.values.nodes.data();
    for (const int component : condition.values.components) {
      for_each(
          space, resultant_label, static_cast<GlobalIndex>(condition.values.nodes.size()),
          KOKKOS_LAMBDA(GlobalIndex k) { supports(first_dofs[nodes[k]] + component) = support; });
      ++support;
    }
  }
  const Index* tied = dependent.dofs;
  for_each(
      space, resultant_label, dependent.count,
      KOKKOS_LAMBDA(GlobalIndex k) { supports(tied[k]) = no_support; });
  return supports;
}

}  // namespace
}  // namespace detail

template <class T>
std::vector<double> resultant(const DofHandlerBase& dofs, const std::string& field,
                              const detail::SetNames& sets, const Vector<T>& forces) {
  detail::require_same_map(dofs.map(), forces.map(), "the field and the forces");
  const detail::FieldNodes of_field(dofs, field, "the resultant of");
  of_field.require_nodal();
  const DeviceArray<Index> nodes = of_field.on_sets(sets.names);
  const Index* first_dofs = detail::numbering(dofs).first_dofs.data();
  DeviceArray<T> values = forces.values();
  if (detail::has_hanging_dofs(dofs)) {
    values = detail::clone(dofs.context().space(), values);
    detail::condense_hanging(dofs, values);
  }
  std::vector<double> sums(of_field.field().n_components);
  for (int c = 0; c < std::ssize(sums); ++c) {
    sums[c] =
        detail::sum_of_terms(dofs.context().space(), nodes.size(),
                             detail::ForceAtNode<T>{nodes.data(), first_dofs, c, values.data()});
  }
  dofs.map()->communicator().sum(sums);
  return sums;
}

template <class T>
std::vector<std::vector<double>> resultants(const ConstraintHandler& constraints,
                                            const Vector<T>& forces) {
  const DofHandlerBase& dofs = constraints.dof_handler();
  detail::require_same_map(dofs.map(), forces.map(), "the constraints and the forces");
  const ExecutionSpace& space = dofs.context().space();
  const detail::ConstraintSnapshot snapshot(constraints);
  const auto& conditions = detail::ConstraintAccess::dirichlet(constraints);
  const auto dependent =
      snapshot.resolved ? snapshot.resolved->dependent() : detail::DependentDofs{};
  const DeviceArray<Index> supports = detail::supports_by_dof(dofs, conditions, dependent);
  const auto of_masters = snapshot.fetch<Index>(supports.data());
  const Index* first_dofs = detail::numbering(dofs).first_dofs.data();
  const T* values = forces.values().data();

  std::vector<std::vector<double>> result;
  Index support = 0;
  for (const detail::PrescribedDofs& condition : conditions) {
    const DeviceArray<Index>& nodes = condition.values.nodes;
    std::vector<double>& sums = result.emplace_back(condition.field.field().n_components);
    for (const int c : condition.values.components) {
      const detail::ForceAtNode<T> own{nodes.data(), first_dofs,      c,
                                       values,       supports.data(), support};
      const detail::ForcePassedOn<T> passed{dependent, values, of_masters, support};
      sums[c] = detail::sum_of_terms(space, nodes.size(), own) +
                detail::sum_of_terms(space, dependent.count, passed);
      ++support;
    }
    dofs.map()->communicator().sum(sums);
    if (detail::is_piola(condition.field.field())) sums.clear();
  }
  space.fence();  // a part without nodes has not waited for the kernels that write `supports`
  return result;
}

#define CEMENTITE_INSTANTIATE(T)                                                     \
  template std::vector<double> resultant(const DofHandlerBase&, const std::string&,  \
                                         const detail::SetNames&, const Vector<T>&); \
  template std::vector<std::vector<double>> resultants(const ConstraintHandler&, const Vector<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite
