#include <set>

#include "hanging/problems.hpp"

namespace cementite::test {
namespace {

// 2 x 2 x 2 cubes, of which those at x > 0 are split.
Grid<AnyCell<3>> half_refined(const Context& parts) {
  Grid<AnyCell<3>> coarse(scrambled_box(parts, Shape::hexahedron, 2));
  return Grid<AnyCell<3>>(refined_where(coarse, [](const Vec<3>& x) { return x[0] > 0; }));
}

bool on_seam(const Vec<3>& x) { return std::abs(x[0]) < 1e-9; }

// The facets of the cells on the other side.
std::vector<FacetIndex> opposite(const GridBase& grid, const std::vector<FacetIndex>& facets) {
  const Topology topology(grid);
  const auto neighbors = topology.to_host();
  std::set<FacetIndex> found;
  for (const auto& [cell, facet] : facets)
    found.insert(neighbors[cell * topology.facets_per_cell() + facet]);
  return {found.begin(), found.end()};
}

TEST(HangingFacets, AreListedOnceFromTheFineSide) {
  on_one_and_three([](const Context& parts) {
    auto grid = half_refined(parts);
    const Topology topology(grid);
    EXPECT_EQ(grid.count(topology.boundary_facets()), 12 + 48);
    EXPECT_EQ(grid.count(topology.facet_skeleton()), 60 + 4 + 16 + 64);
    grid.add_facet_set("seam", on_seam);
    EXPECT_EQ(grid.count(grid.facet_set("seam")), 16);
    grid.add_node_set("nodes", on_seam);
    EXPECT_EQ(grid.count(named_facets(grid, "nodes")), 16);
    grid.add_boundary_facet_set("none", on_seam);
    EXPECT_EQ(grid.count(grid.facet_set("none")), 0);
  });
}

TEST(HangingFacets, KeepTheSideFromWhichTheyAreListed) {
  for (const Shape shape : {Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    SCOPED_TRACE(name(shape));
    Grid<AnyCell<3>> grid(refined_where(generate_grid(context(), shape, {2}),
                                        [](const Vec<3>& x) { return x[2] > 0; }));
    grid.add_facet_set("fine", [](const Vec<3>& x) { return std::abs(x[2]) < 1e-9; });
    const std::vector<FacetIndex> fine = grid.facet_set("fine"), coarse = opposite(grid, fine);
    EXPECT_EQ(fine.size(), 4 * coarse.size());
    const DofHandlerBase dofs = scalar_dofs(grid, 1, Family::discontinuous_lagrange);
    const auto u =
        interpolant(dofs, [](const Vec<3>& x) { return 1 + x[0] + 3 * x[1] + 2 * x[2]; });
    for (const auto& [facets, sign] : {std::pair(&fine, -1), {&coarse, 1}}) {
      auto K = allocate_matrix(dofs, Coupling{.interfaces = true});
      add_interfaces(dofs, {.jumps = 1, .here = 1}, K, facets);
      EXPECT_NEAR(form(K, u, u), sign * 8, 1e-12);
    }
    expect_error([&] { PointData<double>(InterfaceAssembler(ScalarDofs(dofs), coarse)); },
                 {"finer cells"});
  }
}

TEST(HangingFacets, LetDiscontinuousElementsPassThePatchTest) {
  on_one_and_three([](const Context& parts) {
    for (const auto& [shape, n, order] : {std::tuple(Shape::quadrilateral, 4, 3),
                                          {Shape::hexahedron, 2, 2},
                                          {Shape::wedge, 2, 1}}) {
      SCOPED_TRACE(name(shape));
      const GridBase grid = refined_at_random(scrambled_box(parts, shape, n), 1, 3);
      const DofHandlerBase dofs = scalar_dofs(grid, order, Family::discontinuous_lagrange);
      const auto exact = harmonic(order, grid.dimension());
      ConstraintHandler ch(dofs);
      EXPECT_EQ(ch.n_constrained(), 0);
      ch.add(Dirichlet{"u", "boundary", exact});
      auto K = allocate_matrix(dofs, Coupling{.interfaces = true});
      auto f = allocate_vector(dofs);
      conduct(dofs, 0, K, f);
      add_interfaces(dofs, {.jumps = 200, .fluxes = 1}, K);
      apply(ch, K, f);
      EXPECT_LT(largest_difference(solve(K, f, {.rtol = 1e-12}), interpolant(dofs, exact)), 1e-8);
    }
  });
}

}  // namespace
}  // namespace cementite::test
