// Faults that show only at a large size, or only on a device.

#include <sys/mman.h>

#include <cementite.hpp>

#include "support/test.hpp"

namespace cementite::test {
namespace {

TEST(Trap10, SizesThatOverflowAreRefusedBeforeTheyAreAllocated) {
  expect_error<InputError>(
      [] {
        generate_grid<Hexahedron>(context(), {700, 700, 700});
      },
      {"cell-node pairs", "coarser"});
  const auto line = generate_grid<Line>(context(), {80000});
  expect_error<InputError>(
      [&] {
        DofHandler(line, Field{"u", Lagrange<1, 30000>{}});
      },
      {"2400030000 dofs"});
}

// All that a view of point data asks of a quadrature point.
struct LastPoint {
  const Index* id;
  int q;

  [[nodiscard]] KOKKOS_FUNCTION int index() const { return q; }
  KOKKOS_FUNCTION friend LastPoint context_of(const LastPoint& point) { return point; }
};

TEST(Trap10, ViewsIndexPast2To31) {
  constexpr Index last = 256 * 256 * 256 - 1;
  constexpr int width = 27 * 9;
  constexpr GlobalIndex size = 4076863488;
  // Addresses with no memory behind them.
  void* room = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) GTEST_SKIP() << "this process may not reserve 4 GB of addresses";
  auto* first = static_cast<char*>(room);
  const Index cell = last;
  const PointDataView<char> points(first, first, last + 1, width);
  EXPECT_EQ(&points.committed(LastPoint{&cell, width - 1}) - first, size - 1);
  const detail::StoredMatricesView<char> by_record{first, width, 1}, by_entry{first, 1, last + 1};
  EXPECT_EQ(&by_record(last, width - 1) - first, size - 1);
  EXPECT_EQ(&by_entry(last, width - 1) - first, size - 1);
  munmap(room, size);

  // One block of 50000 x 50000 entries.
  const Index offsets[] = {0, 1};
  const Index columns[] = {0};
  EXPECT_EQ((SparsityView{offsets, nullptr, columns, 50000}.find(49999, 49999)), 2499999999);
}

// A user's class, whose member function launches a kernel over copies of all the views.
struct Model {
  GridView grid;
  TopologyView topology;
  CellDataView<const double> density;
  CellsView<detail::ElementOf<DofHandler<Grid<Line>, Lagrange<1>>, Line, DefaultQuadrature, double>>
      cells;
  PointDataView<const double> state;
  MatrixView<const double> K;
  ConstraintView constraints;
  VectorView<double> found;

  void look(const ExecutionSpace& space) const {
    const Model copy = *this;
    Kokkos::parallel_for(
        "look", Kokkos::RangePolicy<>(space, 0, 1), KOKKOS_LAMBDA(int) {
          const auto cell = copy.cells[3];
          copy.found[0] = copy.grid.coordinates[copy.grid.nodes(3)[1]];
          copy.found[1] = copy.topology.neighbor(3, 1).cell;
          copy.found[2] = copy.density[3];
          for (const auto& qp : cell.quadrature_points()) {
            copy.found[3] += copy.state.committed(qp) * qp.dV();
          }
          copy.found[4] = copy.K.values[copy.K.pattern.find(cell_dof(cell, 0), cell_dof(cell, 1))];
          copy.found[5] = copy.constraints.values[0];
          for (const AffineTerm& term : copy.constraints.ties(1)) copy.found[6] += term.weight;
        });
  }
};

TEST(Trap11, EveryViewGoesIntoAKernelByValue) {
  const auto grid = generate_grid<Line>(context(), {6}, Vec<1>{0}, Vec<1>{3});
  const DofHandler dh(grid, DofOrder::first_visit, Field{"u", Lagrange<1>{}});
  const Topology topology(grid);
  const CellData<double> density(grid, {10, 11, 12, 13, 14, 15});
  const PointData<double> state(Assembler{dh}, 3.0);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 7.0});
  ch.add(AffineConstraint{1, {{4, 0.25}, {5, 0.5}}});
  auto K = allocate_matrix(dh, ch);
  K.fill(9);
  auto found = allocate_vector(dh);
  const Model model{grid.view(),  topology.view(),         density.view(), cells_view<Line>(dh),
                    state.view(), std::as_const(K).view(), ch.view(),      found.view()};
  model.look(context().space());
  const std::vector<double> expected{2, 4, 13, 1.5, 9, 7, 0.75};
  const std::vector<double> values = found.to_host();
  for (std::size_t k = 0; k < expected.size(); ++k)
    EXPECT_NEAR(values.at(k), expected[k], 1e-14) << k;
}

}  // namespace
}  // namespace cementite::test
