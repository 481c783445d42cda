// Adaptive implicit stepping, against exact solutions.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using std::numbers::pi;
using Pair = DofHandler<Grid<Line>, Lagrange<2>, Lagrange<2>>;

// capacity du/dt = diffusion u'' + growth u - crowding u^2 + source, and the algebraic w = u^2.
struct Species {
  double capacity = 1, diffusion = 0, growth = 0, crowding = 0, source = 0;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& c,
                                  const Solution& rate, Residual& re) const {
    const auto u = c.value(field<0>);
    const auto loss = capacity * rate.value(field<0>) - growth * u + crowding * u * u - source;
    for (auto i : cell.test_functions(field<0>)) {
      re(i) +=
          (loss * qp.shape_value(i) + diffusion * dot(c.gradient(field<0>), qp.shape_gradient(i))) *
          qp.dV();
    }
    for (auto i : cell.test_functions(field<1>))
      re(i) += (c.value(field<1>) - u * u) * qp.shape_value(i) * qp.dV();
  }
};

// Water that is heated by 1 MW/m^3. The enthalpy u has the rate, and the temperature w follows from
// it. The latent heat lies in a band above 273.15 K, which may have the width 0.
struct Melting {
  double band;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& c,
                                  const Solution& rate, Residual& re) const {
    constexpr double capacity = 4e6, latent = 334e6;
    const auto enthalpy = c.value(field<0>);
    const auto liquid = min(max(enthalpy / (latent + capacity * band), 0.0), 1.0);
    const auto temperature = 273.15 + (enthalpy - latent * liquid) / capacity;
    for (auto i : cell.test_functions(field<0>)) {
      re(i) += ((rate.value(field<0>) - 1e6) * qp.shape_value(i) +
                dot(c.gradient(field<1>), qp.shape_gradient(i))) *
               qp.dV();
    }
    for (auto i : cell.test_functions(field<1>))
      re(i) += (c.value(field<1>) - temperature) * qp.shape_value(i) * qp.dV();
  }
};

struct Reactor {
  explicit Reactor(const Context& parts, double size = 1)
      : dh(generate_grid<Line>(parts, {40}, {0}, {size}), Field{"u", Lagrange<2>{}},
           Field{"w", Lagrange<2>{}}) {}

  Bdf stepper(const std::function<Species(double)>& at_time, const BdfOptions& options = {}) {
    return {ch, K, u,
            [this, at_time](auto& tangent, auto& r, const TimeDerivative& rate, double t) {
              cells.assemble(from_residual(at_time(t), u, rate), tangent, r);
            },
            options};
  }

  [[nodiscard]] double at(const char* field, double x) const {
    return u.at(dof_at(dh, field, Vec<1>{x}));
  }

  Pair dh;
  ConstraintHandler ch{dh};
  Assembler<Pair> cells{dh};
  CsrMatrix<> K = allocate_matrix(dh);
  Vector<> u{dh.map()};
};

class Adaptive : public testing::Test {
  void SetUp() override {
    if (!has_sundials()) GTEST_SKIP() << "no SUNDIALS";
  }
};

TEST_F(Adaptive, TheErrorFollowsTheTolerance) {
  for (const double tolerance : {1e-4, 1e-8}) {
    Reactor r(context());
    interpolate(r.dh, "u", 1e-4, r.u);
    interpolate(r.dh, "w", 7.0, r.u);  // only a guess
    Bdf bdf = r.stepper([](double) { return Species{.growth = 1e6, .crowding = 1e6}; },
                        {.tolerance = tolerance});
    double worst = 0;
    bdf.advance(2e-5, [&] {
      const double exact = 1 / (1 + 9999 * exp(-1e6 * bdf.time()));
      worst =
          std::max({worst, abs(r.at("u", 0.5) - exact), abs(r.at("w", 0.5) - exact * exact) / 2});
    });
    EXPECT_EQ(bdf.time(), 2e-5);
    EXPECT_LT(worst, 30 * tolerance);
    EXPECT_LT(bdf.counts().steps, tolerance > 1e-6 ? 150 : 500);
  }
}

// NAFEMS T3, in kelvin.
TEST_F(Adaptive, PrescribedValuesMoveOnSeveralParts) {
  const auto body = [](const Context& parts) {
    Reactor r(parts, 0.1);
    r.ch.add(Dirichlet{"u", "left", 273.15});
    r.ch.add(Dirichlet{"u", "right",
                       [](const Vec<1>&, double t) { return 273.15 + 100 * sin(pi * t / 40); }});
    interpolate(r.dh, "u", 273.15, r.u);
    Bdf bdf = r.stepper([](double) { return Species{.capacity = 7200 * 440.5, .diffusion = 35}; });
    for (const double t : {5.0, 5.0, 32.0}) bdf.advance(t);
    EXPECT_NEAR(r.at("u", 0.08) - 273.15, 36.603, 0.005);
    expect_error<InputError>([&] { bdf.advance(1); }, {"positive"});
  };
  body(context());
  on_parts(3, body);
}

TEST_F(Adaptive, StartsFromRestAndCrossesJumps) {
  Reactor r(context());
  Bdf pulse = r.stepper(
      [](double t) { return Species{.growth = -1, .source = t > 3 && t < 3.5 ? 1e-12 : 0}; });
  pulse.advance(5);
  EXPECT_NEAR(r.at("u", 0) / 1e-12, exp(-1.5) - exp(-2), 1e-4);
  r.u *= 2;
  pulse.advance(6);
  EXPECT_NEAR(r.at("u", 0) / 2e-12, exp(-2.5) - exp(-3), 1e-4);

  Reactor bar(context());
  bar.ch.add(Dirichlet{"u", "left", [](const Vec<1>&, double t) { return t < 1 ? 0.0 : 1.0; }});
  bar.stepper([](double) { return Species{.diffusion = 1}; }).advance(1.01);
  EXPECT_NEAR(bar.at("u", 0.1), erfc(0.5), 1e-3);
}

TEST_F(Adaptive, FollowsATransientFarShorterThanTheRun) {
  Reactor r(context());
  interpolate(r.dh, "u", 1.0, r.u);
  Bdf bdf = r.stepper([](double) { return Species{.growth = -1e8, .source = 3e8}; });
  double worst = 0;
  bdf.advance(
      100, [&] { worst = std::max(worst, abs(r.at("u", 0.5) - 3 + 2 * exp(-1e8 * bdf.time()))); });
  EXPECT_LT(worst, 1e-3);
}

TEST_F(Adaptive, AnEnthalpyFieldKeepsTheLatentHeatOfAnyBand) {
  for (const double band : {0.5, 0.0}) {
    Reactor r(context(), 0.1);
    interpolate(r.dh, "u", 4e6 * (263 - 273.15), r.u);
    interpolate(r.dh, "w", 263.0, r.u);
    Bdf bdf(r.ch, r.K, r.u, [&](auto& tangent, auto& residual, const TimeDerivative& rate, double) {
      r.cells.assemble(from_residual(Melting{band}, r.u, rate), tangent, residual);
    });
    bdf.advance(200);
    EXPECT_NEAR(r.at("w", 0.05), 273.15 + band * 159.4 / (334 + 4 * band), 1e-3);
    bdf.advance(500);
    EXPECT_NEAR(r.at("w", 0.05), 304.5, 1e-3);
  }
}

TEST_F(Adaptive, AResidualOfACopyIsRefused) {
  Reactor r(context());
  interpolate(r.dh, "u", 1.0, r.u);
  const Vector<> copy = r.u;
  Bdf bdf(r.ch, r.K, r.u, [&](auto& tangent, auto& residual, const TimeDerivative& rate, double) {
    r.cells.assemble(from_residual(Species{.growth = -1}, copy, rate), tangent, residual);
  });
  expect_error<InputError>([&] { bdf.advance(1); }, {"from_residual", "copy"});
}

TEST_F(Adaptive, ABlowUpAndAMissingRateAreRefused) {
  Reactor r(context());
  interpolate(r.dh, "u", 1.0, r.u);
  Bdf bdf = r.stepper([](double) { return Species{.crowding = -1}; }, {.tolerance = 1e-3});
  expect_error<SolverError>([&] { bdf.advance(2); }, {"at the time"});
  EXPECT_NEAR(bdf.time(), 1, 0.03);
  EXPECT_TRUE(std::isfinite(norm(r.u)));
  Reactor steady(context());
  expect_error<InputError>(
      [&] {
        steady.stepper([](double) { return Species{.capacity = 0, .growth = -1}; }).advance(1);
      },
      {"rate.shift"});
}

}  // namespace
}  // namespace cementite::test
