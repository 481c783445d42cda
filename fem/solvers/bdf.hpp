#pragma once

// Adaptive implicit time stepping for nonlinear and differential-algebraic equations.

#include "cementite/fem/assembly/time_derivative.hpp"
#include "cementite/fem/solvers/newton.hpp"

namespace cementite {

struct BdfOptions {
  /// The largest local error of a step in any dof, relative to how far its field has varied so far.
  double tolerance = 1e-5;

  /// If unset, a fiftieth of the time from the start to the end of the present call of `advance`.
  std::optional<double> longest_step = std::nullopt;

  /// From 1 to 5. Orders up to 2 are stable for any undamped oscillation.
  int max_order = 5;

  /// The options of each step's solve. An unset `rtol` is the tolerance above.
  NewtonOptions newton = {.max_iterations = 8};
};

/// The effort of a Bdf so far.
struct BdfCounts {
  GlobalIndex steps = 0;
  GlobalIndex rejected_steps = 0;
  GlobalIndex newton_iterations = 0;
  GlobalIndex linear_iterations = 0;
};

/// Integrates r(u, du/dt, t) = 0 by backward differentiation formulas. SUNDIALS's IDA chooses the
/// steps and the order, and works on the device's vectors. The stepper keeps references to K and u,
/// updates u in place, and starts at the time of the constraints.
///
/// A dof whose rate appears in no equation, such as a pressure, is *algebraic*. Its initial value
/// is only a guess, and its error follows from those of the others.
class Bdf {
 public:
  /// Assembles r at the present u and at `rate.values`, and K = dr/du + rate.shift dr/d(du/dt).
  /// Both arrive zeroed. The function must not apply constraints.
  using Assemble = std::function<void(CsrMatrix<double>& K, Vector<double>& r,
                                      const TimeDerivative& rate, double t)>;

  /// Throws an InputError if the build has no SUNDIALS, or as Newton's constructor does.
  Bdf(const ConstraintHandler& constraints, CsrMatrix<double>& K, Vector<double>& u,
      Assemble assemble, const BdfOptions& options = {});

  Bdf(Bdf&&) noexcept;
  Bdf& operator=(Bdf&&) noexcept;
  ~Bdf();

  /// Steps to the time `end`, and calls `commit` after each accepted step, when the last assembly
  /// was at its solution. If you have changed u, the method starts anew from it. A failure throws a
  /// SolverError, with u and the time as they were after the last accepted step.
  void advance(double end, const std::function<void()>& commit = {});

  [[nodiscard]] double time() const;

  /// The rate at the last accepted step.
  [[nodiscard]] const TimeDerivative& rate() const;

  [[nodiscard]] const BdfCounts& counts() const;

  /// The solver of the steps, which takes bounds, global unknowns and a preconditioner.
  [[nodiscard]] Newton<double>& newton();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether this build has SUNDIALS, which Bdf needs.
bool has_sundials();

}  // namespace cementite
