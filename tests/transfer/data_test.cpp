// The transfer of cell data and point data, and the integrals that coarsening keeps.

#include "cementite/parallel/runtime/messages.hpp"
#include "support/any.hpp"
#include "transfer/adaptations.hpp"

namespace cementite::test {
namespace {

struct UnitDensity {
  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&) const {
    return 1;
  }
};

struct PointPosition {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell&, const Point& qp) const {
    return qp.position();
  }
};

struct FluxDivergence {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_divergence(u);
  }
};

// No tensor, so it is copied and not fitted.
struct Provenance {
  Vec<3> position;
  std::uint8_t visits;
};

struct PointProvenance {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Provenance operator()(const Cell&, const Point& qp) const {
    return {qp.position(), 7};
  }
};

template <class T>
CellData<T> numbered_cells(const GridBase& grid, const std::function<T(GlobalIndex)>& value) {
  std::vector<T> values(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) values[cell] = value(grid.global_cell(cell));
  return {grid, values};
}

CellData<double> volumes_of(const GridBase& grid) {
  return integrate_by_cell(any_dofs<3>(grid, 0, Family::discontinuous_lagrange), UnitDensity{},
                           any_rule(5));
}

// The values of a piecewise constant field in this part's cells.
CellData<double> as_cell_data(const DofHandlerBase& dofs, const Vector<double>& u) {
  u.update_ghosts();
  const auto all = detail::to_host(dofs.context().space(), u.values());
  std::vector<double> values;
  for (const Index dof : dofs.cell_dofs()) values.push_back(all[dof]);
  return {dofs.grid(), values};
}

TEST(TransferCellData, KeepsTheIntegralOnCurvedAndMixedMeshes) {
  for (const MeshData& mesh : {crooked_box({Shape::tetrahedron, CellGeometry::quadratic}),
                               crooked_box({Shape::hexahedron, CellGeometry::quadratic}),
                               crooked_box(Shape::wedge), hybrid_mesh()}) {
    on_one_and_three([&](const Context& parts) {
      for (const Round& round : random_rounds(GridBase(parts, mesh))) {
        const Dofs before(round.before, {{"u", Family::discontinuous_lagrange, 0}});
        const Dofs after(round.after, before.fields());
        const auto u = random_solution(before);
        const auto data = as_cell_data(before, u), moved = transfer(data, round.after);
        const double integral = dot(data, volumes_of(round.before));
        EXPECT_NEAR(dot(moved, volumes_of(round.after)), integral, 1e-11 * integral);
        EXPECT_LT(
            largest_gap(as_cell_data(after, transfer(before, u, after)).to_host(), moved.to_host()),
            1e-14);
      }
    });
  }
}

TEST(TransferCellData, CopiesOtherTypesAndKeepsEqualValuesExactly) {
  const MeshData mesh = crooked_box(Shape::quadrilateral);
  const auto points = inner_points(mesh);
  const auto tensor_of = [](GlobalIndex k) { return Vec<2, float>{0.1F * k, -0.7F}; };
  const auto byte_of = [](GlobalIndex k) { return static_cast<std::uint8_t>(3 * k); };
  on_one_and_three([&](const Context& parts) {
    const GridBase first(parts, mesh);
    const auto ancestors = Probes(first, points).cells();
    auto numbers = numbered_cells<GlobalIndex>(first, [](GlobalIndex k) { return k; });
    auto tensors = numbered_cells<Vec<2, float>>(first, tensor_of);
    auto bytes = numbered_cells<std::uint8_t>(first, byte_of);
    for (const Round& round : random_rounds(first)) {
      numbers = transfer(numbers, round.after);
      tensors = transfer(tensors, round.after);
      bytes = transfer(bytes, round.after);
      const auto found = Probes(round.after, points).cells();
      const auto number = numbers.to_host();
      const auto tensor = tensors.to_host();
      const auto byte = bytes.to_host();
      for (Index cell = 0; cell < round.after.n_cells(); ++cell) {
        EXPECT_EQ(tensor[cell][0], tensor_of(number[cell])[0]);
        EXPECT_EQ(tensor[cell][1], -0.7F);
        EXPECT_EQ(byte[cell], byte_of(number[cell]));
        for (std::size_t p = 0; p < found.size(); ++p)
          EXPECT_TRUE(found[p] != round.after.global_cell(cell) || number[cell] == ancestors[p]);
      }
    }
    expect_error<InputError>([&] { static_cast<void>(transfer(numbers, first)); },
                             {"cell data", "one call of adapt"});
  });
}

TEST(TransferSolution, KeepsTheDivergenceOfAFaceFieldInMergedCells) {
  const MeshData mesh = crooked_box(Shape::tetrahedron);
  on_one_and_three([&](const Context& parts) {
    const auto rounds = random_rounds(GridBase(parts, mesh));
    for (const Round& round : {rounds[3], rounds[4]}) {
      for (int order = 1; order <= 3; ++order) {
        const Field field{"q", AnyRaviartThomas{order}};
        const DofHandler before(Grid<AnyCell<3>>(round.before), field);
        const DofHandler after(Grid<AnyCell<3>>(round.after), field);
        const auto u = random_solution(before), v = transfer(before, u, after);
        const auto divergence = average_by_cell(before, FluxDivergence{u.view()});
        EXPECT_LT(largest_gap(transfer(divergence, round.after).to_host(),
                              average_by_cell(after, FluxDivergence{v.view()}).to_host()),
                  1e-11 * maximum(divergence))
            << "order " << order;
      }
    }
  });
}

// The moments inside a cell matter here too, unlike for the mean divergence.
TEST(TransferSolution, KeepsAGradientFreeOfCurlInMergedCells) {
  for (const Shape shape : {Shape::triangle, Shape::tetrahedron, Shape::hexahedron}) {
    const MeshData mesh = crooked_box(shape);
    const GridBase first(context(), mesh);
    const GridBase fine = adapt(first, CellData<Mark>(first, Mark::refine));
    const GridBase coarse = adapt(fine, CellData<Mark>(fine, Mark::coarsen));
    ASSERT_LT(coarse.n_cells(), fine.n_cells());
    const Probes probes(coarse, inner_points(mesh));
    for (int order = 1; order <= (shape == Shape::hexahedron ? 2 : 3); ++order) {
      const Dofs potentials(fine, {{"u", Family::lagrange, order}});
      const Dofs before(fine, {{"e", Family::nedelec, order}}), after(coarse, before.fields());
      const auto gradient = discrete_gradient(before, potentials) * random_solution(potentials);
      const auto moved = transfer(before, gradient, after);
      const auto curls = probes.curls(after, moved);
      EXPECT_GT(norm(moved), 1);
      EXPECT_LT(largest_gap(curls, std::vector<double>(curls.size())), 1e-9)
          << name(shape) << " of order " << order;
    }
  }
}

using AnyCells = Assembler<AnyDofs<3, 1>, CustomQuadrature>;

AnyCells cells_with_rule(const GridBase& grid, int order) {
  return {any_dofs<3>(grid, 1), any_rule(order)};
}

template <class Value, class Integrand>
PointData<Value> filled_points(const AnyCells& cells, const Integrand& integrand) {
  PointData<Value> data(cells);
  data.fill(cells.dof_handler(), integrand);
  return data;
}

// The position is a polynomial of the geometry's degree in the reference coordinates.
TEST(TransferPointData, ReproducesThePolynomialsThatTheRuleHolds) {
  const std::pair<MeshData, int> cases[] = {
      {crooked_box(Shape::hexahedron), 2},
      {crooked_box({Shape::hexahedron, CellGeometry::quadratic}), 3},
      {crooked_box(Shape::tetrahedron), 2},
      {crooked_box({Shape::tetrahedron, CellGeometry::quadratic}), 4},
      {hybrid_mesh(), 5}};
  for (const auto& one : cases) {
    on_one_and_three([&](const Context& parts) {
      for (const Round& round : random_rounds(GridBase(parts, one.first))) {
        const auto data =
            filled_points<Vec<3>>(cells_with_rule(round.before, one.second), PointPosition{});
        for (const int order : {one.second, 2}) {
          const auto cells = cells_with_rule(round.after, order);
          EXPECT_LT(
              largest_gap(detail::flatten(transfer(data, cells).to_host()),
                          detail::flatten(filled_points<Vec<3>>(cells, PointPosition{}).to_host())),
              1e-11)
              << name(one.first.kind(0));
        }
      }
    });
  }
}

// On cubes, distances in the reference cell are proportional to those in space.
TEST(TransferPointData, CopiesStructsFromTheNearestPoint) {
  on_one_and_three([&](const Context& parts) {
    for (const Round& round : random_rounds(generate_grid(parts, Shape::hexahedron, {2}))) {
      const auto data =
          filled_points<Provenance>(cells_with_rule(round.before, 2), PointProvenance{});
      const auto cells = cells_with_rule(round.after, 2);
      const auto here = filled_points<Provenance>(cells, PointProvenance{}).to_host();
      const auto moved = transfer(data, cells).to_host();
      const auto sources = detail::gather_to_all(parts.communicator(), data.to_host());
      for (std::size_t k = 0; k < moved.size(); ++k) {
        double least = 1e9;
        for (std::size_t j = 0; j < sources.size(); ++j) {
          // The first and the last Gauss point of a cube give its centre and its size.
          const Vec<3> low = sources[j / 8 * 8].position, high = sources[j / 8 * 8 + 7].position;
          const Vec<3> offset = here[k].position - (low + high) / 2;
          const double reach =
              std::max({std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])});
          if (reach > norm(high - low) / 2) continue;
          least = std::min(least, norm(sources[j].position - here[k].position));
        }
        EXPECT_EQ(moved[k].visits, 7);
        EXPECT_NEAR(norm(moved[k].position - here[k].position), least, 1e-13);
      }
    }
  });
}

TEST(TransferPointData, KeepsUnchangedCellsExactlyAndRefusesFacets) {
  const GridBase grid(context(), crooked_box({Shape::tetrahedron, CellGeometry::quadratic}));
  const GridBase same = adapt(grid, CellData<Mark>(grid, Mark::keep));
  const auto data = filled_points<Vec<3>>(cells_with_rule(grid, 3), PointPosition{});
  EXPECT_EQ(detail::flatten(transfer(data, cells_with_rule(same, 3)).to_host()),
            detail::flatten(data.to_host()));

  const FacetAssembler facets(any_dofs<3>(generate_grid(context(), Shape::hexahedron, {1}), 1),
                              "top");
  expect_error<InputError>([&] { static_cast<void>(transfer(PointData<double>(facets), facets)); },
                           {"on facets cannot be transferred"});
}

}  // namespace
}  // namespace cementite::test
