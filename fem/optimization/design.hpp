#pragma once

// The arguments and the result of a design update. A design is cell data, a vector, or a list of
// numbers that all parts have alike.

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite {
namespace detail {
class DesignSpace;
}

/// The variables that an update changes. It converts from a design, to which it refers.
using DesignVariables =
    std::variant<std::reference_wrapper<CellData<double>>, std::reference_wrapper<Vector<double>>,
                 std::reference_wrapper<std::vector<double>>>;

/// A value for each variable, such as a gradient or a bound. It converts from one number for all,
/// or from something of the design's own type. It keeps a view of cell data or of a vector, and a
/// copy of a list.
class DesignValues {
 public:
  DesignValues(double uniform) : uniform_(uniform) {}
  DesignValues(const CellData<double>& values) : grid_(values.grid()), cells_(values.view()) {}
  DesignValues(const Vector<double>& values) : map_(values.map()), entries_(values.view()) {}
  DesignValues(std::vector<double> values) : list_(std::move(values)) {}

 private:
  friend class detail::DesignSpace;

  double uniform_ = 0;
  std::optional<GridBase> grid_;
  std::shared_ptr<const IndexMap> map_;
  CellDataView<const double> cells_;
  VectorView<const double> entries_;
  std::optional<std::vector<double>> list_;
};

/// Where the variables may go. A variable whose bounds are equal is fixed.
struct DesignBounds {
  DesignValues lower = 0.0;
  DesignValues upper = 1.0;
  double move = 0.2;  ///< the longest step of a variable, as a fraction of upper - lower
};

/// What an update reports.
struct DesignStep {
  double change = 0;  ///< the longest step of a variable, as a fraction of upper - lower

  /// [constraint]: the estimate of its Lagrange multiplier.
  std::vector<double> multipliers = {};

  /// False if no step within the bounds and the move limit was expected to meet the constraints.
  /// The step then went towards them.
  bool feasible = true;
};

}  // namespace cementite
