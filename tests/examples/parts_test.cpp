// The examples as users start them on several parts: under mpirun, and on logical devices.

#include "examples/command_test.hpp"
#include "support/reference_case.hpp"

namespace cementite::test {
namespace {

enum class Launch { ranks, devices };

class SplitRun : public testing::TestWithParam<Launch> {
 protected:
  void SetUp() override {
    if (GetParam() == Launch::ranks && mpirun() == nullptr) GTEST_SKIP() << "needs libopenmpi-dev";
  }

  static const char* mpirun() { return std::getenv("CEMENTITE_TEST_MPIRUN"); }

  /// With 0 parts, as a plain program.
  Outcome run(int n_parts, const std::string& line) {
    std::vector<std::string> command = split(line, ' ');
    command[0] = program(command[0]);
    if (n_parts > 0 && GetParam() == Launch::ranks) {
      command.insert(command.begin(), {mpirun(), "-n", std::to_string(n_parts)});
    } else if (n_parts > 0) {
      std::string devices = "CEMENTITE_DEVICES=0";
      for (int k = 1; k < n_parts; ++k) devices += ",0";
      command.insert(command.begin(), {"env", devices});
    }
    command.insert(command.begin(), {"timeout", "120"});
    return run_program(command, folder.path());
  }

  /// From JSON, or from lines of `name = value`, each of which must appear once.
  Figures figures(int n_parts, const std::string& line) {
    const Outcome outcome = run(n_parts, line);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Figures found;
    if (outcome.out.starts_with('{')) {
      const Json report = Json::parse(outcome.out);
      EXPECT_EQ(report.at("ranks"), std::max(n_parts, 1));
      for (const auto& [key, value] : report.items()) {
        for (std::size_t k = 0; key == "frequencies" && k < value.size(); ++k) {
          found["frequency " + std::to_string(k)] = value[k];
        }
        if (value.is_number() && key != "ranks" && key != "iterations") found[key] = value;
      }
      return found;
    }
    for (const auto& row : split(outcome.out, '\n')) {
      const auto words = split(row, ' ');
      EXPECT_TRUE(words.size() == 3 && found.emplace(words[0], std::stod(words[2])).second) << row;
    }
    return found;
  }

  void expect_as_on_one_part(const std::string& line,
                             const std::vector<int>& counts = {1, 2, 3, 4, 7}) {
    const Figures expected = figures(0, line);
    EXPECT_FALSE(expected.empty());
    for (const int n_parts : counts) {
      SCOPED_TRACE(line + " on " + std::to_string(n_parts));
      Figures found = figures(n_parts, line);
      EXPECT_EQ(found.size(), expected.size());
      for (const auto& [key, value] : expected) {
        if (key == "bytes_to_host") continue;  // parts exchange values through the host
        // Points on the yield surface count as elastic or plastic by rounding.
        if (key.starts_with("iterations_step") && std::abs(found[key] - value) <= 1) continue;
        // Some figures are zero but for the solver's tolerance.
        EXPECT_NEAR(found[key], value, 1e-7 * std::abs(value) + (std::abs(value) < 1e-8 ? 1e-8 : 0))
            << key;
      }
    }
  }

  void expect_one_message(const std::string& line, const std::string& words) {
    const Outcome outcome = run(3, line);
    EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << line << ": " << outcome.status;
    EXPECT_EQ(outcome.out, "");
    int count = 0;
    for (const auto& row : split(outcome.err, '\n')) count += row.starts_with("error: ") ? 1 : 0;
    EXPECT_EQ(count, 1) << outcome.err;
    EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
  }

  std::string mesh(const std::string& fixture) {
    put_file(folder.path() / fixture, file_text(data_path("meshes/" + fixture)));
    return " --mesh " + fixture;
  }

  ScratchFolder folder;
};

TEST_P(SplitRun, Heat) {
  expect_as_on_one_part("heat --json --rtol 1e-12");
  expect_as_on_one_part(
      "heat --json --rtol 1e-11 --order 2 --conductivity 200 --conductivity copper=400 --flux "
      "chip=1e5 --convection "
      "air=25,20" +
          mesh("heat-sink.msh"),
      {3});
  expect_as_on_one_part("heat --json --cells 2,1,1 --order 3 --dt 0.1 --steps 2", {7});
  for (const char* name : {"heat.pvtu", "heat_parts/2.vtu", "heat.pvd", "heat_0002.pvtu"}) {
    EXPECT_TRUE(std::filesystem::exists(folder.path() / name)) << name;
  }
}

TEST_P(SplitRun, AdaptiveRefinement) {
  expect_as_on_one_part("heat --json --rtol 1e-12 --cells 3 --shape tetrahedron --adapt 1500", {3});
  expect_as_on_one_part("elasticity --json --rtol 1e-11 --cells 6,3 --order 2 --tolerance 0.02",
                        {3});
  expect_one_message("heat --cells 4,4 --dirichlet left=0 --dirichlet top=1 --tolerance 0.01",
                     "does not fall");
}

TEST_P(SplitRun, Elasticity) {
  expect_as_on_one_part(
      "elasticity --json --rtol 1e-11 --cells 12,8,8 --clamp left --traction right=0,0,1");
  expect_as_on_one_part(
      "elasticity --json --rtol 1e-11 --refine 1 --partition geometric --clamp bottom --pressure "
      "inner=1" +
          mesh("pipe-hex20-v22.msh"),
      {4});
  expect_as_on_one_part("elasticity --json --cells 1 --clamp left --body-force 0,0,1", {3});
}

TEST_P(SplitRun, Modes) { expect_as_on_one_part("modes --json --cells 9,5,4 --clamp left", {4}); }

TEST_P(SplitRun, Plasticity) { expect_as_on_one_part("plasticity", {2, 3}); }

TEST_P(SplitRun, RubberByMultigrid) {
  expect_as_on_one_part(
      "elasticity --json --cells 5 --order 2 --poisson 0.499 --clamp left --body-force 0,0,1 "
      "--preconditioner amg",
      {3});
}

TEST_P(SplitRun, DiscontinuousGalerkin) { expect_as_on_one_part("dg_heat"); }

TEST_P(SplitRun, PeriodicCell) { expect_as_on_one_part("homogenization"); }

TEST_P(SplitRun, TheOtherExamples) {
  for (const char* name :
       {"stokes", "incompressible_elasticity", "hyperelasticity", "elastodynamics", "thick_pipe"}) {
    expect_as_on_one_part(name, {2});
  }
  const std::string tutorial = run(4, "tutorial").out;
  EXPECT_TRUE(tutorial.starts_with("|u| = 108.8286397")) << tutorial;
  EXPECT_EQ(std::ranges::count(tutorial, '\n'), 1);
}

TEST_P(SplitRun, CoupledAndStabilisedProblems) {
  for (const char* name : {"advection_diffusion", "cahn_hilliard", "thermoelasticity",
                           "navier_stokes", "porous_media", "buckling"}) {
    expect_as_on_one_part(name, {3});
  }
}

TEST_P(SplitRun, ResearchProblems) {
  for (const char* name : {"stress_homogenization", "linear_shell", "ginzburg_landau",
                           "topology_optimization", "incompressible_hyperelasticity"}) {
    expect_as_on_one_part(name, {2});
  }
}

TEST_P(SplitRun, Petsc) {
  const std::string line =
      "elasticity --json --cells 6 --clamp left --body-force 0,0,1 --solver petsc";
  if (run(0, line).status != 0) GTEST_SKIP() << "needs petsc-dev";
  if (GetParam() == Launch::devices) return expect_one_message(line, "mpirun");
  expect_as_on_one_part(line, {3});

  // PETSc prints this log as the program exits.
  const Outcome logged = run_program({"env", "PETSC_OPTIONS=-log_view", mpirun(), "-n", "2",
                                      program("heat"), "--cells", "6", "--solver", "petsc"},
                                     folder.path());
  EXPECT_EQ(logged.status, 0) << logged.err;
  EXPECT_NE(logged.out.find("KSPSolve"), std::string::npos) << logged.out;
  EXPECT_EQ(logged.out.find("KSPSolve"), logged.out.rfind("KSPSolve"));
}

TEST_P(SplitRun, TheReportNamesTheTransport) {
  const Outcome outcome = run(2, "heat --cells 4 --output none --transport gpu_mpi");
  EXPECT_NE(outcome.out.find("staged for 1 pair; passed over gpu_mpi"), std::string::npos)
      << outcome.out;
}

TEST_P(SplitRun, AFailureOnAnyPartIsOneMessage) {
  expect_one_message("failing_driver throw", "the driver's own failure");
  expect_one_message("failing_driver restart", "state.ckpt");
  expect_one_message("heat --order 9", "--order");
  expect_one_message("stokes fast", "fast");
  expect_one_message("heat --mesh absent.msh --dirichlet a=0", "absent.msh");
  expect_one_message("heat --dirichlet nowhere=0", "nowhere");
  expect_one_message("heat --cells 4 --transport gpu_mpi --require-transport", "gpu_mpi");
  expect_one_message("elasticity --cells 9,2,2 --fix left=x", "free to move along y and z");
  EXPECT_TRUE(folder.list().empty());
}

TEST_P(SplitRun, ARunKilledAsItWritesRestartsFromTheCheckpointBefore) {
  const Outcome killed = run(3, "failing_driver die");
  EXPECT_GT(killed.status, 128) << killed.err;
  EXPECT_EQ(run(2, "failing_driver restart").out, "sum = 10201\n");
}

INSTANTIATE_TEST_SUITE_P(On, SplitRun, testing::Values(Launch::ranks, Launch::devices),
                         [](const auto& launch) {
                           return launch.param == Launch::ranks ? "Ranks" : "Devices";
                         });

}  // namespace
}  // namespace cementite::test
