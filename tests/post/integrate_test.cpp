#include "cementite/fem/post/integrate.hpp"

#include <cmath>

#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "dofs/meshes.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

using test::context;

struct Monomial {
  int a, b;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return pow(qp.position()[0], double(a)) * pow(qp.position()[1], double(b));
  }
};

struct Outflow {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return dot(qp.function_gradient(u), qp.normal());
  }
};

struct GradientAndCell {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell& cell, const Point& qp) const {
    const Vec<2> gradient = qp.function_gradient(u);
    return {gradient[0], gradient[1], double(cell.id())};
  }
};

struct Inertia {
  template <class Cell, class Point>
  KOKKOS_FUNCTION SymmetricTensor<2> operator()(const Cell&, const Point& qp) const {
    const Vec<2> x = qp.position();
    return {{x[0] * x[0], x[1] * x[1], x[0] * x[1]}};
  }
};

// The rectangle [0, 2] x [0, 1], with u = x^2 + 3 x y.
class Integrate : public testing::Test {
 protected:
  static MeshData rectangle() {
    return test::scrambled(generate_grid<Triangle>(context(), {12, 7}, {0, 0}, {2, 1}).to_host());
  }

  [[nodiscard]] Vector<double> interpolate() const {
    const auto x = dh.dof_coordinates();
    std::vector<double> values;
    for (std::size_t k = 0; k < x.size(); k += 2) values.push_back(x[k] * (x[k] + 3 * x[k + 1]));
    return {dh.map(), values};
  }

  Grid<Triangle> grid{context(), rectangle()};
  const DofHandler<Grid<Triangle>, Lagrange<2>> dh{grid, Field{"u", Lagrange<2>{}}};
  const Vector<double> u = interpolate();
};

TEST_F(Integrate, OverCellsToTheOrderOfTheRule) {
  EXPECT_NEAR(integrate(dh, Monomial{0, 0}), 2, 1e-13);
  EXPECT_NEAR(integrate(dh, Monomial{3, 1}), 2, 1e-13);
  EXPECT_GT(std::abs(integrate(dh, Monomial{3, 5}) - 4.0 / 6), 1e-9);
  EXPECT_NEAR(integrate(dh, Monomial{3, 5}, QuadratureRule<8>{}), 4.0 / 6, 1e-13);
  EXPECT_EQ(integrate(dh, Monomial{3, 5}), integrate(dh, Monomial{3, 5}));
}

TEST_F(Integrate, ASymmetricTensor) {
  const SymmetricTensor<2> inertia = integrate(dh, Inertia{});
  EXPECT_NEAR(inertia(0, 0), 8.0 / 3, 1e-13);
  EXPECT_NEAR(inertia(1, 1), 2.0 / 3, 1e-13);
  EXPECT_NEAR(inertia(1, 0), 1, 1e-13);
}

TEST_F(Integrate, OverCellSets) {
  grid.add_cell_set("near", [](const Vec<2>& x) { return x[0] < 0.51; });
  EXPECT_NEAR(integrate(dh, grid.cell_set("near"), Monomial{1, 0}), 0.125, 1e-14);
  EXPECT_EQ(integrate(dh, std::vector<Index>{}, Monomial{1, 0}), 0);
  test::expect_error<InputError>(
      [&] {
        integrate(dh, std::vector<Index>{168}, Monomial{1, 0});
      },
      {"no cell 168", "168 cells"});
}

TEST_F(Integrate, OverFacets) {
  using Facets = std::vector<FacetIndex>;
  const Outflow outflow{u.view()};
  EXPECT_NEAR(integrate(dh, Topology(grid).boundary_facets(), outflow), 4, 1e-12);
  EXPECT_EQ(integrate(dh, Facets{}, outflow), 0);
  test::expect_error<InputError>(
      [&] {
        integrate(dh, Facets{{5, 3}}, outflow);
      },
      {"facet 3 of cell 5", "3 facets"});
}

TEST_F(Integrate, CellAveragesComeInTheGridsOrder) {
  const MeshData mesh = grid.to_host();
  const auto means = cell_averages(dh, GradientAndCell{u.view()});
  const auto heights = cell_averages(dh, Monomial{0, 1});
  ASSERT_EQ(means.size(), mesh.cells.size());
  for (std::size_t cell = 0; cell < mesh.cells.size() / 3; ++cell) {
    Vec<2> centre{};
    for (int k = 0; k < 6; ++k) {
      centre[k % 2] += mesh.coordinates[mesh.cells[3 * cell + k / 2] * 2 + k % 2] / 3;
    }
    EXPECT_NEAR(means[3 * cell], 2 * centre[0] + 3 * centre[1], 1e-12);
    EXPECT_NEAR(means[3 * cell + 1], 3 * centre[0], 1e-12);
    EXPECT_NEAR(means[3 * cell + 2], cell, 1e-12);
    EXPECT_NEAR(heights.at(cell), centre[1], 1e-14);
  }
}

TEST_F(Integrate, NamesAnInvertedCell) {
  grid.transform_coordinates([](const Vec<2>& x) { return Vec<2>{x[1], x[0]}; });
  test::expect_error<InputError>([&] { integrate(dh, Monomial{0, 0}); }, {"cell 0 is inverted"});
}

}  // namespace
}  // namespace cementite
