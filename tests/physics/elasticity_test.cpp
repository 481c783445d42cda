// Linear elasticity, against the numbers of Ferrite.jl and of NAFEMS.

#include <cementite.hpp>
#include <cmath>
#include <numbers>

#include "physics/reference_cases.hpp"

namespace cementite::test {
namespace {

template <int Dim>
struct Force {
  Vec<Dim> density;

  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) fe(i) += dot(density, qp.shape_value(i)) * qp.dV();
    }
  }
};

struct Elasticity {
  [[maybe_unused]] static constexpr bool symmetric = true;  // a CPU ignores it
  double lambda, mu;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Ke(i, j) +=
              (lambda * qp.shape_divergence(i) * qp.shape_divergence(j) +
               2 * mu * ddot(qp.shape_symmetric_gradient(i), qp.shape_symmetric_gradient(j))) *
              qp.dV();
        }
      }
    }
  }
};

struct Tension {
  double traction;

  template <class Facet, class Vector>
  KOKKOS_FUNCTION void operator()(const Facet& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      for (auto i : facet.test_functions())
        fe(i) += traction * dot(qp.normal(), qp.shape_value(i)) * qp.dV();
    }
  }
};

constexpr Elasticity steel{2e5 * 0.3 / (1.3 * 0.4), 2e5 / 2.6};

template <class Dofs, int Dim = Dofs::dim>
void expect_cantilever(const std::string& label, const Dofs& dh, const Vec<Dim>& traction) {
  const auto any = AnyDofs<Dim, Dim>(dh);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  Vec<Dim> weight{};
  weight[Dim - 1] = -1;
  for (auto K : {allocate_matrix(dh), allocate_block_matrix(dh)}) {
    auto f = allocate_vector(dh);
    const Assembler cells(dh);
    EXPECT_EQ(cells.strategy(), Strategy::patches);
    cells.assemble(steel, K);
    Assembler(any).assemble(Force<Dim>{weight}, f);
    FacetAssembler(any, "right").add(Force<Dim>{traction}, f);
    Quantities found;
    solve_and_describe(ch, K, f, {.solver = Solver::direct}, found);
    expect_case(label, found);
  }
}

TEST(Elasticity, CantileverInThePlane) {
  const auto beam = [](Shape shape, int order) {
    return any_dofs<2, 2>(generate_grid(context(), shape, {16, 4}, {0}, {4, 1}), order);
  };
  expect_cantilever("elast2d_quad1", beam(Shape::quadrilateral, 1), {1, -10});
  expect_cantilever("elast2d_quad2", beam(Shape::quadrilateral, 2), {1, -10});
  expect_cantilever("elast2d_tri2", beam(Shape::triangle, 2), {1, -10});
}

TEST(Elasticity, CantileverInSpace) {
  const auto beam = [](Shape shape, Index n, int order) {
    return any_dofs<3, 3>(generate_grid(context(), shape, {4 * n, n, n}, {0}, {4, 1, 1}), order);
  };
  const auto trilinear = beam(Shape::hexahedron, 3, 1);
  expect_cantilever("elast3d_hex1", trilinear, {1, 3, -10});
  expect_cantilever("elast3d_hex1", DofHandler<Grid<Hexahedron>, Lagrange<1, 3>>(trilinear),
                    {1, 3, -10});
  expect_cantilever("elast3d_hex2", beam(Shape::hexahedron, 2, 2), {1, 3, -10});
  expect_cantilever("elast3d_tet2", beam(Shape::tetrahedron, 2, 2), {1, 3, -10});
}

template <int Dim>
struct StressYY {
  Elasticity material;
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return material.lambda * qp.function_divergence(u) +
           2 * material.mu * qp.function_symmetric_gradient(u)[1][1];
  }
};

// From the gradient at one reference point of a cell, which a rule of that one point gives.
template <int Dim>
double stress_yy(const AnyDofs<Dim, Dim>& dh, const Elasticity& material, const Vector<double>& u,
                 Index cell, const QuadraturePoint& point) {
  const CustomQuadrature rule{{dh.grid().shape(), {point}}};
  return cell_averages(dh, StressYY<Dim>{material, u.view()}, rule)[cell];
}

// The first axis runs outward, and the second round the quarter.
template <int Dim>
Grid<AnyCell<Dim>> elliptic_ring(CellKind kind, const std::vector<Index>& counts) {
  Grid<AnyCell<Dim>> grid(generate_grid(context(), kind, counts, {0}, {1}));
  grid.add_node_set("rim", [](const Vec<Dim>& x) { return x[0] == 1 && x[Dim - 1] == 0.5; });
  grid.transform_coordinates([](const Vec<Dim>& x) {
    Vec<Dim> moved = 0.6 * x;
    moved[Dim - 1] -= 0.3;
    moved[0] = (2 + 1.25 * x[0]) * std::cos(x[1] * std::numbers::pi / 2);
    moved[1] = (1 + 1.75 * x[0]) * std::sin(x[1] * std::numbers::pi / 2);
    return moved;
  });
  return grid;
}

TEST(Nafems, LE1EllipticMembrane) {
  const auto dh = any_dofs<2, 2>(
      elliptic_ring<2>({Shape::quadrilateral, CellGeometry::quadratic}, {32, 64}), 2);
  const Elasticity plane_stress{210e3 * 0.3 / (1 - 0.09), 210e3 / 2.6};
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "top", 0.0, {0}});
  ch.add(Dirichlet{"u", "bottom", 0.0, {1}});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(plane_stress, K);
  FacetAssembler(dh, "right").assemble(Tension{10}, f);
  apply(ch, K, f);
  const Vector<double> u = solve(K, f);
  const double stress = stress_yy<2>(dh, plane_stress, u, 0, {{-1, -1}, 1});
  EXPECT_NEAR(stress, 92.7, 0.927);
  EXPECT_NEAR(stress, 92.762, 0.002);  // scikit-fem on this grid
  EXPECT_NEAR(u.to_host()[dh.cell_dofs()[0]], -1.02208e-4, 1e-8);
}

TEST(Nafems, LE10ThickPlate) {
  const auto grid = elliptic_ring<3>({Shape::hexahedron, CellGeometry::serendipity}, {16, 24, 8});
  const auto dh = any_dofs<3, 3>(grid, 2, Family::serendipity);
  const Elasticity material{210e3 * 0.3 / (1.3 * 0.4), 210e3 / 2.6};
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "back", 0.0, {0}});
  ch.add(Dirichlet{"u", "front", 0.0, {1}});
  ch.add(Dirichlet{"u", "right", 0.0, {0, 1}});
  ch.add(Dirichlet{"u", "rim", 0.0, {2}});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(material, K);
  FacetAssembler(dh, "top").assemble(Tension{-1}, f);
  apply(ch, K, f);
  const Vector<double> u = solve(K, f, {.rtol = 1e-5});
  EXPECT_NEAR(stress_yy<3>(dh, material, u, 16 * 24 * 7, {{-1, -1, 1}, 1}), -5.38, 0.02 * 5.38);
}

}  // namespace
}  // namespace cementite::test
