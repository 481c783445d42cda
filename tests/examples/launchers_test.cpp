// Programs under launchers: those that do not fit their MPI, ranks that leave early, and threads.

#include <sched.h>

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

// The threads that `heat` reports when it is started by `launch`, with no setting of ours for
// OpenMP. Nothing if the back end has no threads.
std::optional<int> threads_under(std::vector<std::string> launch) {
  launch.insert(launch.begin(), {"-u", "OMP_NUM_THREADS", "-u", "OMP_PROC_BIND"});
  const Outcome outcome = run_with(launch, "heat", "--json");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err.find("WARNING"), std::string::npos) << outcome.err;
  const std::string device = nlohmann::json::parse(outcome.out).at("device");
  if (!device.starts_with("OpenMP (")) return std::nullopt;
  return std::stoi(device.substr(device.find('(') + 1));
}

TEST(Launchers, RanksShareTheCores) {
  const std::optional<int> all = threads_under({});
  if (!all) GTEST_SKIP() << "needs a Kokkos with OpenMP";
  cpu_set_t cpus;
  ASSERT_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  if (!std::isdigit(file_text("/sys/fs/cgroup/cpu.max")[0])) {
    EXPECT_EQ(all, CPU_COUNT(&cpus));
  }
  EXPECT_EQ(threads_under({"OMP_NUM_THREADS=1"}), 1);
  if (const char* mpirun = std::getenv("CEMENTITE_TEST_MPIRUN")) {
    EXPECT_EQ(threads_under({mpirun, "-n", "2"}), std::max(1, *all / 2));
  }
}

}  // namespace
}  // namespace cementite::test
