#pragma once

// The parameters of a functional as one vector, and the sums from which its gradient comes.

#include <optional>

#include "cementite/fem/adjoint/detail/subject.hpp"

namespace cementite::detail {

struct Term;

/// Each part has its entries of the first parameter, then those of the second, and so on.
struct ParameterList {
  /// Throws an InputError if a parameter is listed twice. Collective.
  ParameterList(const Context& context, std::vector<std::shared_ptr<ParameterState>> listed);

  /// Where a parameter's entries start. Throws an InputError if it is not listed.
  [[nodiscard]] Index offset_of(const ParameterState& parameter) const;

  std::vector<std::shared_ptr<ParameterState>> states;
  std::shared_ptr<const IndexMap> map;
};

class Sensitivities {
 public:
  Sensitivities(ParameterList parameters, const DofHandlerBase& dofs);

  /// Adds `factor` times the term's derivatives by each parameter that it depends on.
  void add(const Term& term, const Vector<double>& u, const Vector<double>& adjoint, double factor,
           bool with_stores = false);

  /// Whether prescribed values are among the parameters. They need the derivatives of the
  /// Lagrangian by all dofs, which `add_by_dofs` takes.
  [[nodiscard]] bool needs_dofs() const { return by_dofs_.has_value(); }
  void add_by_dofs(const Vector<double>& slopes) { axpby(1, slopes, 1, *by_dofs_); }

  /// The gradient. Collective.
  [[nodiscard]] Vector<double> collect() const;

 private:
  ParameterList parameters_;
  std::vector<DeviceArray<double>> sums_;
  std::optional<Vector<double>> by_dofs_;
};

}  // namespace cementite::detail
