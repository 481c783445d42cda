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

// Euler and Bernoulli's first frequency. Shear, rotary inertia and higher modes shift it a little.
TEST(Tutorials, TheCantileverSwingsAtItsFrequencyAndKeepsItsEnergy) {
  const Figures found = ExampleRun("elastodynamics").values;
  const double exact = 3.516015 / (2 * std::numbers::pi) * 0.04 * std::sqrt(200e9 / (12 * 7800));
  EXPECT_NEAR(found.at("frequency"), exact, 5e-3 * exact);
  EXPECT_NEAR(found.at("energy_at_end") / found.at("energy_at_start"), 1, 1e-7);
}

}  // namespace
}  // namespace cementite::test
