#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"

namespace cementite {

/// Prescribes a field on facet sets or node sets: `Dirichlet{"u", {"left", "right"}, 1.0}`.
class Dirichlet {
 public:
  /// `value` is a number, a Vec with an entry for each constrained component, or a function of x or
  /// of (x, t) that gives either and runs on the host. With no `components`, all are constrained.
  template <class Value>
  Dirichlet(std::string field, detail::SetNames sets, Value value, std::vector<int> components = {})
      : field_(std::move(field)),
        sets_(std::move(sets.names)),
        value_(std::move(value)),
        components_(std::move(components)) {}

 private:
  std::string field_;
  std::vector<std::string> sets_;
  detail::PrescribedValue value_;
  std::vector<int> components_;

  friend class ConstraintHandler;
};

}  // namespace cementite
