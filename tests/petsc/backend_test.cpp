// What the back end hands to PETSc, and how it judges what comes back.

#include <cmath>

#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "petsc/systems.hpp"

namespace cementite::test {
namespace {

using detail::PetscEnd;
using detail::PetscRequest;
using detail::PetscResult;
using detail::solve_with_petsc;
using Backend = WithPetsc;

template <class T>
PetscResult expect_solved(const CsrMatrix<T>& K, const Vector<T>& f, const PetscRequest& request,
                          const std::vector<Vector<T>>& modes = {}) {
  Vector<T> u(K.map());
  PetscResult result = solve_with_petsc<T>(K, f, u, request, {}, modes);
  EXPECT_EQ(result.end, PetscEnd::converged) << result.cause;
  EXPECT_LE(residual_of(K, f, u), 1.05 * request.rtol.value_or(1e-10));
  return result;
}

void expect_failure(const CsrMatrix<double>& K, const Vector<double>& f,
                    const PetscRequest& request, PetscEnd end, const std::string& cause) {
  Vector<double> u(K.map());
  const PetscResult result = solve_with_petsc(K, f, u, request);
  EXPECT_EQ(result.end, end) << result.cause;
  EXPECT_NE(result.cause.find(cause), std::string::npos) << result.cause;
}

TEST_F(Backend, BoundsTheTrueResidualWhicheverNormTheMethodWatches) {
  const System cube = heated_cube(8);
  for (const char* method : {"cg", "gmres", "fgmres", "minres", "bcgs", "tfqmr", "cr", "fcg",
                             "pipecg", "lgmres", "richardson", "chebyshev"}) {
    SCOPED_TRACE(method);
    EXPECT_EQ(expect_solved(cube.K, cube.f, {{"-ksp_type", method}, 1e-9}).method, method);
  }
  expect_solved(cube.K, cube.f, {words("-ksp_type gmres -ksp_pc_side left")});
}

TEST_F(Backend, TakesGmresUnlessTheMatrixIsPositiveDefinite) {
  // Not symmetric, so that a transposed matrix would show, and with a gap on its diagonal.
  const auto K = matrix_from_rows<double>(context(), {{0, 2, 4, 6},
                                                      {0, 1, 0, 2, 1, 2},  //
                                                      {4, 1, 2, 3, 5, 7}});
  const Vector<double> f(K.map(), std::vector<double>{6, 11, 31});
  const PetscResult result = expect_solved(K, f, {.positive_definite = false});
  EXPECT_EQ(result.method + " " + result.preconditioner, "gmres ilu");
}

TEST_F(Backend, RigidBodyModesSaveIterations) {
  const System beam = cantilever(6, 1);
  const PetscRequest gamg{.rtol = 1e-8};
  const int with_modes = expect_solved(beam.K, beam.f, gamg).iterations;
  const System in_blocks = cantilever(6, 1, true);
  EXPECT_EQ(expect_solved(in_blocks.K, in_blocks.f, gamg).iterations, with_modes);

  const auto bare = detached<double>(beam.K, 3);
  const auto f = on_map_of(bare, beam.f);
  EXPECT_LT(with_modes, 0.6 * expect_solved(bare, f, gamg).iterations);
  std::vector<Vector<double>> modes;
  for (const auto& mode : rigid_body_modes(beam.dofs)) modes.push_back(on_map_of(bare, mode));
  modes.push_back(modes[4]);  // adds nothing
  EXPECT_EQ(expect_solved(bare, f, gamg, modes).iterations, with_modes);
}

TEST_F(Backend, SplitsFieldsByTheirNames) {
  const System flow = channel(6);
  const auto options = words(
      "-ksp_type fgmres -pc_type fieldsplit -pc_fieldsplit_type schur "
      "-pc_fieldsplit_schur_precondition selfp -fieldsplit_u_pc_type gamg "
      "-fieldsplit_u_ksp_rtol 1e-10 -fieldsplit_p_pc_type jacobi -fieldsplit_p_ksp_rtol 1e-6");
  EXPECT_LE(expect_solved(flow.K, flow.f, {options, 1e-9, {}, false}).iterations, 3);
}

TEST_F(Backend, StartsFromAGuessThatIsBetterThanZero) {
  const System cube = heated_cube(8);
  Vector<double> u(cube.K.map());
  const int from_zero = solve_with_petsc(cube.K, cube.f, u, {}).iterations;
  EXPECT_EQ(solve_with_petsc(cube.K, cube.f, u, {}).iterations, 0);
  for (const double guess : {1e12, std::nan("")}) {
    u.fill(guess);
    EXPECT_EQ(solve_with_petsc(cube.K, cube.f, u, {}).iterations, from_zero);
  }
  EXPECT_EQ(solve_with_petsc(cube.K, Vector<double>(u.map()), u, {}).residual, 0);
  EXPECT_EQ(norm(u), 0);
}

TEST_F(Backend, SolvesNothing) {
  const auto K = matrix_from_rows<double>(context(), {});
  Vector<double> u(K.map());
  EXPECT_EQ(solve_with_petsc(K, Vector<double>(K.map()), u, {}).end, PetscEnd::converged);
}

TEST_F(Backend, SettlesForRoundingUnlessRtolIsGiven) {
  const System beam = cantilever(3, 1);
  const auto K = detached<float>(beam.K, 3);
  const auto f = on_map_of(K, beam.f);
  Vector<float> u(K.map());
  const PetscResult settled = solve_with_petsc(K, f, u, {});
  EXPECT_EQ(settled.end, PetscEnd::converged) << settled.cause;
  EXPECT_GT(settled.residual, 1e-7);
  EXPECT_NEAR(norm(u), 1.099027e-1, 1e-4);

  const PetscResult strict = solve_with_petsc(K, f, u, {.rtol = 1e-7});
  EXPECT_EQ(strict.end, PetscEnd::stagnated);
  EXPECT_NE(strict.cause.find("use double precision"), std::string::npos) << strict.cause;
  expect_failure(beam.K, beam.f, {.rtol = 1e-17}, PetscEnd::stagnated, "rounding");
}

TEST_F(Backend, LeavesTheSolutionOrthogonalToADeclaredNullSpace) {
  for (const System& body : {heated_cube(8, false), cantilever(3, 1, false, false)}) {
    const auto null_space = rigid_body_modes(body.dofs);
    std::vector<double> values(body.f.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + std::sin(0.01 * i * i);
    Vector<double> f(body.K.map());
    body.K.apply(Vector<double>(f.map(), values), f);
    for (const char* preconditioner : {"gamg", "jacobi"}) {
      const PetscRequest request{{"-pc_type", preconditioner}};
      Vector<double> u(f.map());
      const PetscResult result = solve_with_petsc<double>(body.K, f, u, request, null_space);
      EXPECT_EQ(result.end, PetscEnd::converged) << result.cause;
      EXPECT_LE(residual_of(body.K, f, u), 1.05e-10);
      for (const auto& mode : null_space) EXPECT_LE(std::abs(dot(u, mode)), 1e-12 * norm(u));
      // The body's own load does not sum to zero.
      EXPECT_NE(solve_with_petsc<double>(body.K, body.f, u, request, null_space).end,
                PetscEnd::converged);
    }
  }
}

TEST_F(Backend, NeverSolvesASingularSystem) {
  for (const System& body : {heated_cube(5, false), cantilever(2, 1, false, false)}) {
    for (const char* options : {"", "-pc_type hypre", "-pc_type jacobi", "-pc_type lu",
                                "-ksp_type preonly -pc_type lu", "-ksp_type gmres"}) {
      Vector<double> u(body.K.map());
      const PetscResult result = solve_with_petsc(body.K, body.f, u, {words(options), {}, 300});
      EXPECT_NE(result.end, PetscEnd::converged) << options;
      EXPECT_NE(result.cause, "") << options;
    }
  }
}

TEST_F(Backend, SaysWhyItFailed) {
  const System cube = heated_cube(6);
  expect_failure(cube.K, cube.f, {.max_iterations = 2}, PetscEnd::out_of_iterations, "limit");
  expect_failure(cube.K, cube.f, {.max_iterations = 0}, PetscEnd::out_of_iterations, "limit");
  expect_failure(cube.K, cube.f, {words("-ksp_max_it 2")}, PetscEnd::out_of_iterations, "limit");
  expect_failure(cube.K, cube.f, {words("-ksp_type preonly -pc_type jacobi -ksp_rtol 1e-8")},
                 PetscEnd::stagnated, "-ksp_type");
  Vector<double> f = cube.f;
  f.fill(std::nan(""));
  expect_failure(cube.K, f, {}, PetscEnd::failed, "NaN");

  const auto diagonal = [](double last) {
    return matrix_from_rows<double>(context(), {{0, 1, 2}, {0, 1}, {1, last}});
  };
  const auto ones = [](const CsrMatrix<double>& K) {
    return Vector<double>(K.map(), std::vector<double>{1, 1});
  };
  const auto indefinite = diagonal(-2);
  expect_failure(indefinite, ones(indefinite), {words("-pc_type none")}, PetscEnd::failed,
                 "K is not positive definite");
  const auto singular = diagonal(0);
  expect_failure(singular, ones(singular), {words("-ksp_type preonly -pc_type lu")},
                 PetscEnd::failed, "zero pivot");
  expect_solved(cube.K, cube.f, {});
}

}  // namespace
}  // namespace cementite::test
