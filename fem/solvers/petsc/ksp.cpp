// Sets up a KSP, PETSc's Krylov solver, from a PetscRequest, and runs it.

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <limits>
#include <string_view>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/petsc/iteration.hpp"
#include "cementite/fem/solvers/petsc/solve_options.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail::petsc {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void add_defaults(const HostSystem& system, const PetscRequest& request, SolveOptions& options) {
  const double rtol = request.rtol.value_or(system.single ? 1e-7 : 1e-10);
  options.add_default("-ksp_rtol", text(std::setprecision(17), rtol));
  if (request.max_iterations) options.add_default("-ksp_max_it", text(*request.max_iterations));
  // PETSc's default absolute tolerance depends on the units, and its default divergence tolerance
  // stops CG where the residual rises before it falls.
  options.add_default("-ksp_atol", "0");
  options.add_default("-ksp_divtol", "1e12");
  if (request.positive_definite) {
    options.add_default("-ksp_type", KSPCG);
    options.add_default("-pc_type", PCGAMG);
  }
  // If K is singular, so is multigrid's coarsest matrix, which LU cannot factorise.
  if (!system.null_space.empty()) options.add_default("-mg_coarse_sub_pc_type", PCSVD);
}

void attach_null_spaces(const Session& session, const HostSystem& system, bool symmetric, Mat K) {
  const Owned<MatNullSpace> exact = make_null_space(session, system.null_space, system.block_size);
  const Owned<MatNullSpace> near = make_null_space(session, system.modes, system.block_size);
  CEMENTITE_PETSC(MatSetNullSpace, K, exact);
  if (symmetric) CEMENTITE_PETSC(MatSetTransposeNullSpace, K, exact);
  CEMENTITE_PETSC(MatSetNearNullSpace, K, near);
}

// Whether the method can test the unpreconditioned residual norm. The other methods may need a
// second pass of refinement to bring the true residual down.
bool supports_unpreconditioned_norm(std::string_view method) {
  constexpr std::string_view methods[] = {KSPCG,     KSPFCG,  KSPPIPECG,     KSPGMRES,
                                          KSPLGMRES, KSPBCGS, KSPRICHARDSON, KSPCHEBYSHEV};
  return std::ranges::find(methods, method) != std::end(methods);
}

// Creates a KSP from the options database, and records its KSP and PC types in `result`.
Owned<KSP> make_ksp(const Session& session, const HostSystem& system, bool positive_definite, Mat K,
                    PetscResult& result) {
  Owned<KSP> ksp(CEMENTITE_PETSC_ADDRESS(KSPDestroy));
  CEMENTITE_PETSC(KSPCreate, session.comm(), ksp.out());
  CEMENTITE_PETSC(KSPSetOperators, ksp, K, K);
  CEMENTITE_PETSC(KSPSetFromOptions, ksp);
  PC pc = nullptr;
  KSPType method = nullptr;
  PCType preconditioner = nullptr;
  CEMENTITE_PETSC(KSPGetPC, ksp, &pc);
  CEMENTITE_PETSC(KSPGetType, ksp, &method);
  CEMENTITE_PETSC(PCGetType, pc, &preconditioner);
  result.method = method;
  result.preconditioner = preconditioner;

  if (supports_unpreconditioned_norm(method) && !SolveOptions::has("-ksp_norm_type") &&
      !SolveOptions::has("-ksp_pc_side")) {
    CEMENTITE_PETSC(KSPSetNormType, ksp, KSP_NORM_UNPRECONDITIONED);
  }
  // MAT_SPD lets GAMG estimate eigenvalues with CG. It is not set for other preconditioners, since
  // a factorisation would then skip pivoting.
  if (positive_definite && result.preconditioner == PCGAMG) {
    CEMENTITE_PETSC(MatSetOption, K, MAT_SPD, PETSC_TRUE);
  }
  if (result.preconditioner == PCFIELDSPLIT) name_splits(session, system, pc);
  return ksp;
}

PetscResult solve(const Session& session, HostSystem& system, const PetscRequest& request,
                  bool tolerance_from_options) {
  PetscResult result;
  Iteration iteration(session, system);
  const Owned<Mat> K = make_matrix(session, std::move(system.K), system.block_size);
  attach_null_spaces(session, system, request.positive_definite, K);
  const Owned<KSP> ksp = make_ksp(session, system, request.positive_definite, K, result);
  if (system.ranks.sum(std::ssize(system.f)) == 0) return result;
  try {
    if (!iteration.finite()) {
      throw SolverError(
          "K or f holds NaN or infinity, or numbers too far from 1; check the coefficients, the "
          "loads and the units");
    }
    auto start = Clock::now();
    CEMENTITE_PETSC(KSPSetUp, ksp);
    CEMENTITE_PETSC(KSPSetUpOnBlocks, ksp);
    result.setup_seconds = seconds_since(start);
    start = Clock::now();
    result.tolerance_from_options = tolerance_from_options;
    iteration.run(ksp, (request.rtol && !request.accept_rounding_level) || tolerance_from_options,
                  tolerance_from_options, result);
    result.solve_seconds = seconds_since(start);
  } catch (const SolverError& error) {
    result.end = PetscEnd::failed;
    result.cause = error.what();
    result.residual = std::numeric_limits<double>::quiet_NaN();
  }
  return result;
}

// Reports the options that PETSc never read: as an InputError if the solve converged, and else in
// the result's cause. Inner solvers read their options as late as the first iteration, so nothing
// is reported if there was none.
void report_unread(const std::string& unread, PetscResult& result) {
  if (unread.empty() || result.iterations == 0) return;
  const std::string complaint =
      text("PETSc never read ", unread, " for ", result.method, " with ", result.preconditioner);
  if (result.end == PetscEnd::converged) {
    throw InputError(complaint + "; check the spelling, or add -help to list the options");
  }
  result.cause += "; also, " + complaint;
}

}  // namespace

PetscResult solve_on_host(HostSystem& system, const PetscRequest& request) {
  const Session session(system.ranks);
  SolveOptions options;
  agree_on_errors(system.ranks, [&] { options.add(request.options); });
  const bool tolerance_from_options =
      SolveOptions::has("-ksp_rtol") || SolveOptions::has("-ksp_atol");
  add_defaults(system, request, options);

  // PETSc acts on -log_view and -options_view only in PetscInitialize and PetscFinalize, so they
  // are handled here for a single solve.
  const bool log = options.added("-log_view");
  if (log) CEMENTITE_PETSC(PetscLogDefaultBegin);
  PetscResult result = solve(session, system, request, tolerance_from_options);
  if (log) CEMENTITE_PETSC(PetscLogViewFromOptions);
  if (options.added("-options_view") && SolveOptions::has("-options_view")) {
    CEMENTITE_PETSC(PetscOptionsView, nullptr, nullptr);
  }
  (void)SolveOptions::has("-options_left");  // marks it as read; unread options are always reported

  report_unread(options.unread(system.ranks), result);
  return result;
}

}  // namespace cementite::detail::petsc
