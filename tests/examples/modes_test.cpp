// The modes command, the reduced model, and the dense products from C and Fortran.

#include <sstream>

#include "examples/command_test.hpp"
#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

class ModesCommand : public CommandTest {
 protected:
  ModesCommand() : CommandTest("modes") {}

  std::vector<double> frequencies(const std::string& arguments) {
    return solve(arguments).at("frequencies");
  }
};

// 16 x 8 cells of 8 nodes. The nodes at the cells' centres are left unused.
std::string tapered_membrane() {
  constexpr int nx = 33, ny = 17;
  std::ostringstream deck;
  deck.precision(17);
  deck << "*NODE\n";
  for (int node = 0; node < nx * ny; ++node) {
    const int row = node / nx;
    const double x = 10.0 * (node % nx) / (nx - 1);
    if (row % 2 == 1 && node % nx % 2 == 1) continue;
    deck << node + 1 << ", " << x << ", " << (2.5 - 0.2 * x) * (2.0 * row / (ny - 1) - 1) << '\n';
  }
  deck << "*ELEMENT, TYPE=CPS8\n";
  for (int cell = 0; cell < 16 * 8; ++cell) {
    deck << cell + 1;
    for (const int step : {0, 2, 2 * nx + 2, 2 * nx, 1, nx + 2, 2 * nx + 1, nx}) {
      deck << ", " << 1 + cell / 16 * 2 * nx + cell % 16 * 2 + step;
    }
    deck << '\n';
  }
  deck << "*NSET, NSET=root, GENERATE\n1, " << nx * (ny - 1) + 1 << ", " << nx << '\n';
  return deck.str();
}

TEST_F(ModesCommand, FindsTheModesNextToAFrequency) {
  const std::string bar =
      "--cells 12,2,2 --lower 0 --upper 1,0.1,0.07 --young 200e9 --density 7800 ";
  const auto lowest = frequencies(bar + "--count 16");
  const auto near = frequencies(bar + "--count 1 --near " + std::to_string(lowest[12]));
  ASSERT_EQ(near.size(), 1U);
  EXPECT_NEAR(near[0], lowest[12], 1e-7 * lowest[12]);
  EXPECT_NEAR(frequencies(bar + "--count 8 --near 0")[7], lowest[7], 1e-7 * lowest[7]);
}

TEST_F(ModesCommand, FindsNearModesOfVeryThinAndOfFreeBodies) {
  const std::string steel = "--lower 0 --order 2 --young 200e9 --density 7800 ";
  const std::string sheet = steel + "--cells 4,4,1 --upper 1,1,0.001 ";
  for (const auto& [body, target] : {std::pair(sheet + "--clamp left", "17.81"),
                                     {sheet, "4.91"},
                                     {steel + "--cells 3 --upper 1", "860"}}) {
    const auto lowest = frequencies(body + " --count 9");
    const auto near = frequencies(body + " --count 9 --near " + target);
    ASSERT_EQ(near.size(), 9U);
    for (int k = 0; k < 9; ++k) {
      const bool is_rigid = lowest[k] < 0.02 * lowest[8];
      EXPECT_NEAR(near[k], lowest[k], is_rigid ? 0.02 * lowest[8] : 1e-3 * lowest[k]) << body;
    }
  }
}

TEST_F(ModesCommand, NafemsFv32) {
  put_file(folder.path() / "membrane.inp", tapered_membrane());
  const auto found = frequencies(
      "--mesh membrane.inp --plane-stress --young 200e9 --poisson 0.3 --density 8000 --clamp root "
      "--count 6");
  const double targets[] = {44.623, 130.03, 162.70, 246.05, 379.90, 391.44};
  const double on_this_grid[] = {44.6228, 130.0343, 162.6982, 246.0531, 379.8983, 391.4358};
  ASSERT_EQ(found.size(), 6U);
  for (int k = 0; k < 6; ++k) {
    EXPECT_NEAR(found[k], targets[k], 1e-3 * targets[k]);
    EXPECT_NEAR(found[k], on_this_grid[k], 1e-4);
  }
}

TEST_F(ModesCommand, AFreeBodyHasItsRigidMotions) {
  for (const auto& [body, n_rigid] :
       {std::pair<std::string, int>("--cells 8,4,3 --upper 3,1,0.5 --young 2e11 --density 7800", 6),
        {mesh("rod-tet10-v41-bin.msh"), 6},
        {"--cells 20,6 --order 2", 3}}) {
    const auto found = frequencies(body);
    ASSERT_EQ(found.size(), 10U);
    EXPECT_TRUE(std::is_sorted(found.begin(), found.end()));
    EXPECT_LT(found[n_rigid - 1], 1e-5 * found[n_rigid]) << body;
    EXPECT_EQ(frequencies(body + " --count 2").size(), 2U);
  }
}

// With no Poisson effect and held sideways, it is a rod, fixed at one end.
TEST_F(ModesCommand, ARodOfAnyDensity) {
  const auto found = frequencies(
      "--cells 30,1 --lower 0 --upper 2,0.01 --order 3 --poisson 0 --young 9 --density 4 --fix "
      "left=x --fix top=y --fix bottom=y --count 3");
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(found.at(k), (2 * k + 1) * 1.5 / 8, 1e-7);
}

TEST_F(ModesCommand, TheDefaultIsGoodToSevenDigitsByEachMethod) {
  const std::string beam = "--cells 24,3,3 --lower 0 --upper 12,1,1 --clamp left --count 5 ";
  const auto exact = frequencies(beam + "--solver direct --rtol 1e-9");
  for (const char* method : {"", "--precision single", "--solver cg", "--devices 0,0,0,0"}) {
    const auto found = frequencies(beam + method);
    for (int k = 0; k < 5; ++k) EXPECT_NEAR(found.at(k), exact.at(k), 1e-8 * exact[k]) << method;
  }
}

TEST_F(ModesCommand, WritesAnArrayForEachMode) {
  const Outcome outcome = run("--cells 2 --clamp left --count 2");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NE(outcome.out.find("frequencies  in Hz"), std::string::npos) << outcome.out;
  const std::string file = file_text(folder.path() / "modes.vtu");
  EXPECT_NE(file.find("Name=\"mode_2\""), std::string::npos);
  EXPECT_EQ(file.find("Name=\"mode_3\""), std::string::npos);
}

TEST_F(ModesCommand, BadInput) {
  expect_failure("--count 0", {"--count", "at least 1"});
  expect_failure("--cells 1 --clamp left --count 13", {"13 modes", "12 free dofs"});
  expect_failure("--density 0", {"--density", "positive"});
  expect_failure("--cells 2 --clamp nowhere", {"nowhere"});
  expect_failure("--cells 2,2 --fix left=z", {"only the axes x and y"});
  expect_failure("--cells 2 --pressure left=1", {"--pressure"});
  expect_failure("--cells 4 --max-iterations 1", {"--max-iterations"});
}

TEST(ReducedHeat, PredictsALoadThatItWasNotTrainedOn) {
  const Figures found = ExampleRun("reduced_heat").values;
  EXPECT_LT(found.at("modes"), 20);
  EXPECT_LT(found.at("relative_error"), 1e-4);
  EXPECT_GT(found.at("relative_error"), 0);
}

class OtherLanguage : public testing::TestWithParam<std::pair<const char*, double>> {};

TEST_P(OtherLanguage, ItsExampleRunsOnOneAndOnThreeRanks) {
  const auto [name, mean_square] = GetParam();
  const char* mpirun = std::getenv("CEMENTITE_TEST_MPIRUN");
  if (mpirun == nullptr || !std::filesystem::exists(program(name)))
    GTEST_SKIP() << "needs MPI, and a compiler of the language";
  for (const char* n_ranks : {"1", "3"}) {
    const Outcome outcome = run_program({mpirun, "-n", n_ranks, program(name)}, ".");
    const auto lines = split(outcome.out, '\n');
    ASSERT_TRUE(outcome.status == 0 && lines.size() == 2) << outcome.out << outcome.err;
    EXPECT_NEAR(std::stod(split(lines[0], '=')[1]), mean_square, 1e-11);
    EXPECT_LT(std::stod(split(lines[1], '=')[1]), 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(Gemm, OtherLanguage,
                         testing::Values(std::pair("gemm_c", 0.5), std::pair("gemm_fortran", 1.0)),
                         [](const auto& one) { return std::string(one.param.first); });

}  // namespace
}  // namespace cementite::test
