// The loads of the command elasticity, and the reactions and stresses that they cause, in SI units.

#include <algorithm>
#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

class ElasticLoads : public CommandTest {
 protected:
  ElasticLoads() : CommandTest("elasticity") {}

  static void expect_reaction(const Json& report, const std::string& set,
                              const std::vector<double>& exact, double tolerance) {
    const std::vector<double> found = report.at("reactions").at(set);
    ASSERT_EQ(found.size(), exact.size());
    for (std::size_t d = 0; d < exact.size(); ++d)
      EXPECT_NEAR(found[d], exact[d], tolerance) << set;
  }

  void run_heat(const std::string& arguments) {
    const Outcome outcome =
        run_program(split(program("heat") + " --output none --checkpoint t.chk " + arguments, ' '),
                    folder.path());
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  // A steel bar of 2 m by 0.1 m by 0.1 m, and rollers on three of its faces.
  const std::string box = "--lower 0 --upper 2,0.1,0.1 --cells 6,2,2";
  const std::string bar = box + " --young 200e9";
  const std::string rollers = " --fix left=x --fix front=y --fix bottom=z";
};

TEST_F(ElasticLoads, ADisplacementAndItsForceStretchABarAlike) {
  for (const char* load : {" --displace right=1e-3,free,free", " --force right=1e6,0,0"}) {
    for (const char* method : {"", " --order 2 --devices 0,0,0", " --precision single"}) {
      SCOPED_TRACE(std::string(load) + method);
      const double rtol = std::string(method).ends_with("single") ? 1e-3 : 1e-7;
      const Json report = solve(bar + rollers + load + method);
      expect_reaction(report, "left", {-1e6, 0, 0}, 1e6 * rtol);
      expect_close(report, "max_von_mises", 1e8, rtol);
      expect_close(report, "compliance", 1000, rtol);
    }
  }
}

TEST_F(ElasticLoads, SinglePrecisionRefusesStressesThatASettlementDrowns) {
  const std::string settled = bar + " --displace left=0.01,0,0 --force right=10,0,0";
  expect_reaction(solve(settled), "left", {-10, 0, 0}, 1e-2);
  expect_failure(settled + " --precision single", {"double"});
}

TEST_F(ElasticLoads, AccelerationsAddUp) {
  const Json report = solve(bar + " --clamp left --density 8000 --gravity 0,0,-10 --gravity 0,5,0");
  expect_reaction(report, "left", {0, -800, 1600}, 1e-3);
}

TEST_F(ElasticLoads, RefusesANameThatTwoSetsOfADeckMatch) {
  put_file(folder.path() / "square.inp",
           "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n*ELEMENT,TYPE=CPE4,ELSET=all\n1,1,2,3,4\n"
           "*NSET,NSET=root\n1,4\n*NSET,NSET=TIP\n3\n*SURFACE,NAME=Tip\n1,S2\n");
  const std::string held = "--mesh square.inp --poisson 0 --clamp ROOT --force ";
  expect_close(solve(held + "Tip=2,0"), "max_von_mises", 2);
  expect_failure(held + "tip=2,0", {"'Tip'", "'TIP'"});
}

TEST_F(ElasticLoads, NeverReplacesTheTemperatureFile) {
  run_heat(box + " --dirichlet left=1");
  std::filesystem::rename(folder.path() / "t.chk", folder.path() / "t.vtu");
  expect_failure(
      bar + rollers +
          " --expansion 1 --reference-temperature 0 --temperature-from t.vtu --output t.vtu",
      {"replace", "t.vtu"});
}

TEST_F(ElasticLoads, ReactionsCountASharedDofOnce) {
  for (const char* parts : {"", " --devices 0,0,0"}) {
    const Json report = solve(bar + " --clamp left --clamp bottom --fix left=z --gravity 0,0,-10" +
                              " --density 8000 --force top=30,40,0" + parts);
    const Json& reactions = report.at("reactions");
    ASSERT_EQ(reactions.size(), 2U);
    const double exact[] = {-30, -40, 1600};
    for (int d = 0; d < 3; ++d) {
      EXPECT_NEAR(reactions["left"][d].get<double>() + reactions["bottom"][d].get<double>(),
                  exact[d], 1e-5);
    }
  }
}

// The halves are unit squares, and "pin" is one node.
TEST_F(ElasticLoads, TakesADensityForEachSetAndAForceOnANode) {
  const std::string plate = mesh("overlap-v41.msh") + " --young 200e9 --clamp interface";
  for (const char* method : {"", " --order 2 --devices 0,0,0"}) {
    const Json report = solve(plate + " --gravity 0,-10 --density 2700 --density steel=7800" +
                              " --force pin=500,0" + method);
    expect_reaction(report, "interface", {-500, 105000}, 1e-3);
  }
  expect_failure(plate + " --gravity 0,-10", {"there is no --density"});
  expect_failure(plate + " --gravity 0,-10 --density steel=7800", {"there is no --density"});
}

// The node set Block-2.Root covers the end of a bar of length 3 and section 0.5.
TEST_F(ElasticLoads, SpreadsAForceOverANodeSetOfADeckInAnyLetterCase) {
  const std::string deck = mesh("assembly.inp") +
                           " --young 1 --young BLOCK-2.body=200e9 --poisson 0" +
                           " --clamp fIXED --clamp block-2.tip --force BLOCK-2.ROOT=0,1e6,0";
  for (const char* method : {"", " --order 2 --devices 0,0"}) {
    const Json report = solve(deck + method);
    expect_reaction(report, "Block-2.Tip", {0, -1e6, 0}, 0.1);
    expect_close(report, "max_von_mises", 2e6, 1e-6);
    expect_close(report, "max_displacement", 3e-5, 1e-6);
  }
  expect_failure("--cells 2 --clamp LEFT", {"LEFT", "left"});
}

TEST_F(ElasticLoads, LoadsAWholeBodyOfRevolution) {
  const std::string tube =
      "--axisymmetric --lower 1,0 --upper 2,1 --cells 3,3 --young 200e9 --fix bottom=y";
  const double area = 3 * std::numbers::pi;
  expect_close(solve(tube + " --force top=0,1e6"), "max_von_mises", 1e6 / area, 1e-7);
  expect_reaction(solve(tube + " --gravity 0,-10 --density 8000"), "bottom", {0, 8e4 * area}, 0.01);
  expect_failure(tube + " --gravity 10,0 --density 8000", {"--gravity", "axis"});
}

// Held along y alone, E alpha dT = 240 MPa acts along y. Plane strain holds z too.
TEST_F(ElasticLoads, ThermalStrainStressesOnlyWhatIsHeld) {
  const std::string warm =
      " --young 200e9 --expansion 12e-6 --temperature 120 --reference-temperature 20";
  const std::string square = "--lower 0 --cells 3,3 --fix left=x --fix bottom=y" + warm;
  for (const char* kind : {" --plane-stress", " --axisymmetric"}) {
    SCOPED_TRACE(kind);
    const Json loose = solve(square + kind);
    expect_close(loose, "max_displacement", 1.2e-3 * std::sqrt(2));
    EXPECT_LT(loose.at("max_von_mises"), 10);
    EXPECT_NEAR(loose.at("compliance"), 0, 1e-3);
    expect_close(solve(square + kind + " --fix top=y"), "max_von_mises", 240e6, 1e-7);
  }
  expect_close(solve(square), "max_von_mises", 240e6, 1e-7);
  expect_reaction(solve(square + " --fix top=y"), "top", {0, -240e6 / 0.7}, 10);
  const Json held = solve(box + rollers + warm + " --fix right=x");
  expect_reaction(held, "right", {-2.4e6, 0, 0}, 0.1);
  expect_close(held, "max_von_mises", 240e6, 1e-7);
}

// With nu = 0 and only x free, T = 20 + 50 x moves the end by alpha 25 x^2, and stresses it by E
// alpha dT.
TEST_F(ElasticLoads, TakesTheTemperatureFromHeat) {
  const std::string heated =
      " --young 200e9 --poisson 0 --fix boundary=yz --clamp left --expansion 12e-6"
      " --temperature-from t.chk --reference-temperature 20";
  run_heat(box + " --order 2 --dirichlet left=20 --dirichlet right=120 --devices 0,0");
  for (const char* parts : {"", " --devices 0,0,0"}) {
    const Json report = solve(box + heated + " --order 2" + parts);
    expect_close(report, "max_displacement", 1.2e-3, 1e-7);
    expect_close(report, "max_von_mises", 240e6, 1e-6);
    EXPECT_NEAR(report.at("max_von_mises_at").at(0), 2, 1e-12);
  }
  expect_failure(box + heated, {"t.chk", "same --order"});
  expect_failure(box + heated + " --order 2 --upper 3,0.1,0.1", {"t.chk", "mesh"});
}

TEST_F(ElasticLoads, TheLargestStressIsThatOfTheFile) {
  const std::string bent = bar + " --clamp left --force right=0,300,-1000";
  const Json report = solve(bent);
  EXPECT_NE(run(bent).out.find("reaction     left: "), std::string::npos);
  const auto rows = read_with_vtk(folder.path() / "elasticity.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  const auto& values = rows->at("point von_mises");
  expect_close(report, "max_von_mises", *std::ranges::max_element(values));
  const std::vector<double> place = report.at("max_von_mises_at");
  const auto& x = rows->at("points");
  double there = 0;
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (std::hypot(x[3 * n] - place[0], x[3 * n + 1] - place[1], x[3 * n + 2] - place[2]) < 1e-9)
      there = values[n];
  }
  expect_close(report, "max_von_mises", there);
}

TEST_F(ElasticLoads, RejectsBadOptions) {
  for (const char* use :
       {"--displace right=1", "--displace right=free,free", "--displace right=1,x", "--force 1,2",
        "--force right=1,2,3", "--density 1", "--expansion 1", "--temperature-from t.chk",
        "--reference-temperature 20"}) {
    expect_failure(std::string("--cells 2,2 --clamp left ") + use, split(use, ' '));
  }
  expect_failure("--cells 2,2 --clamp left --temperature 5", {"there is no --expansion"});
}

}  // namespace
}  // namespace cementite::test
