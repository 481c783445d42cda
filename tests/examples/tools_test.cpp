// cementite-place and cementite-fabric, as users start them.

#include "examples/command_test.hpp"
#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

class Tools : public testing::Test {
 protected:
  /// Words that end in '@' name a program of this build.
  Outcome run(const std::string& line) {
    std::vector<std::string> command = split("timeout 120 " + line, ' ');
    for (std::string& word : command) {
      if (word.ends_with('@')) word = program(word.substr(0, word.size() - 1));
      if (word == "mpirun") word = mpirun;
    }
    return run_program(command, folder.path());
  }

  std::string output_of(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
    return outcome.out;
  }

  void expect_failure(const std::string& line, const std::string& words) {
    const Outcome outcome = run(line);
    EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << line << ": " << outcome.status;
    EXPECT_TRUE(holds(outcome.err, words)) << outcome.err;
  }

  void put(const std::string& name, const std::string& text) {
    put_file(folder.path() / name, text);
  }

  const char* mpirun = std::getenv("CEMENTITE_TEST_MPIRUN");
  ScratchFolder folder;
};

class Place : public Tools {
 protected:
  void SetUp() override {
    if (holds(run("cementite-place@ --report").err, "libhwloc-dev"))
      GTEST_SKIP() << "needs libhwloc-dev";
  }

  /// Writes a plan that gives rank 0 this machine's second thread and rank 1 its first, which no
  /// launcher does unasked. Returns what --report must then print.
  std::string crossed_plan() {
    put("plan.erf", "rank: 0: { host: 1; cpu: {1} }\nrank: 1: { host: 1; cpu: {0} }\n");
    std::string report;
    for (const auto& line : split(run("cementite-place@ --erf plan.erf --format tsv").out, '\n'))
      report += line.substr(0, line.rfind('\t')) + '\n';
    return report;
  }
};

TEST_F(Place, PrintsConvertsAndRefuses) {
  put("a.erf", "rank: 0: { host: 2; cpu: {39-43}; gpu: {0-2} }");
  const std::string place = "cementite-place@ --node summit --smt 2 --hosts a,b ";
  EXPECT_EQ(output_of(place + "--erf a.erf --format tsv"), "0\tb\t77,80-81,88-89\t0-2\n");
  EXPECT_TRUE(holds(output_of(place + "--erf a.erf --format erf --indexing physical"),
                    "cpu: {77,80-81,88-89}"));
  EXPECT_TRUE(holds(output_of(place + "--format slurm"), "map_gpu:0,1,2,3,4,5"));
  EXPECT_TRUE(holds(output_of(place), "5 near"));
  EXPECT_EQ(output_of(place + "--to-physical 42,43 --to-logical 89"), "88,89\n43\n");
  EXPECT_TRUE(output_of("cementite-place@ --version").starts_with("cementite-place (Cementite)"));
  expect_failure(place + "--to-logical 84", "isolated");
  expect_failure(place + "--format xml", "table|tsv");
  expect_failure("cementite-place@ --node summit --erf a.erf", "a.erf:1: there is no host 2");
}

TEST_F(Place, ARankfileBindsAsPlanned) {
  const std::string expected = crossed_plan();
  if (mpirun == nullptr || expected.empty()) GTEST_SKIP() << "needs Open MPI and two cpus";
  put("ranks", output_of("cementite-place@ --erf plan.erf --format rankfile"));
  EXPECT_EQ(output_of("env -u OMPI_MCA_hwloc_base_binding_policy mpirun -n 2 --use-hwthread-cpus "
                      "--mca rmaps_rank_file_physical 1 -rf ranks cementite-place@ --report"),
            expected);
}

TEST_F(Place, AnyProgramAppliesAPlanAndReportsItsBinding) {
  const std::string expected = crossed_plan();
  if (mpirun == nullptr || expected.empty()) GTEST_SKIP() << "needs Open MPI and two cpus";
  const std::string planned = "env CEMENTITE_PLAN=plan.erf mpirun -n ";
  EXPECT_EQ(output_of(planned + "2 cementite-place@ --report"), expected);
  const Outcome heat = run(planned + "2 heat@ --cells 4 --output none");
  EXPECT_TRUE(
      holds(heat.out, "bound by the plan to the cpus " + split(split(expected, '\n')[0], '\t')[2]))
      << heat.out << heat.err;
  EXPECT_TRUE(holds(heat.err, "rank 1 is on ")) << heat.err;
  expect_failure(planned + "3 tutorial@", "the plan has 2 ranks, but 3 were started");
  expect_failure("mpirun -n 1 env CEMENTITE_PLAN=plan.erf tutorial@ : -n 1 tutorial@",
                 "only 1 of the 2 ranks");
}

using FabricTool = Tools;

const std::string fabric = "cementite-fabric@ --devices 0,0,0 -b 1 -i 1 ";

TEST_F(FabricTool, PrintsMatricesAndWaivers) {
  EXPECT_EQ(split(output_of("cementite-fabric@ -l"), '\n').size(), 49U + 9U);
  const std::string text =
      output_of(fabric + "-s csv rack-to-rack -t device_to_device_unidir_read_sm -c 2 --rngKey 7");
  for (const char* part : {"RNG key 7\n", "Rank 2: ",
                           "Running csv_pattern_iter_0\ntestcase WAIVED: it needs a traffic file\n",
                           "WAIVED: it needs 2 racks",
                           "Running device_to_device_unidir_read_sm_iter_1\n\t0\t1\t2\n0\tN/A\t",
                           "Path peer_access", "Done device_to_device_unidir_read_sm_iter_1\n"}) {
    EXPECT_TRUE(holds(text, part)) << part << " not in " << text;
  }
  EXPECT_FALSE(holds(text, "_iter_2"));
  EXPECT_TRUE(holds(output_of(fabric + "-t bisect_device_to_device_write_ce -d 0.01"),
                    "Done bisect_device_to_device_write_ce_iter_0"));
}

TEST_F(FabricTool, GivesJsonAndNamesASlowLink) {
  const Json report = Json::parse(
      output_of(fabric + "--json --racks \"\\,\"\\,\"\\ -t device_to_device_unidir_write_ce "
                         "latency_egm --slow 2,1,0.3"));
  EXPECT_EQ(report.at("ranks").at(2).at("rack"), "\"\\");
  const Json& pairs = report.at("cases").at(0);
  EXPECT_TRUE(pairs.at("matrix").at(0).at(0).is_null());
  EXPECT_LT(pairs.at("matrix").at(1).at(2), 0.004);
  EXPECT_TRUE(std::ranges::any_of(pairs.at("outliers"), [](const Json& one) {
    return one.at("source") == 2 && one.at("destination") == 1 && one.at("value") < one.at("usual");
  }));
  EXPECT_EQ(report.at("cases").at(1).at("name"), "latency_egm");
}

TEST_F(FabricTool, FailsOnACorruptedWordAndOnBadOptions) {
  expect_failure(fabric + "-s pairwise --corrupt 2,0,40",
                 "from rank 2 to rank 0 over peer_copy is wrong in the word at byte 40");
  expect_failure(fabric + "-s pairs", "no suite 'pairs'");
  expect_failure(fabric + "-c 2 -d 2", "--repeat");
  expect_failure(fabric + "-b 0", "at least 1");
  expect_failure(fabric + "--latencyIterations 5", "1024");
  expect_failure(fabric + "--racks a,b", "2 racks are given for 3 ranks");
  expect_failure(fabric + "--csvInputFile absent.csv", "absent.csv");
}

TEST_F(FabricTool, ReplaysASolversHalo) {
  output_of("heat@ --cells 8,4,4 --devices 0,0 --output none --halo-traffic halo.csv");
  const auto planned = split(file_text(folder.path() / "halo.csv"), '\n');
  ASSERT_EQ(planned.size(), 3U);
  for (const auto& line : {planned[1], planned[2]}) {
    const auto fields = split(line, ',');
    EXPECT_EQ(std::stoi(fields.at(9)) % (8 * 5 * 5), 0) << "whole planes of nodes: " << line;
    EXPECT_EQ(std::stoi(fields.at(9)), 8 * std::stoi(fields.at(10)));
  }
  if (holds(run("cementite-fabric@ -s csv --csvInputFile halo.csv").err, "libcsv-dev"))
    GTEST_SKIP() << "needs libcsv-dev";
  const std::string replay =
      "cementite-fabric@ -s csv --csvInputFile halo.csv --csvOutputFile halo.csv";
  for (int round = 0; round < 2; ++round) {
    output_of(mpirun != nullptr ? "mpirun -n 2 " + replay : replay + " --devices 0,0");
    const auto measured = split(file_text(folder.path() / "halo.csv"), '\n');
    ASSERT_EQ(measured.size(), 3U);
    ASSERT_TRUE(measured[2].starts_with(planned[2] + ',')) << measured[2];
    EXPECT_GT(std::stod(measured[2].substr(planned[2].size() + 1)), 0);
  }
  const std::string before = file_text(folder.path() / "halo.csv");
  expect_failure(replay, "halo.csv:2: there is no rank 1");
  EXPECT_EQ(file_text(folder.path() / "halo.csv"), before);
}

TEST_F(FabricTool, HeatMapsShowEachCaseThatRan) {
  if (run("/usr/bin/python3 -c __import__('matplotlib')").status != 0 ||
      !std::filesystem::exists(CEMENTITE_HEATMAPS))
    GTEST_SKIP() << "needs python3-matplotlib";
  put("heatmaps.py", file_text(CEMENTITE_HEATMAPS));
  put("log",
      output_of(fabric +
                "--racks a,$b^,a -t csv_pattern rack_to_rack_unidir_device_to_device_write_ce"));
  const std::string plot = "/usr/bin/python3 heatmaps.py log -p maps --plot_size 12 ";
  expect_failure(plot + "-l 1e9", "above all values");
  expect_failure(plot + "-l -2 -u -1", "upper limit");
  EXPECT_EQ(output_of(plot + "--file_format svg"),
            "maps/rack_to_rack_unidir_device_to_device_write_ce.svg\n");
  const std::string picture =
      file_text(folder.path() / "maps/rack_to_rack_unidir_device_to_device_write_ce.svg");
  EXPECT_TRUE(holds(picture, "mean ") && holds(picture, "GB/s") && holds(picture, "$b^") &&
              !holds(picture, "nan"));
}

}  // namespace
}  // namespace cementite::test
