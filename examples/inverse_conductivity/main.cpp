// Finds a poorly conducting spot in a heated plate, from temperatures with 0.1 K of noise. The
// logarithm of the conductivity is a field, whose gradient is penalised.

#include <cementite.hpp>
#include <random>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double noise = 0.1, smoothing = 1e-3;

struct Conduction {
  FieldParameter<>::View log_k;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& T) const {
    return 50 * exp(log_k(qp)) / 2 * dot(T.gradient(), T.gradient());
  }
};

struct Misfit {
  VectorView<const double> measured;
  FieldParameter<>::View log_k;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& T) const {
    const auto error = T.value() - qp.function_value(measured);
    return error * error + smoothing * dot(log_k.gradient(qp), log_k.gradient(qp));
  }
};

double true_log_k(const Vec<2>& x) {
  const Vec<2> offset = x - Vec<2>{0.4, 0.6};
  return -exp(-dot(offset, offset) / 0.03);
}

// Uniform, and seeded by the position, so that any number of parts has the same.
double sensor_error(const Vec<2>& x) {
  std::seed_seq seed{std::lround(1e4 * x[0]), std::lround(1e4 * x[1])};
  return noise * sqrt(12.0) * (std::ldexp(std::mt19937(seed)(), -32) - 0.5);
}

int main(int argc, char** argv) {
  const Usage usage{"inverse_conductivity",
                    "Recovers a conductivity, and writes inverse_conductivity.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<Quadrilateral>(ctx, {20, 20}, {0, 0}, {1, 1});
    const DofHandler dh(grid, Field{"T", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"T", "left", 0.0});
    const Assembler cells(dh);
    auto heat = allocate_vector(dh), measured = heat, truth = heat;
    FacetAssembler(dh, "right").assemble(physics::Source{5e3}, heat);

    const FieldParameter log_k(dh);
    ReducedFunctional J(ch, log_k);
    J.add_energy(cells, Conduction{log_k.view()});
    J.add_load(heat);
    J.add_objective(cells, Misfit{measured.view(), log_k.view()});

    interpolate(dh, "T", true_log_k, truth);
    log_k.values() = truth;
    J.value();
    interpolate(dh, "T", sensor_error, measured);
    measured += J.solution();
    print("misfit_of_truth", J.value());

    log_k.values().fill(0);
    print("first_misfit", J.value());
    print("taylor_order", taylor_test(J).order);

    // Steepest descent with the step lengths of Barzilai and Borwein, which suit so ill-conditioned
    // a problem. The vectors stay on the device.
    Vector<double> slope = J.gradient()[log_k];
    double length = 0.1 / norm(slope);
    for (int step = 0; step < 400; ++step) {
      const Vector<double> move = -length * slope, before = slope;
      log_k.values() += move;
      slope = J.gradient()[log_k];
      const Vector<double> change = slope - before;
      length = abs(dot(move, change)) / dot(change, change);
    }

    print("misfit", J.value());
    print("relative_error", norm(log_k.values() - truth) / norm(truth));
    print("least_conductivity", 50 * exp(minimum(log_k.values())));
    VtuFile file(dh);
    file.add_solution(J.solution());
    file.add_projection("log_k", Projected<double>{dh, log_k.values()});
    file.write("inverse_conductivity");
  });
}
