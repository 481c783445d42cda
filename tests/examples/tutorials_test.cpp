// The examples with discontinuous elements, mixed ones and inertia, against Ferrite's results and
// exact ones.

#include <cmath>
#include <numbers>

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

TEST(Tutorials, DgHeatMatchesFerrite) {
  expect_whole_case("dg_quad1", ExampleRun("dg_heat").values);
  expect_whole_case("dg_tri2", ExampleRun("dg_heat", {"triangles"}).values);
}

TEST(Tutorials, CooksMembraneMatchesFerrite) {
  expect_whole_case("cook_nu0.5", ExampleRun("incompressible_elasticity").values);
  expect_whole_case("cook_nu0.4999", ExampleRun("incompressible_elasticity", {"nearly"}).values);
}

TEST(Tutorials, StokesGivesCouettesFlow) {
  const Figures found = ExampleRun("stokes").values;
  EXPECT_NEAR(found.at("torque"), 4 * std::numbers::pi / 3, 2e-6);
  EXPECT_LT(found.at("velocity_error"), 1e-5);  // of a velocity that reaches 1
}

// Nabh's values for Schaefer and Turek's benchmark.
TEST(Tutorials, TheCylinderHasItsDragAndLift) {
  const Figures found = ExampleRun("navier_stokes").values;
  EXPECT_NEAR(found.at("drag"), 5.57953523, 5e-4);
  EXPECT_NEAR(found.at("lift"), 0.010618948, 5e-5);
}

// Terzaghi's series, with the storage of the water. Backward Euler lags by about half a day.
TEST(Tutorials, TheClaySettlesAsTerzaghiSays) {
  const double modulus = 1e7 * 0.7 / (1.3 * 0.4), storage = 2e-10;
  const double time_factor = 1e-13 / (storage + 1 / modulus) * 365 * 86400 / (10 * 10);
  double mean_pressure = 0;
  for (int k = 1; k < 20; k += 2) {
    const double wave = k * std::numbers::pi / 2;
    mean_pressure +=
        2e5 / (1 + storage * modulus) * std::exp(-wave * wave * time_factor) / (wave * wave);
  }
  const double exact = (1e5 - mean_pressure) * 10 / modulus;
  EXPECT_NEAR(ExampleRun("porous_media").values.at("settlement"), exact, 1e-3 * exact);
}

// These are the loads of this mesh by an independent code. Euler's formula gives 269,872 N.
TEST(Tutorials, TheColumnBucklesAtEulersLoad) {
  const Figures found = ExampleRun("buckling").values;
  EXPECT_NEAR(found.at("critical_load1"), 270142.7, 2.7);
  EXPECT_NEAR(found.at("critical_load2"), 270142.7, 2.7);
  EXPECT_NEAR(found.at("critical_load3"), 2392483, 24);
}

// Lame's stresses at the bore of a pipe of radii 1 and 2, in plane strain.
TEST(Tutorials, TheThickPipeFollowsLamesSolution) {
  const Figures found = ExampleRun("thick_pipe").values;
  const double radial = -100e6, hoop = 100e6 * 5 / 3, axial = 0.3 * (radial + hoop);
  const double widening = (hoop - 0.3 * (radial + axial)) / 210e9;
  const double stress = std::hypot(radial - hoop, hoop - axial, axial - radial) / std::sqrt(2.0);
  EXPECT_NEAR(found.at("bore_displacement"), widening, 5e-5 * widening);
  EXPECT_NEAR(found.at("bore_von_mises"), stress, 0.015 * stress);
}

// Euler and Bernoulli's first frequency. Shear, rotary inertia and higher modes shift it a little.
TEST(Tutorials, TheCantileverSwingsAtItsFrequencyAndKeepsItsEnergy) {
  const Figures found = ExampleRun("elastodynamics").values;
  const double exact = 3.516015 / (2 * std::numbers::pi) * 0.04 * std::sqrt(200e9 / (12 * 7800));
  EXPECT_NEAR(found.at("frequency"), exact, 5e-3 * exact);
  EXPECT_NEAR(found.at("energy_at_end") / found.at("energy_at_start"), 1, 1e-7);
}

// The temperatures are scikit-fem's. A free body of one metal swells by 3 alpha times its warming.
TEST(Tutorials, TheHeatSinkSwellsAsItsMeanTemperatureSays) {
  const Figures matched = ExampleRun("thermoelasticity", {"matched"}).values;
  const double warming = 1.111348624e-3 - 25 * (1.955164852e-5 + 1.248351484e-6);
  EXPECT_NEAR(matched.at("max_temperature"), 57.10869676, 1e-6);
  EXPECT_NEAR(matched.at("volume_change_mm3"), 1e9 * 3 * 23e-6 * warming, 1e-5);
  const Figures mixed = ExampleRun("thermoelasticity").values;
  EXPECT_LT(mixed.at("volume_change_mm3"), matched.at("volume_change_mm3"));
  EXPECT_GT(mixed.at("von_mises_integral"), 3 * matched.at("von_mises_integral"));
}

TEST(Tutorials, UpwindingIsExactAtTheNodesWhereGalerkinOscillates) {
  EXPECT_LT(ExampleRun("advection_diffusion").values.at("nodal_error"), 1e-12);
  // Galerkin's last node is off by (Pe - 1) / (Pe + 1), with Pe = 3.125, and the layer's own tail.
  EXPECT_NEAR(ExampleRun("advection_diffusion", {"galerkin"}).values.at("nodal_error"),
              2.125 / 4.125 + std::exp(-6.25), 1e-9);
}

TEST(Tutorials, CahnHilliardKeepsItsMassAndEndsWithAStraightBorder) {
  const Figures found = ExampleRun("cahn_hilliard").values;
  const double straight = 0.4 * 2 * std::numbers::sqrt2 * 0.05 / 3;
  EXPECT_NEAR(found.at("mass_at_end"), found.at("mass_at_start"), 1e-12);
  EXPECT_EQ(found.at("rises_of_energy"), 0);
  EXPECT_GT(found.at("energy_at_start"), 1.15 * straight);
  EXPECT_NEAR(found.at("energy_at_end"), straight, 0.01 * straight);
}

TEST(Tutorials, TheCommandsDrawPicturesWithNoDisplay) {
  unsetenv("DISPLAY");
  for (const char* name : {"heat", "elasticity", "modes"}) {
    const ScratchFolder folder;
    const auto draw = [&](const char* path) {
      return run_example(name, {"--cells", "3", "--output", "none", "--picture", path}, folder);
    };
    const Outcome drawn = draw("a.png");
    if (drawn.status == 1 && drawn.err.find("libvtk9-dev") != std::string::npos)
      GTEST_SKIP() << "needs libvtk9-dev";
    EXPECT_EQ(drawn.err, "");
    EXPECT_TRUE(file_text(folder.path() / "a.png").starts_with("\x89PNG"));
    EXPECT_EQ(draw("absent/a.png").status, 1);
    EXPECT_EQ(folder.list(), std::vector<std::string>{"a.png"});
  }
}

}  // namespace
}  // namespace cementite::test
