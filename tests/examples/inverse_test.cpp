// The examples that optimise through a solve, against the values that made their data.

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

TEST(Inverse, NoisyTemperaturesGiveTheConductivity) {
  const Figures found = ExampleRun("inverse_conductivity").values;
  EXPECT_NEAR(found.at("taylor_order"), 2, 0.05);
  EXPECT_LT(found.at("misfit"), found.at("misfit_of_truth"));
  EXPECT_LT(found.at("relative_error"), 0.2);
  EXPECT_NEAR(found.at("least_conductivity"), 50 / std::exp(1.0), 2);
}

// No shape can have less than the nominal stress of the narrow part.
TEST(Inverse, AnOptimisedFilletComesNearTheNominalStress) {
  const Figures found = ExampleRun("fillet").values;
  EXPECT_NEAR(found.at("taylor_order"), 2, 0.05);
  EXPECT_GT(found.at("first_concentration"), 1.5);
  EXPECT_LT(found.at("concentration"), 1.17);
  EXPECT_GT(found.at("concentration"), 1);
}

TEST(Inverse, ALoadCurveGivesTheHardeningLaw) {
#ifndef CEMENTITE_HAVE_NLOPT
  GTEST_SKIP() << "needs NLopt";
#endif
  const Figures found = ExampleRun("hardening").values;
  EXPECT_NEAR(found.at("taylor_order"), 2, 0.05);
  EXPECT_NEAR(found.at("yield_stress"), 250e6, 1e4);
  EXPECT_NEAR(found.at("saturation"), 180e6, 1e4);
  EXPECT_NEAR(found.at("rate"), 40, 0.01);
}

}  // namespace
}  // namespace cementite::test
