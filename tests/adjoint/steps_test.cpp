// Gradients through steps with two fields and with histories, and the schedule of the checkpoints.

#include "adjoint/expect_gradient.hpp"
#include "cementite/fem/adjoint/detail/checkpointing.hpp"

namespace cementite::test {
namespace stepped {

// Two fields of very different sizes. The memory changes only where u is above a threshold, and is
// stored twice there.
struct Reaction {
  StepView step;
  NumberParameter<>::View rate;
  FieldParameter<>::View start;
  History<>::View memory;
  History<Vec<2>>::View drift;

  template <class Cell, class Point, class Solution, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Vector& fe) const {
    const auto a = u.value();
    const auto b = 1e-6 * u.value(field<1>);
    const auto old = step.number() == 1 ? start(qp) : step.previous_value(qp);
    if (qp.index() % 2 == 0) {
      memory.store(qp, a);
      memory.store(qp, memory.committed(qp) + step.dt() * rate(qp) * a * b);
    }
    const auto flux = u.gradient() * (1 + memory.committed(qp)) + drift.committed(qp);
    drift.store(qp, 0.3 * flux * memory.committed(qp));
    for (auto i : cell.test_functions()) {
      fe(i) += ((a - old) / step.dt() + rate(qp) * a * b) * qp.shape_value(i) * qp.dV();
      fe(i) += 0.1 * dot(flux, qp.shape_gradient(i)) * qp.dV();
    }
    const auto change = 1e-6 * (u.gradient(field<1>) - 0.5 * step.previous_gradient(qp, field<1>));
    for (auto i : cell.test_functions(field<1>)) {
      fe(i) +=
          ((b - step.time() * a) * qp.shape_value(i) + dot(change, qp.shape_gradient(i))) * qp.dV();
    }
  }
};

struct Tracking {
  StepView step;
  History<>::View memory;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    return pow(u.value() - 0.5 * step.previous_value(qp), 2) + pow(memory.committed(qp), 2);
  }
};

// The incremental energy of a viscous solid, with a state that it stores.
struct Creep {
  NumberParameter<>::View rate;
  History<Vec<2>>::View flow;
  PointDataView<double> plain;
  bool stores_plain;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto elastic = u.gradient() - flow.committed(qp);
    flow.store(qp, flow.committed(qp) + elastic * (rate(qp) / (1 + rate(qp))));
    if (stores_plain) plain.store(qp, value_of(u.value()));
    return dot(elastic, elastic) / (2 + 2 * rate(qp)) + u.value(field<1>) * u.value(field<1>);
  }
};

struct Plate {
  explicit Plate(const Context& context)
      : grid(generate_grid<Quadrilateral>(context, {4, 3}, {0, 0}, {1, 1})) {}

  Grid<Quadrilateral> grid;
  DofHandler<Grid<Quadrilateral>, Lagrange<1>, Lagrange<1>> dh{grid, Field{"a", Lagrange<1>{}},
                                                               Field{"b", Lagrange<1>{}}};
  Assembler<decltype(dh)> cells{dh};
  ConstraintHandler ch{dh};
  NumberParameter<> rate{grid.context(), 2.0};
};

TEST(SteppedGradient, HoldsWithTwoFieldsAndHistoriesForAnyNumberOfStoredStates) {
  on_one_and_three([](const Context& parts) {
    Plate p(parts);
    p.ch.add(Dirichlet{"a", "right", [](const Vec<2>&, double t) { return 1 + t; }});
    const DirichletParameter left(p.ch, Dirichlet{"a", "left", 0.5});
    const FieldParameter start(DofHandler(p.grid, Field{"a", Lagrange<2>{}}), 1.0);
    const ShapeParameter shape(DofHandler(p.grid, Field{"x", Lagrange<1, 2>{}}));
    const History memory(p.cells, 0.1);
    const History<Vec<2>> drift(p.cells);
    std::vector<double> slopes;
    for (const auto& [states, solves] : {std::pair{2, 18}, {1, 28}, {16, 13}}) {
      const FunctionalOptions options{.steps = 7, .end = 0.7, .stored_states = states};
      ReducedFunctional J(p.ch, options, p.rate, left, start, shape);
      J.add_residual(p.cells,
                     Reaction{J.step(), p.rate.view(), start.view(), memory.view(), drift.view()});
      J.add_objective(p.cells, Tracking{J.step(), memory.view()},
                      [](const auto& x, int step) { return step == 3 ? 0 : x * x; });
      if (states != 2 && parts.communicator().size() > 1) continue;
      if (states == 2) expect_gradients(J, 1e-2, p.rate, left, start, shape);
      const double value = J.value(), size = norm(J.solution());
      const std::vector<double> state = memory.values().to_host();
      const FunctionalGradient found = J.gradient();
      EXPECT_EQ(J.work().steps_solved, solves);
      EXPECT_LE(J.work().most_states, states);
      EXPECT_NEAR(found.value / value, 1, 1e-9);
      EXPECT_NEAR(norm(J.solution()) / size, 1, 1e-9);
      EXPECT_NEAR(memory.values().to_host()[0], state[0], 1e-9);
      slopes.push_back(found[p.rate]);
      EXPECT_NEAR(slopes.back() / slopes.front(), 1, 1e-8);
    }
  });
}

TEST(SteppedGradient, MatchesTheCreepOfABarAndRefusesPlainPointData) {
  on_one_and_three([](const Context& parts) {
    Plate p(parts);
    p.ch.add(Dirichlet{"a", "left", 0.0});
    auto f = allocate_vector(p.dh);
    for (int k = 0; k < 4; ++k)
      add_point_load(p.dh, "a", Vec<2>{1, k / 3.0}, k % 3 == 0 ? 1 / 6.0 : 1 / 3.0, f);
    const History<Vec<2>> flow(p.cells);
    PointData<double> plain(p.cells);
    const auto differentiate = [&](int n_terms, bool stores_plain) {
      ReducedFunctional J(p.ch, {.steps = 5, .stored_states = 2}, p.rate);
      for (int k = 0; k < n_terms; ++k) {
        J.add_energy(p.cells, Creep{p.rate.view(), flow.view(), plain.view(), stores_plain});
      }
      J.add_load(f);
      J.add_objective(f, [](const auto& x, int step) { return step == 5 ? x : 0; });
      return J.gradient();
    };
    // Under a unit stress, each step adds `rate` to the strain of 1.
    const FunctionalGradient found = differentiate(1, false);
    EXPECT_NEAR(found.value, 11, 1e-9);
    EXPECT_NEAR(found[p.rate], 5, 1e-9);
    expect_error<InputError>([&] { differentiate(2, false); }, {"hold one history"});
    expect_error<InputError>([&] { differentiate(1, true); }, {"keep them in a History"});
  });
}

// Returns the steps that a reversal advances, and checks that each starts from its own state.
int count_advances(int n_steps, int n_states) {
  int state = 0, next = n_steps, advances = 0;
  std::vector<int> stack;
  const auto advance = [&](int step) {
    EXPECT_EQ(++state, step);
    ++advances;
  };
  const auto reverse = [&](int step) {
    EXPECT_EQ(std::exchange(state, -1), step - 1);
    EXPECT_EQ(step, next--);
  };
  const auto push = [&] {
    stack.push_back(state);
    EXPECT_LE(std::ssize(stack), n_states);
  };
  detail::reverse_steps(
      n_steps, n_states,
      {advance, reverse, push, [&] { stack.pop_back(); }, [&] { state = stack.back(); }});
  EXPECT_EQ(next, 0);
  return advances;
}

TEST(Checkpointing, AdvancesAsSeldomAsDynamicProgrammingAllows) {
  constexpr int most = 60;
  std::vector<int> fewer(most + 1), least(most + 1);
  for (int n_states = 1; n_states <= 7; ++n_states, fewer = least) {
    for (int n = 1; n <= most; ++n) {
      least[n] = n * (n - 1) / 2;
      for (int split = 1; split < n && n_states > 1; ++split) {
        least[n] = std::min(least[n], split + least[split] + fewer[n - split]);
      }
      EXPECT_EQ(count_advances(n, n_states), least[n]) << n << " steps, " << n_states << " states";
    }
  }
}

}  // namespace stepped
}  // namespace cementite::test
