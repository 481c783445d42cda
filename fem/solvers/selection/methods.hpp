#pragma once

// One interface to the direct solver, the Krylov methods and PETSc.

#include <memory>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/block_preconditioner.hpp"
#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"
#include "cementite/fem/solvers/direct/direct_solver.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite::detail {

/// The stopping criteria of one run. Unset members take their defaults.
struct Goal {
  std::optional<double> rtol = std::nullopt;
  std::optional<int> max_iterations = std::nullopt;
  bool strict = false;        ///< whether PETSc fails if rounding keeps the residual above rtol
  bool may_give_way = false;  ///< whether a slow iteration may give way to the direct solver
  double slack = 1;           ///< the factor on the default of rtol
};

template <class T>
inline constexpr double default_rtol = is_single<T> ? 1e-7 : 1e-10;

/// Runs one method on a system that has passed the diagnostics, and keeps the factorisation and the
/// preconditioner from run to run.
template <class T>
class Methods {
 public:
  Methods(const LinearOperator<T>& K, SolverOptions options)
      : workspace(K.map()),
        K_(K),
        options_(std::move(options)),
        factors_(K.map()->communicator()) {}

  /// Marks the preconditioner and the factorisation as stale, after K's values have changed.
  void invalidate() { preconditioner_current_ = factors_current_ = false; }

  /// Installs the user's preconditioner. With a null pointer, `run` builds the chosen one.
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);
  void set_near_null_space(std::vector<Vector<T>> modes);
  [[nodiscard]] bool user_preconditioner() const { return user_preconditioner_; }

  struct Attempt {
    SolveResult result;
    bool preconditioner_at_fault = false;
    bool too_costly = false;  ///< whether the factorisation would exceed its max_seconds
    bool tolerance_from_options = false;  ///< whether PETSc's options have set the tolerance
  };

  /// Solves K u = f for a finite f. If an automatically chosen preconditioner cannot take K,
  /// `choice` is changed to Jacobi, and if the iteration gives way, to the direct solver. The
  /// result counts as converged if the method stopped at the tolerance or at rounding level.
  /// Otherwise, its message holds only the likely cause.
  Attempt run(Choice& choice, const Goal& goal, const SystemDiagnostics<T>& diagnostics,
              const Vector<T>& f, Vector<T>& u);

  /// Returns |f - K u| / |f|, or 0 if K u = f.
  double residual(const Vector<T>& f, const Vector<T>& u);

  /// Whether the last run of a method has left factors or a preconditioner other than Jacobi's.
  [[nodiscard]] bool has_setup(Solver solver) const {
    if (solver == Solver::direct) return factors_current_ && factored_ == Factored::regular;
    return solver != Solver::petsc && preconditioner_ && preconditioner_current_;
  }

  /// Applies them to r. Only factors can be transposed.
  void apply_setup(Solver solver, bool transposed, const Vector<T>& r, Vector<T>& z) {
    if (solver != Solver::direct) return preconditioner_->apply(r, z);
    const std::vector<T> given = r.to_host();
    const std::vector<double> rhs(given.begin(), given.end());
    const auto x = transposed ? factors_.solve_transposed(rhs) : factors_.solve(rhs);
    z = Vector<T>(r.map(), std::vector<T>(x.begin(), x.end()));
  }

  /// Returns why the last factorisation was too costly, if it got as far as an analysis.
  [[nodiscard]] const std::string& objection_to_factors() const { return factors_.objection(); }

  Workspace<T> workspace;

 private:
  void prepare(Choice& choice, const Traits& traits);
  void make_preconditioner(const Choice& choice);
  Attempt run_krylov(Choice& choice, const Goal& goal, const SystemDiagnostics<T>& diagnostics,
                     const Vector<T>& f, Vector<T>& u);
  Factored factorise(double max_seconds, const SystemDiagnostics<T>& diagnostics);
  Vector<T> substitute(const Vector<T>& f);
  Attempt run_direct(double max_seconds, double rtol, const SystemDiagnostics<T>& diagnostics,
                     const Vector<T>& f, Vector<T>& u);
  Attempt run_petsc(const Goal& goal, const SystemDiagnostics<T>& diagnostics, const Vector<T>& f,
                    Vector<T>& u);

  [[nodiscard]] const CsrMatrix<T>& matrix() const { return dynamic_cast<const CsrMatrix<T>&>(K_); }

  const LinearOperator<T>& K_;
  SolverOptions options_;
  std::vector<Vector<T>> modes_;
  std::shared_ptr<Preconditioner<T>> preconditioner_;  // null for Jacobi or none
  Preconditioning kind_ = Preconditioning::none;       // `none` for the user's preconditioner
  BlockForm form_ = BlockForm::diagonal;
  bool user_preconditioner_ = false;
  bool preconditioner_current_ = false;
  DirectSolver factors_;
  bool factors_current_ = false;
  Factored factored_ = Factored::regular;
};

}  // namespace cementite::detail
