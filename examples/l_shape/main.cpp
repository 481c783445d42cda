// The adaptive loop on the L-shape: solve, estimate, mark, refine and transfer. The solution of
// -div grad u = 1 is singular at the inner corner, so uniform refinement gives errors like
// N^(-1/3) for N dofs. Adaptive refinement restores the rate 1 / N of quadratic elements.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double exact_energy = 0.2140758027;

Grid<AnyCell<2>> make_l_shape(const Context& ctx, bool squares) {
  MeshData mesh{.kinds = {squares ? Shape::quadrilateral : Shape::triangle},
                .coordinates = {0, 0, 1, 0, 1, 1, 0, 1, -1, 1, -1, 0, -1, -1, 0, -1},
                .cells = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0, 5, 6, 0, 6, 7}};
  if (squares) mesh.cells = {0, 1, 2, 3, 0, 3, 4, 5, 0, 5, 6, 7};
  Grid<AnyCell<2>> grid(ctx, mesh);
  grid.add_boundary_facet_set("boundary", [](const Vec<2>&) { return true; });
  return grid;
}

// The flux whose error is estimated. Its L2 norm is the energy norm of u.
struct Gradient {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point& qp) const {
    return qp.function_gradient(u);
  }
};

int main(int argc, char** argv) {
  const Usage usage{"l_shape", "Refines towards a corner, and writes l_shape.vtu and .png.",
                    "squares", "squares with hanging nodes in place of bisected triangles"};
  return run(argc, argv, usage, [](Context& ctx, bool squares) {
    const Field field{"u", Lagrange<2>{}};
    DofHandler dh(make_l_shape(ctx, squares), field);
    auto u = allocate_vector(dh);
    for (int cycle = 0;; ++cycle) {
      ConstraintHandler ch(dh);
      ch.add(Dirichlet{"u", "boundary", 0.0});
      auto K = allocate_matrix(dh, ch);
      auto f = allocate_vector(dh);
      Assembler(dh).assemble(physics::Conduction{.source = 1}, K, f);
      const auto load = f;
      apply(ch, K, f);
      solve(K, f, u);  // starts from the last solution

      const ErrorEstimate estimate = estimate_error(dh, Gradient{u.view()});
      print("ndofs", cycle, dh.ndofs());
      print("estimate", cycle, estimate.absolute);
      print("error", cycle, std::sqrt(exact_energy - dot(load, u)));
      if (dh.ndofs() >= 10000) break;

      const DofHandler finer(adapt(dh.grid(), mark_bulk(estimate.squared)), field);
      u = transfer(dh, u, finer);
      dh = finer;
    }

    VtuFile file(dh);
    file.add_solution(u);
    file.add_cell_data("level", refinement_levels(dh.grid()));
    file.write("l_shape");
    if (can_draw_pictures()) write_picture("l_shape", file, {.array = "level"});
  });
}
