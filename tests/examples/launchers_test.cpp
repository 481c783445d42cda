// Programs under launchers that do not fit their MPI, and ranks that leave early.

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

Outcome run_with(std::vector<std::string> command, const std::string& name,
                 const std::string& argument) {
  const ScratchFolder folder;
  command.insert(command.begin(), {"timeout", "60", "env"});
  command.insert(command.end(), {program(name), argument});
  Outcome outcome = run_program(command, folder.path());
  if (outcome.status != 0) {
    EXPECT_EQ(folder.list(), std::vector<std::string>{});
  }
  return outcome;
}

TEST(Launchers, SeveralProcessesNeverSolveCopies) {
  for (const char* setting : {"PMI_SIZE=2", "PMI_RANK=1", "PALS_RANKID=1", "SLURM_STEP_NUM_TASKS=2",
                              "PMI_PORT=none PMI_ID=0 MPI_LOCALNRANKS=2"}) {
    std::vector<std::string> variables = split(setting, ' ');
    const Outcome outcome = run_with(variables, "heat", "--cells=2");
    EXPECT_NE(outcome.status, 0) << setting;
    EXPECT_EQ(outcome.out, "") << setting;
    variables.emplace_back("CEMENTITE_INDEPENDENT=1");
    EXPECT_EQ(run_with(variables, "heat", "--cells=2").status, 0) << setting;
  }
}

TEST(Launchers, ARankThatLeavesEndsTheJob) {
  const char* mpirun = std::getenv("CEMENTITE_TEST_MPIRUN");
  if (mpirun == nullptr) GTEST_SKIP() << "needs libopenmpi-dev";
  // Open MPI then lets the other ranks go on after one has failed, as Slurm does.
  const std::vector<std::string> lenient = {"OMPI_MCA_orte_abort_on_non_zero_status=0", mpirun,
                                            "-n", "3"};
  for (const auto& [mode, words] :
       {std::pair("throw", "the driver's own failure"), {"return", "rank 2 has finished"}}) {
    const Outcome outcome = run_with(lenient, "failing_driver", mode);
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
  }
}

}  // namespace
}  // namespace cementite::test
