// The topology command, against Andreassen et al. (2011) and the command elasticity.

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

struct PublishedDesign {
  std::string arguments;
  double first, second;
  int steps;
  double last;
};

const PublishedDesign published_designs[] = {
    {"mbb --cells 60,20 --volume 0.5 --radius 1.5 --filter sensitivity", 1007.022101, 579.418694,
     94, 203.1925},
    {"mbb --cells 60,20 --volume 0.5 --radius 2.4 --filter sensitivity", 1007.022101, 583.627944,
     106, 216.8137},
    {"mbb --cells 60,20 --volume 0.5 --radius 2.4", 1007.022101, 579.226306, 144, 233.7146},
    {"mbb --cells 150,50 --volume 0.5 --radius 6 --filter sensitivity", 1033.044578, 592.274315, 95,
     219.5199},
    {"mbb --cells 150,50 --volume 0.5 --radius 6", 1033.044578, 587.933420, 362, 235.7337},
    {"cantilever --cells 160,100 --volume 0.4 --radius 6 --filter sensitivity", 483.866906,
     270.699229, 57, 61.4208}};

class TopologyCommand : public CommandTest {
 protected:
  TopologyCommand() : CommandTest("topology") {}

  double compliance_of_solid(const std::string& arguments) {
    auto words = split("--json --output none " + arguments, ' ');
    words.insert(words.begin(), program("elasticity"));
    return Json::parse(run_program(words, folder.path()).out).at("compliance");
  }
};

TEST_F(TopologyCommand, ReproducesTheSmallPublishedDesigns) {
  for (const auto& [arguments, first, second, steps, last] : std::span(published_designs, 3)) {
    const Json report = solve("--solver direct --load " + arguments);
    expect_close(report, "compliance", last, 1e-6);
    EXPECT_TRUE(report.at("steps").is_number_integer());
    EXPECT_EQ(report.at("steps"), steps);
    EXPECT_LE(report.at("change"), 0.01);
    for (const char* stage : {"total", "solve", "gradient", "filter", "update"})
      EXPECT_GT(report.at("seconds_per_step").at(stage), 0);
  }
}

TEST_F(TopologyCommand, StartsAsPublishedOnOnePartAndOnThree) {
  for (const auto& [arguments, first, second, steps, last] : published_designs) {
    for (const std::string parts : {"", " --devices 0,0,0"}) {
      SCOPED_TRACE(arguments + parts);
      const Json report = solve(std::string("--max-steps 2 --load ").append(arguments + parts));
      expect_close(report, "first_compliance", first, 1e-6);
      expect_close(report, "compliance", second, 1e-6);
      EXPECT_NE(report.at("notes").dump().find("--max-steps"), std::string::npos);
    }
  }
}

// One layer of cubes is nearly in plane stress.
TEST_F(TopologyCommand, DesignsASolidBeamOfOneLayerAsASheet) {
  for (const std::string load : {"--load mbb", "--load cantilever"}) {
    const Json sheet = solve(load + " --max-steps 4 --cells 24,8");
    const Json solid = solve(load + " --max-steps 4 --cells 24,1,8");
    expect_close(solid, "first_compliance", sheet.at("first_compliance"), 0.03);
    expect_close(solid, "compliance", sheet.at("compliance"), 0.03);
  }
}

// The lateral supports of the MBB beam and the shares of the edge's force show only in a wide beam.
TEST_F(TopologyCommand, SharesAForceAlongAnEdge) {
  for (const std::string load : {"--load mbb", "--load cantilever"}) {
    const double narrow = solve(load + " --max-steps 1 --cells 16,1,4").at("compliance");
    expect_close(solve(load + " --max-steps 1 --cells 16,3,4"), "compliance", narrow / 3, 0.03);
  }
}

TEST_F(TopologyCommand, FindsTheSameDesignWithoutAMatrix) {
  for (const std::string body :
       {"--load mbb --cells 20,8,10", "--load cantilever --cells 20,8,10 --devices 0,0,0",
        "--shape tetrahedron --cells 3 --order 2 --clamp left --traction right=0,0,1"}) {
    SCOPED_TRACE(body);
    const Json assembled = solve(body + " --max-steps 4 --matrix assembled");
    const Json free = solve(body + " --max-steps 4 --matrix free");
    EXPECT_NE(free.at("solver").dump().find("geometric"), std::string::npos);
    expect_close(free, "compliance", assembled.at("compliance"), 1e-7);
  }
  expect_failure("--load mbb --cells 9,3,3 --matrix free", {"refine"});
  expect_failure("--matrix free", {"3D"});
}

TEST_F(TopologyCommand, StartsFromTheLoadsOfElasticityAndKeepsTheVolume) {
  const std::string box = "--cells 10,6 --lower 1,0 --upper 3,1 --clamp left --young 2e11 ";
  for (const std::string& body :
       {box + "--axisymmetric --force right=0,-1e4",
        box + "--shape triangle --order 2 --plane-stress --pressure top=1e6 --body-force 1e5,0",
        std::string("--shape wedge --cells 3 --refine 1 --clamp left --traction right=0,0,1")}) {
    const double solid = compliance_of_solid(body);
    for (const char* filter : {"density", "sensitivity", "pde"}) {
      SCOPED_TRACE(body + filter);
      const Json report = solve((body + " --volume 0.4 --max-steps 4 --filter ").append(filter));
      expect_close(report, "first_compliance", solid / 0.064, 1e-7);
      expect_close(report, "volume_fraction", 0.4, 1e-3);
      EXPECT_LT(report.at("compliance"), 0.9 * solid / 0.064);
      EXPECT_GT(report.at("compliance"), solid);
    }
  }
}

// Only the bisection's tolerance tells the two apart.
TEST_F(TopologyCommand, FindsTheSameDesignInAnyUnits) {
  const std::string body = "--cells 16,8 --max-steps 10 --clamp left ";
  const Json plain = solve(body + "--lower 0 --upper 16,8 --force right=0,-1");
  const Json si =
      solve(body + "--lower 1 --upper 1.000016,1.000008 --young 1e11 --force right=0,-1e9");
  expect_close(si, "compliance", 1e7 * plain.at("compliance").get<double>(), 3e-3);
}

TEST_F(TopologyCommand, DesignsAVeryLightBeam) {
  const Json report = solve("--cells 20,8 --volume 0.002 --max-steps 20");
  EXPECT_LT(report.at("compliance"), report.at("first_compliance").get<double>() / 3);
}

TEST_F(TopologyCommand, ShowsItsStepsAndWritesTheDesign) {
  const Outcome outcome = run("--load cantilever --cells 8,2,4 --max-steps 3");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NE(outcome.err.find("step    3: compliance"), std::string::npos) << outcome.err;
  EXPECT_NE(file_text(folder.path() / "topology.vtu").find("\"density\""), std::string::npos);
}

TEST_F(TopologyCommand, RefusesWhatItCannotDesign) {
  const std::string held = "--cells 6,3 --clamp left ";
  expect_failure("--load bridge", {"mbb or cantilever"});
  expect_failure("--load mbb --cells 60", {"NX,NY"});
  expect_failure("--load mbb --clamp top", {"--clamp", "standard beam"});
  expect_failure("--volume 50", {"fraction"});
  expect_failure("--radius 0", {"positive"});
  expect_failure("--filter heaviside", {"density, sensitivity or pde"});
  expect_failure("--precision single", {"double"});
  expect_failure("--cells 400,300 --radius 1e3", {"units"});
  expect_failure(held, {"no load"});
  expect_failure(held + "--force left=0,1", {"no work"});
  expect_failure(held + "--displace right=0,1", {"softest"});
  expect_failure(held + "--gravity 0,-9.81 --density 1", {"change with the design"});
  expect_failure(held + "--force right=0,1 --temperature 20", {"change with the design"});
  expect_failure("--cells 6,3 --fix left=x --force right=0,1", {"not held"});
}

}  // namespace
}  // namespace cementite::test
