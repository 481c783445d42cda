// The commands solve the model that a file means, or refuse it by name, and keep what is on disk.

#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

namespace fs = std::filesystem;
constexpr double pi = std::numbers::pi;

class Model : public CommandTest {
 protected:
  using CommandTest::CommandTest;

  /// The options that read a fixture, with some text replaced and some appended.
  std::string model(const std::string& name, const std::string& more = "",
                    const std::string& from = "", const std::string& to = "") {
    std::string content = file_text(data_path("models/" + name));
    for (std::size_t at = 0; !from.empty() && (at = content.find(from, at)) != std::string::npos;
         at += to.size()) {
      content.replace(at, from.size(), to);
    }
    put_file(folder.path() / name, content + more);
    return "--mesh " + name + ' ';
  }

  bool reads_vtk() { return run(model("twice.vtu")).err.find("libvtk9-dev") == std::string::npos; }
};

struct HeatModel : Model {
  HeatModel() : Model("heat") {}
};
struct ElasticModel : Model {
  ElasticModel() : Model("elasticity") {}
};
struct VibratingModel : Model {
  VibratingModel() : Model("modes") {}
};

const std::string through = "--dirichlet left=0 --flux right=1";  // u = x

TEST_F(HeatModel, BodiesThatTouchOrOverlap) {
  const std::string glued = model("unglued.msh") + "--dirichlet hot=100 --convection cold=1,20";
  expect_failure(glued, {"touch", "--bodies join", "--bodies apart"});
  expect_close(solve(glued + " --bodies apart"), "u_min", 20);
  expect_failure(model("buried.msh") + "--source wire=100 --dirichlet boundary=0", {"overlap"});
  expect_failure(model("hanging.inp") + through, {"hanging"});
  const std::string tied = model("tie.inp") + "--dirichlet left=0 --convection right=1,100";
  expect_close(solve(tied), "u_max", 200.0 / 3);
  expect_close(solve(tied + " --ignore tie --bodies join"), "u_max", 200.0 / 3);
  expect_failure(model("joined.inp") + "--dirichlet hot=100", {"*Contact Pair"});
  for (const char* name : {"parted.msh", "oldmsh.msh", "extras.inp"})
    expect_close(solve(model(name) + through), "u_max", 2);
}

// The first and the third value are scikit-fem's.
TEST_F(HeatModel, MendsVtkFiles) {
  if (!reads_vtk()) GTEST_SKIP() << "needs libvtk9-dev";
  expect_close(solve(model("exploded.vtu") + "--source 1 --dirichlet boundary=0"), "u_max",
               0.07535037, 1e-6);
  expect_close(solve(model("twice.vtu") + "--dirichlet #3=0 --flux #4=1"), "u_max", 2);
  expect_close(solve(model("inverted.vtu") + "--source 1 --dirichlet boundary=0"), "u_max",
               0.05147059, 1e-6);
  expect_close(solve(model("regions.vtk") + "--dt 1 --steps 1 --source #2=1"), "u_integral", 1);
}

TEST_F(HeatModel, ReadsItsOwnOutput) {
  if (!reads_vtk()) GTEST_SKIP() << "needs libvtk9-dev";
  for (const std::string& mesh :
       {model("unglued.msh") + "--bodies apart", std::string("--cells 3 --shape pyramid"),
        std::string("--cells 3 --shape wedge"), std::string("--cells 2 --order 3")}) {
    const std::string problem = std::string(" --source 1 --dirichlet boundary=0 --order ") +
                                (mesh.ends_with("r 3") ? "3" : "2");
    ASSERT_EQ(run(mesh + problem + " --output own.vtu").status, 0);
    expect_close(solve("--mesh own.vtu" + problem), "u_integral",
                 solve(mesh + problem).at("u_integral"));
  }
}

TEST_F(HeatModel, NodeSetsStandForFacets) {
  const std::string cube = model("nodeset.inp");
  for (const char* more : {"--order 2", "--order 3 --devices 0,0,0", "--order 2 --refine 1"}) {
    expect_close(solve(cube + "--dirichlet hot=100 --dirichlet cold=0 --source 800 " + more),
                 "u_integral", 350.0 / 3);
    expect_close(solve(cube + "--dirichlet hot=0 --flux cold=1 " + more), "u_max", 1);
  }
  expect_failure(model("nodeset.inp", "*Nset, nset=one\n1\n") + "--dirichlet hot=0 --flux one=1",
                 {"'one' covers no facet"});
}

TEST_F(HeatModel, ThicknessAndAxisymmetry) {
  const std::string pipe = "--conductivity 0.04 --flux inner=100 --dirichlet outer=20 --order 2";
  for (const char* more : {"", " --refine 1 --devices 0,0,0"}) {
    expect_close(solve(model("axisym.inp") + pipe + more), "u_max", 20 + 25 * std::log(5), 1e-6);
    expect_close(solve(model("thickness.inp") + "--conductivity 1 " + through + more), "u_max", 11);
  }
  expect_close(solve(model("axisym.inp") + pipe + " --plane-strain"), "u_max", 120);
  expect_failure(model("axisym.inp", "", "DCAX4", "CAX4P") + pipe, {"CAX4P", "--axisymmetric"});
  expect_close(solve("--mesh axisym.inp --axisymmetric " + pipe), "u_max", 20 + 25 * std::log(5),
               1e-6);
  // In a rod, u = (1 - r^2) / 4: the axis is no boundary.
  const Json rod =
      solve("--shape line --lower 0 --axisymmetric --order 2 --source 1 --dirichlet boundary=0");
  expect_close(rod, "u_max", 0.25);
  expect_close(rod, "u_integral", pi / 8);
  expect_failure("--cells 2,2 --axisymmetric", {"x = -1"});
  expect_failure("--cells 2 --axisymmetric", {"3D"});
}

TEST_F(HeatModel, MaterialsAreTheDecksOrAreAskedFor) {
  expect_failure(model("two.inp") + "--conductivity a=400 " + through, {"--conductivity", "'b'"});
  const std::string deck =
      "*Solid Section, elset=a, material=m\n*Solid Section, elset=b, material=M\n*Material, "
      "name=m\n";
  const std::string full =
      model("two.inp", deck + "*Conductivity\n4, 0\n4, 100\n*Density\n2\n*Specific Heat\n5\n");
  expect_close(solve(full + through), "u_max", 0.5);
  expect_close(solve(full + through + " --conductivity b=1"), "u_max", 1.25);
  expect_close(solve(full + "--source 1 --dt 1 --steps 1"), "u_max", 0.1);
  for (const auto& [property, why] :
       {std::pair("*Density\n1\n", "has no *Conductivity"),
        {"*Conductivity\n4, 0\n5, 100\n", "depends on the temperature"},
        {"*Conductivity, type=ORTHO\n1, 2, 3\n", "not isotropic"},
        {"*Conductivity\n-4\n", "positive"}}) {
    const std::string mesh = model("two.inp", deck + property);
    expect_failure(mesh + through, {why, "--conductivity"});
    expect_close(solve("--mesh two.inp --conductivity 2 " + through), "u_max", 1);
  }
}

TEST_F(HeatModel, OnlyWhatJoinsTemperaturesStopsIt) {
  for (const char* harmless :
       {"*Equation\n2\n1, 1, 1., 2, 1, -1.\n", "*Rigid Body, nset=leftnodes, ref node=1\n",
        "*MPC\nPLANE, 1, 2, 3\n", "*Coupling, ref node=1, surface=left\n*Kinematic\n1, 3\n",
        "*Element, type=SPRINGA, elset=s\n9, 1, 9\n*Elset, elset=e\n1, 9, s\n"}) {
    expect_close(solve(model("two.inp", harmless) + through), "u_max", 2);
  }
  for (const char* joint :
       {"*Equation\n2\n1, 0, 1., 9, 0, -1.\n", "*Equation\n2\n1, 11, 1., 9, 11, -1.\n",
        "*Rigid Body, nset=leftnodes, isothermal=YES\n", "*MPC\nTIE, 1, 9\n",
        "*Element, type=DGAP\n9, 1, 9\n",
        "*Element, type=DS4, elset=skin\n9, 1, 2, 3, 4\n*Shell Section, elset=skin\n0.1\n"}) {
    expect_failure(model("two.inp", joint) + "--conductivity 1 " + through,
                   {"two.inp, line", "--ignore"});
  }
  const std::string summary =
      run(model("two.inp", "*Step\n*Static\n*End Step\n", "C3D8", "C3D8R") + through).out;
  EXPECT_NE(summary.find("skipped the deck's steps"), std::string::npos) << summary;
  EXPECT_NE(summary.find("C3D8R are integrated fully"), std::string::npos) << summary;
}

TEST_F(HeatModel, ShortStepsDoNotUndershoot) {
  const std::string furnace =
      " --cells 6 --lower 0 --upper 0.06 --capacity 2e6 --initial 20 --steps 1 --rtol 1e-12";
  for (const char* shape :
       {"line", "triangle", "quadrilateral", "tetrahedron", "hexahedron", "wedge"}) {
    for (const char* dt : {"1", "30", "120", "310"}) {
      const Json report =
          solve(std::string("--dirichlet left=1000 --shape ") + shape + " --dt " + dt + furnace);
      EXPECT_GT(report.at("u_min").get<double>(), 20 - 1e-6) << shape << ' ' << dt;
    }
  }
  for (const char* cells : {"quadrilateral", "hexahedron"}) {
    const Json edge =
        solve(std::string("--convection left=1000,20 --dirichlet top=200 --dt 10 --shape ") +
              cells + furnace);
    EXPECT_GT(edge.at("u_min").get<double>(), 20 - 1e-6) << cells;
  }
  const std::string quench = "--convection boundary=1000,1000 --dt 1" + furnace;
  EXPECT_GT(solve(quench).at("u_min").get<double>(), 20 - 1e-6);
  EXPECT_LT(solve(quench + " --mass consistent").at("u_min").get<double>(), 0);
  EXPECT_EQ(solve("--cells 4 --dt 1 --steps 1").at("u_norm"),
            solve("--cells 4 --dt 1 --steps 1 --mass consistent").at("u_norm"));
  // One free node, of capacity 1 and conductance 2.
  expect_close(solve("--shape line --cells 2 --dirichlet boundary=0 --initial 3 --dt 1 --steps 1 "
                     "--mass lumped"),
               "u_max", 1);
  expect_failure("--shape triangle --order 2 --dt 1 --steps 1 --mass lumped", {"cannot be lumped"});
}

TEST_F(HeatModel, OutputKeepsPermissionsAndInputs) {
  constexpr auto own = fs::perms::owner_read | fs::perms::owner_write;
  for (const auto& [file, options] :
       {std::pair("heat.vtu", ""), {"heat.pvd", " --dt 1 --steps 1"}}) {
    put_file(folder.path() / file, "");
    fs::permissions(folder.path() / file, own);
    ASSERT_EQ(run(std::string("--cells 2") + options).status, 0);
    EXPECT_EQ(fs::status(folder.path() / file).permissions(), own);
  }
  fs::create_directory(folder.path() / "out_parts");
  const std::string deck = file_text(data_path("models/two.inp"));
  for (const auto& [file, options] : {std::pair("out.vtu", ""),
                                      {"out_parts/1.vtu", " --devices 0,0"},
                                      {"out_0002.vtu", " --dt 1 --steps 3"}}) {
    put_file(folder.path() / file, deck);
    put_file(folder.path() / "main.inp", std::string("*Include, input=") + file + '\n');
    const Outcome outcome = run("--mesh main.inp --output out " + through + options);
    EXPECT_NE(outcome.err.find("would replace"), std::string::npos) << outcome.err;
    EXPECT_EQ(file_text(folder.path() / file), deck);
  }
}

TEST_F(HeatModel, AShorterRunLeavesNoOlderSteps) {
  ASSERT_EQ(run("--cells 2 --dt 1 --steps 5 --devices 0,0").status, 0);
  ASSERT_EQ(run("--cells 2 --dt 1 --steps 1").status, 0);
  EXPECT_EQ(folder.list(),
            (std::vector<std::string>{"heat.pvd", "heat_0000.vtu", "heat_0001.vtu"}));
}

// A full pipe keeps the report, and with it the finished file, waiting.
TEST_F(HeatModel, AnInterruptLeavesNoTemporaryFile) {
  for (const char* signal : {"INT", "TERM"}) {
    const Outcome outcome = run_program(
        {"sh", "-c",
         R"((head -c 65536 /dev/zero; timeout -s "$1" 2 "$0" --cells 2) | (sleep 1.5; ls -A; sleep 1))",
         program("heat"), signal},
        folder.path());
    if (outcome.out.find(".cementite-") == std::string::npos)
      GTEST_SKIP() << "the run did not wait in time";
    EXPECT_EQ(folder.list(), std::vector<std::string>{});
  }
}

TEST_F(ElasticModel, TakesPlaneStressAndTheMaterialFromTheDeck) {
  const std::string pulled = "--fix x0=x --fix y0=y --traction end=70,0 ";
  expect_close(solve(model("section.inp") + pulled), "max_displacement", 0.1002176, 1e-5);
  expect_close(solve(model("section.inp") + pulled), "compliance", 140);
  expect_close(solve(model("section.inp") + pulled + "--plane-strain"), "compliance",
               140 * (1 - 0.33 * 0.33));
  expect_close(solve(model("section.inp", "", "\n1.\n", "\n2.5\n") + pulled), "compliance", 350);
  expect_failure(model("section.inp", "*Plastic\n50\n") + pulled, {"*Plastic", "--ignore plastic"});
  expect_close(solve("--mesh section.inp --ignore plastic " + pulled), "compliance", 140);
}

TEST_F(ElasticModel, SolvesBodiesOfRevolution) {
  // Lame's thick pipe, with open ends: u = p a (nu + (b^2 + a^2) / (b^2 - a^2)) / E at the bore.
  const std::string steel = " --axisymmetric --young 2e11 --order 2 --fix bottom=y";
  const double bore = 1e6 * 0.1 * (0.3 + 5.0 / 3) / 2e11;
  expect_close(solve("--cells 20,2 --lower 0.1,0 --upper 0.2,0.01 --pressure left=1e6" + steel),
               "compliance", 1e6 * 2 * pi * 0.1 * 0.01 * bore, 1e-6);
  // A solid rod in tension narrows freely.
  const Json rod =
      solve("--shape triangle --cells 3 --lower 0 --upper 1,2 --traction top=0,2e8 --devices 0,0" +
            steel);
  expect_close(rod, "max_displacement", 1e-3 * std::hypot(2, 0.3), 1e-7);
  expect_failure("--cells 2,2 --lower 0 --axisymmetric --fix right=x", {"move along y"});
}

TEST_F(ElasticModel, RefusesWhatWouldChangeItsAnswer) {
  const std::string pulled = "--clamp left --poisson 0 --traction right=1,0,0 ";
  for (const char* type : {"C3D8I", "C3D8H"}) {
    expect_failure(model("two.inp", "", "C3D8", type) + pulled, {type, "--ignore c3d8"});
    expect_close(solve("--mesh two.inp " + pulled + "--ignore " + type), "max_displacement", 2);
  }
  expect_failure(
      model("two.inp", "*Rigid Body, nset=leftnodes\n*Element, type=SPRING1\n9, 1\n") + pulled,
      {"--ignore rigid-body,spring1"});
  expect_close(solve(model("extras.inp") + pulled), "max_displacement", 2);
}

TEST_F(VibratingModel, UsesTheDeckOrRefusesIt) {
  EXPECT_NEAR(solve(model("material.inp") + "--clamp left --count 1").at("frequencies")[0], 652.0,
              0.1);
  expect_failure(model("strip-s8r.inp") + "--clamp NIN", {"shell", "S8R"});
  expect_failure(model("extras.inp") + "--clamp left", {"MASS"});
  expect_failure(model("section.inp") + "--clamp x0", {"--density", "has no *Density"});
  // A thin ring breathes at sqrt(E / rho) / (2 pi r).
  const Json ring = solve(
      "--cells 2,2 --lower 0.999,0 --upper 1.001,0.0002 --order 2 --axisymmetric --fix bottom=y "
      "--count 1 --young 4");
  EXPECT_NEAR(ring.at("frequencies")[0], 1 / pi, 1e-5);
}

}  // namespace
}  // namespace cementite::test
