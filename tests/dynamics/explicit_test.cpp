// Explicit dynamics and its stock forces, against exact solutions.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using Block = DofHandler<Grid<Hexahedron>, Lagrange<1, 3>>;

// A steel rod of 1 m with no lateral contraction.
struct Bar {
  static constexpr double young = 200e9, density = 8000, speed = 5000;

  Bar(const Context& parts, Index n)
      : dh(generate_grid<Hexahedron>(parts, {n, 1, 1}, {0, 0, 0}, {1, 0.1, 0.1}),
           Field{"u", Lagrange<1, 3>{}}) {
    cells.assemble(physics::LumpedMass{density}, mass);
  }

  CentralDifferences stepper(const ExplicitOptions& options = {}) {
    return {
        ch,
        mass,
        u,
        v,
        [this](Vector<>& r, double) {
          cells.add(physics::ElasticForces{physics::Hooke(0, stiffening * young / 2), u.view()}, r);
          if (more_forces) more_forces(r);
        },
        options};
  }

  [[nodiscard]] double at(const Vector<>& x, double position) const {
    return x.at(dof_at(dh, "u", Vec<3>{position, 0, 0}));
  }

  Block dh;
  ConstraintHandler ch{dh};
  Assembler<Block> cells{dh};
  Vector<> mass{dh.map()}, u{dh.map()}, v{dh.map()};
  double stiffening = 1;
  std::function<void(Vector<>&)> more_forces;
};

// A penalty on each node that has passed x = 0, with one natural frequency for all.
struct Wall {
  double frequency;

  KOKKOS_FUNCTION double operator()(double r, double mass, double gap, double u) const {
    return r + mass * frequency * frequency * min(gap + u, 0.0);
  }
};

struct Spring {
  KOKKOS_FUNCTION double operator()(double mass, double omega_squared, double u) const {
    return mass * omega_squared * u;
  }
};

// That of a stream at 2 m/s.
struct Drag {
  double rate;

  KOKKOS_FUNCTION double operator()(double r, double mass, double v) const {
    return r + rate * mass * (v - 2);
  }
};

TEST(Explicit, APeriodicWaveConvergesAtSecondOrder) {
  const auto body = [](const Context& parts) {
    constexpr double k = 2 * std::numbers::pi, end = 2.3e-4;
    std::vector<double> errors;
    for (const Index n : {40, 80}) {
      Bar bar(parts, n);
      bar.ch.add(Periodic{"u", {{"left", "right"}}});
      interpolate(
          bar.dh, "u",
          [&](const Vec<3>& x) {
            return Vec<3>{cos(k * x[0]), 0, 0};
          },
          bar.v);
      CentralDifferences stepper = bar.stepper({.longest_step = 1e-4 / n});
      EXPECT_NEAR(stepper.stable_step() * Bar::speed * n, 1, 0.02);
      stepper.advance(end / 3);
      stepper.advance(end);
      EXPECT_EQ(stepper.time(), end);
      errors.push_back(bar.at(bar.u, 0) * k * Bar::speed - sin(k * Bar::speed * end));
      EXPECT_EQ(bar.at(bar.u, 0), bar.at(bar.u, 1));
      for (const double x : {0, 1})
        EXPECT_NEAR(bar.at(bar.v, x), cos(k * Bar::speed * end), 8.0 / (n * n));
    }
    EXPECT_NEAR(errors[0] / errors[1], 4, 0.2);
  };
  body(context());
  on_parts(3, body);
}

TEST(Explicit, APrescribedMotionTravelsAsAWave) {
  Bar bar(context(), 200);
  const auto motion = [](double t) { return 1e-3 * pow(sin(1e4 * t), 2); };
  bar.ch.add(Dirichlet{"u", "left", [&](const Vec<3>&, double t) { return motion(t); }, {0}});
  bar.stepper().advance(1.7e-4);
  EXPECT_NEAR(bar.at(bar.u, 0.5), motion(0.7e-4), 1e-7);
}

TEST(Explicit, AStepCopiesNothingToTheHost) {
  Bar bar(context(), 20);
  bar.v = wavy(bar.dh);
  std::vector<GlobalIndex> bytes;
  bar.stepper().advance(5e-3, [&] { bytes.push_back(bytes_copied_to_host()); });
  // Only an estimate of the stable step copies, and those come at doubling intervals.
  EXPECT_GT(bytes.size(), 600U);
  EXPECT_LE(std::unique(bytes.begin(), bytes.end()) - bytes.begin(), 11);
}

// The bar touches the wall for 0.4 ms, and leaves with the speed at which it came.
TEST(Explicit, AnImpactIsRightOrRefusedAtAnyPenalty) {
  const auto body = [](const Context& parts) {
    int refused = 0;
    for (const double frequency : {1e5, 3e5, 3.8e5, 4e5, 1e6, 1e7}) {
      SCOPED_TRACE(frequency);
      const auto rebound = [&](const ExplicitOptions& options) {
        Bar bar(parts, 40);
        Vector<> gap(bar.dh.map());
        interpolate(
            bar.dh, "u",
            [](const Vec<3>& x) {
              return Vec<3>{x[0] + 1.03e-3, 1, 1};
            },
            gap);
        interpolate(bar.dh, "u", Vec<3>{-1, 0, 0}, bar.v);
        bar.more_forces = [&](Vector<>& r) {
          map_entries(r, Wall{frequency}, r, bar.mass, gap, bar.u);
        };
        bar.stepper(options).advance(2e-3);
        return dot(bar.mass, bar.v) / (sum(bar.mass) / 3);
      };
      try {
        EXPECT_NEAR(rebound({}), 1, 0.05);
      } catch (const SolverError& error) {
        ++refused;
        EXPECT_NE(std::string(error.what()).find("set longest_step to"), std::string::npos);
        if (frequency == 1e6) {
          EXPECT_NEAR(rebound({.longest_step = 0.5 / frequency}), 1, 0.05);
        }
      }
    }
    EXPECT_EQ(refused, 4);
  };
  body(context());
  on_parts(2, body);
}

// The drag is 25 times as fast as the highest vibration.
TEST(Explicit, ViscousForcesShortenTheStep) {
  constexpr double rate = 5e6;
  Bar bar(context(), 20);
  interpolate(bar.dh, "u", Vec<3>{1, 0, 0}, bar.v);
  bar.more_forces = [&](Vector<>& r) { map_entries(r, Drag{rate}, r, bar.mass, bar.v); };
  CentralDifferences stepper = bar.stepper();
  EXPECT_NEAR(stepper.stable_step() * rate, 2, 0.01);
  stepper.advance(1e-4);
  EXPECT_NEAR(bar.at(bar.v, 0.5), 2, 1e-9);
  EXPECT_NEAR(bar.at(bar.u, 0.5), 2e-4 - 1 / rate, 0.005 / rate);
}

// Each node of a bar with no stiffness is a mass on a spring, and is free to move sideways.
TEST(Explicit, TheDefaultStepResolvesASingleOscillator) {
  constexpr double omega = 2 * std::numbers::pi;
  Bar bar(context(), 1);
  bar.stiffening = 0;
  Vector<> springs(bar.dh.map());
  interpolate(bar.dh, "u", Vec<3>{omega * omega, 0, 0}, springs);
  interpolate(bar.dh, "u", Vec<3>{1, 1, 0}, bar.v);
  bar.more_forces = [&](Vector<>& r) { map_entries(r, Spring{}, bar.mass, springs, bar.u); };
  bar.stepper().advance(10.25);
  EXPECT_NEAR(bar.at(bar.u, 0) * omega, 1, 1e-3);
  EXPECT_NEAR(bar.at(bar.v, 0), 0, 3e-3);
}

TEST(Explicit, RefusesWhatItCannotIntegrate) {
  Bar bar(context(), 20);
  bar.v = wavy(bar.dh);
  CentralDifferences stepper = bar.stepper();
  expect_error<SolverError>(
      [&] { stepper.advance(1e-2, [&] { bar.stiffening = stepper.n_steps() > 20 ? 2 : 1; }); },
      {"stable step has fallen", "longest_step"});
  bar.ch.add(AffineConstraint{0, {{3, 0.5}, {6, 0.5}}, 0});
  expect_error<InputError>([&] { bar.stepper(); }, {"several masters"});
  bar.mass.set(9, 0);
  expect_error<InputError>([&] { bar.stepper(); }, {"mass of dof 9"});
}

TEST(Explicit, TheLumpedMassOfQuadraticTrianglesIsPositive) {
  const DofHandler dh(generate_grid<Triangle>(context(), {3, 3}), Field{"u", Lagrange<2, 2>{}});
  Vector<> mass(dh.map());
  Assembler(dh).assemble(physics::LumpedMass{3.0}, mass);
  EXPECT_GT(minimum(mass), 0);
  EXPECT_NEAR(sum(mass), 2 * 12, 1e-12);
}

// Isochoric stretching gives the true stress yield + hardening times the logarithmic plastic
// strain, however the material turns meanwhile.
TEST(FiniteStrainPlasticity, HardensWithTheTrueStrainAndIsObjective) {
  const physics::FiniteStrainPlasticity copper{130e9, 43e9, 400e6, 100e6};
  physics::FiniteStrainPlasticity::State state{};
  SymmetricTensor<3> stress{};
  Tensor<3> R{};
  for (int step = 1; step <= 20000; ++step) {
    const double strain = 1e-4 * step, c = cos(strain), s = sin(strain);
    R = {{{c, -s, 0}, {s, c, 0}, {0, 0, 1}}};
    stress = copper.update(
        dot(R,
            Tensor<3>{{{exp(strain), 0, 0}, {0, exp(-strain / 2), 0}, {0, 0, exp(-strain / 2)}}}),
        state);
  }
  const Vec<3> axis = transpose(R)[0];
  EXPECT_NEAR(state.kappa, 2 - 600e6 / (3 * 43e9), 0.01);
  EXPECT_NEAR(1.5 * dot(axis, dot(stress, axis)), 400e6 + 100e6 * state.kappa, 1);
  EXPECT_NEAR(det(state.plastic + symmetric_identity<3>()), 1, 1e-9);
  EXPECT_TRUE(std::isnan(norm(copper.update(-1 * identity<3>(), state))));
}

}  // namespace
}  // namespace cementite::test
