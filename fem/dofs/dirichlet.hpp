#pragma once

// Dirichlet conditions, which a ConstraintHandler takes.

#include <string>
#include <utility>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"

namespace cementite {

namespace detail {
struct ConstraintAccess;
}

/// Prescribes the value of a field on facet sets or node sets: `Dirichlet{"u", {"left", "right"},
/// 1.0}`. The arguments are checked by `ConstraintHandler::add`.
class Dirichlet {
 public:
  /// `sets` is one name or a list of names. `value` is a number, a Vec with an entry for each
  /// constrained component, or a host function of x or of (x, t) that returns either. If
  /// `components` is empty, all components are constrained.
  ///
  /// An edge element takes the projection of a vector's tangential part, and a face element that of
  /// its normal part. For a face element, a number is the outward normal component.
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
  friend struct detail::ConstraintAccess;
};

}  // namespace cementite
