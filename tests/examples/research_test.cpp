// The examples of nonlinear and time-dependent drivers, against closed forms and published values.

#include <nlohmann/json.hpp>
#include <numbers>

#include "examples/example_run.hpp"
#include "support/reference_case.hpp"

namespace cementite::test {
namespace {

// A step may copy scalars, such as the flags of its assemblies and the sizes of multigrid's levels.
// A single vector in each step would be far more.
void expect_only_scalars(double bytes, double steps, double ndofs) {
  EXPECT_GT(steps, 2);
  EXPECT_LT(bytes / (steps - 1), 8 * ndofs / 4);
}

Figures run_on_the_device(const std::string& name) {
  Figures found = ExampleRun(name).values;
  expect_only_scalars(found.at("bytes_to_host"), found.at("steps"), found.at("ndofs"));
  return found;
}

bool lacks_sundials() {
#ifdef CEMENTITE_HAVE_SUNDIALS
  return false;
#else
  return true;
#endif
}

TEST(Research, ALaminateHasBackussCompliance) {
  const Figures found = run_on_the_device("stress_homogenization");
  double soft = 0, coupling = 0, along = 0, shear = 0;
  for (const auto& [share, young, nu] :
       {std::array{0.75, 3.5e9, 0.35}, std::array{0.25, 72e9, 0.22}}) {
    const double mu = young / (2 + 2 * nu), lambda = 2 * mu * nu / (1 - 2 * nu),
                 m = lambda + 2 * mu;
    soft += share / m;
    coupling += share * lambda / m;
    along += share * (m - lambda * lambda / m);
    shear += share / mu;
  }
  const Figures exact{{"S11", 1 / along},
                      {"S12", -coupling / along},
                      {"S21", -coupling / along},
                      {"S22", soft + coupling * coupling / along},
                      {"S33", shear},
                      {"S13", 0},
                      {"S32", 0}};
  for (const auto& [key, value] : exact) EXPECT_NEAR(found.at(key), value, 1e-8 * shear) << key;
}

// John (2004). The lift and the last pressure need the variant `fine`.
TEST(Research, UnsteadyFlowHasThePublishedDrag) {
  if (lacks_sundials()) GTEST_SKIP() << "no SUNDIALS";
  const Figures found = run_on_the_device("unsteady_flow");
  EXPECT_NEAR(found.at("max_drag"), 2.950921575, 0.03);
  EXPECT_NEAR(found.at("max_drag_time"), 3.93625, 0.06);
  EXPECT_NEAR(found.at("pressure_difference"), -0.1116, 0.015);
}

TEST(Research, APatternOnASphereGrowsAtTuringsRate) {
  if (lacks_sundials()) GTEST_SKIP() << "no SUNDIALS";
  const Figures found = run_on_the_device("reactive_surface");
  const double uu = 4 - 0.02 * 42, vv = -9 - 0.2 * 42, half_trace = (uu + vv) / 2;
  EXPECT_NEAR(found.at("growth_rate"),
              half_trace + std::sqrt(half_trace * half_trace - uu * vv - 45), 0.005);
  EXPECT_GT(found.at("final_disturbance"), 0.1);
}

TEST(Research, TheScordelisLoRoofSinksAsPublished) {
  EXPECT_NEAR(ExampleRun("linear_shell").values.at("deflection"), 0.3024, 0.003);
}

TEST(Research, ADomainWallHasItsExactEnergy) {
  EXPECT_NEAR(run_on_the_device("ginzburg_landau").at("wall_energy"), 2 * std::numbers::sqrt2 / 3,
              1e-5);
}

TEST(Research, ConcreteCracksOnlyInTension) {
  const Figures found = run_on_the_device("phase_field_fracture");
  // In plane strain the strip contracts by a quarter of its strain, which drives no damage.
  const double mu = 12.5e9, lambda = 2 * mu / 3, modulus = 0.75 * lambda + 2 * mu;
  const double critical = std::sqrt(3 * 100 / (8 * 0.05) / (lambda * 0.75 * 0.75 + 2 * mu));
  EXPECT_EQ(found.at("pressed_damage"), 0);
  EXPECT_NEAR(found.at("pressed_stress") / (modulus * -100e-6 / 0.3), 1, 1e-5);
  EXPECT_NEAR(found.at("strength") / (modulus * critical), 1, 0.02);
  EXPECT_LT(found.at("final_stress"), 0.02 * found.at("strength"));
  EXPECT_GT(found.at("closed_stress") / found.at("pressed_stress"), 0.9);
  // The cells widen the crack, and the damage that spread before it cannot heal.
  EXPECT_GT(found.at("crack_energy"), 100);
  EXPECT_LT(found.at("crack_energy"), 110);
}

// In shallow-beam theory the arch keeps its shape, and the load is a cubic in its height. The
// theory leaves out terms in the squared slope, which reaches 0.4%.
TEST(Research, AnArchSnapsAtTheLoadsOfBeamTheory) {
  const Figures found = run_on_the_device("snap_through");
  const double h = 0.02, t = 0.01, turning = std::sqrt((h * h - 4 * t * t / 3) / 3);
  const auto load = [&](double a) {
    return std::pow(2 * std::numbers::pi, 4) / 2 * 210e9 * t *
           (t * t * (h - a) / 12 + a * (h * h - a * a) / 16);
  };
  EXPECT_NEAR(found.at("upper_limit_load"), load(turning), 0.008 * load(turning));
  EXPECT_NEAR(found.at("lower_limit_load"), load(-turning), 0.005 * load(turning));
  EXPECT_NEAR(load(h - found.at("final_deflection")), 6e5, 0.01 * 6e5);
}

TEST(Research, HelmholtzAgreesWithFerrite) {
  expect_whole_case("helmholtz", ExampleRun("helmholtz").values);
}

// Without a change of volume, the circle of radius R moves to the radius sqrt(R^2 + 3 inner^2).
TEST(Research, ARubberHoseKeepsItsVolume) {
  const Figures found = ExampleRun("incompressible_hyperelasticity").values;
  const double energy = std::numbers::pi * 0.5e6 * 3e-4 * (std::log(2.0) - std::log(7.0 / 4) / 2);
  EXPECT_NEAR(found.at("outer_radius"), std::sqrt(7e-4), 3e-6);
  EXPECT_NEAR(found.at("strain_energy"), energy, 3e-4 * energy);
}

// Andreassen and others (2011). Their final design has a filter with the weights of a cone.
TEST(Research, TheOptimalBeamHasThePublishedCompliance) {
  const Figures found = run_on_the_device("topology_optimization");
  EXPECT_NEAR(found.at("compliance0"), 1007.022, 0.001);
  EXPECT_NEAR(found.at("compliance100"), 233.71, 0.03 * 233.71);
  EXPECT_NEAR(found.at("volume_fraction"), 0.5, 1e-6);
}

// Kamoulakos (1990).
TEST(Research, TaylorsBarHasThePublishedShape) {
  const ScratchFolder folder;
  const Outcome outcome =
      run_example("taylor_bar", {"--json", "--cells", "5", "--output", "bar.vtu"}, folder);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(folder.list(), std::vector<std::string>{"bar.vtu"});
  const auto found = nlohmann::json::parse(outcome.out);
  EXPECT_NEAR(found.at("length").get<double>(), 21.45, 0.25);
  EXPECT_NEAR(found.at("radius").get<double>(), 7.1, 0.2);
  expect_only_scalars(found.at("bytes_to_host"), found.at("steps"), found.at("ndofs"));
}

}  // namespace
}  // namespace cementite::test
