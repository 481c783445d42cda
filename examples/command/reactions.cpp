#include "command/reactions.hpp"

namespace command {

using namespace cementite;

void add_reactions(const DofHandlerBase& dofs, const std::vector<HeldSet>& conditions,
                   const Vector<double>& residual, SetTotals& totals) {
  if (conditions.empty()) return;
  const FieldInfo& field = dofs.fields()[0];
  // Each condition prescribes its own number, from 1, so the dofs show which condition has won.
  ConstraintHandler numbering(dofs);
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    numbering.add(Dirichlet{field.name, conditions[k].set, static_cast<double>(k + 1),
                            conditions[k].components});
  }
  Vector<double> numbers(dofs.map());
  apply(numbering, numbers);

  const std::vector<double> winners = numbers.to_host();
  const std::vector<double> values = residual.to_host();
  std::vector<std::vector<double>> sums(conditions.size(), std::vector<double>(field.n_components));
  for (std::size_t dof = 0; dof < values.size(); ++dof) {
    const auto winner = static_cast<std::size_t>(winners[dof]);
    if (winner > 0) sums[winner - 1][dof % field.n_components] += values[dof];
  }
  for (std::size_t k = 0; k < conditions.size(); ++k) {
    dofs.context().communicator().sum(sums[k]);
    totals.add(conditions[k].set, sums[k]);
  }
}

}  // namespace command
