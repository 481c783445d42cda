// A cantilever in plane stress is bent by its weight, which is then taken away. Newmark's method
// follows it through two swings.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Stiffness {
  double lambda, mu;
  Vec<2> weight;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(weight, qp.shape_value(i)) * qp.dV();
        const auto stress = lambda * qp.shape_divergence(i) * identity<2>() +
                            2 * mu * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions())
          Ke(i, j) += ddot(stress, qp.shape_gradient(j)) * qp.dV();
      }
    }
  }
};

struct Mass {
  double density;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Me) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Me(i, j) += density * dot(qp.shape_value(i), qp.shape_value(j)) * qp.dV();
        }
      }
    }
  }
};

// x . A x / 2
double energy(const CsrMatrix<double>& A, const Vector<double>& x) {
  Vector<double> product(x.map());
  A.apply(x, product);
  return dot(x, product) / 2;
}

int main(int argc, char** argv) {
  const Usage usage{"elastodynamics", "Lets a steel beam swing, and writes elastodynamics.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Quadrilateral>(ctx, {20, 1}, {0, 0}, {1, 0.04});
    DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});

    const double young = 200e9, nu = 0.3, density = 7800;
    const Stiffness steel{young * nu / (1 - nu * nu), young / (2 * (1 + nu)), {0, -9.81 * density}};
    auto K = allocate_matrix(dh, ch);
    auto M = allocate_matrix(dh, ch);
    auto weight = allocate_vector(dh);
    const Assembler cells(dh);
    cells.assemble(steel, K, weight);
    cells.assemble(Mass{density}, M);

    auto held = K;  // Newmark takes K without the constraints
    apply(ch, held, weight);
    auto u = solve(held, weight);
    auto v = allocate_vector(dh);
    print("energy_at_start", energy(K, u));

    const double dt = 2.5e-4;
    Newmark newmark(ch, M, K, {}, u, v, {.linear = {.solver = Solver::direct}});
    std::vector<double> passes;  // the times at which it is straight
    while (passes.size() < 5) {
      const double before = dot(weight, u);
      newmark.step(dt);
      const double after = dot(weight, u);
      if ((before > 0) != (after > 0))
        passes.push_back(newmark.time() - dt * after / (after - before));
    }

    write_vtu("elastodynamics", dh, u);
    print("energy_at_end", energy(K, u) + energy(M, v));
    print("frequency", 2 / (passes.back() - passes.front()));
  });
}
