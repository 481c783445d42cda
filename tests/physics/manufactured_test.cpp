// -div grad u + u = s on a distorted unit box, against the numbers that Ferrite.jl gives.

#include <cementite.hpp>
#include <cmath>
#include <optional>

#include "physics/reference_cases.hpp"

namespace cementite::test {
namespace {

// u = exp(b.x) sin(0.4 + a.x).
template <int Dim>
struct Exact {
  KOKKOS_FUNCTION explicit Exact(const Vec<Dim>& x) {
    const Vec<3> all_a{2, 1.3, 0.7};
    const Vec<3> all_b{0.5, -0.3, 0.2};
    Vec<Dim> a{};
    Vec<Dim> b{};
    for (int d = 0; d < Dim; ++d) {
      a[d] = all_a[d];
      b[d] = all_b[d];
    }
    const double cosine = exp(dot(b, x)) * cos(0.4 + dot(a, x));
    value = exp(dot(b, x)) * sin(0.4 + dot(a, x));
    gradient = value * b + cosine * a;
    source = (1 + dot(a, a) - dot(b, b)) * value - 2 * dot(a, b) * cosine;
  }

  double value;
  Vec<Dim> gradient;
  double source;
};

// The sum of three bumps.
struct Bumps {
  KOKKOS_FUNCTION explicit Bumps(const Vec<2>& x) {
    const Vec<2> centres[] = {{-0.5, 0.5}, {-0.5, -0.5}, {0.5, -0.5}};
    for (const Vec<2>& centre : centres) {
      const Vec<2> r = x - centre;
      const double bump = exp(-64 * dot(r, r));
      value += bump;
      gradient -= 128 * bump * r;
      source += (1 + 256 - 128 * 128 * dot(r, r)) * bump;
    }
  }

  double value = 0;
  Vec<2> gradient{};
  double source = 0;
};

template <class Solution>
struct Helmholtz {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double source = Solution(qp.position()).source;
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (dot(qp.shape_gradient(i), qp.shape_gradient(j)) +
                       qp.shape_value(i) * qp.shape_value(j)) *
                      qp.dV();
        }
      }
    }
  }
};

template <class Solution>
struct Inflow {
  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      const double flux = dot(Solution(qp.position()).gradient, qp.normal());
      for (auto i : facet.test_functions()) fe(i) += flux * qp.shape_value(i) * qp.dV();
    }
  }
};

template <class Solution>
struct SquaredError {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    const double error = qp.function_value(u) - Solution(qp.position()).value;
    return error * error;
  }
};

using Names = std::vector<std::string>;

// Returns the L2 error, which it adds to the quantities with all the rest.
template <class Solution, class Dofs, class Rule>
double solve_helmholtz(const Dofs& dh, const Rule& on_cells, const CustomQuadrature& on_facets,
                       const Names& fixed, const Names& loaded, Quantities& found,
                       int error_rule = 0) {
  const auto any = AnyDofs<Dofs::dim, 1>(dh);
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh, on_cells).assemble(Helmholtz<Solution>{}, K, f);
  for (const auto& set : loaded) FacetAssembler(any, set, on_facets).add(Inflow<Solution>{}, f);
  ConstraintHandler ch(dh);
  for (const auto& set : fixed) {
    ch.add(Dirichlet{"u", set, [](const Vec<Dofs::dim>& x) { return Solution(x).value; }});
  }
  const Vector<double> u =
      solve_and_describe(ch, K, f, {.solver = Solver::cg, .rtol = 1e-13}, found);
  return found["l2_error"] =
             std::sqrt(integrate(any, SquaredError<Solution>{u.view()}, any_rule(error_rule)));
}

template <int Dim>
GridBase wavy_box(CellKind kind, Index n) {
  Grid<AnyCell<Dim>> grid(generate_grid(context(), kind, {n}, {0}, {1}));
  grid.transform_coordinates([](Vec<Dim> x) {
    double phase = 1;
    for (int d = 0; d < Dim; ++d) phase += Vec<3>{2, 3, 1}[d] * x[d];
    for (int d = 0; d < Dim; ++d) x[d] += 0.05 * std::sin(d + phase);
    return x;
  });
  return grid;
}

template <class Dofs, class Rule>
double solve_on_box(const Dofs& dh, const Rule& on_cells, int facet_rule, Quantities& found) {
  Names fixed{"left", "bottom", "front"};
  Names loaded{"right", "top", "back"};
  fixed.resize(Dofs::dim);
  loaded.resize(Dofs::dim);
  return solve_helmholtz<Exact<Dofs::dim>>(dh, on_cells, any_rule(facet_rule), fixed, loaded,
                                           found);
}

struct Case {
  std::string cell;
  CellKind kind;
  std::string element;
  Family family;
  int order;

  // The orders of the rules on cells and on facets.
  [[nodiscard]] std::pair<int, int> rules() const {
    if (family == Family::bubble_enriched_lagrange) return {6, 2};
    if (kind.shape == Shape::triangle) return {std::min(2 * order, 8), order + 1};
    if (kind.shape == Shape::tetrahedron) return {2 * order, 2 * order};
    if (kind.shape == Shape::wedge) return {4 * order, 2 * order};
    return {kind.shape == Shape::pyramid ? 2 * order + 2 : order + 1, order + 1};
  }

  [[nodiscard]] std::string label(Index n) const {
    return detail::text("mms_", cell, "_", element, order, "_n", n);
  }
};

template <int Dim>
void expect_cases(const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    std::vector<double> errors;
    for (const Index n : {Dim == 3 ? 3 : 4, Dim == 3 ? 6 : 8}) {
      const auto dh = any_dofs<Dim>(wavy_box<Dim>(c.kind, n), c.order, c.family);
      Quantities found;
      Quantities limit;
      solve_on_box(dh, any_rule(c.rules().first), c.rules().second, found);
      solve_on_box(dh, any_rule(0), 8, limit);
      for (const auto& [quantity, value] : limit) found["limit_" + quantity] = value;
      expect_case(c.label(n), found);
      // The tabulated rules are not exact for a pyramid's rational functions.
      errors.push_back(found[c.kind.shape == Shape::pyramid ? "limit_l2_error" : "l2_error"]);
    }
    // Its tabulated values have two points per direction on facets, which costs it its rate.
    if (c.family == Family::rannacher_turek) continue;
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), c.order + 1, 0.15) << c.label(0);
  }
}

std::vector<Case> lagrange(const std::string& cell, CellKind kind, int highest) {
  std::vector<Case> cases;
  for (int p = 1; p <= highest; ++p) cases.push_back({cell, kind, "L", Family::lagrange, p});
  return cases;
}

TEST(Manufactured, Lines) { expect_cases<1>(lagrange("line", Shape::line, 2)); }
TEST(Manufactured, Triangles) { expect_cases<2>(lagrange("tri", Shape::triangle, 5)); }
TEST(Manufactured, Quadrilaterals) { expect_cases<2>(lagrange("quad", Shape::quadrilateral, 3)); }
TEST(Manufactured, Tetrahedra) { expect_cases<3>(lagrange("tet", Shape::tetrahedron, 4)); }
TEST(Manufactured, Hexahedra) { expect_cases<3>(lagrange("hex", Shape::hexahedron, 3)); }
TEST(Manufactured, Wedges) { expect_cases<3>(lagrange("wedge", Shape::wedge, 2)); }
TEST(Manufactured, Pyramids) { expect_cases<3>(lagrange("pyramid", Shape::pyramid, 2)); }

TEST(Manufactured, CurvedCells) {
  constexpr auto quadratic = CellGeometry::quadratic;
  expect_cases<1>({{"line3", {Shape::line, quadratic}, "L", Family::lagrange, 2}});
  expect_cases<2>({{"tri6", {Shape::triangle, quadratic}, "L", Family::lagrange, 2},
                   {"quad9", {Shape::quadrilateral, quadratic}, "L", Family::lagrange, 2}});
  expect_cases<3>(
      {{"hex20", {Shape::hexahedron, CellGeometry::serendipity}, "S", Family::serendipity, 2}});
}

TEST(Manufactured, OtherFamilies) {
  expect_cases<2>({{"quad", Shape::quadrilateral, "S", Family::serendipity, 2},
                   {"tri", Shape::triangle, "B", Family::bubble_enriched_lagrange, 1},
                   {"tri", Shape::triangle, "CR", Family::crouzeix_raviart, 1},
                   {"quad", Shape::quadrilateral, "RT", Family::rannacher_turek, 1}});
  expect_cases<3>({{"hex", Shape::hexahedron, "S", Family::serendipity, 2},
                   {"tet", Shape::tetrahedron, "CR", Family::crouzeix_raviart, 1},
                   {"hex", Shape::hexahedron, "RT", Family::rannacher_turek, 1}});
}

template <int Dim>
void expect_rate(CellKind kind, Family family, int order, int facet_rule = 4) {
  Quantities unused;
  const auto error = [&](Index n) {
    return solve_on_box(any_dofs<Dim>(wavy_box<Dim>(kind, n), order, family), DefaultQuadrature{},
                        facet_rule, unused);
  };
  EXPECT_NEAR(std::log2(error(3) / error(6)), order + 1, 0.2) << name(kind);
}

TEST(Manufactured, RannacherTurekConvergesWithOnePointOnFacets) {
  expect_rate<2>(Shape::quadrilateral, Family::rannacher_turek, 1, 1);
  expect_rate<3>(Shape::hexahedron, Family::rannacher_turek, 1, 1);
}

TEST(Manufactured, ElementsThatFerriteLacksConvergeWithTheDefaultRule) {
  expect_rate<1>(Shape::line, Family::lagrange, 3);
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    expect_rate<3>({shape, CellGeometry::quadratic}, Family::lagrange, 2);
    if (shape >= Shape::wedge)
      expect_rate<3>({shape, CellGeometry::serendipity}, Family::serendipity, 2);
  }
}

template <class Cell, int... Orders>
void expect_own_kernels(const std::string& cell, Index n) {
  const Grid<Cell> grid(wavy_box<Cell::dim>(Cell::shape, n));
  const auto check = [&](auto basis) {
    const Case c{cell, Cell::shape, "L", Family::lagrange, basis.order};
    Quantities found;
    // Ferrite's figures are of Keast's rule, which its negative weight keeps from being our
    // default.
    constexpr bool keast = std::is_same_v<Cell, Tetrahedron> && decltype(basis)::order == 2;
    using Rule = std::conditional_t<keast, QuadratureRule<4>, DefaultQuadrature>;
    solve_on_box(DofHandler(grid, Field{"u", basis}), Rule{}, c.rules().second, found);
    for (const char* quantity : {"nnz", "K_frobenius", "f_norm", "u_norm", "l2_error"}) {
      expect_reference(c.label(n), quantity, found.at(quantity));
    }
  };
  (check(Lagrange<Orders>{}), ...);
}

TEST(Manufactured, WithKernelsOfTheirOwn) {
  expect_own_kernels<Line, 1, 2>("line", 4);
  expect_own_kernels<Triangle, 1, 2, 3>("tri", 4);
  expect_own_kernels<Quadrilateral, 1, 2, 3>("quad", 4);
  expect_own_kernels<Tetrahedron, 1, 2, 3>("tet", 3);
  expect_own_kernels<Hexahedron, 1, 2, 3>("hex", 3);
}

TEST(Helmholtz, WithBumps) {
  Quantities found;
  solve_helmholtz<Bumps>(any_dofs<2>(generate_grid(context(), Shape::quadrilateral, {150}), 1),
                         any_rule(2), any_rule(2), {"top", "right"}, {"left", "bottom"}, found, 4);
  expect_case("helmholtz", found);
}

TEST(Helmholtz, WithNeumannConditionsOnly) {
  Quantities found;
  solve_helmholtz<Exact<2>>(any_dofs<2>(generate_grid(context(), Shape::quadrilateral, {12}), 2),
                            any_rule(3), any_rule(3), {}, {"left", "right", "bottom", "top"}, found,
                            8);
  expect_case("helmholtz_neumann", found);
}

// u = z solves the equation with s = 3 z on the unit sphere, and with s = 2 z on a great circle.
template <int CellDim>
struct Height {
  KOKKOS_FUNCTION explicit Height(const Vec<3>& x)
      : value(x[2]), source((1 + CellDim) * x[2]), gradient(Vec<3>{0, 0, 1} - x[2] * x) {}

  double value;
  double source;
  Vec<3> gradient;  // along the sphere: a facet's normal leaves it by O(h^p)
};

template <int CellDim>
double error_on_sphere(CellKind kind, Index n, int order) {
  MeshData mesh = generate_grid(context(), kind, {n}).to_host();
  std::vector<double> coordinates;
  for (std::size_t k = 0; k < mesh.coordinates.size(); k += CellDim) {
    const double a = mesh.coordinates[k];
    const double b = CellDim == 2 ? mesh.coordinates[k + 1] : 0.5 * a;
    const Vec<3> x = Vec<3>{a + 0.3, b, 1 + 0.2 * a};
    for (int d = 0; d < 3; ++d) coordinates.push_back(x[d] / norm(x));
  }
  mesh.coordinates = coordinates;
  mesh.embedding_dimension = 3;
  Quantities unused;
  return solve_helmholtz<Height<CellDim>>(
      any_dofs<3>(GridBase(context(), mesh), order), any_rule(6), any_rule(4), {"left"},
      CellDim == 2 ? Names{"right", "top", "bottom"} : Names{"right"}, unused);
}

TEST(Embedded, SurfacesAndLinesConverge) {
  for (const int order : {1, 2}) {
    const auto geometry = order == 1 ? CellGeometry::linear : CellGeometry::quadratic;
    for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral}) {
      const auto error = shape == Shape::line ? &error_on_sphere<1> : &error_on_sphere<2>;
      const double rate =
          std::log2(error({shape, geometry}, 8, order) / error({shape, geometry}, 16, order));
      // The solution lies in the isoparametric space, which may gain it an order.
      EXPECT_GT(rate, order + 0.8) << name(CellKind(shape, geometry));
    }
  }
}

}  // namespace
}  // namespace cementite::test
