#include <algorithm>
#include <cmath>
#include <numbers>

#include "examples/command_test.hpp"

namespace cementite::test {
namespace {

class Elasticity : public CommandTest {
 protected:
  Elasticity() : CommandTest("elasticity") {}
};

TEST_F(Elasticity, SolvesTheDefaultProblemAndPrintsOneJsonObject) {
  const Outcome outcome = run("--cells 2");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_NE(outcome.out.find("81 dofs"), std::string::npos) << outcome.out;
  EXPECT_EQ(folder.list(), std::vector<std::string>{"elasticity.vtu"});

  const Json report = solve("--cells 2 --clamp left --body-force 0,0,-1");
  std::string keys;
  for (const auto& item : report.items()) keys += item.key() + ' ';
  EXPECT_EQ(keys,
            "cells compliance device estimated_error iterations max_displacement max_von_mises "
            "max_von_mises_at "
            "ndofs nnz ranks reactions seconds solver u_norm ");
  expect_close(solve("--cells 2"), "compliance", report.at("compliance"));
}

TEST_F(Elasticity, MatchesFerrite) {
  const std::string plane = " --upper 4,1 --cells 16,4 --traction right=1,-10 --body-force 0,-1";
  const std::string solid = " --upper 4,1,1 --traction right=1,3,-10 --body-force 0,0,-1";
  const std::pair<std::string, std::string> cases[] = {
      {"elast2d_quad1", plane},
      {"elast2d_quad2", plane + " --order 2 --solver direct"},
      {"elast2d_tri2", plane + " --order 2 --shape triangle --assembly atomic"},
      {"elast3d_hex1", solid + " --cells 12,3,3"},
      {"elast3d_hex2", solid + " --cells 4,1,1 --refine 1 --order 2 --assembly colored"},
      {"elast3d_tet2", solid + " --cells 8,2,2 --order 2 --shape tetrahedron"}};
  for (const auto& [name, options] : cases) {
    const Json report = solve("--lower 0 --young 2e5 --poisson 0.3 --clamp left" + options);
    for (const char* key : {"ndofs", "nnz", "u_norm"}) expect_reference(name, key, report.at(key));
    expect_reference(name, "u_dot_f", report.at("compliance"));
  }
}

// A unit square or cube on rollers, with E = 5 and nu = 1/4, pulled along x by a stress of 2.
TEST_F(Elasticity, StretchesExactlyOnEveryShapeAndOrder) {
  for (const auto& [shape, dim] : shapes_and_dimensions) {
    for (int order = 1; dim > 1 && order <= highest_order(shape); ++order) {
      const std::string problem =
          detail::text("--cells 2 --lower 0 --young 5 --poisson 0.25 --shape ", shape, " --order ",
                       order, " --fix left=x --pressure right=-0.5 --traction right=1.5,0",
                       dim == 2 ? " --fix bottom=y" : ",0 --fix front=y --fix bottom=z");
      SCOPED_TRACE(problem);
      const std::string uniaxial = problem + (dim == 2 ? " --plane-stress" : "");
      const Json report = solve(uniaxial);
      expect_close(report, "compliance", 0.8);
      expect_close(report, "max_displacement", std::sqrt(0.16 + 0.01 * (dim - 1)));
      if (dim == 2) expect_close(solve(problem), "compliance", 0.8 * (1 - 0.25 * 0.25));
      if (order == 1)
        expect_close(solve(uniaxial + " --precision single"), "compliance", 0.8, 1e-4);
    }
  }
}

// With nu = 0, the halves are springs in series. The right one's cells are clockwise in the file.
TEST_F(Elasticity, TakesMaterialsBySetAndPressesOnCellsOfEitherDirection) {
  const std::string problem = mesh("overlap-v41.msh") +
                              " --poisson 0 --young steel=4 --clamp #77 --body-force 1,0 --order 2";
  expect_close(solve(problem + " --young #4000=2"), "max_displacement", 0.5 / 4 + 1.5 / 2);
  expect_failure(problem, {"there is no --young", "'#4000'"});
  // Held in the middle, the right half is a bar under its weight and a pressure on its end.
  expect_close(
      solve(mesh("overlap-v22.msh") +
            " --poisson 0 --young 2 --clamp interface --order 2 --body-force 1,0 --pressure #77=4"),
      "max_displacement", (4 - 0.5) / 2);
}

// Lame's pipe of radii 1 and 2 in plane strain, with p = 3 inside: the radial and the hoop stress
// are 1 -+ 4 / r^2, and u = (1 + nu) ((1 - 2 nu) r + 4 / r) / E.
const std::string pipe =
    " --young 100 --fix x0=x --fix y0=y --fix top=z --fix bottom=z --pressure inner=3";

TEST_F(Elasticity, InflatesACurvedPipeAsLameFound) {
  const double bore = 1.3 * 4.4 / 100;
  for (const char* file : {"pipe-hex20-v22.msh", "pipe-hex27-v41.msh"}) {
    expect_close(solve(mesh(file) + pipe), "compliance", 3 * bore * std::numbers::pi / 2, 2e-3);
    const Json fine = solve(mesh(file) + pipe + " --refine 1");
    expect_close(fine, "compliance", 3 * bore * std::numbers::pi / 2, 2e-4);
    expect_close(fine, "max_displacement", bore, 1e-3);
  }
}

TEST_F(Elasticity, WritesThePipesDisplacementAndStresses) {
  solve(mesh("pipe-hex20-v22.msh") + pipe + " --refine 2 --output out");
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  const auto& x = rows->at("points");
  ASSERT_EQ(rows->at("point stress").size(), 2 * x.size());
  for (std::size_t n = 0; n < x.size() / 3; ++n) {
    const double r = std::hypot(x[3 * n], x[3 * n + 1]);
    const double c = x[3 * n] / r, s = x[3 * n + 1] / r, shear = 4 / (r * r);
    ASSERT_NEAR(rows->at("point displacement")[3 * n], c * 1.3 * (0.4 * r + 4 / r) / 100, 5e-5);
    // In VTK's order: xx, yy, zz, xy, yz, xz.
    const double exact[] = {
        1 - shear * (c * c - s * s), 1 + shear * (c * c - s * s), 0.6, -2 * shear * c * s, 0, 0};
    for (int k = 0; k < 6; ++k)
      ASSERT_NEAR(rows->at("point stress")[6 * n + k], exact[k], 0.05) << k;
    ASSERT_NEAR(rows->at("point von_mises")[n], std::sqrt(3 * shear * shear + 0.16), 0.05);
  }
}

TEST_F(Elasticity, WritesTheStressAlongZOnlyInPlaneStrain) {
  for (const double along_z : {0.0, 0.6}) {
    solve(detail::text("--cells 2,2 --fix left=x --fix bottom=y --traction right=2,0 --output out",
                       along_z == 0 ? " --plane-stress" : ""));
    const auto rows = read_with_vtk(folder.path() / "out.vtu");
    if (!rows) GTEST_SKIP() << "VTK is not installed";
    const double exact[] = {2, 0, along_z, 0, 0, 0};
    for (int k = 0; k < 9 * 6; ++k) EXPECT_NEAR(rows->at("point stress").at(k), exact[k % 6], 1e-7);
    for (const double value : rows->at("point von_mises")) {
      EXPECT_NEAR(value, std::sqrt(4 - 2 * along_z + along_z * along_z), 1e-7);
    }
  }
}

// Two materials side by side, pressed from both ends against the line between them.
TEST_F(Elasticity, KeepsTheJumpInStressInTheCellArrays) {
  // Rollers on the outer wall keep the strain along y at 0, so there the stress is nu / (1 - nu) of
  // that along x.
  solve(mesh("overlap-v41.msh") +
        " --poisson 0 --poisson steel=0.25 --fix boundary=y --fix interface=xy --order 2"
        " --pressure boundary=3 --output out");
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  const auto& steel = rows->at("cell steel");
  for (std::size_t cell = 0; cell < steel.size(); ++cell) {
    const double exact[] = {-3, -steel[cell], -steel[cell], 0, 0, 0};
    for (int k = 0; k < 6; ++k) EXPECT_NEAR(rows->at("cell stress")[6 * cell + k], exact[k], 1e-7);
    EXPECT_NEAR(rows->at("cell von_mises")[cell], 3 - steel[cell], 1e-7);
  }
}

// Three unit cubes of four shapes: one at the origin, one beside it and one above.
TEST_F(Elasticity, PassesThePatchTestOnMixedMeshes) {
  for (const char* file :
       {"hybrid-o1-v41.msh", "hybrid-o2-complete-v41-bin.msh", "hybrid-o2-incomplete-v22.msh"}) {
    SCOPED_TRACE(file);
    // With the wedges all but absent, the other two cubes are a bar.
    const Json report = solve(mesh(file) +
                              " --poisson 0 --young 4 --young wedges=1e-9 --clamp bottom"
                              " --pressure top=-2 --output out --solver direct");
    expect_close(report, "max_displacement", 1, 1e-7);
    expect_close(report, "compliance", 2, 1e-7);
    const auto rows = read_with_vtk(folder.path() / "out.vtu");
    if (!rows) continue;
    const auto& wedges = rows->at("cell wedges");
    for (std::size_t cell = 0; cell < wedges.size(); ++cell) {
      EXPECT_NEAR(rows->at("cell von_mises")[cell], 2 - 2 * wedges[cell], 1e-6);
    }
  }
}

TEST_F(Elasticity, WritesNoNanAtAnUnusedNode) {
  const Json report =
      solve(mesh("plate-tri3-v41-saveall.msh") + " --clamp left --traction right=1,0 --output out");
  EXPECT_EQ(report.at("ndofs"), 220);
  const auto rows = read_with_vtk(folder.path() / "out.vtu");
  if (!rows) GTEST_SKIP() << "VTK is not installed";
  for (const char* name : {"point displacement", "point stress", "point von_mises"}) {
    for (const double value : rows->at(name)) EXPECT_TRUE(std::isfinite(value)) << name;
  }
}

// Block-2 is a bar of length 3 and section 0.5, turned to run along y.
TEST_F(Elasticity, LoadsAnAbaqusAssemblyOnceEachBodyIsHeld) {
  const std::string problem =
      mesh("assembly.inp") + " --young 6 --poisson 0 --clamp Fixed --pressure Block-2.Tip=4";
  expect_failure(problem, {"cell 2", "not held"});
  for (const char* finer : {"", " --refine 1"}) {
    const Json report = solve(problem + " --clamp Block-2.Root" + finer);
    expect_close(report, "max_displacement", 2);
    expect_close(report, "compliance", 4);
  }
}

TEST_F(Elasticity, RefusesABodyThatIsNotHeld) {
  const std::string balanced = "--cells 2 --pressure left=1 --pressure right=1";
  expect_failure(balanced, {"not held", "x and y and z", "--clamp", "'left'", "--null-space"});
  expect_failure(balanced + " --fix left=x --fix bottom=z", {"move along y"});
  expect_failure(balanced + " --fix left=yz --fix bottom=x", {"rotate"});
  expect_failure(mesh("overlap-v41.msh") + " --clamp pin", {"rotate"});
  EXPECT_EQ(solve(mesh("overlap-v41.msh") + " --clamp pin --fix #77=y").at("u_norm"), 0);
}

// With E = 5 and nu = 1/4, a stress of 2 along x moves the corners by (0.4, 0.1, 0.1).
TEST_F(Elasticity, SolvesAFreeBodyOnceItIsDeclared) {
  const std::string problem = "--young 5 --poisson 0.25 --null-space --pressure left=-2";
  for (const char* method :
       {" --cells 2", " --cells 10", " --cells 3 --order 2", " --cells 2 --solver direct"}) {
    SCOPED_TRACE(method);
    const Json report = solve(problem + " --pressure right=-2" + method);
    expect_close(report, "max_displacement", std::sqrt(0.18));
    expect_close(report, "compliance", 0.8 * 8);
  }
  expect_failure(problem + " --cells 2", {"--project-load"});
  expect_failure(problem + " --clamp top", {"--null-space", "--clamp"});
  expect_failure(mesh("assembly.inp") + " --null-space", {"--null-space", "several"});
}

TEST_F(Elasticity, AgreesWithFerriteUnderMultigridAndPetsc) {
  const auto expect_ferrites = [&](const std::string& method, const std::string& name) {
    const Json report = solve(
        "--lower 0 --upper 4,1,1 --cells 12,3,3 --young 2e5 --clamp left --traction right=1,3,-10 "
        "--body-force 0,0,-1 " +
        method);
    expect_reference("elast3d_hex1", "u_norm", report.at("u_norm"));
    expect_method(report, name);
  };
  expect_ferrites("--solver cg --preconditioner amg", "AMG");
  if (!has_petsc()) GTEST_SKIP() << "this build has no PETSc";
  expect_ferrites("--solver petsc -- -pc_type gamg", "gamg");
}

TEST_F(Elasticity, RejectsBadOptions) {
  for (const char* use : {"--young 0", "--poisson 0.5", "--poisson -1", "--fix left",
                          "--fix left=w", "--fix left=", "--fix left=z", "--traction 1,2",
                          "--traction right=1", "--traction right=1,2,3", "--pressure right=1,2",
                          "--body-force 1", "--body-force 1,nan", "--partition best"}) {
    expect_failure(detail::text("--cells 2,2 --clamp left ", use), split(use, ' '));
  }
  expect_failure("--cells 2 --clamp lfet", {"lfet", "left"});
  expect_failure("--cells 2 --clamp left --pressure rihgt=1", {"rihgt", "right"});
  expect_failure("--cells 2 --young stele=1", {"stele"});
  expect_failure("--cells 2 --plane-stress", {"--plane-stress", "3D"});
  expect_failure("--shape line", {"line", "solid"});
  expect_failure("--cells 4 --solver cg --max-iterations 2", {"converge"});
  EXPECT_NE(run("--help").out.find("--body-force"), std::string::npos);
  EXPECT_TRUE(run("--version").out.starts_with("elasticity"));
}

}  // namespace
}  // namespace cementite::test
