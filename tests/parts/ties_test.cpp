// Ties between meshes that do not match, on one part and on several.

#include <random>

#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

struct TiedBox {
  std::string name;
  CellKind kind;
  std::vector<Index> counts;
  std::vector<double> lower, upper;
};

// Boxes with separate nodes in one mesh. Their sets are called "a.top" and so on.
MeshData boxes_mesh(const std::vector<TiedBox>& boxes) {
  MeshData all;
  for (const TiedBox& box : boxes) {
    const MeshData mesh =
        generate_grid(context(), box.kind, box.counts, box.lower, box.upper).to_host();
    const auto first_cell = static_cast<Index>(all.kinds.size());
    const auto first_node = static_cast<Index>(all.coordinates.size() / mesh.dimension());
    all.kinds.insert(all.kinds.end(), mesh.n_cells(), box.kind);
    for (const double x : mesh.coordinates) all.coordinates.push_back(x);
    for (const Index node : mesh.cells) all.cells.push_back(first_node + node);
    for (const auto& [side, facets] : mesh.facet_sets) {
      for (const FacetIndex at : facets) {
        all.facet_sets[box.name + "." + side].push_back({first_cell + at.cell, at.facet});
      }
    }
  }
  return all;
}

// The box b on the box a, both on the unit square.
MeshData stacked(CellKind a, CellKind b, Index na = 3, Index nb = 4, Index layers = 2) {
  return boxes_mesh({{"a", a, {na, na, layers}, {0, 0, 0}, {1, 1, 0.5}},
                     {"b", b, {nb, nb + 1, layers}, {0, 0, 0.5}, {1, 1, 1}}});
}

template <class Map>
MeshData mapped(MeshData mesh, const Map& map) {
  for (std::size_t k = 0; k < mesh.coordinates.size(); k += 3) {
    const Vec<3> x =
        map(Vec<3>{mesh.coordinates[k], mesh.coordinates[k + 1], mesh.coordinates[k + 2]});
    for (int d = 0; d < 3; ++d) mesh.coordinates[k + d] = x[d];
  }
  return mesh;
}

const std::vector<std::string> stack_outside = {"a.bottom", "b.top",   "a.left",  "b.left",
                                                "a.right",  "b.right", "a.front", "b.front",
                                                "a.back",   "b.back"};

Vec<3> strained(const Vec<3>& x) {
  return {1 + x[0] - 2 * x[1] + 3 * x[2], 2 * x[0] + x[1] - x[2], x[1] + 2 * x[2]};
}
Vec<3> turned(const Vec<3>& x) { return Vec<3>{1, 2, 3} + cross(Vec<3>{3, -1, 2}, x); }
double rising(const Vec<3>& x) { return 1 + x[2]; }

CsrMatrix<double> tied_matrix(const ConstraintHandler& constraints) {
  const DofHandlerBase& dofs = constraints.dof_handler();
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  if (dofs.fields()[0].n_components == 3) {
    deform(VectorDofs(dofs), K, f);
  } else {
    diffuse(ScalarDofs(dofs), 0, allocate_vector(dofs), K, f);
  }
  return K;
}

// The relative error of the solution without loads.
template <class Exact>
double tied_error(const ConstraintHandler& constraints, CsrMatrix<double> K, const Exact& exact) {
  auto f = allocate_vector(constraints.dof_handler());
  auto expected = f;
  apply(constraints, K, f);
  interpolate(constraints.dof_handler(), "u", exact, expected);
  const Vector<double> error = solve(K, f, {.rtol = 1e-12}) - expected;
  return norm(error) / norm(expected);
}

template <class Exact>
double tied_error(const ConstraintHandler& constraints, const Exact& exact) {
  return tied_error(constraints, tied_matrix(constraints), exact);
}

// Heat flows from the bottom to the top, so all nodes of the ties are free.
double flow_error(const GridBase& grid, int order, Family family, const std::vector<Tie>& ties) {
  ConstraintHandler constraints(any_dofs<3>(grid, order, family));
  constraints.add(Dirichlet{"u", {"a.bottom", "b.top"}, rising});
  for (const Tie& tie : ties) constraints.add(tie);
  return tied_error(constraints, rising);
}

TEST(Ties, PassThePatchTestOnAnyCells) {
  const std::pair<Shape, Shape> pairs[] = {{Shape::hexahedron, Shape::hexahedron},
                                           {Shape::tetrahedron, Shape::tetrahedron},
                                           {Shape::hexahedron, Shape::tetrahedron},
                                           {Shape::wedge, Shape::pyramid}};
  const std::pair<int, Family> bases[] = {
      {1, Family::lagrange}, {2, Family::lagrange}, {2, Family::serendipity}};
  for (const auto& [a, b] : pairs) {
    const GridBase grid(context(), stacked(a, b, 2, 3, 1));
    for (const auto& [order, family] : bases) {
      SCOPED_TRACE(detail::text(name(a), " ", name(b), " ", name(family), " ", order));
      EXPECT_LT(flow_error(grid, order, family, {{"u", "b.bottom", "a.top"}}), 1e-9);
      EXPECT_LT(flow_error(grid, order, family, {{"u", "a.top", "b.bottom"}}), 1e-9);
      if (b == Shape::pyramid) continue;
      ConstraintHandler constraints(any_dofs<3, 3>(grid, order, family));
      constraints.add(Tie{"u", "b.bottom", "a.top"});
      constraints.add(Dirichlet{"u", stack_outside, strained});
      EXPECT_LT(tied_error(constraints, strained), 1e-9);
    }
  }
}

TEST(Ties, PassThePatchTestOnDistortedMeshesInAnyUnits) {
  for (const CellGeometry geometry : {CellGeometry::linear, CellGeometry::serendipity}) {
    for (const Shape shape : {Shape::hexahedron, Shape::tetrahedron}) {
      const auto distort = [](const Vec<3>& x) {
        const double bump = x[0] * (1 - x[0]) * x[1] * (1 - x[1]);
        return 1e-4 * Vec<3>{x[0] + bump + 50, x[1] - 0.7 * bump, x[2]};
      };
      const GridBase grid(context(),
                          mapped(stacked({shape, geometry}, {shape, geometry}), distort));
      const bool linear = geometry == CellGeometry::linear;
      ConstraintHandler constraints(linear ? any_dofs<3>(grid, 1)
                                           : any_dofs<3>(grid, 2, Family::serendipity));
      const auto exact = [](const Vec<3>& x) { return 1e4 * x[2]; };
      constraints.add(Dirichlet{"u", {"a.bottom", "b.top"}, exact});
      constraints.add(Tie{"u", "b.bottom", "a.top"});
      // Curved edges are clipped as polygons.
      EXPECT_LT(tied_error(constraints, exact), linear ? 1e-8 : 1e-5) << name(shape);
    }
  }
}

TEST(Ties, PassThePatchTestInAPlaneAndAboutAnAxis) {
  const GridBase grid(context(), boxes_mesh({{"a", Shape::quadrilateral, {3, 2}, {0, 0}, {1, 1}},
                                             {"b", Shape::triangle, {5, 2}, {0, 1}, {1, 2}}}));
  const auto exact = [](const Vec<2>& x) { return x[1]; };
  for (const int order : {1, 2}) {
    for (const bool axisymmetric : {false, true}) {
      const auto dofs = any_dofs<2>(grid, order);
      ConstraintHandler constraints(dofs);
      constraints.add(Dirichlet{"u", {"a.bottom", "b.top"}, exact});
      constraints.add(Tie{"u", "b.bottom", "a.top"});  // which the next replaces
      constraints.add(Tie{"u", "b.bottom", "a.top", {}, {}, axisymmetric});
      auto K = allocate_matrix(dofs, constraints);
      auto f = allocate_vector(dofs);
      physics::Depth depth;
      depth.axisymmetric = axisymmetric;
      Assembler(dofs).assemble(physics::Conduction{.conductivity = 1.0, .depth = depth}, K, f);
      EXPECT_LT(tied_error(constraints, K, exact), 1e-10) << order << " " << axisymmetric;
    }
  }
}

TEST(Ties, LeaveRigidMotionsFreeOfStressAcrossCurvedGaps) {
  const auto bend = [](const Vec<3>& x) {
    return Vec<3>{(1 + x[2]) * std::sin(x[0]), x[1],
                  (1 + x[2]) * std::cos(x[0]) + 0.2 * x[1] * x[1]};
  };
  for (const CellKind kind : {CellKind(Shape::hexahedron), CellKind(Shape::tetrahedron),
                              CellKind(Shape::tetrahedron, CellGeometry::quadratic)}) {
    const MeshData mesh = mapped(stacked(kind, kind), bend);
    on_one_and_three([&](const Context& parts) {
      const GridBase grid(parts, mesh, scattered());
      ConstraintHandler constraints(
          any_dofs<3, 3>(grid, kind.geometry == CellGeometry::linear ? 1 : 2));
      constraints.add(Dirichlet{"u", "a.bottom", turned});
      constraints.add(Tie{"u", "b.bottom", "a.top"});
      EXPECT_LT(tied_error(constraints, turned), 1e-9);
    });
  }
}

// The box b covers a part of a's top, which includes slivers of facets.
TEST(Ties, JoinPartialOverlaps) {
  std::minstd_rand random(3);
  std::uniform_real_distribution<double> edge(0, 0.3);
  for (int trial = 0; trial < 12; ++trial) {
    const Shape shape = trial % 2 == 0 ? Shape::hexahedron : Shape::tetrahedron;
    const double x = trial < 4 ? 0.25 - 1e-6 : edge(random), y = 1 - edge(random);
    const GridBase grid(context(), boxes_mesh({{"a", shape, {4, 4, 1}, {0, 0, 0}, {1, 1, 0.5}},
                                               {"b", shape, {3, 3, 1}, {x, 0, 0.5}, {1, y, 1}}}));
    const ScalarDofs dofs =
        trial % 4 < 2 ? any_dofs<3>(grid, 1) : any_dofs<3>(grid, 2, Family::serendipity);
    ConstraintHandler constraints(dofs);
    constraints.add(Tie{"u", "a.top", "b.bottom"});
    auto linear = allocate_vector(dofs), flux = linear;
    interpolate(
        dofs, "u", [](const Vec<3>& p) { return strained(p)[0]; }, linear);
    auto tied = linear;
    apply(constraints, tied);
    EXPECT_LT(norm(Vector<double>(tied - linear)), 1e-7 * norm(linear)) << trial;

    // The resistance lies between those of a's whole section and of b's section alone.
    constraints.add(Dirichlet{"u", "a.bottom", 0.0});
    auto K = tied_matrix(constraints);
    add_flux(dofs, "b.top", flux);
    const auto load = flux;
    apply(constraints, K, flux);
    const auto u = solve(K, flux);
    EXPECT_NEAR(resultants(constraints, reactions(constraints, K, u, load))[0][0], -(1 - x) * y,
                1e-8);
    EXPECT_GT(maximum(u), 0.5 + 0.5 * (1 - x) * y) << trial;
    EXPECT_LT(maximum(u), 1.0) << trial;
  }
}

// Each box is the secondary of one neighbour and the primary of the other, round their common edge.
TEST(Ties, MeetInARingOnAnyParts) {
  const MeshData mesh = boxes_mesh({{"a", Shape::hexahedron, {3, 3, 3}, {0, 0, 0}, {1, 1, 1}},
                                    {"b", Shape::tetrahedron, {4, 4, 2}, {1, 0, 0}, {2, 1, 1}},
                                    {"c", Shape::hexahedron, {2, 5, 4}, {1, 0, 1}, {2, 1, 2}},
                                    {"d", Shape::hexahedron, {4, 2, 3}, {0, 0, 1}, {1, 1, 2}}});
  const auto exact = [](const Vec<3>& x) { return x[0] + 2 * x[2]; };
  expect_as_on_one_part([&](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh), 1);
    ConstraintHandler constraints(dofs);
    constraints.add(Tie{"u", "a.right", "b.left"});
    constraints.add(Tie{"u", "b.top", "c.bottom"});
    constraints.add(Tie{"u", "c.left", "d.right"});
    constraints.add(Tie{"u", "d.bottom", "a.top"});
    constraints.add(Dirichlet{
        "u",
        {"a.left", "a.bottom", "b.bottom", "b.right", "c.right", "c.top", "d.top", "d.left"},
        exact});
    EXPECT_LT(tied_error(constraints, exact), 1e-9);
    Figures figures{{"constrained", constraints.n_constrained()}};
    auto u = wavy(dofs);
    apply(constraints, u);
    note(figures, "u", dofs, u);
    return figures;
  });
}

TEST(Ties, BindThePrimaryWhereTheSecondaryIsPrescribed) {
  const GridBase grid(context(), stacked(Shape::hexahedron, Shape::tetrahedron));
  ConstraintHandler constraints(any_dofs<3>(grid, 1));
  constraints.add(Tie{"u", "b.bottom", "a.top"});
  constraints.add(Dirichlet{"u", {"a.bottom", "b.bottom", "b.top"}, rising});
  EXPECT_LT(tied_error(constraints, rising), 1e-10);
}

TEST(Ties, GiveWayToAffineAndPeriodicConstraints) {
  const MeshData mesh = stacked(Shape::hexahedron, Shape::hexahedron);
  on_one_and_three([&](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh), 1);
    const auto make_uniform = [&](ConstraintHandler& constraints, const std::string& set) {
      const std::vector<Index> face = set_dofs(dofs, "u", set);
      for (std::size_t k = 1; k < face.size(); ++k)
        constraints.add(AffineConstraint{face[k], {{face[0], 1}}});
    };
    ConstraintHandler constraints(dofs);
    constraints.add(Tie{"u", "b.bottom", "a.top"});
    constraints.add(Dirichlet{"u", {"a.bottom", "b.top"}, rising});
    constraints.add(Periodic{"u", {{"a.left", "a.right"}, {"b.left", "b.right"}}});
    EXPECT_LT(tied_error(constraints, rising), 1e-9);
    make_uniform(constraints, "b.bottom");
    EXPECT_LT(tied_error(constraints, rising), 1e-9);

    ConstraintHandler crowded(dofs);
    crowded.add(Tie{"u", "b.bottom", "a.top"});
    crowded.add(Dirichlet{"u", "b.bottom", 0.0});
    const Index elsewhere = set_dofs(dofs, "u", "a.bottom")[0];
    for (const Index dof : set_dofs(dofs, "u", "a.top"))
      crowded.add(AffineConstraint{dof, {{elsewhere, 1}}});
    EXPECT_THROW((void)crowded.n_constrained(), InputError);
  });
}

TEST(Ties, TakeNodeSets) {
  const MeshData mesh = stacked(Shape::hexahedron, Shape::hexahedron);
  on_one_and_three([&](const Context& parts) {
    Grid<AnyCell<3>> grid(parts, mesh);
    // A line of b's nodes, which is on no line of a's, covers no facet.
    const auto on_line = [](const Vec<3>& x) {
      return std::abs(x[2] - 0.5) + std::abs(x[1] - 0.4) < 1e-9;
    };
    grid.add_node_set("line", on_line);
    grid.add_node_set("both", [](const Vec<3>& x) { return std::abs(x[2] - 0.5) < 1e-9; });
    EXPECT_LT(flow_error(grid, 1, Family::lagrange, {{"u", "both", "a.top"}}), 1e-9);
    const VectorDofs dofs = any_dofs<3, 3>(grid, 1);
    ConstraintHandler constraints(dofs);
    constraints.add(Tie{"u", "line", "a.top", {}, {0, 2}});
    EXPECT_EQ(constraints.n_constrained(), 2 * 5);
    auto u = allocate_vector(dofs);
    interpolate(dofs, "u", strained, u);
    auto tied = u;
    apply(constraints, tied);
    EXPECT_LT(norm(Vector<double>(tied - u)), 1e-12);
  });
}

TEST(Ties, RefuseWhatTiesNothing) {
  const MeshData mesh = boxes_mesh({{"a", Shape::hexahedron, {3, 3, 1}, {0, 0, 0}, {1, 1, 0.4}},
                                    {"b", Shape::hexahedron, {4, 4, 1}, {0, 0, 0.5}, {1, 1, 1}}});
  on_one_and_three([&](const Context& parts) {
    const GridBase grid(parts, mesh);
    ConstraintHandler constraints(any_dofs<3>(grid, 1));
    for (const Tie& tie : {Tie{"u", "b.bottom", "a.top"}, Tie{"u", "b.bottom", "a.top", 0.09},
                           Tie{"u", "b.top", "a.top", 1}, Tie{"u", "a.top", "a.top"},
                           Tie{"u", "b.bottom", "a.top", -1}, Tie{"u", "b.bottom", "tpo"}}) {
      EXPECT_THROW(constraints.add(tie), InputError);
    }
    EXPECT_EQ(constraints.n_constrained(), 0);
    constraints.add(Tie{"u", "b.bottom", "a.top", 0.11});
    EXPECT_EQ(constraints.n_constrained(), 25);
    ConstraintHandler cubic(any_dofs<3>(grid, 3));
    EXPECT_THROW(cubic.add(Tie{"u", "b.bottom", "a.top", 0.11}), InputError);
  });
}

TEST(Ties, OfAGridHoldInEveryHandler) {
  MeshData mesh = stacked(Shape::hexahedron, Shape::tetrahedron);
  const detail::TieNames names = detail::tie_names(1, 1e-3);
  mesh.facet_sets[names.secondary] = mesh.facet_sets["b.bottom"];
  mesh.facet_sets[names.primary] = mesh.facet_sets["a.top"];
  on_one_and_three([&](const Context& parts) {
    const GridBase grid(parts, mesh, scattered());
    EXPECT_LT(flow_error(refine(grid, 1), 1, Family::lagrange, {}), 1e-9);
    EXPECT_EQ(grid.count(tied_facets(grid)), 9 + 40);
    EXPECT_FALSE(find_loose_body(grid, {{facet_nodes(grid, grid.facet_set("b.top"))}}));
    EXPECT_THROW(ConstraintHandler(any_dofs<3>(grid, 1, Family::discontinuous_lagrange)),
                 InputError);
    const ScalarDofs dofs = any_dofs<3>(grid, 1);
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    diffuse(dofs, 1, allocate_vector(dofs), K, f);
    EXPECT_THROW((void)solve(K, f), InputError);
  });
}

int multigrid_iterations(const GridBase& grid, int order, bool elastic, bool tied) {
  const DofHandlerBase dofs = elastic ? DofHandlerBase(any_dofs<3, 3>(grid, order))
                                      : DofHandlerBase(any_dofs<3>(grid, order));
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "a.bottom", 0.0});
  if (tied) constraints.add(Tie{"u", "b.bottom", "a.top"});
  auto K = tied_matrix(constraints);
  auto f = wavy(dofs), u = allocate_vector(dofs);
  apply(constraints, K, f);
  return solve(K, f, u, {.solver = Solver::cg, .preconditioner = Preconditioning::amg}).iterations;
}

TEST(Ties, KeepMultigridWithinTwiceTheIterationsOfOneBody) {
  for (const Shape shape : {Shape::hexahedron, Shape::tetrahedron}) {
    for (const int order : {1, 2}) {
      const Index n = 12 / order;
      const GridBase whole(context(), boxes_mesh({{"a", shape, {n, n, n}, {0, 0, 0}, {1, 1, 1}}}));
      const GridBase halves(context(), stacked(shape, shape, n - 2, n + 1, n / 2));
      for (const bool elastic : {false, true}) {
        EXPECT_LE(multigrid_iterations(halves, order, elastic, true),
                  2 * multigrid_iterations(whole, order, elastic, false))
            << name(shape) << " " << order << " " << elastic;
      }
    }
  }
}

}  // namespace
}  // namespace cementite::test
