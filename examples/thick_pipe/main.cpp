// Linear elasticity on a mesh from Gmsh: a quarter of a thick steel pipe under internal pressure.
// Lame's solution gives its displacement and its stress exactly.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// Hooke's law for an isotropic solid: stress = lambda tr(strain) I + 2 mu strain.
struct Hooke {
  double lambda;
  double mu;

  [[nodiscard]] KOKKOS_FUNCTION Tensor<3> stress(const Tensor<3>& strain) const {
    return lambda * trace(strain) * identity<3>() + 2 * mu * strain;
  }
};

struct Stiffness {
  Hooke material;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto stress = material.stress(qp.shape_symmetric_gradient(i)) * qp.dV();
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

struct Pressure {
  double p;

  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        fe(i) -= p * dot(qp.normal(), qp.shape_value(i)) * qp.dV();
      }
    }
  }
};

struct VonMises {
  Hooke material;
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return von_mises(material.stress(qp.function_symmetric_gradient(u)));
  }
};

int main(int argc, char** argv) {
  const Usage usage{"thick_pipe", "Inflates a thick steel pipe, and writes thick_pipe.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = refine(read_grid<QuadraticHexahedron>(ctx, PIPE_MESH));
    const DofHandler dh(grid, Field{"displacement", Lagrange<2, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"displacement", "x0", 0.0, {0}});
    ch.add(Dirichlet{"displacement", "y0", 0.0, {1}});
    ch.add(Dirichlet{"displacement", {"bottom", "top"}, 0.0, {2}});

    const auto [lambda, mu] = lame_parameters(210e9, 0.3);
    const Hooke steel{lambda, mu};
    auto K = allocate_block_matrix(dh, ch);
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(Stiffness{steel}, K);
    FacetAssembler(dh, "inner").add(Pressure{100e6}, f);
    apply(ch, K, f);
    const auto u = solve(K, f);

    const auto stress = L2Projector(grid, Lagrange<2>{}).project(dh, VonMises{steel, u.view()});
    VtuFile file(dh);
    file.add_solution(u);
    file.add_projection("von_mises", stress);
    file.write("thick_pipe");

    const Probes bore(grid, std::vector<Vec<3>>{{1, 0, 0.5}});
    print("bore_displacement", bore.values<Vec<3>>(dh, u)[0][0]);
    print("bore_von_mises", bore.values(stress)[0]);
  });
}
