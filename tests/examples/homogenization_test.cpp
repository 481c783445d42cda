// The example's effective stiffness against a laminate's exact one, and against bounds.

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

struct Phase {
  Phase(double young, double nu)
      : mu(young / (2 + 2 * nu)), lambda(2 * mu * nu / (1 - 2 * nu)), axial(lambda + 2 * mu) {}

  double mu, lambda, axial;
};

const Phase epoxy(3.5, 0.35), glass(72, 0.22);

struct Result : ExampleRun {
  explicit Result(const std::vector<std::string>& arguments)
      : ExampleRun("homogenization", arguments) {
    for (const char* zero : {"C13", "C23", "C31", "C32"}) EXPECT_NEAR(values.at(zero), 0, 1e-7);
    EXPECT_NEAR(values.at("C12"), values.at("C21"), 1e-7);
  }

  template <class Property>
  [[nodiscard]] double mean(const Property& of) const {
    return of(epoxy) + values.at("stiff_fraction") * (of(glass) - of(epoxy));
  }
};

TEST(Homogenization, ALaminateIsExact) {
  const Result result({"laminate"});
  EXPECT_EQ(result.values.at("stiff_fraction"), 0.25);
  const double across = 1 / result.mean([](const Phase& p) { return 1 / p.axial; });
  const double ratio = result.mean([](const Phase& p) { return p.lambda / p.axial; });
  const double along =
      result.mean([](const Phase& p) { return p.axial - p.lambda * p.lambda / p.axial; });
  EXPECT_NEAR(result.values.at("C22"), across, 1e-7);
  EXPECT_NEAR(result.values.at("C12"), ratio * across, 1e-7);
  EXPECT_NEAR(result.values.at("C11"), along + ratio * ratio * across, 1e-7);
  EXPECT_NEAR(result.values.at("C33"), 1 / result.mean([](const Phase& p) { return 1 / p.mu; }),
              1e-7);
}

TEST(Homogenization, AFibreLiesWithinTheBounds) {
  const Result result({});
  const auto& C = result.values;
  EXPECT_NEAR(C.at("C11"), C.at("C22"), 1e-7);
  for (const double shear : {C.at("C33"), (C.at("C11") - C.at("C12")) / 2}) {
    EXPECT_GT(shear, 1 / result.mean([](const Phase& p) { return 1 / p.mu; }));  // Reuss
    EXPECT_LT(shear, result.mean([](const Phase& p) { return p.mu; }));          // Voigt
  }
  // Hashin and Shtrikman's lower bound on the plane bulk modulus, which round fibres that lie far
  // apart all but reach.
  const double lowest =
      1 / result.mean([](const Phase& p) { return 1 / (p.lambda + p.mu + epoxy.mu); }) - epoxy.mu;
  const double bulk = (C.at("C11") + C.at("C12")) / 2;
  EXPECT_GT(bulk, lowest);
  EXPECT_LT(bulk, 1.01 * lowest);
}

}  // namespace
}  // namespace cementite::test
