// PETSc and Matrix Market files with a matrix that is split over ranks.

#include <unistd.h>

#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/io/matrix_market.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "parallel/ranks.hpp"
#include "petsc/systems.hpp"
#include "support/files.hpp"

namespace cementite::test {
namespace {

struct AllRanks : testing::Environment {
  void TearDown() override { context.reset(); }
  std::optional<Context> context;
};

auto* const all_ranks = static_cast<AllRanks*>(testing::AddGlobalTestEnvironment(new AllRanks));

using detail::PetscEnd;
using detail::solve_with_petsc;
using Split = WithPetsc;

double distance_from_whole(const Vector<double>& u, const Vector<double>& whole) {
  return distance(u, split_vector(whole, u.map()));
}

// First, so that it is also the start of PETSc that the other ranks take no part in.
TEST_F(Split, OneRankMaySolveAlone) {
  if (rank() != n_ranks() - 1) return;
  const System cube = heated_cube(4);
  Vector<double> u(cube.K.map());
  EXPECT_EQ(solve_with_petsc(cube.K, cube.f, u, {}).end, PetscEnd::converged);
}

TEST_F(Split, HeatAgreesWithTheWhole) {
  const System cube = heated_cube(10);
  const Vector<double> whole = solve(cube.K, cube.f);
  for (const int empty : {-1, 0}) {
    const auto K = split_matrix(cube.K, empty);
    const auto f = split_vector(cube.f, K.map());
    for (const char* options : {"", "-pc_type hypre", "-pc_type bjacobi -sub_pc_type icc",
                                "-pc_type lu -pc_factor_mat_solver_type mumps"}) {
      const auto u = solve(K, f, {.solver = Solver::petsc, .petsc_options = words(options)});
      EXPECT_LE(distance_from_whole(u, whole), 1e-8) << options;
    }
  }
}

TEST_F(Split, BlocksAndModesReachGamg) {
  const System beam = cantilever(6, 1, true);
  const auto K = split_matrix(beam.K);
  const auto f = split_vector(beam.f, K.map());
  std::vector<Vector<double>> modes;
  for (const auto& mode : rigid_body_modes(beam.dofs)) modes.push_back(split_vector(mode, K.map()));
  Vector<double> u(K.map());
  const int without = solve_with_petsc(K, f, u, {.rtol = 1e-9}).iterations;
  u.fill(0);
  EXPECT_LT(solve_with_petsc<double>(K, f, u, {.rtol = 1e-9}, {}, modes).iterations, 0.6 * without);
  EXPECT_LE(distance_from_whole(u, solve(beam.K, beam.f)), 1e-8);
}

TEST_F(Split, AllRanksFailTogether) {
  const System cube = heated_cube(4);
  const auto K = split_matrix(cube.K);
  const auto f = split_vector(cube.f, K.map());
  Vector<double> u(K.map());
  EXPECT_EQ(solve_with_petsc(K, f, u, {.max_iterations = 1}).end, PetscEnd::out_of_iterations);
  for (const char* options : {"-pc_type hyper", "-pc_tpye hypre", "-options_file absent.txt"}) {
    u.fill(0);
    expect_error<InputError>([&] { solve_with_petsc(K, f, u, {words(options)}); }, {"PETSc"});
  }
}

TEST(SplitMatrixMarket, IsTheFileOfTheWhole) {
  const System beam = cantilever(5, 1, true);  // enough for each rank to send several pieces
  const ScratchFolder own;
  const auto first = world().communicator().all_gather(getpid())[0];
  const auto shared = own.path().parent_path() / detail::text("cementite-split-", first, ".mtx");
  const auto K = split_matrix(beam.K, 2);

  write_matrix_market(shared, K);
  write_matrix_market(own.path() / "K.mtx", beam.K);
  EXPECT_TRUE(file_text(shared) == file_text(own.path() / "K.mtx"));
  const auto read = read_matrix(world(), shared, 3);
  EXPECT_TRUE(to_rows(read).values == to_rows(split_matrix(beam.K)).values);

  write_matrix_market(shared, split_vector(beam.f, K.map()));
  EXPECT_EQ(distance_from_whole(read_vector(read.map(), shared), beam.f), 0);
  expect_error<InputError>([&] { read_matrix(world(), shared); }, {"square"});
  expect_error<InputError>([&] { write_matrix_market(shared / "K.mtx", K); }, {"cannot write"});
  if (rank() == 0) std::filesystem::remove(shared);
}

}  // namespace

const Context& world() {
  if (!all_ranks->context) all_ranks->context.emplace(Communicator::world());
  return *all_ranks->context;
}

}  // namespace cementite::test
