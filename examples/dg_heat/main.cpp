// Heat conduction with discontinuous elements, by the symmetric interior penalty method.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// The routine of an interface. Its test and trial functions are those of both cells.
struct InteriorPenalty {
  double strength;

  template <class Interface, class Matrix>
  KOKKOS_FUNCTION void operator()(const Interface& facet, Matrix& Ke) const {
    double length = 0;
    for (const auto& qp : facet.quadrature_points()) length += qp.dV();
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        const double jump_v = qp.shape_value_jump(i);
        const double flux_v = dot(qp.shape_gradient_average(i), qp.normal());
        for (auto j : facet.trial_functions()) {
          const double jump_u = qp.shape_value_jump(j);
          const double flux_u = dot(qp.shape_gradient_average(j), qp.normal());
          Ke(i, j) +=
              (jump_v * flux_u + jump_u * flux_v + strength / length * jump_u * jump_v) * qp.dV();
        }
      }
    }
  }
};

int main(int argc, char** argv) {
  const Usage usage{"dg_heat",
                    "Conducts heat through discontinuous elements, and writes dg_heat.vtu.",
                    "triangles", "quadratic triangles in place of bilinear squares"};
  return run(argc, argv, usage, [](Context& ctx, bool triangles) {
    const int order = triangles ? 2 : 1;
    const Grid<AnyCell<2>> grid(triangles ? generate_grid(ctx, Shape::triangle, {8})
                                          : generate_grid(ctx, Shape::quadrilateral, {20}));
    const DofHandler dh(grid,
                        Field{"u", AnyInterpolation<1>{Family::discontinuous_lagrange, order}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "right", 1.0});
    ch.add(Dirichlet{"u", "left", -1.0});

    auto K = allocate_matrix(dh, Coupling{.interfaces = true});
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(physics::Conduction{.source = 1}, K, f);
    const InterfaceAssembler interfaces(dh);
    interfaces.add(InteriorPenalty{(order + 1.0) * (order + 1)}, K);
    FacetAssembler(dh, "top").add(physics::Inflow{1}, f);
    FacetAssembler(dh, "bottom").add(physics::Inflow{-1}, f);
    describe(K, f);

    const auto load = f;
    apply(ch, K, f);
    const auto u = solve(K, f, {.rtol = 1e-12});
    write_vtu("dg_heat", dh, u);
    print("n_interfaces", interfaces.size());
    print("n_constrained", ch.n_constrained());
    print("u_norm", norm(u));
    print("u_max", maximum(u));
    print("u_dot_f", dot(u, load));
  });
}
