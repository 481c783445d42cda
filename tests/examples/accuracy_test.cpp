// The commands' estimated error, and their options --adapt and --tolerance.

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

class HeatAccuracy : public CommandTest {
 protected:
  HeatAccuracy() : CommandTest("heat") {}
};

class ElasticAccuracy : public CommandTest {
 protected:
  ElasticAccuracy() : CommandTest("elasticity") {}
};

double estimate_in(const Json& report) { return report.at("estimated_error"); }

/// The error's energy is what the solution's energy lacks of the exact one.
void expect_within_factor_2(const Json& report, const std::string& energy, double exact) {
  const double error = std::sqrt(std::abs(1 - report.at(energy).get<double>() / exact));
  EXPECT_GT(estimate_in(report), error / 2);
  EXPECT_LT(estimate_in(report), error * 2);
}

// With a source of 1 and u = 0 outside, the energy is the integral of u.
const std::string heated_square = " --source 1 --dirichlet boundary=0 --lower 0 --upper 1";
constexpr double square_energy = 0.0351442537387885;

const std::string thin_plate = "--lower 0 --upper 1,1,0.01 --poisson 0";

TEST_F(HeatAccuracy, IsNearTheTrueError) {
  for (const char* shape : {"triangle", "quadrilateral"}) {
    for (const char* order : {"1", "2", "3"}) {
      const std::string line = std::string("--cells 8 --shape ") + shape + " --order " + order;
      SCOPED_TRACE(line);
      expect_within_factor_2(solve(line + heated_square), "u_integral", square_energy);
    }
  }
  // A rod of radius 1 and length 2 has u = (1 - r²) / 4.
  expect_within_factor_2(
      solve("--axisymmetric --cells 6,2 --lower 0 --upper 1,2 --source 1 --dirichlet right=0"),
      "u_integral", std::acos(-1) / 4);
}

TEST_F(HeatAccuracy, DoesNotDependOnUnitsOrOffset) {
  const double plain = estimate_in(solve("--cells 4 --source 1 --dirichlet boundary=0"));
  for (const char* line :
       {"--lower 0 --upper 1e-3 --conductivity 400 --source 1e9 --dirichlet boundary=293",
        "--conductivity 1e-100 --source 1e50 --dirichlet boundary=0"}) {
    expect_close(solve(std::string("--cells 4 ") + line), "estimated_error", plain, 1e-6);
  }
}

TEST_F(HeatAccuracy, IsZeroForAnExactSolution) {
  for (const char* line : {"--dirichlet left=300 --dirichlet right=301", "--dirichlet left=300",
                           "--dirichlet left=0", "--convection left=5,20 --solver cg",
                           "--dirichlet left=0 --dirichlet right=1 --precision single",
                           "--order 2 --source 1 --dirichlet left=0"}) {
    EXPECT_EQ(estimate_in(solve(std::string("--cells 5 ") + line)), 0) << line;
  }
}

TEST_F(HeatAccuracy, IsOneWhereTheMeshCannotAnswerTheSource) {
  for (const char* line : {"--cells 1", "--cells 1 --order 2", "--cells 1,4,4",
                           "--cells 1,4 --source 1 --dirichlet left=0 --dirichlet right=1"}) {
    EXPECT_EQ(estimate_in(solve(line)), 1) << line;
  }
  EXPECT_LT(estimate_in(solve("--cells 1 --tolerance 0.2")), 0.2);
}

TEST_F(HeatAccuracy, IsInTheSummaryAndTheFileOfSteadyRunsAlone) {
  EXPECT_NE(run("--cells 4").out.find("estimated_error 0."), std::string::npos);
  EXPECT_FALSE(solve("--cells 4 --dt 1 --steps 1").contains("estimated_error"));
  const Json report = solve("--cells 4,4 --adapt 100 --output out");
  const std::string file = file_text(folder.path() / "out.vtu");
  EXPECT_NE(file.find("error_indicator"), std::string::npos);
  EXPECT_NE(file.find("NumberOfCells=\"" + report.at("cells").dump() + '"'), std::string::npos);
}

TEST_F(HeatAccuracy, AdaptReachesTheDofs) {
  for (const char* shape : {"triangle", "quadrilateral"}) {
    const Json report =
        solve(std::string("--cells 2 --order 2 --adapt 2e3 --shape ") + shape + heated_square);
    EXPECT_GE(report.at("ndofs"), 2000);
    EXPECT_LT(report.at("ndofs"), 6000);
    expect_within_factor_2(report, "u_integral", square_energy);
    EXPECT_NEAR(report.at("heat_flows").at("boundary").get<double>(), -1, 1e-8);
  }
  for (const auto& [shape, dim] : shapes_and_dimensions)
    EXPECT_GE(solve("--cells 2 --adapt 300 --shape " + shape).at("ndofs"), 300) << shape;
  EXPECT_EQ(solve("--cells 4 --adapt 125").at("adaptations"), 0);
}

TEST_F(HeatAccuracy, ToleranceEndsAtTheFirstMeshThatMeetsIt) {
  const std::string line = "--cells 2 --shape triangle --tolerance 0.05" + heated_square;
  const Json report = solve(line);
  EXPECT_LT(estimate_in(report), 0.05);
  EXPECT_GT(estimate_in(report), 0.035);
  expect_within_factor_2(report, "u_integral", square_energy);
  const Json bounded = solve(line + " --adapt 50");
  EXPECT_GT(estimate_in(bounded), 0.05);
  EXPECT_NE(bounded.at("notes").dump().find("--tolerance"), std::string::npos);
}

TEST_F(HeatAccuracy, AdaptsWithRadiationAndPrintsItsNoteOnce) {
  const std::string line =
      "--cells 3,3 --order 2 --dirichlet left=600 --radiation top=0.8,300 --absolute-zero 0";
  const Json report = solve(line + " --adapt 1500");
  EXPECT_EQ(report.at("notes").size(), 1U);
  expect_close(report, "u_integral", solve(line + " --refine 4").at("u_integral"), 1e-3);
}

TEST_F(HeatAccuracy, RefusesWhatCannotBeAdapted) {
  expect_failure("--adapt 100 --dt 1 --steps 1", {"--dt", "steady"});
  expect_failure("--tolerance 0.1 --checkpoint a.chk", {"--checkpoint", "--refine"});
  expect_failure(
      "--shape line --cells 1 --order 2 --dirichlet left=300 --source 1 --tolerance 1e-20",
      {"does not fall", "accuracy of the solve"});
  expect_failure("--adapt 100 --null-space --flux left=1 --project-load", {"--project-load"});
  expect_failure("--adapt 0", {"whole number"});
  expect_failure("--adapt 2.5", {"whole number"});
  expect_failure("--tolerance 5", {"between 0 and 1"});
  for (const char* goal : {"--tolerance 0.01", "--adapt 1e6 --shape triangle"}) {
    expect_failure(std::string("--cells 4,4 --dirichlet left=0 --dirichlet top=1 ") + goal,
                   {"does not fall", "prescribed values jump"});
  }
}

TEST_F(ElasticAccuracy, ShowsThatAThinPlateLocks) {
  const Json locked = solve("--cells 20,20,1 " + thin_plate);
  expect_close(locked, "max_displacement", 1112, 1e-3);
  expect_within_factor_2(locked, "compliance", 60);
  const Json quadratic = solve("--cells 20,2,1 --order 2 " + thin_plate);
  expect_close(quadratic, "max_displacement", 15000, 2e-3);
  EXPECT_LT(estimate_in(quadratic), 0.05);
}

TEST_F(ElasticAccuracy, IsNearTheTrueError) {
  for (const std::string model :
       {"--cells 8,8 --plane-stress", "--cells 8,8 --shape triangle --poisson 0.45",
        "--cells 8,8 --axisymmetric --lower 1 --upper 2", "--cells 4 --young 2e11",
        "--cells 4 --shape tetrahedron"}) {
    const double exact = solve(model + " --order 2 --adapt 15000").at("compliance");
    for (const char* order : {" --order 1", " --order 2"}) {
      SCOPED_TRACE(model + order);
      expect_within_factor_2(solve(model + order), "compliance", exact);
    }
  }
}

// The locked solution is a simple shear, whose strain is as smooth as can be.
TEST_F(ElasticAccuracy, ShowsThatRubberLocks) {
  for (const char* poisson : {"0.49", "0.499", "0.49999"}) {
    const std::string block = std::string(
                                  "--solver direct --clamp bottom --displace top=0.1,0 "
                                  "--cells 20,20 --poisson ") +
                              poisson;
    const double exact = solve(block + " --order 3").at("compliance");
    for (const char* shape : {" --shape quadrilateral", " --shape triangle"}) {
      SCOPED_TRACE(block + shape);
      expect_within_factor_2(solve(block + shape), "compliance", exact);
    }
  }
}

TEST_F(ElasticAccuracy, IgnoresAFreeExpansion) {
  put_file(folder.path() / "strip.inp",
           "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n5,1,2\n6,0,2\n*ELEMENT,TYPE=CPS4,ELSET=a\n"
           "1,1,2,3,4\n*ELEMENT,TYPE=CPS4,ELSET=b\n2,4,3,5,6\n");
  const std::string strip = "--mesh strip.inp --refine 3 --null-space --temperature 100 ";
  const double plain = estimate_in(solve(strip + "--expansion 0 --expansion b=1e-6"));
  EXPECT_GT(plain, 0.05);
  expect_close(solve(strip + "--expansion 2e-5 --expansion b=2.1e-5"), "estimated_error", plain,
               1e-4);
}

TEST_F(ElasticAccuracy, IsZeroForAnExactSolution) {
  for (const char* line :
       {"--null-space --pressure left=1 --pressure right=1", "--displace left=1,2,3",
        "--clamp boundary --expansion 1e-5 --temperature 100",
        "--fix left=x --fix front=y --fix bottom=z --expansion 1e-5 --temperature 100"}) {
    EXPECT_EQ(estimate_in(solve(std::string("--cells 3 ") + line)), 0) << line;
  }
  EXPECT_EQ(estimate_in(solve("--cells 1,3,3 --clamp boundary --body-force 0,0,1")), 1);
}

TEST_F(ElasticAccuracy, AdaptingKeepsATotalForce) {
  for (const std::string shape : {"hexahedron", "tetrahedron"}) {
    const Json report = solve(
        "--cells 2 --clamp left --force right=0,0,-3 --adapt 3000 --output out --shape " + shape);
    EXPECT_GE(report.at("ndofs"), 3000);
    EXPECT_NEAR(report.at("reactions").at("left")[2].get<double>(), 3, 1e-7);
  }
}

TEST_F(ElasticAccuracy, AdaptsACurvedMeshToATolerance) {
  const Json report =
      solve(mesh("pipe-hex20-v22.msh") +
            " --young 100 --fix x0=x --fix y0=y --fix top=z --fix bottom=z --pressure inner=3 "
            "--tolerance 0.004");
  EXPECT_GT(report.at("adaptations"), 0);
  EXPECT_LT(estimate_in(report), 0.004);
  expect_close(report, "max_displacement", 0.0572, 2e-3);
}

TEST_F(ElasticAccuracy, RefusesWhatCannotBeAdapted) {
  expect_failure("--adapt 100 --expansion 1 --temperature-from a.chk --reference-temperature 0",
                 {"--temperature-from", "one mesh"});
  put_file(folder.path() / "pinned.inp",
           "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n*ELEMENT,TYPE=CPS3\n1,1,2,3\n2,1,3,4\n"
           "*NSET,NSET=pin\n3\n*NSET,NSET=wall\n1,4\n*NSET,NSET=end\n2,3\n");
  const std::string body = "--mesh pinned.inp --clamp wall ";
  expect_failure(body + "--force pin=0,1 --adapt 100", {"--force", "infinite energy"});
  expect_failure(body + "--displace pin=0,1 --tolerance 0.01", {"singular", "a point"});
  const Json spread = solve(body + "--force end=0,1 --adapt 500");
  EXPECT_NEAR(spread.at("reactions").at("wall")[1].get<double>(), -1, 1e-8);
}

}  // namespace
}  // namespace cementite::test
