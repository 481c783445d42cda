// Kernels that are picked at run time: by the card's shared memory, and by the shape of the cells.

#include "assembly/differential.hpp"

namespace cementite::test {
namespace {

class SmallCard : public testing::TestWithParam<int> {
 protected:
  void TearDown() override { detail::scratch_limit = unlimited_; }

  template <int Components, class Dofs>
  static void expect_fits(const Dofs& dh) {
    const Habitual<Habit, true> routine{Habit::plain};
    const Assembled expected = on_whole_cells<3, Components>(dh, routine);
    detail::scratch_limit = std::size_t(GetParam()) << 10;
    for (const Dependence dependence : {Dependence::none, Dependence::matrix}) {
      const Assembler cells(dh);
      detail::AssemblerAccess::plans(cells)[0]->assumed_dependence = dependence;
      expect_same(assembled<true>(cells, routine), expected);
    }
  }

 private:
  std::size_t unlimited_ = detail::scratch_limit;
};

TEST_P(SmallCard, AssemblesEveryElement) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    for (int order = 1; order <= Basis::max_order(shape, Family::lagrange); ++order) {
      SCOPED_TRACE(detail::text(name(shape), ", order ", order));
      const GridBase grid = bent_box(shape, order > 2 ? 1 : 2);
      expect_fits<1>(any_dofs<3>(grid, order));
      expect_fits<3>(any_dofs<3, 3>(grid, order));
    }
  }
  const GridBase box = bent_box(Shape::hexahedron, 12);
  expect_fits<1>(DofHandler(AnyGrid<3>(box), Field{"u", Lagrange<1>{}}));
  expect_fits<3>(DofHandler(Grid<Hexahedron>(box), Field{"u", Lagrange<1, 3>{}}));
}

INSTANTIATE_TEST_SUITE_P(KiB, SmallCard, testing::Values(64, 99),
                         testing::PrintToStringParamName());

TEST(ManyPoints, AssembleThoughTheyFitNoScratch) {
  const auto dh = any_dofs<3>(generate_grid(context(), Shape::hexahedron, {2}), 2);
  const CustomQuadrature rule{{Shape::hexahedron, collapsed_gauss_points(Shape::hexahedron, 14)}};
  const Habitual<Habit, true> routine{Habit::plain};
  expect_same(assembled<true>(Assembler(dh, rule), routine).matrix,
              on_whole_cells<3, 1>(dh, routine).matrix, "K");
}

struct Mass {
  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double u, const Vec<3>&) const {
    return Flux{u, Absent{}};
  }
};

TEST(QuadraticTetrahedra, AreAffineWhileTheyAreStraight) {
  auto grid = generate_grid<QuadraticTetrahedron>(context(), {3, 3, 3});
  grid.transform_coordinates([](const Vec<3>& x) {
    return Vec<3>{x[0] + x[1] / 3 + 1e3, x[1], x[2]};
  });
  const DofHandler dh(grid, Field{"u", Lagrange<2>{}});
  const Assembler cells(dh);
  const MatrixFree A(dh, Mass{});
  auto K = allocate_matrix(dh);
  auto ones = allocate_vector(dh);
  ones.fill(1);
  const auto expect_volume = [&](double volume, CellKind geometry) {
    cells.assemble(routine_of(Mass{}), K);
    EXPECT_NEAR(sum(product(K, ones)), volume, 1e-10);
    EXPECT_NEAR(sum(product(A, ones)), volume, 1e-10);
    EXPECT_EQ(detail::AssemblerAccess::plans(cells)[0]->geometry(), geometry);
  };
  expect_volume(8, Shape::tetrahedron);
  // Only the top bulges, by 0.1 (1 - y^2), and quadratic cells follow that exactly.
  grid.transform_coordinates([](const Vec<3>& x) {
    return Vec<3>{x[0], x[1], x[2] + (x[2] > 0.99 ? 0.1 * (1 - x[1] * x[1]) : 0)};
  });
  expect_volume(8 + 0.8 / 3, {Shape::tetrahedron, CellGeometry::quadratic});
}

// A sheet in map coordinates, whose top bulges by less than the rounding of x and y.
TEST(QuadraticTetrahedra, KeepTheirCurvatureFarFromTheOrigin) {
  auto grid = generate_grid<QuadraticTetrahedron>(context(), {2, 2, 1});
  grid.transform_coordinates([](const Vec<3>& x) {
    return Vec<3>{x[0] + 6e6, x[1] + 6e6,
                  1e-7 * (x[2] + (x[2] > 0.99 ? 0.1 * (1 - x[1] * x[1]) : 0))};
  });
  const DofHandler dh(grid, Field{"u", Lagrange<2>{}});
  auto ones = allocate_vector(dh);
  ones.fill(1);
  EXPECT_NEAR(sum(product(MatrixFree(dh, Mass{}), ones)), 1e-7 * (8 + 0.8 / 3), 1e-17);
}

}  // namespace
}  // namespace cementite::test
