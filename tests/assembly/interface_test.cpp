#include "assembly/mixed_meshes.hpp"

namespace cementite::test {
namespace {

// -div grad u + u = s for u = sin(a . x).
template <int Dim>
struct Wave {
  KOKKOS_FUNCTION explicit Wave(const Vec<Dim>& x) {
    Vec<Dim> a{};
    for (int d = 0; d < Dim; ++d) a[d] = 1 - 0.3 * d;
    value = sin(dot(a, x));
    gradient = cos(dot(a, x)) * a;
    source = (1 + dot(a, a)) * value;
  }

  double value, source;
  Vec<Dim> gradient;
};

struct Inside {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const Wave exact(qp.position());
      for (auto i : cell.test_functions()) {
        fe(i) += exact.source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (dot(qp.shape_gradient(i), qp.shape_gradient(j)) +
                       qp.shape_value(i) * qp.shape_value(j)) *
                      qp.dV();
        }
      }
    }
  }
};

struct Outside {
  template <class Facet, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Load& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      const double flux = dot(Wave(qp.position()).gradient, qp.normal());
      for (auto i : facet.test_functions()) fe(i) += flux * qp.shape_value(i) * qp.dV();
    }
  }
};

// The symmetric interior penalty, and for the tests of kernels more terms.
struct Between {
  double penalty;
  double extra = 0;

  template <class Facet, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Matrix& Ke, Load& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions()) {
        const double jump = qp.shape_value_jump(i) * qp.dV();
        const double flux = dot(qp.shape_gradient_average(i), qp.normal()) * qp.dV();
        fe(i) += extra * qp.shape_value_average(i) * qp.dV();
        for (auto j : facet.trial_functions()) {
          Ke(i, j) += jump * dot(qp.shape_gradient_average(j), qp.normal()) +
                      (flux + penalty * jump) * qp.shape_value_jump(j) +
                      extra * dot(qp.shape_gradient_jump(i), qp.shape_gradient_jump(j)) * qp.dV();
        }
      }
    }
  }
};

struct SquaredError {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    const double error = qp.function_value(u) - Wave(qp.position()).value;
    return error * error;
  }
};

template <int Dim>
double dg_error(const GridBase& grid, int order, double penalty) {
  const auto dh = any_dofs<Dim>(grid, order, Family::discontinuous_lagrange);
  auto K = allocate_matrix(dh, Coupling{.interfaces = true});
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Inside{}, K, f);
  FacetAssembler(dh, Topology(grid).boundary_facets()).add(Outside{}, f);
  InterfaceAssembler(dh).add(Between{penalty}, K, f);
  const Vector<double> u = solve(K, f, {.rtol = 1e-11});
  return std::sqrt(integrate(dh, SquaredError{u.view()}, any_rule(order > 2 ? 0 : 5)));
}

template <int Dim>
void expect_dg_rate(const GridBase& coarse, const GridBase& fine, int order) {
  const double penalty = 20.0 * (order + 1) * (order + 1);
  const double ratio =
      dg_error<Dim>(coarse, order, penalty) / dg_error<Dim>(fine, order, 2 * penalty);
  EXPECT_NEAR(std::log2(ratio), order + 1, 0.3) << name(coarse.kind(0)) << ", order " << order;
}

TEST(Interfaces, InteriorPenaltyConvergesOnMixedGrids) {
  const GridBase plane = fixture("overlap-v41.msh", 0.02);
  const GridBase solid = fixture(hybrids[0]);
  for (const int order : {1, 2, 3}) expect_dg_rate<2>(plane, refine(plane), order);
  for (const int order : {1, 2}) expect_dg_rate<3>(solid, refine(solid), order);
}

TEST(Interfaces, InteriorPenaltyConvergesAtTheHighestOrders) {
  const auto box = [](Shape shape, Index n) {
    return generate_grid(context(), shape, {n}, {0}, {1});
  };
  for (const int order : {4, 5}) {
    expect_dg_rate<2>(box(Shape::triangle, 2), box(Shape::triangle, 4), order);
  }
  expect_dg_rate<3>(box(Shape::tetrahedron, 2), box(Shape::tetrahedron, 4), 3);
  expect_dg_rate<3>(box(Shape::tetrahedron, 1), box(Shape::tetrahedron, 2), 4);
  expect_dg_rate<3>(box(Shape::hexahedron, 2), box(Shape::hexahedron, 4), 3);
}

// For u = x, fe adds up to the area, unless the two cells disagree on something.
struct Mismatch {
  VectorView<const double> u;

  template <class Facet, class Load>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Load& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      double error = norm(qp.there().position() - qp.position()) + norm(qp.function_value_jump(u)) +
                     norm(qp.function_value_average(u) - qp.position());
      const Tensor<3> slope =
          qp.function_gradient_average(u) - identity<3>() + qp.function_gradient_jump(u);
      error += ddot(slope, slope);
      error += norm(qp.there().normal() + qp.normal()) + abs(qp.there().dV() / qp.dV() - 1);
      if (facet.id() >= facet.neighbor_id()) error += 1;
      for (auto i : facet.test_functions())
        fe(i) += (1 + 1e3 * error) * qp.shape_value_average(i)[0] * qp.dV();
    }
  }
};

struct Area {
  template <class Facet, class Point>
  KOKKOS_FUNCTION double operator()(const Facet&, const Point&) const {
    return 1;
  }
};

TEST(Interfaces, MatchTheirPointsHoweverCellsAreTurned) {
  std::vector<GridBase> grids{fixture(hybrids[1], 0.008)};
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    grids.emplace_back(context(),
                       scrambled(distorted(generate_grid(context(), shape, {3}).to_host(), 0.08)));
  }
  for (const GridBase& grid : grids) {
    const auto dh = any_dofs<3, 3>(grid, 2, Family::discontinuous_lagrange);
    auto u = allocate_vector(dh);
    interpolate(
        dh, "u", [](const Vec<3>& x) { return x; }, u);
    auto f = allocate_vector(dh);
    InterfaceAssembler(dh).assemble(Mismatch{std::as_const(u).view()}, f);

    std::vector<FacetIndex> all;
    for (Index cell = 0; cell < grid.n_cells(); ++cell) {
      for (int k = 0; k < reference_shape(grid.kind(cell).shape).n_facets; ++k)
        all.push_back({cell, k});
    }
    const double inner =
        integrate(dh, all, Area{}) - integrate(dh, Topology(grid).boundary_facets(), Area{});
    EXPECT_NEAR(sum(f), inner / 2, 1e-8 * inner);
  }
}

TEST(Interfaces, AssembleAlikeInEveryWay) {
  for (const Family family : {Family::discontinuous_lagrange, Family::lagrange}) {
    const auto dh = any_dofs<3>(fixture(hybrids[0], 0.04), 2, family);
    auto K = allocate_matrix(dh, Coupling{.interfaces = true});
    auto f = allocate_vector(dh);
    InterfaceAssembler(dh).assemble(Between{3, 1}, K, f);
    expect_all_ways_agree([&](Strategy s) { return InterfaceAssembler(dh, s); }, Between{3, 1}, K,
                          f);

    // A linear field has no jumps.
    auto u = allocate_vector(dh);
    interpolate(
        dh, "u", [](const Vec<3>& x) { return x[0] - 2 * x[2]; }, u);
    EXPECT_NEAR(dot(u, product(K, u)), 0, 1e-9);
  }
}

TEST(Interfaces, JoinPiecewiseConstantsAsFiniteVolumesDo) {
  const auto dh = any_dofs<2>(generate_grid(context(), Shape::quadrilateral, {4}), 0,
                              Family::discontinuous_lagrange);
  auto K = allocate_matrix(dh, Coupling{.interfaces = true});
  auto f = allocate_vector(dh);
  InterfaceAssembler(dh).assemble(Between{2}, K, f);
  EXPECT_EQ(K.nnz(), 16 + 2 * 24);
  EXPECT_NEAR(sum(K.diagonal()), 2 * 24, 1e-13);
  InterfaceAssembler(dh, std::vector<FacetIndex>{{5, 3}}).assemble(Between{2}, K, f);
  EXPECT_NEAR(sum(K.diagonal()), 2, 1e-13);

  expect_error<InputError>([&] { InterfaceAssembler(dh, dh.grid().facet_set("left")); },
                           {"facet 3 of cell 0", "boundary"});
  auto plain = allocate_matrix(dh);
  expect_error<InputError>([&] { InterfaceAssembler(dh).assemble(Between{2}, plain, f); },
                           {"interfaces = true"});
}

}  // namespace
}  // namespace cementite::test
