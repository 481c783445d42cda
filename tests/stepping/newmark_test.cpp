#include "cementite/fem/solvers/newmark.hpp"

#include "stepping/rod.hpp"

namespace cementite::test {
namespace {

// A string with fixed ends, at rest in its first mode.
template <class T = double>
struct String : Rod {
  CsrMatrix<T> M = mass<T>(), K = stiffness<T>();
  Vector<T> u = sample<T>([](double x) { return std::sin(pi * x); }), v = constant<T>(0);
  double omega = std::sqrt(eigenvalue(pi));

  String() : Rod(6) { constraints.add(Dirichlet{"u", {"left", "right"}, 0.0}); }

  Newmark<T> newmark(const NewmarkOptions& options = {}) {
    return {constraints, M, K, {}, u, v, options};
  }

  [[nodiscard]] double distance(const Vector<T>& from, double amplitude) const {
    return error(from, [&](double x) { return amplitude * std::sin(pi * x); });
  }

  [[nodiscard]] double energy() const {
    Vector<T> Ku = u, Mv = v;
    K.apply(u, Ku);
    M.apply(v, Mv);
    return (dot(u, Ku) + dot(v, Mv)) / 2;
  }
};

TEST(Newmark, StartsWithTheAccelerationThatMeetsTheEquation) {
  String s;
  const auto C = s.mass(0.5);
  axpby(3, s.u, 0, s.v);
  auto newmark = s.newmark();
  newmark.set_damping(C);
  newmark.start(0.1);
  EXPECT_LT(s.distance(newmark.acceleration(), -s.omega * s.omega - 1.5), 1e-9);
  EXPECT_EQ(newmark.time(), 0);
}

TEST(Newmark, FollowsADampedVibrationWithItsOrder) {
  for (const NewmarkOptions& options :
       {NewmarkOptions{}, {.beta = 0}, {.beta = 1 / 6.0}, {.beta = 0.36, .gamma = 0.7}}) {
    const auto error = [&](int steps) {
      String s;
      const auto C = s.mass(0.8);
      auto newmark = s.newmark(options);
      newmark.set_damping(C);
      for (int step = 0; step < steps; ++step) newmark.step((step % 2 == 0 ? 0.6 : 1.0) / steps);
      const double w = std::sqrt(s.omega * s.omega - 0.16), t = 0.8;
      return s.distance(s.u, std::exp(-0.4 * t) * (std::cos(w * t) + 0.4 / w * std::sin(w * t)));
    };
    EXPECT_NEAR(observed_order(100, error), options.gamma == 0.5 ? 2 : 1, 0.05) << options.beta;
  }
}

template <class T>
void expect_constant_energy(double tolerance) {
  String<T> s;
  s.v = s.template sample<T>([](double x) { return std::sin(40 * x) * x * (1 - x); });
  const double first = s.energy();
  auto newmark = s.newmark();
  for (int step = 0; step < 200; ++step) {
    newmark.step(step < 100 ? 0.02 : 0.5);
    ASSERT_NEAR(s.energy(), first, tolerance * first) << step;
  }
}

TEST(Newmark, KeepsTheEnergyWithTheTrapezoidalRule) {
  expect_constant_energy<double>(1e-9);
  expect_constant_energy<float>(1e-3);
}

// u = (1 + x) sin(3 t + 1) is linear in x, so all of the error is that of the steps. The tie holds
// for it too.
TEST(Newmark, HasOrderTwoWithALoadATieAndEndsThatMove) {
  for (const double beta : {0.25, 1 / 6.0, 0.0}) {
    const auto errors = [&](int steps) {
      Rod rod(5);
      const auto derivative = [](int order, double t) -> Profile {
        return [=](double x) {
          return (1 + x) * std::pow(3, order) * std::sin(3 * t + 1 + order * pi / 2);
        };
      };
      rod.hold_ends([&](double x, double t) { return t < 0 ? std::nan("") : derivative(0, t)(x); });
      rod.constraints.add(AffineConstraint{rod.dof[1], {{rod.dof[0], 0.5}, {rod.dof[2], 0.5}}});
      const auto M = rod.mass(), K = rod.stiffness(), C = rod.mass(2);
      const auto load = [&](double t, Vector<double>& f) {
        M.apply(rod.sample([&](double x) { return derivative(2, t)(x) + 2 * derivative(1, t)(x); }),
                f);
      };
      auto u = rod.sample(derivative(0, 0)), v = rod.sample(derivative(1, 0));
      Newmark newmark(rod.constraints, M, K, load, u, v, {.beta = beta});
      newmark.set_damping(C);
      for (int step = 0; step < steps; ++step) newmark.step(1.0 / steps);
      EXPECT_EQ(rod.constraints.time(), newmark.time());
      return std::array{rod.error(u, derivative(0, 1)), rod.error(v, derivative(1, 1)),
                        rod.error(newmark.acceleration(), derivative(2, 1))};
    };
    const auto coarse = errors(128), fine = errors(256);
    for (int k = 0; k < 3; ++k) EXPECT_NEAR(std::log2(coarse[k] / fine[k]), 2, 0.1) << beta << k;
  }
}

TEST(Newmark, UpdatesItsPreconditionerOnlyWhenTheStepChanges) {
  String s;
  auto newmark = s.newmark();
  const auto counter = std::make_shared<CountingIdentity>();
  newmark.linear_solver().set_preconditioner(counter);
  for (const double dt : {0.1, 0.1, 0.1, 0.2, 0.2}) newmark.step(dt);
  EXPECT_EQ(counter->updates, 2);
}

TEST(Newmark, RefusesBadInput) {
  String s;
  const auto other = Rod(3).mass();
  expect_error<InputError>([&] { s.newmark({.beta = -1}); }, {"beta is -1"});
  expect_error<InputError>([&] { s.newmark({.gamma = 0.4}); }, {"gamma is 0.4"});
  expect_error<InputError>([&] { s.newmark().step(0); }, {"dt is 0"});
  expect_error<InputError>([&] { s.newmark().set_damping(other); }, {"C and K"});
  expect_error<InputError>([&] { Newmark(s.constraints, s.M, s.K, {}, s.u, s.u); }, {"one vector"});
  s.M.fill(0);
  expect_error<SolverError>([&] { s.newmark().step(1); }, {"with M", "first acceleration"});
  s.v.fill(std::nan(""));
  expect_error<SolverError>([&] { s.newmark().step(1); }, {"velocity", "NaN"});
}

}  // namespace
}  // namespace cementite::test
