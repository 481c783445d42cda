// PETSc against the built-in solvers and against Ferrite.jl's numbers, through `solve`.

#include "cementite/fem/solvers/solve.hpp"
#include "petsc/systems.hpp"

namespace cementite::test {
namespace {

using Agreement = WithPetsc;

SolverOptions petsc(const std::string& options) {
  return {.solver = Solver::petsc, .petsc_options = words(options)};
}

void expect_agreement(const std::string& name, const System& system, const std::string& options) {
  SCOPED_TRACE(name + " " + options);
  Vector<double> u(system.K.map());
  const SolveResult result = solve(system.K, system.f, u, petsc(options));
  EXPECT_EQ(result.solver, Solver::petsc);
  EXPECT_LE(result.residual, 1e-10);
  EXPECT_LE(result.iterations, 100);
  EXPECT_LE(distance(u, solve(system.K, system.f)), 1e-8);
  expect_reference(name, "u_norm", norm(u));
  expect_reference(name, "u_dot_f", dot(u, system.load));
}

constexpr const char* choices[] = {"", "-pc_type hypre", "-ksp_type preonly -pc_type lu"};

TEST_F(Agreement, Heat) {
  const System cube = heated_cube(20);
  for (const char* options : choices) expect_agreement("seed_f64", cube, options);
}

TEST_F(Agreement, HeatInFloat) {
  const System cube = heated_cube(20);
  const auto K = detached<float>(cube.K);
  const Vector<float> u = solve(K, on_map_of(K, cube.f), petsc(""));
  expect_reference("seed_f32", "u_norm", norm(u));
  expect_reference("seed_f32", "u_max", maximum(u));
}

TEST_F(Agreement, Elasticity) {
  for (const bool blocks : {false, true}) {
    const System linear = cantilever(3, 1, blocks);
    for (const char* options : choices) expect_agreement("elast3d_hex1", linear, options);
    expect_agreement("elast3d_hex2", cantilever(2, 2, blocks), "");
  }
}

TEST_F(Agreement, SaddlePoint) {
  const System flow = channel(6);
  const auto options = petsc("-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps");
  EXPECT_LE(distance(solve(flow.K, flow.f, options), solve(flow.K, flow.f)), 1e-8);
}

TEST_F(Agreement, DeclaredNullSpace) {
  const System beam = cantilever(3, 1, false, false);
  SolverOptions options{.null_space = NullSpace::rigid_body, .project_load = true};
  const Vector<double> built_in = solve(beam.K, beam.f, options);
  options.solver = Solver::petsc;
  EXPECT_LE(distance(solve(beam.K, beam.f, options), built_in), 1e-7);
}

TEST_F(Agreement, FailuresAreExceptions) {
  const System cube = heated_cube(6);
  expect_error<SolverError>([&] { (void)solve(cube.K, cube.f, petsc("-ksp_max_it 2")); },
                            {"PETSc", "2 iterations", "limit"});
  expect_error<InputError>([&] { (void)solve(cube.K, cube.f, petsc("-pc_type hyper")); },
                           {"PETSc", "hyper"});
}

}  // namespace
}  // namespace cementite::test
