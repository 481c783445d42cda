#pragma once

// Explicit dynamics with a lumped mass, for linear and nonlinear problems.

#include <functional>
#include <memory>
#include <optional>

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite {

struct ExplicitOptions {
  /// The step, as a fraction of the estimated stability limit.
  double safety = 0.8;

  /// A limit of your own on the step. It replaces the limits that the stepper sets for accuracy.
  std::optional<double> longest_step = std::nullopt;

  /// The most steps between two estimates of the stability limit. An estimate costs 20 steps.
  int estimate_every = 500;
};

/// Integrates m a + r(u, v, t) = 0 by central differences. It keeps references to u and v, updates
/// them in place, and starts at the time of the constraints. On one part, and with prescribed
/// values that are constant in time, a step neither copies to the host nor waits for the device.
class CentralDifferences {
 public:
  /// Adds the internal minus the external forces at the present u to r, which arrives zeroed. v is
  /// then half a step behind. Estimates call it at other u and v, so it must not commit any state.
  using Forces = std::function<void(Vector<double>& r, double t)>;

  /// `mass` has the lumped mass of each dof. Throws an InputError if the options are invalid, the
  /// vectors and the constraints do not match, a free dof has no positive mass, or the constraints
  /// make the mass matrix other than diagonal.
  CentralDifferences(const ConstraintHandler& constraints, const Vector<double>& mass,
                     Vector<double>& u, Vector<double>& v, Forces forces,
                     const ExplicitOptions& options = {});

  CentralDifferences(CentralDifferences&&) noexcept;
  CentralDifferences& operator=(CentralDifferences&&) noexcept;
  ~CentralDifferences();

  /// Returns the stability limit at the present u and v, from the Lanczos method on finite
  /// differences of the forces. It is infinite if nothing is stiff or viscous.
  [[nodiscard]] double stable_step();

  /// Steps to the time `end`, and calls `commit` after each step, when the last forces were those
  /// of the new u. Throws a SolverError if an estimate finds NaN, or finds that the steps since the
  /// last one were too long.
  void advance(double end, const std::function<void()>& commit = {});

  [[nodiscard]] double time() const;
  [[nodiscard]] GlobalIndex n_steps() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
