// benchmark_solve: set-up and solve with multigrid, beside hypre's and PETSc's on the CPU, and
// the problems of hard_problems.hpp.

#include <algorithm>
#include <cementite/core/error.hpp>
#include <cementite/core/version.hpp>
#include <cementite/fem/solvers/linear_solver.hpp>
#include <cementite/fem/solvers/petsc/petsc.hpp>
#include <cementite/fem/solvers/solve.hpp>
#include <iostream>

#include "../options.hpp"
#include "hard_problems.hpp"
#include "problems.hpp"
#include "table.hpp"

namespace benchmark {
namespace {

using namespace cementite;

constexpr double rtol = 1e-8;

// Each starts from zero. A repeat of "update" keeps the solver, as a Newton step would.
struct Variant {
  const char* name;
  bool single_precision = false;
  bool update = false;
  std::vector<std::string> petsc_options = {};
};

std::vector<Variant> variants(const SolveCase& problem) {
  std::vector<Variant> all{{"default"}, {"float cycle", true}, {"update", false, true}};
  if (on_gpu || !problem.suits_peers || !detail::objection_to_petsc().empty()) return all;
  const auto peer = [&](const char* name, std::vector<std::string> options) {
    options.insert(options.end(), {"-ksp_type", "cg", "-ksp_max_it", "300"});
    all.push_back({name, false, false, std::move(options)});
  };
  peer("GAMG", {"-pc_type", "gamg"});
  peer("BoomerAMG", {"-pc_type", "hypre"});
  // PETSc's defaults for BoomerAMG suit 2D. These are what hypre's manual advises for 3D.
  peer("BoomerAMG for 3D", {"-pc_type", "hypre", "-pc_hypre_boomeramg_coarsen_type", "HMIS",
                            "-pc_hypre_boomeramg_interp_type", "ext+i", "-pc_hypre_boomeramg_P_max",
                            "4", "-pc_hypre_boomeramg_agg_nl", "1"});
  return all;
}

// A peer is not charged for the copy of the system, nor for checks of it.
SolveResult solve_with_peer(const System& system, Vector<double>& u, const Variant& variant) {
  const auto result = detail::solve_with_petsc(dynamic_cast<const CsrMatrix<double>&>(*system.K),
                                               system.f, u, {variant.petsc_options, rtol});
  return {.iterations = result.iterations,
          .residual = result.residual,
          .converged = result.end == detail::PetscEnd::converged,
          .method = "PETSc's " + result.method + " with " + result.preconditioner,
          .setup_seconds = result.setup_seconds,
          .solve_seconds = result.solve_seconds};
}

// Stops repeating once that has taken some seconds.
std::vector<SolveResult> measure(const System& system, const Variant& variant, int repeats) {
  const SolverOptions options{.rtol = rtol,
                              .preconditioner = Preconditioning::amg,
                              .amg = {.single_precision = variant.single_precision},
                              .throw_on_failure = false};
  Vector<double> u(system.f.map());
  LinearSolver<double> kept(*system.K, options);
  if (variant.update) kept.solve(system.f, u);
  std::vector<SolveResult> results;
  for (double spent = 0; std::ssize(results) < repeats && spent < 5;) {
    u.fill(0);
    kept.update();
    results.push_back(!variant.petsc_options.empty() ? solve_with_peer(system, u, variant)
                      : variant.update               ? kept.solve(system.f, u)
                                                     : solve(*system.K, system.f, u, options));
    spent += results.back().setup_seconds + results.back().solve_seconds;
  }
  return results;
}

void run_all(const Context& context, const Options& options) {
  SolveTable table(options.json, context.device_name());
  std::string names;
  for (const SolveCase& problem : solve_cases(context, options.scale, options.mesh)) {
    std::optional<System> system;
    for (const Variant& variant : variants(problem)) {
      const std::string name = problem.name + '/' + variant.name;
      names += "\n  " + name;
      if (!std::regex_search(name, options.cases)) continue;
      if (!system) system = problem.make();
      table.add({problem.name, variant.name, system->f.map()->n_global(),
                 variant.petsc_options.empty(), measure(*system, variant, options.repeats)});
    }
  }
  for (const HardCase& problem : hard_cases(context, options.scale, options.parts)) {
    const std::string name = problem.name + '/' + problem.variant;
    names += "\n  " + name;
    if (!std::regex_search(name, options.cases)) continue;
    SolveRow row = problem.run(options.repeats);
    row.name = problem.name;
    row.variant = problem.variant;
    table.add(std::move(row));
  }
  if (table.empty()) throw InputError("--cases matches none of these rows:" + names);
  table.finish();
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{
      "benchmark_solve",
      "Times multigrid to a relative residual of 1e-8, and harder problems with default options.",
      {.scale = cementite::on_gpu ? 1 : 0.25, .repeats = 3, .mesh = CEMENTITE_HEAT_SINK}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(cementite::library_version()));
  if (options.exit_status) return *options.exit_status;
  return cementite::run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
