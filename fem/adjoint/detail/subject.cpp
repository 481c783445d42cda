// Numbers the subjects, and finds the plain views of their values.

#include "cementite/fem/adjoint/detail/subject.hpp"

#include <algorithm>
#include <atomic>

namespace cementite::detail {
namespace {

std::atomic<int> n_subjects = 0;

}  // namespace

Subject::Subject() : Lease(Owner::table, nullptr), id(++n_subjects) {}

void Subject::allocate_own(const Context& context, GlobalIndex size) {
  context_ = std::make_shared<const Context>(context);
  own = allocate_filled<double>(context.space(), "Cementite::Subject::own", size);
}

void ParameterState::refuse_host_read() const {
  if (!is_differentiated) return;
  throw InputError(
      "a function on the host reads a parameter while its gradient is taken, which would miss that "
      "dependence; read it in a term, through its view(), or use a DirichletParameter");
}

void copy_numbers(const Context& context, double* to, const double* from, GlobalIndex count) {
  const std::size_t bytes = count * sizeof(double);
  copy_bytes(context.space(), CopyDirection::on_device, to, bytes, from, bytes);
}

DeviceArray<double> allocate_sums(const GridBase& grid, int width) {
  return allocate_filled<double>(grid.context().space(), "Cementite::adjoint::sums",
                                 GlobalIndex{grid.n_owned_cells()} * width);
}

void refuse_plain_views(const std::vector<const Lease*>& leases, const Subject& subject) {
  if (subject.viewed() == nullptr) return;
  const auto is_of_values = [&](const Lease* lease) { return lease->data() == subject.viewed(); };
  if (std::ranges::count_if(leases, is_of_values) <= std::ranges::count(leases, &subject)) return;
  throw InputError(
      "a term holds a plain view of the values of a parameter or a history, through which it "
      "cannot be differentiated; give it the view() of the parameter or the history itself");
}

}  // namespace cementite::detail
