// Seeded members of the family, on every kind of cell and in every strategy, against whole cells.

#include "assembly/differential.hpp"

namespace cementite::test {
namespace {

constexpr Strategy strategies[] = {Strategy::patches, Strategy::colored, Strategy::atomic};

// Each habit once, in a random strategy, in all cells or in one, declared symmetric whether it is
// or not. Where the habit carries nothing, the kernels for such routines take their turn too.
template <int Dim, int Components, class Dofs>
void expect_whole_cells(const Dofs& dh, std::mt19937& random) {
  for (int number = 0; number < static_cast<int>(Habit::n_habits); ++number) {
    const auto habit = static_cast<Habit>(number);
    const auto cell = static_cast<Index>(random() % dh.grid().n_cells());
    const Habitual<Habit, true> routine{habit, random() % 2 == 0 ? cell : -1,
                                        std::uniform_real_distribution(0.5, 2.0)(random)};
    const Assembled expected = on_whole_cells<Dim, Components>(dh, routine);
    const bool independent = habit <= Habit::advection;
    const std::size_t first = random() % 3;
    for (std::size_t k = 0; k < (independent ? 3 : 1); ++k) {
      const Strategy strategy = strategies[(first + k) % 3];
      SCOPED_TRACE(detail::text("habit ", number, " in cell ", routine.only, ", ", name(strategy)));
      const Assembler cells(dh, strategy);
      for (const auto& plan : detail::AssemblerAccess::plans(cells)) {
        if (independent) plan->assumed_dependence = Dependence::none;
        if (random() % 2 == 0) plan->chosen_buffer_limit = 40 * plan->n_dofs() * plan->n_dofs();
      }
      expect_same(assembled<true>(cells, routine), expected);
      expect_same(assembled<true>(cells, routine, false), expected);
    }
  }
}

template <int Dim>
void expect_whole_cells_of(std::initializer_list<Shape> shapes) {
  std::mt19937 random(Dim);
  for (const Shape shape : shapes) {
    for (const CellGeometry geometry :
         {CellGeometry::linear, CellGeometry::quadratic, CellGeometry::serendipity}) {
      const CellKind kind(shape, geometry);
      if (kind.geometry != geometry) continue;
      SCOPED_TRACE(name(kind));
      const int order = geometry == CellGeometry::linear ? 1 : 2;
      // On a GPU one lane takes up to half a second for a whole cell, colour after colour.
      const GridBase grid = bent_box(kind, Dim < 3 ? 4 : on_gpu && order == 2 ? 1 : 2);
      const Family family =
          geometry == CellGeometry::serendipity ? Family::serendipity : Family::lagrange;
      expect_whole_cells<Dim, 1>(any_dofs<Dim>(grid, order, family), random);
      expect_whole_cells<Dim, Dim>(any_dofs<Dim, Dim>(grid, order, family), random);
    }
  }
}

TEST(Differential, OnEveryKindOfSolid) {
  expect_whole_cells_of<3>({Shape::tetrahedron, Shape::hexahedron, Shape::wedge, Shape::pyramid});
}

TEST(Differential, OnEveryKindOfSurface) {
  expect_whole_cells_of<2>({Shape::triangle, Shape::quadrilateral});
}

TEST(Differential, OnMixedCellsWithCompiledElements) {
  std::mt19937 random(1);
  const GridBase grid = fixture(hybrids[0], 0.04);
  expect_whole_cells<3, 1>(DofHandler(AnyGrid<3>(grid), Field{"u", Lagrange<1>{}}), random);
}

TEST(Differential, WhereRowsAreSlices) {
  std::mt19937 random(2);
  const Grid<Hexahedron> grid(bent_box(Shape::hexahedron, 3));
  expect_whole_cells<3, 3>(DofHandler(grid, Field{"u", Lagrange<1, 3>{}}), random);
}

TEST(Differential, OnFacets) {
  const auto dh = any_dofs<3>(fixture(hybrids[1], 0.008), 2);
  const FacetAssembler facets(dh, "boundary");
  for (int number = 0; number < static_cast<int>(Habit::n_habits); ++number) {
    SCOPED_TRACE(number);
    const Habitual<Habit> routine{static_cast<Habit>(number)};
    expect_same(assembled<true>(facets, routine),
                assembled<false>(facets, Whole<Habitual<Habit>>{routine}));
  }
}

// The samples miss one cell among so many; the mirrored pairs in each cell must find it.
TEST(FalseSymmetry, InOneCellGivesTheRightMatrix) {
  const Habitual<Habit, true> routine{Habit::advection, 1};
  const auto check = [&](const auto& dh) {
    const Assembler cells(dh);
    detail::AssemblerAccess::plans(cells)[0]->assumed_dependence = Dependence::none;
    const Assembled expected = on_whole_cells<3, 1>(dh, routine);
    expect_same(assembled<true>(cells, routine), expected);

    auto f = allocate_vector(dh);
    PointData<double> state(cells);
    auto stored = routine;
    stored.state = state.view();
    auto K = allocate_matrix(dh);
    cells.assemble(stored, K, f);
    const auto x = random_vector(dh);
    expect_close(product(cells.element_matrices(stored, f), x), product(K, x));
  };
  check(DofHandler(AnyGrid<3>(bent_box(Shape::hexahedron, 8)), Field{"u", Lagrange<1>{}}));
  check(any_dofs<3>(bent_box(Shape::wedge, 7), 1));
  check(any_dofs<3>(bent_box({Shape::tetrahedron, CellGeometry::quadratic}, 5), 2));
}

}  // namespace
}  // namespace cementite::test
