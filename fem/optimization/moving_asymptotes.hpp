#pragma once

// The method of moving asymptotes (Svanberg, 1987), for many variables and a few constraints.

#include <memory>
#include <vector>

#include "cementite/fem/optimization/design.hpp"

namespace cementite {

/// The constraint g(x) <= 0, by its value and its gradient at the present design.
struct DesignConstraint {
  double value;
  DesignValues gradient;
};

/// Minimises an objective within bounds and under constraints, one step for each call. It scales
/// each function by its gradient and each variable by its bounds, so units do not matter.
class MovingAsymptotes {
 public:
  static constexpr int max_constraints = 32;

  explicit MovingAsymptotes(DesignBounds bounds = {});
  MovingAsymptotes(MovingAsymptotes&&) noexcept;
  MovingAsymptotes& operator=(MovingAsymptotes&&) noexcept;
  ~MovingAsymptotes();

  /// Moves x to the minimum of a convex approximation, given the objective's gradient at x.
  /// Collective, unless x is a list.
  ///
  /// Throws an InputError, and leaves x as it was, unless the arguments match x and are finite, x
  /// lies within its bounds, and earlier calls had the same grid, index map or length.
  DesignStep update(const DesignVariables& x, const DesignValues& gradient,
                    const std::vector<DesignConstraint>& constraints = {});

 private:
  struct History;
  std::unique_ptr<History> history_;
  DesignBounds bounds_;
};

}  // namespace cementite
