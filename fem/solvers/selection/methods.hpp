#pragma once

#include <memory>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/diagnostics/system_diagnostics.hpp"
#include "cementite/fem/solvers/direct/gathered_factors.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite::detail {

/// How far one run goes.
struct Goal {
  std::optional<double> rtol = std::nullopt;
  std::optional<int> max_iterations = std::nullopt;
  bool strict = false;  ///< whether PETSc fails where rounding allows no less
};

template <class T>
inline constexpr double default_rtol = is_single<T> ? 1e-7 : 1e-10;

/// Runs the direct solver, a Krylov method or PETSc on a system that has passed inspection, and
/// keeps their factors and preconditioners.
template <class T>
class Methods {
 public:
  Methods(const LinearOperator<T>& K, SolverOptions options)
      : workspace(K.map()),
        K_(K),
        options_(std::move(options)),
        factors_(K.map()->communicator()) {}

  /// K's values have changed.
  void outdate() { preconditioner_current_ = factors_current_ = false; }

  /// A null one leaves the choice to `run`.
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);
  void set_near_null_space(std::vector<Vector<T>> modes);
  [[nodiscard]] bool own_preconditioner() const { return own_preconditioner_; }

  struct Attempt {
    SolveResult result;
    bool preconditioner_at_fault = false;
    bool too_costly = false;  ///< to factorise
    bool own_test = false;    ///< whether PETSc's options have set the tolerance
  };

  /// For a finite f. It changes `choice` if a preconditioner that was not asked for refuses K. The
  /// result has converged if it stopped at the tolerance or at rounding; its message is the cause.
  Attempt run(Choice& choice, const Goal& goal, const SystemDiagnostics<T>& known,
              const Vector<T>& f, Vector<T>& u);

  /// |f - K u| / |f|; 0 if the two agree.
  double residual(const Vector<T>& f, const Vector<T>& u);

  Workspace<T> workspace;

 private:
  void prepare(Choice& choice, const Traits& traits);
  void make_preconditioner(Preconditioning kind);
  Attempt run_krylov(Choice& choice, const Goal& goal, const SystemDiagnostics<T>& known,
                     const Vector<T>& f, Vector<T>& u);
  Attempt run_direct(double most_work, double rtol, const SystemDiagnostics<T>& known,
                     const Vector<T>& f, Vector<T>& u);
  Attempt run_petsc(const Goal& goal, const SystemDiagnostics<T>& known, const Vector<T>& f,
                    Vector<T>& u);

  [[nodiscard]] const CsrMatrix<T>& matrix() const { return dynamic_cast<const CsrMatrix<T>&>(K_); }

  const LinearOperator<T>& K_;
  SolverOptions options_;
  std::vector<Vector<T>> modes_;
  std::shared_ptr<Preconditioner<T>> preconditioner_;  // null for Jacobi or none
  Preconditioning kind_ = Preconditioning::none;       // of one that is not the user's
  bool own_preconditioner_ = false;
  bool preconditioner_current_ = false;
  GatheredFactors factors_;
  bool factors_current_ = false;
  Factored factored_ = Factored::regular;
};

}  // namespace cementite::detail
