#include "cementite/fem/assembly/cells_view.hpp"

#include "assembly/compiled_rig.hpp"
#include "cementite/fem/grid/coloring.hpp"
#include "dofs/meshes.hpp"

namespace cementite::test {
namespace {

// A kernel that a user might write.
template <class Cells>
struct AddCells {
  Cells cells;
  const Index* list;
  General form;
  MatrixView<double> K;
  VectorView<double> f;
  Addition addition;

  KOKKOS_FUNCTION void operator()(Index k, int& n_invalid) const {
    const auto cell = cells[list[k]];
    ElementMatrix<typename Cells::Values> Ke;
    ElementVector<typename Cells::Values> fe;
    form(cell, Ke, fe);
    add_cell(cell, Ke, fe, K, f, addition);
    if (!is_valid(cell)) ++n_invalid;
  }
};

TEST(CellsView, LetsAKernelOfOnesOwnAssemble) {
  const MeshData mesh = scrambled(distorted(box(Shape::triangle, {9, 7}), 0.02));
  AnyGrid<2> grid(context(), mesh);
  const DofHandler dh(grid, Field{"u", Lagrange<1, 2>{}}, Field{"p", Lagrange<1>{}});
  const ExecutionSpace& space = context().space();
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  std::vector<double> entries(f.size());
  for (Index dof = 0; dof < f.size(); ++dof) entries[dof] = state_entry(dof);
  const Vector<double> w(dh.map(), entries);
  PointData<Vec<2>> history{Assembler(dh)};

  std::vector<Index> all;
  std::vector<FacetIndex> items;
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    all.push_back(cell);
    items.push_back({cell, 0});
  }
  const auto add = [&](const std::vector<Index>& cells, Addition addition) {
    const auto list = detail::to_device(space, "cells", cells);
    const auto view = cells_view<Triangle>(dh);
    const AddCells<decltype(cells_view<Triangle>(dh))> kernel{
        view, list.data(), {w.view(), history.view()}, K.view(), f.view(), addition};
    int n_invalid = 0;
    Kokkos::parallel_reduce("add cells", Kokkos::RangePolicy<>(space, 0, list.size()), kernel,
                            n_invalid);
    return n_invalid;
  };

  const Elements elements =
      reference_elements({Shape::triangle, {{1, 2}, {1, 1}}}, mesh, dh.cell_dofs(), items);
  const HostCsr<double> pattern = K.to_host();
  const System expected =
      reference_sum(elements, {pattern.offsets, pattern.columns, pattern.values, entries});
  const auto expect_times = [](double factor, const std::vector<double>& wanted,
                               const std::vector<double>& found) {
    for (std::size_t k = 0; k < wanted.size(); ++k)
      ASSERT_NEAR(found.at(k), factor * wanted[k], 1e-11) << k;
  };
  for (const auto& color : create_coloring(grid)) EXPECT_EQ(add(color, Addition::plain), 0);
  expect_times(1, expected.matrix, K.to_host().values);
  expect_times(1, expected.vector, f.to_host());
  EXPECT_EQ(add(all, Addition::atomic), 0);
  expect_times(2, expected.matrix, K.to_host().values);
  expect_times(2, expected.vector, f.to_host());

  grid.transform_coordinates([](const Vec<2>& x) { return Vec<2>{x[1], x[0]}; });
  EXPECT_EQ(add(all, Addition::atomic), grid.n_cells());
  expect_error<InputError>([&] { cells_view<Quadrilateral>(dh); }, {"triangle", "quadrilateral"});
}

}  // namespace
}  // namespace cementite::test
