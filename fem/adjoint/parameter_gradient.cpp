// Checks that a routine reads a parameter in a way that can be differentiated.

#include "cementite/fem/adjoint/parameter_gradient.hpp"

namespace cementite::detail {

void check_reads(const DofHandlerBase& dofs, const std::vector<const Lease*>& leases,
                 const ParameterState& parameter) {
  parameter.check(dofs);
  agree_on_errors(dofs.context().communicator(), [&] { refuse_plain_views(leases, parameter); });
  if (parameter.seed().subject != parameter.id || std::ranges::count(leases, &parameter) > 0)
    return;
  throw InputError(
      "no term holds the view() of a parameter, so its gradient would be 0; a copy of its values "
      "cannot be differentiated");
}

}  // namespace cementite::detail
