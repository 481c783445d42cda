#include <algorithm>
#include <cmath>
#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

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

class Heat : public CommandTest {
 protected:
  Heat() : CommandTest("heat") { copy_mesh("heat-sink.msh", "sink.msh"); }
};

void expect_case(const Json& report, const std::string& name) {
  for (const char* key : {"ndofs", "nnz", "u_norm", "u_max"}) {
    expect_reference(name, key, report.at(key));
  }
}

TEST_F(Heat, SolvesTheDefaultProblemAndPrintsASummary) {
  const Outcome outcome = run("");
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
  EXPECT_EQ(keys,
            "cells device estimated_error heat_flows iterations ndofs nnz ranks seconds solver "
            "u_integral u_max "
            "u_min u_norm ");
  EXPECT_EQ(report.at("cells"), 8000);
  EXPECT_EQ(report.at("ranks"), 1);
  EXPECT_GT(report.at("seconds").at("assembly"), 0);
  expect_case(report, "seed_f64");
  expect_close(report, "u_min", 1);
  EXPECT_EQ(folder.list(), std::vector<std::string>{"sink.msh"});
}

TEST_F(Heat, SumsUpTheTimeToTheSolutionWithoutTheOutput) {
  const std::string summary = run("--cells 30").out;
  const auto after = [&](const std::string& label, const std::string& line) {
    return std::stod(summary.substr(summary.find(label, summary.find(line)) + label.size()));
  };
  double phases = 0;
  for (const char* phase : {"start", "mesh", "setup", "assembly", "solve"}) {
    phases += after(phase, "\nseconds");
  }
  EXPECT_NEAR(after("solution", "\nto "), phases, 0.003);
  EXPECT_GT(after("set-up took", "\nto "), 0);
  EXPECT_LE(after("set-up took", "\nto "), after("solve", "\nseconds"));
}

TEST_F(Heat, ShowsThePhaseAndTheStepsOfALongRun) {
  // A run of many steps is ended once it has shown one, however slow the machine is.
  const Outcome outcome = run_program(
      {"sh", "-c",
       R"("$0" --cells 4 --dt 1e-6 --steps 2000000000 --output none 2>log & )"
       R"(for k in $(seq 600); do grep -q 'step ' log && break; sleep 0.1; done; kill $!; cat log)",
       program("heat")},
      folder.path());
  EXPECT_TRUE(std::regex_search(
      outcome.out,
      std::regex(R"(\[[0-9.]+ s\] solving\n\[[0-9.]+ s\] step [0-9]+ of 2000000000\n)")))
      << outcome.out;
}

TEST_F(Heat, WritesAllStepsAndPartsIntoOneVtkhdfFile) {
  const Outcome outcome = run("--cells 4 --dt 0.1 --steps 3 --output steps.vtkhdf");
  if (outcome.err.find("libhdf5-dev") != std::string::npos) GTEST_SKIP() << "this build lacks HDF5";
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(run("--cells 4 --output one.vtkhdf").status, 0);
  EXPECT_EQ(run("--cells 4 --devices 0,0,0 --output parts.vtkhdf").status, 0);
  EXPECT_EQ(folder.list(),
            (std::vector<std::string>{"one.vtkhdf", "parts.vtkhdf", "sink.msh", "steps.vtkhdf"}));
  for (const char* file : {"one.vtkhdf", "parts.vtkhdf", "steps.vtkhdf"})
    EXPECT_TRUE(file_text(folder.path() / file).starts_with("\x89HDF")) << file;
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
  for (const auto& [shape, dim] : shapes_and_dimensions) {
    for (const auto& [order, single] :
         {std::pair(1, true), {1, false}, {2, true}, {2, false}, {3, false}}) {
      if (order > highest_order(shape)) continue;
      const int s = order == 1 ? 0 : 6;
      const std::string problem = detail::text(
          "--shape ", shape, " --order ", order, " --source ", s, " --precision ",
          single ? "single" : "double",
          " --cells 3 --lower 0 --upper 2 --conductivity 2 --flux left=3 --convection right=4,-5");
      SCOPED_TRACE(problem);
      const Json report = solve(problem);
      const double coldest = -5 + (3 + 2 * s) / 4.0;
      const double rtol = single ? 5e-4 : 1e-7;
      const int inside = shape != "pyramid" ? 0 : order == 1 ? 27 : 8 * 27;
      EXPECT_EQ(report.at("ndofs"), std::pow(3 * order + 1, dim) + inside);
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

// The hybrid meshes are three unit cubes: one at the origin, one beside it and one above.
TEST_F(Heat, IsExactOnMixedMeshesOfTheirOwnOrder) {
  for (const auto& [file, nodes] : {std::pair("hybrid-o1-v41.msh", 91),
                                    {"hybrid-o2-complete-v41-bin.msh", 504},
                                    {"hybrid-o2-incomplete-v22.msh", 414}}) {
    SCOPED_TRACE(file);
    // Insulated, they heat up evenly.
    const std::string problem =
        mesh(file) + " --source 3 --capacity 2 --dt 0.5 --steps 4 --initial 1";
    EXPECT_EQ(solve(problem).at("ndofs"), nodes);
    for (const char* finer : {"", " --refine 1", " --order 2"}) {
      const Json report = solve(problem + finer);
      expect_close(report, "u_min", 4);
      expect_close(report, "u_max", 4);
      expect_close(report, "u_integral", 12);
      // With the wedges all but insulating, u = z in the other two cubes.
      const Json column =
          solve(mesh(file) + finer +
                " --conductivity 1 --conductivity wedges=1e-12 --dirichlet bottom=0 --flux top=1");
      expect_close(column, "u_max", 2);
    }
  }
}

// Between radii 1 and 2, u = log2(r).
TEST_F(Heat, ConvergesOnCurvedCells) {
  const double exact = std::numbers::pi * (1 - 0.375 / std::numbers::ln2);
  for (const char* file : {"pipe-hex20-v22.msh", "pipe-hex27-v41.msh"}) {
    const std::string pipe = mesh(file) + " --dirichlet inner=0 --dirichlet outer=1";
    expect_close(solve(pipe), "u_integral", exact, 5e-4);
    expect_close(solve(pipe + " --refine 1"), "u_integral", exact, 1e-4);
    expect_close(solve(mesh(file) + " --dirichlet bottom=0 --flux top=2"), "u_integral",
                 2.35607828753);
    EXPECT_NE(run(pipe + " --order 1 --output none").err.find("straight"), std::string::npos);
    EXPECT_EQ(solve(pipe + " --order 1").at("ndofs"), 60);
  }
}

// Anticlockwise triangles on [0, 1]^2, and clockwise quadrilaterals on the next square.
TEST_F(Heat, DoesNotDependOnTheDirectionOfCells) {
  // u = 1 - (x^2 - 4) / 2 in either.
  const Json report = solve(mesh("overlap-v41.msh") + " --order 2 --source 1 --dirichlet #77=1");
  expect_close(report, "u_max", 3);
  expect_close(report, "u_integral", 14 / 3.0);
  expect_close(solve(mesh("overlap-v22.msh") + " --order 2 --dirichlet interface=0 --flux #77=2"),
               "u_integral", 1);
}

TEST_F(Heat, GivesAnUnusedNodeNoDofAndNoNan) {
  const Json report =
      solve(mesh("plate-tri3-v41-saveall.msh") + " --dirichlet hole=2 --output out");
  EXPECT_EQ(report.at("ndofs"), 110);
  expect_close(report, "u_integral", 2 * 1.80865828382);
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  for (const double value : rows->at("point temperature")) EXPECT_TRUE(std::isfinite(value));
}

TEST_F(Heat, SolvesEachBodyOfAnAbaqusAssembly) {
  const std::string problem = mesh("assembly.inp") + " --conductivity 1 --dirichlet Fixed=2";
  expect_failure(problem, {"disconnected body"});
  const Json report =
      solve(problem + " --dirichlet Block-2.Root=1 --flux Block-2.Tip=2 --refine 1");
  expect_close(report, "u_max", 7);
  expect_close(report, "u_integral", 2 * 5 + 4 * 1.5);
}

// The square's side x = 1 is lifted by 0.75, which makes the sheet 1.25 long.
TEST_F(Heat, ConductsAlongASurfaceInSpace) {
  put_file(folder.path() / "ramp.msh",
           replaced(square, "\n1 0 0\n1 1 0\n", "\n1 0 0.75\n1 1 0.75\n"));
  for (const char* order : {"1", "2", "3"}) {
    const Json report = solve(detail::text(
        "--mesh ramp.msh --dirichlet x=0=0 --flux x=1=4 --output out --order ", order));
    expect_close(report, "u_max", 5);
    expect_close(report, "u_integral", 2.5 * 1.25);
  }
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  const double exact[] = {-3.2, 0, -2.4};
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(rows->at("cell heat_flux").at(k), exact[k % 3], 1e-8);
}

TEST_F(Heat, KnowsTheWholeBoundaryByName) {
  expect_case(solve("--cells 20,20 --source 1 --dirichlet boundary=0"), "heat2d");
  // The square gains 2 on each of its four sides.
  expect_close(solve("--cells 3,3 --lower 0 --flux boundary=2 --dt 1 --steps 1"), "u_integral", 8);
  // A mesh's own set of that name stays as it is.
  put_file(folder.path() / "own.msh", replaced(square, "x=0", "boundary"));
  expect_close(solve("--mesh own.msh --dirichlet boundary=0 --flux x=1=3"), "u_max", 3);
}

TEST_F(Heat, ReadsItsOwnOutputAndDoesNotReplaceIt) {
  const std::string problem = " --source 1 --dirichlet boundary=0";
  const Json first = solve(mesh("hybrid-o2-incomplete-v22.msh") + problem + " --output first");
  expect_failure("--mesh first.vtu --output ./first" + problem, {"would replace", "first.vtu"});
  std::filesystem::copy_file(folder.path() / "first.vtu", folder.path() / "run_0002.vtu");
  expect_failure("--mesh run_0002.vtu --output run --dt 1 --steps 3" + problem,
                 {"would replace", "run_0002.vtu"});
  if (run("--mesh first.vtu --output none" + problem).err.find("libvtk") != std::string::npos) {
    GTEST_SKIP() << "this build cannot read VTK files";
  }
  expect_close(solve("--mesh first.vtu" + problem), "u_norm", first.at("u_norm"));
}

TEST_F(Heat, RefinesAsAFinerBoxWould) { expect_case(solve("--cells 5 --refine 2"), "seed_f64"); }

// Two linear cells on [-1, 1] with cold ends leave one unknown: (2 c / 3) u' + 2 k u = 0.
TEST_F(Heat, StepsByTheThetaMethodWithTheConsistentMass) {
  for (const double theta : {0.0, 0.5, 0.7, 1.0}) {
    const Json report = solve(detail::text(
        "--shape line --cells 2 --dirichlet left=0 --dirichlet right=0 --conductivity 4 "
        "--capacity 6 --initial 5 --dt 0.1 --steps 7 --mass consistent --theta ",
        theta));
    const double z = 0.1 * 3 * 4 / 6;
    expect_close(report, "u_max", 5 * std::pow((1 - (1 - theta) * z) / (1 + theta * z), 7));
  }
}

// A slab between x = -1 and 1 at first at 3, which both sides cool to 1 with the Biot number
// (pi / 4) tan(pi / 4). By t = 1, the second mode is down to 1e-7.
TEST_F(Heat, DecaysAsTheExactSolutionOnEveryShape) {
  constexpr double root = std::numbers::pi / 4;
  const double mean = 1 + 2 * std::exp(-root * root) / (root * (root + 0.5));
  for (const auto& [shape, dim] : shapes_and_dimensions) {
    SCOPED_TRACE(shape);
    const Json report = solve("--shape " + shape + " --order 2 --cells " +
                              std::string("6,1,1").substr(0, 2 * dim - 1) +
                              " --convection left=0.785398163,1 --convection right=0.785398163,1 "
                              "--initial 3 --dt 0.02 --steps 50 --theta 0.5");
    expect_close(report, "u_integral", mean * std::pow(2, dim), 2e-5);
  }
}

TEST_F(Heat, StepsOnAtTheSteadyStateAndDownToNothing) {
  for (const std::string precision : {"single", "double"}) {
    const std::string problem =
        "--cells 6,6 --dt 100 --steps 300 --initial 9 --precision " + precision;
    expect_close(solve(problem), "u_norm", solve("--cells 6,6").at("u_norm"), 1e-5);
    EXPECT_LT(solve(problem + " --dirichlet left=0").at("u_norm"), 1e-20);
  }
}

TEST_F(Heat, NamesTheStableStep) {
  expect_failure("--shape line --dt 1 --steps 1000 --theta 0 --mass consistent --output none",
                 {"in step 1", "--dt", "the longest stable step is 0.0016"});
}

TEST_F(Heat, WritesATimeSeriesFromTheFirstState) {
  const Outcome outcome =
      run("--shape line --cells 2 --initial 7 --dt 0.25 --steps 3 --output-every 2");
  EXPECT_NE(outcome.out.find("heat.pvd"), std::string::npos) << outcome.err;
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"heat.pvd", "heat_0000.vtu", "heat_0001.vtu",
                                                     "heat_0002.vtu", "sink.msh"}));
  EXPECT_NE(file_text(folder.path() / "heat.pvd").find("\"0.75\""), std::string::npos);
  const auto rows = read_with_vtk(folder.path() / "heat_0000.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  EXPECT_EQ(rows->at("point temperature"), (std::vector<double>{1, 7, 1}));
}

TEST_F(Heat, KeepsTheEarlierFileIfItCannotReport) {
  put_file(folder.path() / "heat.vtu", "earlier");
  const Outcome outcome = run_program(
      {"sh", "-c", "\"$0\" --cells 2 --json >/dev/full", program("heat")}, folder.path());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("standard output"), std::string::npos) << outcome.err;
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"heat.vtu", "sink.msh"}));
  EXPECT_EQ(file_text(folder.path() / "heat.vtu"), "earlier");
}

TEST_F(Heat, ListsTheSetsWhenOneIsMisspelt) {
  expect_failure(sink + " --conductivity coper=1", {"coper", "copper", "aluminium"});
  expect_failure(sink + " --source coper=1", {"coper", "copper"});
  expect_failure(sink + " --flux chp=1", {"chp", "chip", "air"});
  expect_failure("--mesh sink.msh --convection ari=1,1", {"ari", "chip", "air"});
  expect_failure("--cells 2 --dirichlet lfet=1", {"lfet", "left", "front", "boundary"});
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
  expect_failure("--mesh sink.msh", {"--dirichlet", "--convection", "chip", "'boundary'"});
  expect_failure("--flux left=1 --flux right=-1", {"singular", "--null-space"});
  expect_failure("--convection left=0,20", {"singular"});
}

// A flux of 3 through a bar with k = 2 gives u = -1.5 x, whose dofs sum to 0.
TEST_F(Heat, SolvesAPureNeumannProblemOnceItIsDeclared) {
  const std::string problem = "--conductivity 2 --flux left=3 --null-space --flux right=";
  for (const char* method : {" --cells 4", " --cells 16", " --cells 4 --solver direct"}) {
    const Json report = solve(problem + "-3" + method);
    expect_close(report, "u_max", 1.5);
    expect_close(report, "u_min", -1.5);
  }
  expect_failure(problem + "-2 --cells 4", {"--project-load"});
  // What is dropped is a constant, and the rest of this load is odd in x.
  const Json projected = solve("--shape line --cells 1 --flux left=1 --null-space --project-load");
  expect_close(projected, "u_max", 0.5);
  expect_failure(problem + "-3 --dirichlet top=0", {"--null-space", "--dirichlet"});
  expect_failure(problem + "-3 --dt 1 --steps 1", {"--null-space", "--dt"});
  expect_failure("--project-load", {"--project-load", "--null-space"});
}

TEST_F(Heat, TakesEverySolverAndPreconditionerAndNamesThem) {
  for (const auto& [options, method] :
       {std::pair("cg --preconditioner amg", "CG with AMG"),
        {"cg --preconditioner amg --amg-precision single", "single"},
        {"cg --preconditioner jacobi", "Jacobi"},
        {"cg --preconditioner none", "CG"},
        {"gmres", "GMRES"},
        {"fgmres", "GMRES"},
        {"minres", "MINRES"},
        {"bicgstab", "BiCGStab"}}) {
    SCOPED_TRACE(options);
    const Json report = solve(sink + " --solver " + options);
    expect_close(report, "u_max", 56.93224859);
    expect_method(report, method);
  }
  const std::string chosen = "\nchosen ";
  EXPECT_NE(run("--output none").out.find(chosen), std::string::npos);
  EXPECT_EQ(run("--cells 2 --solver direct").out.find(chosen), std::string::npos);
}

TEST_F(Heat, AgreesWithPetscAndPassesItsOptionsOn) {
  if (!has_petsc()) GTEST_SKIP() << "this build has no PETSc";
  expect_case(solve("--solver petsc"), "seed_f64");
  const std::string with_cg = sink + " --solver petsc -- -ksp_type cg -pc_type ";
  for (const std::string type : {"gamg", "jacobi"}) {
    const Json report = solve(with_cg + type);
    expect_close(report, "u_max", 56.93224859);
    expect_method(report, type);
  }
  const std::string cooling = "--cells 4 --initial 3 --dt 0.1 --steps 3";
  expect_close(solve(cooling + " --solver petsc"), "u_norm", solve(cooling).at("u_norm"));
  const Outcome watched = run(cooling + " --output none --solver petsc -- -ksp_monitor -log_view");
  EXPECT_EQ(watched.status, 0) << watched.err;
  EXPECT_NE(watched.out.find("KSP Residual norm"), std::string::npos) << watched.out;
  expect_failure("--cells 2 --solver petsc -- -pc_type hyper", {"hyper"});
}

TEST_F(Heat, ReportsASolveThatDoesNotConverge) {
  expect_failure(sink + " --solver cg --max-iterations 3",
                 {"converge", "3 iterations", "raise --max-iterations or --rtol"});
  expect_failure(sink + " --solver cg --max-iterations 3 --dt 1 --steps 2", {"step 1", "converge"});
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
                          "--amg-precision half",
                          "--rtol 0",
                          "--rtol 1",
                          "--max-iterations 0",
                          "--shape cone",
                          "--refine -1",
                          "--capacity 2",
                          "--theta 1",
                          "--dt 0.1",
                          "--steps 3",
                          "--partition metis"}) {
    expect_failure(use, split(use, ' '));
  }
  expect_failure("--devices 0,x", {"0,x"});
  expect_failure("--transport host", {"host", "staged"});
  expect_failure("--assembly fast", {"fast", "colored"});
  expect_failure("--solver fast", {"fast", "cg"});
  expect_failure("--preconditioner ilu", {"ilu", "amg"});
  expect_failure("--solver direct --preconditioner amg", {"--preconditioner", "direct"});
  expect_failure("--solver petsc --preconditioner amg", {"--preconditioner", "-pc_type"});
  expect_failure("-- -pc_type hypre", {"-pc_type", "--solver petsc"});
  expect_failure("--mesh sink.msh --cells 3", {"--mesh", "--cells"});
  expect_failure("--shape triangle --cells 2,2,2", {"--cells", "triangle"});
  expect_failure("--shape wedge --cells 1 --order 3", {"wedge", "order 3"});
  expect_failure("--cells 2 --refine 40", {"40", "coarser"});
  for (const char* use : {"--dt 0", "--dt 1e308", "--steps -1", "--theta 1.5", "--capacity 0",
                          "--initial nan", "--output-every 0"}) {
    expect_failure(detail::text("--dt 1 --steps 2 ", use), split(use, ' '));
  }
  expect_failure("--lower 2", {"lower", "upper"});
  expect_failure("--cells 2000000000", {});
  expect_failure("--order", {"--order"});
  expect_failure("--colour red", {"--colour"});
}

TEST_F(Heat, HasHelpAndVersion) {
  for (const auto& [option, part] : {std::pair("--help", "--convection"), {"--version", "heat"}}) {
    const Outcome outcome = run(option);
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
