// PETSc's options, its output and its errors.

#include <csignal>
#include <map>

#include "petsc/systems.hpp"
#include "support/files.hpp"

namespace cementite::test {
namespace {

using PetscOptions = WithPetsc;

struct Attempt {
  detail::PetscResult result;
  std::string out;
  std::string err;
};

Attempt run_with(const System& system, const std::vector<std::string>& options) {
  Vector<double> u(system.K.map());
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Attempt run;
  try {
    run.result = detail::solve_with_petsc(system.K, system.f, u, {options});
  } catch (const InputError& error) {
    run.result.cause = error.what();
  }
  run.out = testing::internal::GetCapturedStdout();
  run.err = testing::internal::GetCapturedStderr();
  return run;
}

void expect_within(const std::string& text, const std::string& part) {
  EXPECT_NE(text.find(part), std::string::npos) << "no '" << part << "' in: " << text;
}

TEST_F(PetscOptions, LastForOneSolve) {
  const System cube = heated_cube(6);
  const Attempt before = run_with(cube, {});
  EXPECT_EQ(before.result.method + " " + before.result.preconditioner, "cg gamg");
  const Attempt other = run_with(
      cube, words("-ksp_type gmres -pc_type asm -sub_pc_type sor -ksp_rtol 1e-3 -ksp_monitor"));
  EXPECT_EQ(other.result.method + " " + other.result.preconditioner, "gmres asm");
  EXPECT_EQ(other.result.end, detail::PetscEnd::converged);
  EXPECT_GT(other.result.residual, 1e-6);
  expect_within(other.out, "KSP Residual norm");

  const Attempt after = run_with(cube, {});
  EXPECT_EQ(after.result.preconditioner, "gamg");
  EXPECT_EQ(after.result.residual, before.result.residual);
  EXPECT_EQ(before.out + before.err + after.out + after.err, "");
}

TEST_F(PetscOptions, ShowWhatIsAskedFor) {
  const System beam = cantilever(2, 1);
  const std::string view = run_with(beam, {"-ksp_view"}).out;
  expect_within(view, "rows=243, cols=243, bs=3");
  expect_within(view, "has attached near null space");
  expect_within(run_with(beam, {"-log_view"}).out, "KSPSolve");
  expect_within(run_with(beam, {"-help"}).out, "-ksp_view");
  expect_within(run_with(beam, {"-options_view", "-options_left"}).out, "-pc_type gamg");
  EXPECT_EQ(run_with(beam, {}).out, "");
}

TEST_F(PetscOptions, ComeFromAFileAndMayHoldSpaces) {
  const System cube = heated_cube(4);
  const ScratchFolder folder;
  const auto file = folder.path() / "my options";
  put_file(file, "# a comment\n-pc_type sor\n-pc_sor_omega 1.2\n");
  EXPECT_EQ(run_with(cube, {"-options_file", file}).result.preconditioner, "sor");
  EXPECT_EQ(run_with(cube, words("-mat_type baij -pc_type icc")).result.cause, "");
}

TEST_F(PetscOptions, BadOnesAreRefusedInSilenceAndDoNoHarm) {
  const System cube = heated_cube(4);
  const auto expect_refused = [&](const std::vector<std::string>& options, const char* part) {
    const Attempt run = run_with(cube, options);
    EXPECT_EQ(run.result.method, "") << "nothing was thrown for " << options[0];
    expect_within(run.result.cause, part);
    EXPECT_EQ(run.out + run.err, "");
    EXPECT_EQ(run_with(cube, {}).result.cause, "");
  };
  expect_refused(words("-pc_type hyper"), "hyper");
  expect_refused(words("-pc_tpye hypre"), "never read -pc_tpye");
  expect_refused(words("-pc_type jacobi -pc_gamg_threshold 0.1"), "never read -pc_gamg_threshold");
  expect_refused(words("-ksp_max_it many"), "many");
  expect_refused(words("-ksp_rtol 2"), "tolerance");
  expect_refused(words("-pc_type bjacobi -sub_pc_type magic"), "magic");
  expect_refused(words("-pc_type lu -pc_factor_mat_solver_type magic"), "magic");
  expect_refused(words("-options_file absent.txt"), "absent.txt");
  expect_refused(words("pc_type hypre"), "'pc_type'");
  expect_refused(words("-pc_type hypre boomeramg"), "'boomeramg'");
  expect_refused({"-pc_type hypre"}, "two words");
  expect_refused({"-pc_type=hypre"}, "two words");
}

auto handler_of(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

// A sanitizer has its handlers in place by now.
const std::map<int, void (*)(int)> handlers_at_start{{SIGSEGV, handler_of(SIGSEGV)},
                                                     {SIGFPE, handler_of(SIGFPE)},
                                                     {SIGPIPE, handler_of(SIGPIPE)},
                                                     {SIGTERM, handler_of(SIGTERM)}};

TEST_F(PetscOptions, NoSignalIsCaught) {
  run_with(heated_cube(2), {});
  for (const auto& [signal, at_start] : handlers_at_start) {
    EXPECT_TRUE(handler_of(signal) == at_start || handler_of(signal) == SIG_IGN) << signal;
  }
}

#ifndef CEMENTITE_HAVE_PETSC
TEST(WithoutPetsc, TheErrorNamesThePackage) {
  expect_within(run_with(heated_cube(2), {}).result.cause, "petsc-dev");
}
#endif

}  // namespace
}  // namespace cementite::test
