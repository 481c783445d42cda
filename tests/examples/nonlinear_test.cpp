// The nonlinear examples against Ferrite's results.

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

TEST(Nonlinear, HyperelasticityMatchesFerrite) {
  expect_whole_case("hyperelastic", ExampleRun("hyperelasticity").values);
}

TEST(Nonlinear, PlasticityMatchesFerrite) {
  const Figures found = ExampleRun("plasticity").values;
  expect_whole_case("plasticity", found);
  // A tangent that is not the consistent one finds the same answers, but slowly.
  for (int step = 1; step <= 10; ++step) {
    EXPECT_LE(found.at("iterations_step" + std::to_string(step)), 6) << "step " << step;
  }
}

}  // namespace
}  // namespace cementite::test
