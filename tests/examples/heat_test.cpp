// Runs the example programs, which lie beside this one, as a user would.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using Json = nlohmann::json;

std::string program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

const std::string sink =
    "--mesh sink.msh --conductivity 200 --conductivity copper=390 --flux chip=2e5 "
    "--convection air=50,25";

// Two triangles on the unit square; its sides x = 0 and x = 1 are the sets "x=0" and "x=1".
const std::string square = R"($MeshFormat
4.1 0 8
$EndMeshFormat
$PhysicalNames
3
1 1 "x=0"
1 2 "x=1"
2 3 "plate"
$EndPhysicalNames
$Entities
0 2 1 0
1 0 0 0 0 1 0 1 1 0
2 1 0 0 1 1 0 1 2 0
1 0 0 0 1 1 0 1 3 0
$EndEntities
$Nodes
1 4 1 4
2 1 0 4
1
2
3
4
0 0 0
1 0 0
1 1 0
0 1 0
$EndNodes
$Elements
3 4 1 4
1 1 1 1
1 4 1
1 2 1 1
2 2 3
2 1 2 2
3 1 2 3
4 1 3 4
$EndElements
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class Heat : public testing::Test {
 protected:
  Heat() { put_file(folder.path() / "sink.msh", file_text(data_path("meshes/heat-sink.msh"))); }

  Outcome heat(const std::string& arguments) {
    auto command = split(arguments, ' ');
    std::erase(command, "");
    command.insert(command.begin(), program("heat"));
    Outcome outcome = run_program(command, folder.path());
    EXPECT_EQ(outcome.err.find("inalize"), std::string::npos) << outcome.err;
    return outcome;
  }

  Json solve(const std::string& arguments) {
    const Outcome outcome = heat("--json --output none " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.err;
    return Json::parse(outcome.out);
  }

  // With or without an earlier result, a failure leaves the folder as it was.
  void expect_failure(const std::string& arguments, const std::vector<std::string>& parts) {
    SCOPED_TRACE(arguments);
    const auto result = folder.path() / "heat.vtu";
    for (const bool earlier : {true, false}) {
      if (earlier) put_file(result, "earlier");
      const auto before = folder.list();
      const Outcome outcome = heat("--json " + arguments);
      EXPECT_TRUE(outcome.status == 1 || outcome.status == 2) << outcome.status;
      EXPECT_EQ(outcome.out, "");
      for (const auto& part : parts) {
        EXPECT_NE(outcome.err.find(part), std::string::npos) << part << " not in " << outcome.err;
      }
      EXPECT_EQ(folder.list(), before);
      EXPECT_EQ(file_text(result), earlier ? "earlier" : "");
      std::filesystem::remove(result);
    }
  }

  ScratchFolder folder;
};

void expect_close(const Json& report, const std::string& key, double exact, double rtol = 1e-8) {
  EXPECT_NEAR(report.at(key).get<double>(), exact, rtol * std::abs(exact)) << key;
}

void expect_case(const Json& report, const std::string& name) {
  for (const char* key : {"ndofs", "nnz", "u_norm", "u_max"}) {
    expect_reference(name, key, report.at(key));
  }
}

TEST_F(Heat, SolvesTheDefaultProblemAndPrintsASummary) {
  const Outcome outcome = heat("");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  for (const char* part : {"9261 dofs", "226981 entries", "108.82863", "1.2952678", "heat.vtu"}) {
    EXPECT_NE(outcome.out.find(part), std::string::npos) << outcome.out;
  }
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"heat.vtu", "sink.msh"}));
}

TEST_F(Heat, PrintsOneJsonObject) {
  const Json report = solve("");
  std::string keys;
  for (const auto& item : report.items()) keys += item.key() + ' ';
  EXPECT_EQ(keys, "cells device iterations ndofs nnz ranks seconds u_integral u_max u_min u_norm ");
  EXPECT_EQ(report.at("cells"), 8000);
  EXPECT_EQ(report.at("ranks"), 1);
  EXPECT_GT(report.at("seconds").at("assembly"), 0);
  expect_case(report, "seed_f64");
  expect_close(report, "u_min", 1);
  EXPECT_EQ(folder.list(), std::vector<std::string>{"sink.msh"});
}

TEST_F(Heat, MatchesFerriteInSinglePrecisionAndIn2D) {
  expect_case(solve("--precision single"), "seed_f32");
  expect_case(solve("--cells 20,20 --source 1 --dirichlet left=0 --dirichlet right=0 "
                    "--dirichlet top=0 --dirichlet bottom=0"),
              "heat2d");
}

// The figures are scikit-fem's, on the same mesh.
TEST_F(Heat, GivesTheHeatSinksTemperaturesWithEveryStrategyAndSolver) {
  for (const char* method :
       {"", " --assembly patches --solver cg", " --assembly colored --solver direct",
        " --assembly atomic --solver cg"}) {
    SCOPED_TRACE(method);
    const Json linear = solve(sink + method);
    EXPECT_EQ(linear.at("ndofs"), 1840);
    expect_close(linear, "u_max", 56.93224859);
    expect_close(linear, "u_min", 51.70628464);
    expect_close(linear, "u_integral", 1.110935257e-3);
    const Json quadratic = solve(sink + method + " --order 2");
    EXPECT_EQ(quadratic.at("ndofs"), 11147);
    expect_close(quadratic, "u_max", 57.10869676);
    expect_close(quadratic, "u_min", 51.65622295);
    expect_close(quadratic, "u_integral", 1.111348624e-3);
  }
  expect_close(solve(sink + " --precision single"), "u_max", 56.93224859, 1e-3);
}

// On [0, 2]^d with k = 2, a flux of 3 in at x = 0 and convection with H = 4, T = -5 at x = 2:
// u = -5 + (3 + 2 s) / 4 + 3 (2 - x) / 2 + s (4 - x^2) / 4, which is linear if s = 0.
TEST_F(Heat, IsExactOnEveryShapeAndOrder) {
  const std::pair<std::string, int> shapes[] = {
      {"line", 1}, {"triangle", 2}, {"quadrilateral", 2}, {"tetrahedron", 3}, {"hexahedron", 3}};
  for (const auto& [shape, dim] : shapes) {
    for (const auto& [order, single] : {std::pair(1, true), {1, false}, {2, false}, {3, false}}) {
      const int s = order == 1 ? 0 : 6;
      const std::string problem = detail::text(
          "--shape ", shape, " --order ", order, " --source ", s, " --precision ",
          single ? "single" : "double",
          " --cells 3 --lower 0 --upper 2 --conductivity 2 --flux left=3 --convection right=4,-5");
      SCOPED_TRACE(problem);
      const Json report = solve(problem);
      const double coldest = -5 + (3 + 2 * s) / 4.0;
      const double rtol = single ? 1e-4 : 1e-7;
      EXPECT_EQ(report.at("ndofs"), std::pow(3 * order + 1, dim));
      expect_close(report, "u_min", coldest, rtol);
      expect_close(report, "u_max", coldest + 3 + s, rtol);
      expect_close(report, "u_integral", (coldest + 1.5 + s * 2 / 3.0) * std::pow(2, dim), rtol);
    }
  }
}

TEST_F(Heat, FillsInDefaults) {
  expect_close(solve("--shape line"), "u_max", 1.5);
  expect_close(solve("--shape line --source -4"), "u_min", -1);
  expect_close(solve("--shape line --dirichlet left=-2"), "u_integral", -4);
  EXPECT_EQ(solve("--cells 3").at("ndofs"), 64);
  EXPECT_EQ(solve("--cells 3,1").at("ndofs"), 8);
  EXPECT_EQ(solve("--cells 1 --shape triangle").at("cells"), 2);
  expect_close(solve("--cells 2 --lower -3,-.5 --upper +1,0 --source 0"), "u_integral", 2);
}

TEST_F(Heat, LetsLaterValuesWinAndSetNamesHoldEqualSigns) {
  put_file(folder.path() / "square.msh", square);
  const Json report = solve(
      "--mesh square.msh --order 3 --order 2 --dirichlet x=0=7 --dirichlet x=0=1 --flux x=1=2 "
      "--flux x=1=4 --conductivity plate=9 --conductivity plate=2 --source plate=4");
  EXPECT_EQ(report.at("ndofs"), 9);
  expect_close(report, "u_min", 1);
  expect_close(report, "u_max", 1 + 6 / 2.0 + 4 / 4.0);
}

TEST_F(Heat, KeepsDirichletValuesWhateverTheTolerance) {
  EXPECT_EQ(solve("--cells 8 --solver cg --source 1e8 --rtol 1e-3").at("u_min"), 1);
}

TEST_F(Heat, WritesTemperatureFluxAndSets) {
  put_file(folder.path() / "square.msh", square);
  solve("--mesh square.msh --dirichlet x=0=1 --dirichlet x=1=3 --conductivity 5 --output out");
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";

  const auto expect_row = [&](const std::string& name, const std::vector<double>& exact) {
    ASSERT_EQ(rows->at(name).size(), exact.size());
    for (std::size_t k = 0; k < exact.size(); ++k) EXPECT_NEAR(rows->at(name)[k], exact[k], 1e-8);
  };
  expect_row("point temperature", {1, 3, 3, 1});
  expect_row("cell heat_flux", {-10, 0, 0, -10, 0, 0});
  expect_row("cell plate", {1, 1});
}

TEST_F(Heat, ListsTheSetsWhenOneIsMisspelt) {
  expect_failure(sink + " --conductivity coper=1", {"coper", "copper", "aluminium"});
  expect_failure(sink + " --source coper=1", {"coper", "copper"});
  expect_failure(sink + " --flux chp=1", {"chp", "chip", "air"});
  expect_failure("--mesh sink.msh --convection ari=1,1", {"ari", "chip", "air"});
  expect_failure("--cells 2 --dirichlet lfet=1", {"lfet", "left", "front"});
}

TEST_F(Heat, RejectsBadMeshes) {
  const std::string whole = file_text(folder.path() / "sink.msh");
  put_file(folder.path() / "cut.msh", whole.substr(0, whole.size() / 2));
  put_file(folder.path() / "empty.msh", "");
  // The two triangles become one quadrilateral that crosses itself.
  put_file(folder.path() / "bow.msh", replaced(replaced(square, "3 4 1 4", "3 3 1 77"),
                                               "2 1 2 2\n3 1 2 3\n4 1 3 4", "2 1 3 1\n77 1 3 2 4"));
  // One node of the heat sink moves through the faces opposite it.
  put_file(folder.path() / "inverted.msh",
           replaced(whole, "\n0.02 0.02 0\n", "\n-0.02 -0.02 0.05\n"));
  expect_failure("--mesh absent.msh", {"absent.msh"});
  expect_failure("--mesh cut.msh --dirichlet air=1", {"cut.msh"});
  expect_failure("--mesh empty.msh --dirichlet air=1", {"empty.msh"});
  expect_failure("--mesh bow.msh --dirichlet x=0=1", {"element 77", "tangled"});
  expect_failure("--mesh inverted.msh --dirichlet air=1", {"is inverted"});
}

TEST_F(Heat, RefusesAProblemThatNothingAnchors) {
  expect_failure("--mesh sink.msh", {"--dirichlet", "--convection", "chip"});
  expect_failure("--flux left=1 --flux right=-1", {"singular"});
  expect_failure("--convection left=0,20", {"singular"});
}

TEST_F(Heat, ReportsASolveThatDoesNotConverge) {
  expect_failure(sink + " --solver cg --max-iterations 3", {"converge", "3 iterations"});
}

TEST_F(Heat, ChecksTheOutputPathBeforeItSolves) {
  expect_failure(sink + " --solver cg --max-iterations 3 --output absent/a.vtu", {"no folder"});
  for (const std::string name : {".", "..", "./"}) {
    expect_failure("--cells 2 --output " + name, {"names no file"});
  }
}

TEST_F(Heat, RejectsBadOptions) {
  for (const char* use : {"--conductivity 0",
                          "--conductivity -1",
                          "--conductivity nan",
                          "--conductivity inf",
                          "--conductivity 1e999",
                          "--conductivity =1",
                          "--source 1x",
                          "--dirichlet left",
                          "--dirichlet left=",
                          "--flux left=1,2",
                          "--convection left=1",
                          "--convection left=-1,0",
                          "--cells 0",
                          "--cells 2.5",
                          "--cells 2,",
                          "--cells 1,1,1,1",
                          "--cells 99999999999",
                          "--order 0",
                          "--order 4",
                          "--precision half",
                          "--rtol 0",
                          "--rtol 1",
                          "--max-iterations 0",
                          "--shape wedge",
                          "--shape pyramid",
                          "--dt 0.1",
                          "--steps 3",
                          "--devices 0,1",
                          "--transport host",
                          "--picture a.png"}) {
    expect_failure(use, split(use, ' '));
  }
  expect_failure("--assembly fast", {"fast", "colored"});
  expect_failure("--solver fast", {"fast", "cg"});
  expect_failure("--mesh sink.msh --cells 3", {"--mesh", "--cells"});
  expect_failure("--shape triangle --cells 2,2,2", {"--cells", "triangle"});
  expect_failure("--precision single --order 2", {"order 1"});
  expect_failure("--lower 2", {"lower", "upper"});
  expect_failure("--cells 2000000000", {});
  expect_failure("--order", {"--order"});
  expect_failure("--colour red", {"--colour"});
}

TEST_F(Heat, HasHelpAndVersion) {
  for (const auto& [option, part] : {std::pair("--help", "--convection"), {"--version", "heat"}}) {
    const Outcome outcome = heat(option);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_NE(outcome.out.find(part), std::string::npos) << outcome.out;
  }
  EXPECT_EQ(folder.list(), std::vector<std::string>{"sink.msh"});
}

TEST(Tutorial, FitsInSixtyLines) {
  const std::string source = file_text(data_path("../../examples/heat/tutorial.cpp"));
  if (source.empty()) GTEST_SKIP() << "the test data was moved away from the sources";
  EXPECT_LE(std::count(source.begin(), source.end(), '\n'), 60);
}

TEST(Tutorial, SolvesTheDefaultProblem) {
  const ScratchFolder folder;
  const Outcome outcome = run_program({program("tutorial")}, folder.path());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  const auto words = split(outcome.out, '=');
  ASSERT_EQ(words.size(), 3) << outcome.out;
  expect_reference("seed_f64", "u_norm", std::stod(words[1]));
  expect_reference("seed_f64", "u_max", std::stod(words[2]));
  EXPECT_EQ(folder.list(), std::vector<std::string>{"heat.vtu"});
}

TEST(Tutorial, LeavesCleanlyThroughAnException) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder.path() / "heat.vtu");
  const Outcome outcome = run_program({program("tutorial")}, folder.path());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.err.starts_with("error: cannot write 'heat.vtu'")) << outcome.err;
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
}

}  // namespace
}  // namespace cementite::test
