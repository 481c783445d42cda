// Projected boundary values and periodic conditions.

#include "piola/spaces.hpp"

namespace cementite::test {
namespace {

// The constraints leave the interpolant of a field that obeys them as it is, and change others.
void expect_obeyed(const DofHandlerBase& dofs, const Periodic& condition,
                   const std::function<Vec<3>(const Vec<3>&)>& field) {
  ConstraintHandler constraints(dofs);
  constraints.add(condition);
  auto u = allocate_vector(dofs);
  interpolate(dofs, "u", field, u);
  Vector<double> constrained = u, other = random_dofs(dofs);
  apply(constraints, constrained);
  EXPECT_LT(norm(constrained - u), 1e-12 * norm(u));
  apply(constraints, other);
  EXPECT_GT(norm(other - random_dofs(dofs)), 0.1);
}

void expect_periodic(const DofHandlerBase& dofs) {
  const auto bump = [](double t) { return t * (1 - t); };
  const auto periodic = [=](const Vec<3>& x) {
    return Vec<3>{1 + x[2] * bump(x[1]), bump(x[0]) + x[2] * x[2], x[2] * bump(x[0]) + bump(x[1])};
  };
  const std::vector<PeriodicPair> sides{{"x0", "x1"}, {"y0", "y1"}};
  expect_obeyed(dofs, {"u", sides}, periodic);
  const auto jump = [](const Vec<3>& x) {
    return Vec<3>{x[0] * x[2], 2 * x[0], x[1] - x[0] * x[1]};
  };
  expect_obeyed(dofs, {.field = "u", .pairs = sides, .jump = jump},
                [=](const Vec<3>& x) { return periodic(x) + jump(x); });
  expect_obeyed(dofs, {"u", {{.mirror = "x0", .image = "x1", .rotation = -identity<3>()}}},
                [](const Vec<3>& x) {
                  return (1 - 2 * x[0]) * Vec<3>{x[1], x[2], 1 + x[1]};
                });
  // A quarter turn about z.
  const auto turn = [](const Vec<3>& x) { return Vec<3>{-x[1], x[0], x[2]}; };
  const Tensor<3> back{Vec<3>{0, 1, 0}, Vec<3>{-1, 0, 0}, Vec<3>{0, 0, 1}};
  if (dofs.grid().shape() == Shape::tetrahedron) return;  // whose two sides do not match
  expect_obeyed(dofs, {"u", {{"y0", "x0", turn, back}}}, [](const Vec<3>& x) {
    return Vec<3>{x[0] * x[2] - x[1], x[1] * x[2] + x[0], x[0] * x[0] + x[1] * x[1]};
  });
  expect_error(
      [&] {
        ConstraintHandler(dofs).add(Periodic{"u", {{"y0", "x0", turn}}});
      },
      {"rotation does not undo its map"});
}

TEST(VectorConstraints, ArePeriodicInEveryOrientation) {
  on_parts(3, [](const Context& parts) {
    for (const Shape shape : {simplex<3>, box<3>}) {
      const auto grid = scrambled_box<3>(parts, shape, 2);
      for (int order = 1; order <= 3; ++order) {
        SCOPED_TRACE(detail::text(name(shape), ' ', order));
        expect_periodic(Edges<3>(grid, Field{"u", AnyNedelec{order}}));
        expect_periodic(Faces<3>(grid, Field{"u", AnyRaviartThomas{order}}));
      }
    }
  });
}

struct NormalFlux {
  VectorView<const double> u;

  template <class Facet, class Point>
  KOKKOS_FUNCTION double operator()(const Facet&, const Point& qp) const {
    return dot(qp.function_value(u), qp.normal());
  }
};

TEST(VectorConstraints, TakeANumberAsTheOutwardFluxAtAnyTime) {
  auto grid = scrambled_box<3>(context(), Shape::tetrahedron, 2);
  const Faces<3> dofs(grid, Field{"u", AnyRaviartThomas{2}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "x0", -3.0});
  constraints.add(Dirichlet{"u", "y1", [](const Vec<3>& x, double t) { return t * x[0]; }});
  constraints.add(Dirichlet{"u", "z0", Vec<3>{7, 8, 9}});
  constraints.update(4);
  auto u = allocate_vector(dofs);
  apply(constraints, u);
  for (const auto& [set, flux] : {std::pair("x0", -3), {"y1", 2}, {"z0", -9}, {"z1", 0}}) {
    EXPECT_NEAR(integrate(dofs, grid.facet_set(set), NormalFlux{u.view()}), flux, 1e-13) << set;
  }
  grid.add_facet_set("middle", [](const Vec<3>& x) { return x[0] == 0.5; });
  expect_error([&] { constraints.add(Dirichlet{"u", "middle", 1.0}); }, {"between two cells"});
}

TEST(VectorConstraints, RefuseWhatNeedsValuesAtNodes) {
  const auto grid = scrambled_box<3>(context(), Shape::hexahedron, 2);
  const Edges<3> dofs(grid, Field{"u", AnyNedelec{1}});
  ConstraintHandler constraints(dofs);
  auto u = allocate_vector(dofs);
  auto M = allocate_matrix(dofs);
  expect_error([&] { constraints.add(Dirichlet{"u", "x0", 1.0}); }, {"give a Vec<3>, or 0"});
  expect_error([&] { constraints.add(Dirichlet{"u", "x0", Vec<2>{}}); }, {"Vec<3>"});
  expect_error([&] { constraints.add(Dirichlet{"u", "x0", 0.0, {0}}); }, {"names components"});
  expect_error([&] { interpolate(dofs, "u", 2.0, u); }, {"Vec<3>"});
  expect_error([&] { node_dofs(dofs, "u"); }, {"integrals over edges"});
  expect_error([&] { resultant(dofs, "u", "x0", u); }, {"integrals over edges"});
  expect_error([&] { rigid_body_modes(dofs); }, {"integrals over edges"});
  expect_error([&] { lump_mass(M); }, {"cannot be lumped"});
  expect_error([&] { L2Projector(grid, Nedelec<1>{}); }, {"nodal interpolation"});
  expect_error([&] { FieldView<3>(dofs, u, "u"); }, {"EdgeFieldView"});
  expect_error([&] { return Probes::at_nodes(grid).gradients(dofs, u); }, {"not its gradient"});
  expect_error([&] { DofHandler(grid, Field{"u", BrezziDouglasMarini<1>{}}); }, {"hexahedron"});
  expect_error(
      [&] {
        DofHandler(grid, Field{"u", AnyInterpolation<1>{Family::nedelec, 1}});
      },
      {"AnyNedelec"});
}

}  // namespace
}  // namespace cementite::test
