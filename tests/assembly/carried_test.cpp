// Each habit as a routine of its own, so that a GPU's compiler has to tell what it carries.

#include "assembly/differential.hpp"
#include "cementite/parallel/device_table.hpp"

namespace cementite::test {
namespace {

template <Habit H, Dependence D>
struct Case {
  using Routine = Habitual<Fixed<H>>;
  static constexpr Dependence dependence = D;
};

template <class>
class Carried : public testing::Test {};

using Cases = testing::Types<
    Case<Habit::plain, Dependence::none>, Case<Habit::row_sums, Dependence::vector>,
    Case<Habit::last_value, Dependence::vector>, Case<Habit::stored_sum, Dependence::vector>,
    Case<Habit::wrong_loop, Dependence::vector>, Case<Habit::length, Dependence::matrix>,
    Case<Habit::b_bar, Dependence::matrix>, Case<Habit::maximum, Dependence::matrix>,
    Case<Habit::count, Dependence::matrix>, Case<Habit::threshold, Dependence::matrix>,
    Case<Habit::diagonal, Dependence::matrix>, Case<Habit::early_exit, Dependence::matrix>>;
TYPED_TEST_SUITE(Carried, Cases, );

TYPED_TEST(Carried, IsFoundByTheCompiler) {
  if (!on_gpu) GTEST_SKIP() << "only a GPU's compiler is asked";
  using E = detail::TabulatedElement<3, double, detail::Domain::cells, detail::FieldType<1>>;
  const Assembler cells(any_dofs<3>(bent_box(Shape::hexahedron, 1), 2));
  const auto& plan = *detail::AssemblerAccess::plans(cells)[0];
  EXPECT_EQ((detail::dependence_of<E, typename TypeParam::Routine, detail::Output::both>(plan)),
            TypeParam::dependence);
}

TYPED_TEST(Carried, InOneCellFromTheTenthCallOnIsThatOfAWholeCell) {
  const auto dh = any_dofs<3>(bent_box(Shape::hexahedron, on_gpu ? 24 : 3), 2);
  const Assembler cells(dh);
  assume_on_host(cells, TypeParam::dependence);
  typename TypeParam::Routine routine{{}, 17, 0};
  for (int call = 1; call < 10; ++call) assembled<true>(cells, routine);
  routine.size = 1;
  const Assembled expected = on_whole_cells<3, 1>(dh, routine);
  expect_same(assembled<true>(cells, routine), expected);
  expect_same(assembled<true>(cells, routine, false), expected);
}

TEST(RowSums, AddUpToTheVolume) {
  const Assembler cells(any_dofs<3>(generate_grid(context(), Shape::hexahedron, {4}), 2));
  assume_on_host(cells, Dependence::vector);
  double total = 0;
  for (const double x : assembled<true>(cells, Habitual<Fixed<Habit::row_sums>>{}).vector)
    total += x;
  EXPECT_NEAR(total, 2 * 8, 1e-12);  // the load is as much again
}

template <class Counts, bool Writes = true>
struct Counting {
  static constexpr bool symmetric = true;

  Counts steps;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        if (Writes && qp.index() == 0) ++steps[cell.id()];
        const double factor = Writes ? 1 : 1 + steps[cell.id()];
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += factor * qp.shape_value(i) * qp.shape_value(j) * qp.dV();
        }
      }
    }
  }
};

TEST(ARoutineThatWrites, RunsOnceOnEachWholeCell) {
  const auto check = [](const auto& dh) {
    for (const Strategy strategy : {Strategy::patches, Strategy::colored, Strategy::atomic}) {
      CellData<int> steps(dh.grid(), 0);
      auto K = allocate_matrix(dh);
      const Assembler cells(dh, strategy);
      detail::AssemblerAccess::plans(cells)[0]->chosen_buffer_limit = 200000;
      detail::AssemblerAccess::run<detail::Output::matrix, true>(
          cells, Counting<CellDataView<int>>{steps.view()}, &K,
          static_cast<Vector<double>*>(nullptr), true);
      EXPECT_EQ(steps.to_host(), std::vector<int>(dh.grid().n_cells(), dh.ndofs_per_cell()));
      auto ones = allocate_vector(dh);
      ones.fill(1);
      EXPECT_NEAR(sum(product(K, ones)), 8, 1e-12);
    }
  };
  const auto grid = generate_grid<Hexahedron>(context(), {9, 9, 9});
  check(DofHandler(grid, Field{"u", Lagrange<1>{}}));
  check(any_dofs<3>(grid, 2));
}

TEST(ARoutineThatWrites, IsToldFromOneThatReadsByTheCompiler) {
  if (!on_gpu) GTEST_SKIP() << "only a GPU's compiler is asked";
  using E = detail::TabulatedElement<3, double, detail::Domain::cells, detail::FieldType<1>>;
  constexpr auto output = detail::Output::matrix;
  const auto dh = any_dofs<3>(generate_grid(context(), Shape::hexahedron, {3}), 2);
  const Assembler cells(dh);
  const auto& plan = *detail::AssemblerAccess::plans(cells)[0];
  CellData<int> steps(dh.grid(), 0);
  const DeviceArray<int> own("steps", 27);
  using Own = DeviceArray<int>;
  EXPECT_FALSE(
      (detail::may_write<E, output>(plan, Counting<CellDataView<int>, false>{steps.view()})));
  EXPECT_FALSE((detail::may_write<E, output>(plan, Counting<Own, false>{own})));
  auto K = allocate_matrix(dh);
  cells.assemble(Counting<Own>{own}, K);
  EXPECT_EQ(detail::to_host(context().space(), own), std::vector<int>(27, 27));
}

struct CountsInTable {
  DeviceTable<int*> table;

  KOKKOS_FUNCTION int& operator[](Index cell) const { return table[0][cell]; }
};

TEST(ARoutineThatWrites, MayFindItsPointerInATable) {
  const auto dh = any_dofs<3>(generate_grid(context(), Shape::hexahedron, {3}), 2);
  const DeviceArray<int> own("steps", 27);
  const Counting<CountsInTable> routine{{to_device(context(), std::array{own.data()})}};
  auto K = allocate_matrix(dh);
  detail::AssemblerAccess::run<detail::Output::matrix, true>(
      Assembler(dh), routine, &K, static_cast<Vector<double>*>(nullptr), true);
  EXPECT_EQ(detail::to_host(context().space(), own), std::vector<int>(27, 27));
}

// Half of u^2, times the sum of the shape functions, which is 1.
struct SummingEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point& qp, const Solution& u) const {
    double one = 0;
    for (auto i : cell.test_functions()) one += qp.shape_value(i);
    return one / 2 * u.value() * u.value();
  }
};

TEST(AnEnergy, LoopsOverAllFunctions) {
  const auto check = [](const auto& dh) {
    auto K = allocate_matrix(dh);
    auto r = allocate_vector(dh);
    auto u = allocate_vector(dh);
    u.fill(1);
    detail::AssemblerAccess::run<detail::Output::both, true>(
        Assembler(dh), from_energy(SummingEnergy{}, u), &K, &r, true);
    EXPECT_NEAR(sum(r), 8, 1e-12);
    EXPECT_NEAR(sum(product(K, u)), 8, 1e-12);
  };
  const auto grid = generate_grid<Tetrahedron>(context(), {3, 3, 3});
  check(DofHandler(grid, Field{"u", Lagrange<2>{}}));
  check(any_dofs<3>(grid, 3));
}

}  // namespace
}  // namespace cementite::test
