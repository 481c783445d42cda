// The equation -div grad u + u = s with a manufactured solution. Automatic differentiation turns
// that solution into the source and the flux on the boundary.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Peaks {
  template <class Position>
  KOKKOS_FUNCTION auto operator()(const Position& x) const {
    const auto peak = [&](const Vec<2>& centre) { return exp(-64 * dot(x - centre, x - centre)); };
    return peak({-0.5, 0.5}) + peak({-0.5, -0.5}) + peak({0.5, -0.5});
  }
};

struct Helmholtz {
  static constexpr bool symmetric = true;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double source = Peaks{}(qp.position()) - trace(hessian(Peaks{}, qp.position()));
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          const double conduction = dot(qp.shape_gradient(i), qp.shape_gradient(j));
          Ke(i, j) += (conduction + qp.shape_value(i) * qp.shape_value(j)) * qp.dV();
        }
      }
    }
  }
};

struct ExactFlux {
  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      const double flux = dot(gradient(Peaks{}, qp.position()), qp.normal());
      for (auto i : facet.test_functions()) fe(i) += flux * qp.shape_value(i) * qp.dV();
    }
  }
};

int main(int argc, char** argv) {
  const Usage usage{"helmholtz", "Recovers a manufactured solution, and writes helmholtz.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<Quadrilateral>(ctx, {150, 150}, {-1, -1}, {1, 1});
    const DofHandler dh(grid, Field{"u", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", {"top", "right"}, [](const Vec<2>& x) { return Peaks{}(x); }});

    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(Helmholtz{}, K, f);
    for (const char* side : {"left", "bottom"}) FacetAssembler(dh, side).add(ExactFlux{}, f);
    describe(K, f);

    const auto load = f;
    apply(ch, K, f);
    const auto u = solve(K, f, {.rtol = 1e-12});
    write_vtu("helmholtz", dh, u);
    print("u_norm", norm(u));
    print("u_max", maximum(u));
    print("u_dot_f", dot(u, load));
    print("l2_error", l2_error(dh, u, Peaks{}, QuadratureRule<4>{}));
  });
}
