// A cantilever in plane stress is bent by its weight, which is then taken away. Newmark's method
// follows it through two swings.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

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

    const double density = 7800;
    const auto steel = physics::Hooke::from_young(200e9, 0.3, physics::Plane::stress);
    auto K = allocate_matrix(dh, ch);
    auto M = allocate_matrix(dh, ch);
    auto weight = allocate_vector(dh);
    const Assembler cells(dh);
    cells.assemble(physics::Elasticity<2>{steel, {0, -9.81 * density}}, K, weight);
    cells.assemble(physics::Mass{density}, M);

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
