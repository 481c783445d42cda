// The states of numbers and fields as parameters.

#include "cementite/fem/adjoint/parameters.hpp"

#include "cementite/fem/linalg/products/totals.hpp"

namespace cementite::detail {
namespace {

void upload_numbers(const Context& context, double* to, const double* from, Index count) {
  const std::size_t bytes = count * sizeof(double);
  copy_bytes(context.space(), CopyDirection::to_device, to, bytes, from, bytes);
  context.fence();  // the caller may free the source
}

const FieldInfo& only_field(const DofHandlerBase& dofs) {
  if (dofs.fields().size() == 1) return dofs.fields()[0];
  throw InputError(text("a parameter's dof handler has ", dofs.fields().size(),
                        " fields; give each field a handler and a parameter of its own"));
}

}  // namespace

NumberState::NumberState(const Context& context, int count) : numbers(count), context_(context) {
  allocate_own(context, count);
}

void NumberState::set(const double* values) {
  std::copy_n(values, numbers.size(), numbers.begin());
  upload_numbers(context_, own.data(), values, own.extent_int(0));
}

std::vector<double> NumberState::on_all_parts(const double* entries) const {
  std::vector<double> result =
      to_host(context_.space(), DeviceArray<double>(const_cast<double*>(entries), n_entries()));
  result.resize(numbers.size());
  context_.communicator().sum(result);
  return result;
}

Index NumberState::n_entries() const {
  return context_.communicator().rank() == 0 ? own.extent_int(0) : 0;
}

void NumberState::read(double* entries) const {
  copy_numbers(context_, entries, own.data(), n_entries());
}

void NumberState::write(const double* entries) { set(on_all_parts(entries).data()); }

Seed NumberState::seed() const { return {Seed::cell, id, own.extent_int(0), own.extent_int(0)}; }

void NumberState::collect(const DeviceArray<double>& sums, double* entries) const {
  upload_numbers(context_, entries, totals(context_, sums, own.extent_int(0)).data(), n_entries());
}

NodalState::NodalState(const DofHandlerBase& handler, int n_components)
    : dofs(handler),
      tables_(make_field_tables(dofs, dofs.map(), only_field(dofs), n_components, Piola::none)) {}

Vector<double> NodalState::as_vector(const double* entries) const {
  Vector<double> result(dofs.map());
  copy_numbers(dofs.context(), result.view().data, entries, n_entries());
  return result;
}

Seed NodalState::seed() const {
  return {Seed::field, id, dofs.fields()[0].n_components, dofs.ndofs_per_cell(), tables_.tables};
}

void NodalState::collect(const DeviceArray<double>& sums, double* entries) const {
  if (!to_dofs_) to_dofs_.emplace(dofs);
  copy_numbers(dofs.context(), entries, to_dofs_->sum(sums).values().data(), n_entries());
}

void NodalState::check(const DofHandlerBase& problem) const {
  if (problem.grid() == dofs.grid()) return;
  throw InputError("a parameter lies on another grid than the problem; make both from one grid");
}

void FieldState::read(double* entries) const {
  copy_numbers(dofs.context(), entries, view.data, n_entries());
}

void FieldState::write(const double* entries) {
  copy_numbers(dofs.context(), view.data, entries, n_entries());
}

}  // namespace cementite::detail
