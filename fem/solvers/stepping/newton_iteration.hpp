#pragma once

// The state of Newton's method. newton_iteration.cpp has the iteration, minimization.cpp its steps
// for an energy, and arc_length.cpp the steps along a path.

#include "cementite/fem/solvers/stepping/bordered_solver.hpp"
#include "cementite/fem/solvers/stepping/bounds.hpp"
#include "cementite/fem/solvers/stepping/newton_progress.hpp"
#include "cementite/fem/solvers/stepping/stale_vector_check.hpp"

namespace cementite::detail {

inline constexpr double sufficient_decrease = 1e-4;  ///< the constant of Armijo's condition
inline constexpr double shortest_step = 1e-6;

/// Whether a shift is more than a singular minimum needs, so that the step is not Newton's.
inline bool is_shifted(double shift) { return shift > 1e-10; }

/// The equation that makes the load factor an unknown: the iterate stays in the plane through
/// `point` whose normal is `normal`.
template <class T>
struct PathPlane {
  Iterate<T> point, normal;
  double difference;  ///< the change of the load for its finite difference
};

/// Solves with K + shift W by CG, whose failure shows that the matrix is not positive definite. W
/// is the diagonal matrix of K's absolute row sums.
template <class T>
struct ShiftedSolver {
  ShiftedSolver(const CsrMatrix<T>& K, const SolverOptions& options);

  /// Takes K, and sets x to the solution for r. Returns CG's iterations, or nothing if it fails.
  std::optional<int> try_shift(const CsrMatrix<T>& K, double shift, const Vector<T>& r,
                               Vector<T>& x);

  /// The same with the last matrix.
  std::optional<int> solve(const Vector<T>& r, Vector<T>& x);

  CsrMatrix<T> matrix;
  Vector<T> weights;
  ScaledSolver<T> solver;
  std::string failure = {};
  double last_shift = 0;  ///< the last one above 0 that a step needed
};

/// A lease, and a hold that keeps it alive.
struct HeldLease {
  const Lease* lease;
  ViewHold hold;
};

template <class T>
struct NewtonIteration {
  ConstraintHandler constraints;
  CsrMatrix<T>& K;
  Vector<T>& u;
  typename Newton<T>::Assemble assemble;
  NewtonOptions options;

  Referents referents{{&K, "K"}, {&u, "u"}};
  std::function<bool()> admissible = {};
  std::function<double(double)> energy = {};
  std::shared_ptr<Border<T>> globals = nullptr;
  std::optional<Bounds<T>> bounds = std::nullopt;
  std::optional<PathPlane<T>> plane = std::nullopt;

  std::optional<NewtonProgress<T>> progress = std::nullopt;
  ScaledSolver<T> correction{K, for_residuals(options.linear)};
  BorderedSolver<T> bordered = {};
  std::optional<ShiftedSolver<T>> shifted = std::nullopt;
  Vector<T> r{u.map()}, gap{u.map()}, work{u.map()};
  Iterate<T> start{Vector<T>(u.map())}, target{Vector<T>(u.map())};
  StaleVectorCheck<T> stale_vectors{K, r, u};
  std::vector<HeldLease> point_data = {};  ///< those of the last assembly
  double load = 0;
  double shift = 0;  ///< of the last step, if it was for an energy

  /// The last correction of this solve along which K was negative, unless it was mere noise.
  std::optional<Vector<T>> negative_curvature = std::nullopt;

  // The results of the last `evaluate`.
  std::optional<Border<T>> border = std::nullopt;  ///< constrained, and with the plane's equation
  double residual = 0;                             ///< NaN if u is not admissible
  bool feasible = true;                            ///< whether u meets the constraints

  /// Solves from the present u. With a plane, `factor` is only the first guess of the load.
  NewtonResult solve(double factor);

  /// Copy the present unknowns out and in.
  void save(Iterate<T>& to) const;
  void restore(const Iterate<T>& from);

  /// Goes a fraction of the way from `start` to `target`, and stays within the bounds.
  void move(double length, bool with_constraints);

  /// Assembles K and r at u, and constrains them for the next correction.
  void evaluate();

  /// Returns the merit function of the line search, or NaN if u is not admissible.
  [[nodiscard]] double merit() const {
    return std::isfinite(residual) ? progress->merit() : residual;
  }

  void assemble_at_load();
  void make_border();
  void find_target(NewtonResult& result);
  bool try_watchdog_steps(NewtonResult& result, double before);
  double backtrack(double before);
  NewtonResult finish_stalled(const NewtonResult& result);
  NewtonResult iterate(NewtonResult result, int& full_steps);
};

/// Sets x to a step that lowers the energy when it is subtracted from u, with the smallest shift
/// that CG accepts. Returns CG's iterations, and throws a SolverError if no shift helps.
template <class T>
int find_descent(NewtonIteration<T>& newton, Vector<T>& x);

/// Searches along the step for a lower energy, and leaves u there, evaluated. Returns the step
/// length, or 0 if there is none. `before` is the merit at the start.
template <class T>
double lower_energy(NewtonIteration<T>& newton, double before);

/// At a stationary point, looks for a direction of negative curvature. Returns true if it has moved
/// u to a lower energy, and otherwise leaves u as it was.
template <class T>
bool leave_saddle(NewtonIteration<T>& newton);

/// The work of Newton::follow_path.
template <class T>
std::vector<LoadStep> follow_path(NewtonIteration<T>& newton, const LoadSteps& steps,
                                  const std::function<bool(const LoadStep&)>& commit);

}  // namespace cementite::detail
