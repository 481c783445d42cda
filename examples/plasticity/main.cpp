// A steel cantilever that is bent beyond its yield stress, in ten steps of the load. Each
// quadrature point has a history, which is committed once a step has converged.

#include <algorithm>
#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

using State = physics::VonMisesPlasticity::State;

// One update of the material at a point gives the residual, the tangent and the new state.
struct Plasticity {
  physics::VonMisesPlasticity material;
  VectorView<const double> u;
  PointDataView<State> states;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& re) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto strain = to_symmetric(qp.function_gradient(u));
      const auto update = material.update(strain, states.committed(qp));
      states.store(qp, update.state);
      for (auto i : cell.test_functions()) {
        re(i) += ddot(qp.shape_symmetric_gradient(i), update.state.stress) * qp.dV();
        const auto row = ddot(qp.shape_symmetric_gradient(i), update.tangent) * qp.dV();
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(row, qp.shape_symmetric_gradient(j));
      }
    }
  }
};

// Writes each cell's largest von Mises stress and plastic strain.
void report(const DofHandlerBase& dh, const Vector<double>& u, const std::vector<State>& states) {
  std::vector<double> stress(dh.grid().n_cells());
  std::vector<double> kappa(stress.size());
  for (std::size_t k = 0; k < states.size(); ++k) {
    const std::size_t cell = k / (states.size() / stress.size());
    stress[cell] = max(stress[cell], von_mises(states[k].stress));
    kappa[cell] = max(kappa[cell], states[k].kappa);
  }
  VtuFile file(dh);
  file.add_solution(u);
  file.add_cell_data("von_mises", stress);
  file.add_cell_data("kappa", kappa);
  file.write("plasticity");
  print("u_norm", norm(u));
  // A part's own cells come before its ghost cells.
  kappa.resize(dh.grid().n_owned_cells());
  std::erase(kappa, 0.0);
  const Communicator& parts = dh.context().communicator();
  print("kappa_max", parts.max(kappa.empty() ? 0 : *std::max_element(kappa.begin(), kappa.end())));
  print("n_plastic_cells", parts.sum(std::ssize(kappa)));
}

int main(int argc, char** argv) {
  const Usage usage{"plasticity", "Bends a steel beam until it yields, and writes plasticity.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Tetrahedron>(ctx, {20, 2, 4}, {0, 0, 0}, {10, 1, 1});
    DofHandler dh(grid, Field{"u", Lagrange<1, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});

    auto load = allocate_vector(dh);
    FacetAssembler(dh, "right").assemble(physics::Traction<3>{{0, 0, 5e6}}, load);

    const auto [lambda, mu] = lame_parameters(200e9, 0.3);
    const Assembler cells(dh, QuadratureRule<2>{});
    PointData<State> states(cells);
    auto u = allocate_vector(dh);
    const Plasticity steel{{lambda, mu, 200e6, 10e9}, u.view(), states.view()};

    auto K = allocate_matrix(dh, ch);
    auto r = allocate_vector(dh);
    cells.assemble(steel, K, r);
    describe(K);

    Newton newton(ch, K, u, [&](auto& tangent, auto& residual, double factor) {
      cells.assemble(steel, tangent, residual);
      axpby(-factor, load, 1, residual);
    });
    const auto commit = [&](int step, const NewtonResult& result, bool whole = true) {
      states.commit();
      if (!whole) return;
      print("iterations_step", step, result.iterations);
      print("u_absmax_step", step, max(maximum(u), -minimum(u)));
    };
    commit(1, newton.solve(1));
    newton.step_load({.from = 1, .to = 2, .steps = 9}, [&](const LoadStep& done) {
      commit(1 + done.number, done.newton, done.whole);
    });
    report(dh, u, states.to_host());
  });
}
