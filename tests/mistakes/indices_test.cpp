// What a debug build says to an index that is out of range.

// As in a debug driver, whatever the library is. Through nvcc, -UNDEBUG would lose to -DNDEBUG.
#undef NDEBUG

#include "cementite/core/symmetric_tensor.hpp"
#include "cementite/fem/assembly/cells_view.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "support/test.hpp"

namespace cementite::test {

struct OneCellTooFar {
  CellDataView<const double> k;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (auto i : cell.test_functions()) fe(i) += k[cell.id() + 1];
  }
};

TEST(IndicesDeathTest, AreCheckedWhereverARoutineGivesThem) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto grid = generate_grid<Line>(context(), {3});
  const DofHandler dofs(grid, Field{"u", Lagrange<1>{}});
  auto f = allocate_vector(dofs);
  const CellData<double> k(grid);
  const int three = static_cast<int>(grid.n_global_cells());  // which the compiler cannot see
  EXPECT_DEATH(identity<3>()[0][three], "index 3 is outside a Vec or Tensor, whose size is 3");
  EXPECT_DEATH(SymmetricTensor<3>{}(three, 0), "outside a SymmetricTensor");
  EXPECT_DEATH(f.view()[-1], "index -1 is outside a Vector, whose size is 4");
  EXPECT_DEATH((detail::WholeElementMatrix<double, 3>{}(0, three)), "outside Ke");
  // A GPU prints on stdout.
  EXPECT_DEATH(Assembler(dofs).assemble(OneCellTooFar{k.view()}, f),
               on_gpu ? "" : "index 3 is outside a CellData");
}

}  // namespace cementite::test
