// Global unknowns, bounds, minimisation and arc length, against closed forms.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using std::numbers::pi;
using Sheet = DofHandler<Grid<Quadrilateral>, Lagrange<1>>;

struct Problem {
  Problem(const Context& parts, Index nx, Index ny, double size = 1)
      : dh(generate_grid<Quadrilateral>(parts, {nx, ny}, {0, 0}, {size, size * ny / nx}),
           Field{"u", Lagrange<1>{}}) {}

  [[nodiscard]] double at(double x) const { return u.at(dof_at(dh, "u", Vec<2>{x, 0})); }

  Sheet dh;
  ConstraintHandler ch{dh};
  Assembler<Sheet> cells{dh};
  CsrMatrix<> K = allocate_matrix(dh);
  Vector<> u{dh.map()};
};

// -k u'' + g = source (1 + cos(pi x / size)), and the mean of u is `mean`.
struct Floating {
  double k, size, source, mean;

  template <class Cell, class Point, class Solution, class Globals>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u,
                                  const Globals& g) const {
    return k / 2 * dot(u.gradient(), u.gradient()) + g[0] * (u.value() - mean) -
           source * (1 + cos(pi * qp.position()[0] / size)) * u.value();
  }
};

TEST(GlobalUnknowns, AMultiplierFixesAMeanWithMultigridInAnyUnits) {
  on_one_and_three([](const Context& parts) {
    for (const Floating& energy :
         {Floating{1, 1, 1, 0}, Floating{400, 1e-5, 1e15, 300}, Floating{1e-12, 1e3, 0, 5}}) {
      Problem p(parts, 96, 96, energy.size);
      GlobalUnknowns<1> g(p.dh);
      Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double) {
        p.cells.assemble(from_energy(energy, p.u, g), K, r);
      });
      expect_error<InputError>([&] { newton.solve(); }, {"set_globals"});
      newton.set_globals(g);
      const NewtonResult result = newton.solve();
      EXPECT_LE(result.iterations, 2);
      EXPECT_LE(result.most_linear_iterations, 25);
      EXPECT_GT(result.most_linear_iterations, 0);
      const double amplitude = energy.source * pow(energy.size / pi, 2) / energy.k;
      EXPECT_NEAR(p.at(0), energy.mean + amplitude, 1e-6 * (amplitude + energy.mean));
      EXPECT_NEAR(g[0], energy.source, 1e-8 * energy.source + 1e-24);
    }
  });
}

// -u'' = g^3 with u = 0 at both ends, and g is found from the integral of exp(u) = 2. The rows of
// the border are then not its columns.
struct Control {
  template <class Cell, class Point, class Solution, class Globals, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  const Globals& g, Residual& re, Globals& ge) const {
    for (auto i : cell.test_functions()) {
      re(i) += (dot(u.gradient(), qp.shape_gradient(i)) - g[0] * g[0] * g[0] * qp.shape_value(i)) *
               qp.dV();
    }
    ge[0] += (exp(u.value()) - 2) * qp.dV();
  }
};

TEST(GlobalUnknowns, AResidualConvergesQuadratically) {
  on_one_and_three([](const Context& parts) {
    Problem p(parts, 200, 2);
    p.ch.add(Dirichlet{"u", {"left", "right"}, 0.0});
    GlobalUnknowns<1> g(p.dh);
    g[0] = 1.5;
    Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double) {
      p.cells.assemble(from_residual(Control{}, p.u, g), K, r);
    });
    newton.set_globals(g);
    EXPECT_LE(newton.solve().iterations, 7);
    const double a = pow(g[0], 3) / 2;
    EXPECT_NEAR(exp(a / 4) * sqrt(pi / a) * erf(sqrt(a) / 2), 2, 1e-4);

    GlobalUnknowns<2> spare(p.dh);
    Newton singular(p.ch, p.K, p.u, [&](auto& K, auto& r, double) {
      p.cells.assemble(physics::Conduction{1.0, 1.0}, K, r);
    });
    singular.set_globals(spare);
    expect_error<SolverError>([&] { singular.solve(); }, {"global unknowns is singular"});
    expect_error<InputError>([&] { spare[2] = 1; }, {"no global unknown 2"});
  });
}

// gradient / 2 |grad u|^2 + quartic u^4 / 4 + quadratic u^2 / 2 - load u - heating exp(u)
struct Polynomial {
  double gradient = 1, quartic = 0, quadratic = 0, load = 0, heating = 0;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    const auto x = u.value();
    const auto sum = gradient / 2 * dot(u.gradient(), u.gradient()) +
                     (quartic / 4 * x * x + quadratic / 2) * x * x - load * x;
    return heating == 0 ? sum : sum - heating * exp(x);
  }
};

Newton<double> newton_for(Problem& p, const Polynomial& energy, bool minimize) {
  Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double) {
    p.cells.assemble(from_energy(energy, p.u), K, r);
  });
  if (minimize)
    newton.set_energy([&](double) { return integrate(p.dh, integrand_of(energy, p.u)); });
  return newton;
}

// u'' = u with u(0) = 1 and u'(1) = 0 has u(1) = 1 / cosh(1).
TEST(Newton, RefusesAnEnergyOfACopyThatStaysBehind) {
  on_one_and_three([](const Context& parts) {
    Problem p(parts, 40, 1);
    p.ch.add(Dirichlet{"u", "left", 1.0});
    Polynomial energy{.quadratic = 1};
    Vector<> copy = p.u;
    const std::function<void()> nothing = [] {};
    std::function<void()> before = nothing;
    std::function<void(Vector<>&)> after = [](Vector<>&) {};
    Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double) {
      before();
      p.cells.assemble(from_energy(energy, copy), K, r);
      after(r);
    });
    const auto solve = [&] {
      p.u.fill(0);
      copy.fill(0);
      newton.solve();
      EXPECT_NEAR(p.at(1), 1 / cosh(1.0), 1e-4);
    };
    expect_error<InputError>(solve, {"from_energy", "copy"});
    p.u.fill(0);
    expect_error<InputError>([&] { newton.step_load({}); }, {"copy"});
    p.u.fill(0);
    expect_error<InputError>([&] { newton.follow_path({}); }, {"copy"});

    before = [&] { copy = p.u; };
    solve();
    before = nothing;
    after = [&](Vector<>& r) { p.K.apply(p.u, r); };  // linearized about the copy
    solve();
    after = [&](Vector<>& r) {  // an inexact tangent
      p.cells.assemble(from_energy(energy, p.u), r);
      r *= 0.9;
    };
    solve();

    after = [](Vector<>&) {};
    energy = {.quartic = 100};  // the first step is a constant, which K does not feel
    expect_error<InputError>(solve, {"copy"});
  });
}

// A string under the load 8 hangs as 4 (x - 1/4)^2 - 1/4 until it meets the floor at x = 1/4.
TEST(Bounds, AStringRestsOnAFloor) {
  on_one_and_three([](const Context& parts) {
    for (const bool minimize : {false, true}) {
      for (const double sign : {1, -1}) {
        Problem p(parts, 160, 16);
        p.ch.add(Dirichlet{"u", {"left", "right"}, 0.0});
        const Polynomial energy{.gradient = 1e9, .load = -8e9 * sign};
        Vector<> floor(p.dh.map());
        floor.fill(-0.25 * sign);
        auto newton = newton_for(p, energy, minimize);
        newton.set_bounds(sign > 0 ? &floor : nullptr, sign > 0 ? nullptr : &floor);
        EXPECT_LE(newton.solve().most_linear_iterations, 25);
        EXPECT_NEAR(p.at(0.125), sign * (1.0 / 16 - 0.25), 1e-8);
        EXPECT_EQ(p.at(0.5), -0.25 * sign);
        floor *= 8;
        newton.solve();
        EXPECT_NEAR(p.at(0.5), -sign, 1e-8);
        floor *= -1;
        expect_error<InputError>([&] { newton.solve(); }, {"outside its bounds"});
      }
    }
  });
}

TEST(Bounds, ThatCrossAreRefused) {
  Problem p(context(), 4, 4);
  const Polynomial energy{.quadratic = 1};
  Vector<> lower(p.dh.map());
  const Vector<> upper(p.dh.map());
  lower.set(3, 1);
  auto newton = newton_for(p, energy, false);
  expect_error<InputError>([&] { newton.set_bounds(&p.u, nullptr); }, {"u itself"});
  newton.set_bounds(&lower, &upper);
  expect_error<InputError>([&] { newton.solve(); }, {"dof 3", "cross"});
}

TEST(Minimization, LeavesTheMaximumOfADoubleWell) {
  on_one_and_three([](const Context& parts) {
    for (const double well : {1.0, 1e-9, 1e7}) {
      for (const double start : {0.0, 0.1}) {
        Problem p(parts, 50, 50, 1e-6);
        const Polynomial energy{
            .gradient = 1e-9, .quartic = 1e3 / (well * well), .quadratic = -1e3};
        p.u.fill(start * well);
        newton_for(p, energy, true).solve();
        EXPECT_NEAR(std::abs(minimum(p.u)) / well, 1, 1e-6) << well << ' ' << start;
        EXPECT_NEAR(maximum(p.u) / minimum(p.u), 1, 1e-6);
      }
    }
  });
}

TEST(Minimization, RefusesAnEnergyWithNoMinimum) {
  for (const Polynomial& energy : {Polynomial{.load = 1}, Polynomial{.quadratic = -1}}) {
    Problem p(context(), 6, 6);
    expect_error<SolverError>([&] { newton_for(p, energy, true).solve(); }, {"did not converge"});
  }
}

// Bratu's problem u'' + load exp(u) = 0 has load = 8 exp(-m) acosh(exp(m / 2))^2 at the maximum m.
TEST(ArcLength, FollowsBratusProblemRoundItsFold) {
  on_one_and_three([](const Context& parts) {
    for (const Solver solver : {Solver::automatic, Solver::cg}) {
      Problem p(parts, 100, 1);
      p.ch.add(Dirichlet{"u", {"left", "right"}, 0.0});
      Newton newton(p.ch, p.K, p.u,
                    [&](auto& K, auto& r, double load) {
                      p.cells.assemble(from_energy(Polynomial{.heating = load}, p.u), K, r);
                    },
                    {.linear = {.solver = solver}});
      double highest = 0;
      const auto steps = newton.follow_path({.to = 5, .steps = 10}, [&](const LoadStep& step) {
        const double m = maximum(p.u);
        EXPECT_NEAR(step.load, 8 * exp(-m) * pow(acosh(exp(m / 2)), 2), 1e-3);
        EXPECT_LE(step.newton.iterations, 5);
        highest = std::max(highest, step.load);
        return m < 4;
      });
      EXPECT_NEAR(highest, 3.5138, 3e-3);
      EXPECT_LT(steps.back().load, 1.1);
    }
  });
}

// A uniform state of u^3 - u = load snaps at -+0.385, and ends at u = 2 for the load 6.
TEST(ArcLength, PassesTwoLimitPointsAndLandsOnTheEnd) {
  Problem p(context(), 4, 4);
  p.u.fill(-1);
  Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double load) {
    p.cells.assemble(from_energy(Polynomial{.quartic = 1, .quadratic = -1, .load = load}, p.u), K,
                     r);
  });
  double lowest = 0;
  const auto steps = newton.follow_path({.to = 6, .steps = 6}, [&](const LoadStep& step) {
    lowest = std::min(lowest, step.load);
    return true;
  });
  EXPECT_NEAR(lowest, -0.3849, 1e-3);
  EXPECT_EQ(steps.back().load, 6);
  EXPECT_NEAR(minimum(p.u), 2, 1e-9);

  p.u.fill(-1);
  lowest = 0;
  newton.follow_path({.to = 120, .steps = 6}, [&](const LoadStep& step) {
    lowest = std::min(lowest, step.load);
    return true;
  });
  EXPECT_NEAR(lowest, -0.3849, 0.02) << "with increments of fifty times the limit load";
}

// The slope of a cantilever under an axial load, which buckles at 1, and a small moment.
struct Elastica {
  double load, imperfection;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& angle) const {
    return 2 / (pi * pi) * dot(angle.gradient(), angle.gradient()) +
           load * (cos(angle.value()) - imperfection * angle.value());
  }
};

// At 1.5 times the buckling load the tip has turned by 1.722.
TEST(LoadSteps, StayOnTheStableBranchOfAnImperfectColumn) {
  const auto tip = [](double imperfection, int steps) {
    Problem p(context(), 20, 1);
    p.ch.add(Dirichlet{"u", "left", 0.0});
    Newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double load) {
      p.cells.assemble(from_energy(Elastica{load, imperfection}, p.u), K, r);
    }).step_load({.to = 1.5, .steps = steps});
    return p.at(1);
  };
  for (const int steps : {1, 7, 20}) {
    EXPECT_NEAR(tip(1e-3, steps), 1.722, 0.005);
    EXPECT_NEAR(tip(-1e-4, steps), -1.722, 0.005);
  }
  expect_error<SolverError>([&] { tip(1e-10, 7); }, {"buckles near the load 1.00", "follow_path"});
  EXPECT_EQ(tip(0, 7), 0);
}

// A spring at each point, which yields at 1 and hardens by 1. Without memory it only reports.
struct Yielding {
  PointDataView<double> plastic;
  double load;
  bool has_memory;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Residual& re) const {
    const double old = has_memory ? plastic.committed(qp) : 0.0;
    const auto slip = old + max(u.value() - 2 * old - 1, 0.0) / 2;
    plastic.store(qp, value_of(slip));
    for (auto i : cell.test_functions())
      re(i) += (u.value() - slip - load) * qp.shape_value(i) * qp.dV();
  }
};

// The load rises to 1.5, stays there, and falls to 0, which leaves the plastic strain 0.5.
TEST(LoadSteps, RefuseToLoseHistoryThatIsNotCommitted) {
  const auto body = [](const Context& parts) {
    for (const bool by_arc_length : {false, true}) {
      const auto remainder = [&](bool has_memory, bool commits) {
        Problem p(parts, 4, 1);
        PointData<double> plastic(p.cells);
        Newton newton(p.ch, p.K, p.u, [&](auto& K, auto& r, double t) {
          const Yielding spring{plastic.view(), min(2 * sin(pi * t), 1.5), has_memory};
          p.cells.assemble(from_residual(spring, p.u), K, r);
        });
        const auto commit = [&](const LoadStep&) {
          if (commits) plastic.commit();
          return true;
        };
        if (by_arc_length) {
          newton.follow_path({}, commit);
        } else {
          newton.step_load({}, commit);
        }
        return maximum(p.u);
      };
      EXPECT_NEAR(remainder(true, true), 0.5, 1e-9);
      expect_error<InputError>([&] { remainder(true, false); }, {"point data", "commit()"});
      EXPECT_NEAR(remainder(false, false), 0, 1e-9);
    }
  };
  body(context());
  on_parts(2, body);
}

TEST(ArcLength, PrescribedValuesFollowTheLoad) {
  Problem p(context(), 20, 1);
  p.ch.add(Dirichlet{"u", "left", 0.0});
  p.ch.add(Dirichlet{"u", "right", [](const Vec<2>&, double t) { return t * t + t; }});
  const Polynomial energy;
  newton_for(p, energy, false).follow_path({.to = -2, .steps = 8}, [&](const LoadStep& step) {
    EXPECT_NEAR(p.at(0.5), (step.load * step.load + step.load) / 2, 1e-9);
    return true;
  });
  EXPECT_NEAR(p.at(0.5), 1, 1e-9);
}

}  // namespace
}  // namespace cementite::test
