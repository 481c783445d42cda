// A block is cooled on one side and heated in a spot. Its response to switching the heater on gives
// a small basis, in which a model then predicts what a pulsing heater does.

#include <cementite.hpp>
#include <chrono>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// The load of the heater at full power.
struct Heater {
  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const Vec<3> offset = qp.position() - Vec<3>{0.5, 0.2, 0.6};
      const double source = 100 / (1 + 200 * dot(offset, offset) * dot(offset, offset));
      for (auto i : cell.test_functions()) fe(i) += source * qp.shape_value(i) * qp.dV();
    }
  }
};

constexpr double dt = 0.02;
constexpr int steps = 60;

double pulse(double time) { return std::max(0.0, std::sin(12 * time)); }

template <class Work>
double seconds_of(const Context& ctx, const Work& work) {
  ctx.fence();
  const auto start = std::chrono::steady_clock::now();
  work();
  ctx.fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char** argv) {
  const Usage usage{
      "reduced_heat",
      "Compares a reduced model of transient heat with the full one, and writes reduced_heat.vtu.",
      "fine", "96^3 cells in place of 12^3"};
  return run(argc, argv, usage, [](Context& ctx, bool fine) {
    const Index n = fine ? 96 : 12;
    DofHandler dh(generate_grid<Hexahedron>(ctx, {n, n, n}), Field{"u", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});  // 0, so that any sum of snapshots obeys it too
    auto M = allocate_matrix(dh, ch);
    auto K = allocate_matrix(dh, ch);
    auto heater = allocate_vector(dh);
    const Assembler cells(dh);
    cells.assemble(physics::Mass{}, M);
    cells.assemble(physics::Conduction{}, K);
    cells.assemble(Heater{}, heater);

    // The full model, by backward Euler.
    const auto simulate = [&](const auto& power, const auto& record) {
      auto u = allocate_vector(dh);
      const auto load = [&](double time, Vector<double>& f) { axpby(power(time), heater, 0, f); };
      ch.update(0);
      ThetaMethod<double> method(ch, M, K, load, u, {.linear = {.rtol = 1e-8}});
      for (int step = 0; step < steps; ++step) {
        method.step(dt);
        record(u);
      }
    };

    // Training: a basis, and one step of backward Euler in it, a' = carry a + power gain.
    MultiVector basis(dh.map());
    DenseMatrix carry, gain;
    const double training = seconds_of(ctx, [&] {
      Pod pod(M);
      simulate([](double) { return 1.0; }, [&](const auto& u) { pod.add(u); });
      basis = pod.basis({.rtol = 1e-6}).modes;
      const DenseMatrix mass = project(basis, M);
      const DenseMatrix step = mass + dt * project(basis, K);
      carry = solve(step, mass);
      gain = solve(step, dt * dot(basis, heater));
    });

    MultiVector full(dh.map());
    const double full_seconds =
        seconds_of(ctx, [&] { simulate(pulse, [&](const auto& u) { full.push_back(u); }); });

    // Its time includes making the whole field of every step.
    MultiVector reduced(dh.map());
    const double reduced_seconds = seconds_of(ctx, [&] {
      DenseMatrix history(basis.columns(), steps);
      DenseMatrix a(basis.columns(), 1);
      for (int step = 0; step < steps; ++step) {
        a = carry * a + pulse((step + 1) * dt) * gain;
        history.put(0, step, a);
      }
      reduced = basis * history;
    });

    double error = 0, largest = 0;
    auto difference = allocate_vector(dh);
    for (int step = 0; step < steps; ++step) {
      full.get_column(step, difference);
      largest = std::max(largest, norm(difference));
      axpby(1, reduced.column(step), -1, difference);
      error = std::max(error, norm(difference));
    }

    VtuFile file(dh);
    file.add_solution(reduced.column(steps - 1));
    file.add_solution(difference, "_error");
    file.write("reduced_heat");
    print("ndofs", dh.ndofs());
    print("modes", basis.columns());
    print("relative_error", error / largest);
    print("training_seconds", training);
    print("full_seconds", full_seconds);
    print("reduced_seconds", reduced_seconds);
    print("speed_up", full_seconds / reduced_seconds);
  });
}
