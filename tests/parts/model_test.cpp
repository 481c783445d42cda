// Sets, cells, projections, checkpoints and series mean what a driver expects, on any parts.

#include "cementite/fem/post/cell_values.hpp"
#include "cementite/fem/post/nodal_values.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

using Plane = Grid<AnyCell<2>>;
using PlaneDofs = DofHandler<Plane, AnyInterpolation<1>>;

Plane square(const Context& parts, Shape shape, Index n) {
  return Plane(generate_grid(parts, shape, {n}, {0}, {1}));
}

PlaneDofs dofs_on(const Plane& grid, int order = 1) {
  return PlaneDofs(grid, {"u", {Family::lagrange, order}});
}

TEST(NodeSets, StandForTheEdgesAndFacetsThatTheyCover) {
  on_each_split([](const Context& parts) {
    Grid<AnyCell<3>> grid(generate_grid(parts, Shape::tetrahedron, {3}, {0}, {1}));
    const std::map<std::string, Grid<AnyCell<3>>::Predicate> sets = {
        {"wall", [](const Vec<3>& x) { return x[0] == 0; }},
        {"cut", [](const Vec<3>& x) { return std::abs(x[0] - 1.0 / 3) < 1e-9; }},
        {"edge", [](const Vec<3>& x) { return x[0] + x[1] == 0; }},
        {"skin",
         [](const Vec<3>& x) {
           return x[0] * x[1] * x[2] * (1 - x[0]) * (1 - x[1]) * (1 - x[2]) == 0;
         }},
        {"half", [](const Vec<3>& x) { return x[0] < 0.7; }}};
    for (const auto& [name, inside] : sets) grid.add_node_set(name, inside);
    const ScalarDofs dofs = any_dofs<3>(grid, 3);  // on a lattice of 10 points a side
    for (const auto& [name, count] : {std::pair("wall", 100),
                                      {"cut", 100},
                                      {"edge", 10},
                                      {"skin", 1000 - 512},
                                      {"half", 700}}) {
      EXPECT_EQ(set_dofs(dofs, "u", name).size(), count) << name;
    }
    for (const auto& [name, count] : {std::pair("wall", 18), {"cut", 18}, {"skin", 108}}) {
      EXPECT_EQ(grid.count(named_facets(grid, name)), count) << name;
    }
    expect_error<InputError>([&] { named_facets(grid, "edge"); }, {"'edge' covers no facet"});
    expect_error<InputError>([&] { named_facets(grid, "half"); }, {"'half' fills cells"});
    EXPECT_EQ(find_named_facets(grid, "cut"), named_facets(grid, "cut"));
    for (const char* name : {"edge", "half", "unknown"})
      EXPECT_FALSE(find_named_facets(grid, name));
  });
}

TEST(NodeSets, InAWallOfOneCell) {
  on_parts(3, [](const Context& parts) {
    Plane grid(generate_grid(parts, Shape::quadrilateral, {4, 1}, {0}, {4, 1}));
    grid.add_node_set("ribs", [](const Vec<2>& x) { return x[0] == 0 || x[0] == 2; });
    grid.add_node_set("pad", [](const Vec<2>& x) { return x[0] <= 2; });
    EXPECT_EQ(grid.count(named_facets(grid, "ribs")), 2);
    EXPECT_EQ(set_dofs(dofs_on(grid, 2), "u", "ribs").size(), 6);
    EXPECT_EQ(set_dofs(dofs_on(grid, 1), "u", "pad").size(), 6);
    expect_error<InputError>([&] { set_dofs(dofs_on(grid, 2), "u", "pad"); }, {"one cell thick"});
  });
}

TEST(NodeSets, AConditionOnAnEmptyOneIsAnError) {
  on_parts(3, [](const Context& parts) {
    Plane grid = square(parts, Shape::quadrilateral, 3);
    grid.add_facet_set("hot", [](const Vec<2>& x) { return x[0] == 0.3; });
    grid.add_node_set("pin", [](const Vec<2>& x) { return x[0] == 0.3; });
    ConstraintHandler constraints(dofs_on(grid));
    for (const char* set : {"hot", "pin"}) {
      expect_error<InputError>(
          [&] {
            constraints.add(Dirichlet{"u", {"left", set}, 1.0});
          },
          {set, "empty"});
      expect_error<InputError>([&] { named_facets(grid, set); }, {set});
    }
  });
}

TEST(MadeGrids, TangledCellsAreRefused) {
  on_parts(2, [](const Context& parts) {
    const MeshData dart{{Shape::quadrilateral}, {0, 0, 1, 0, 0.4, 0.4, 0, 1}, {0, 1, 2, 3}};
    expect_error<InputError>([&] { GridBase(parts, dart); }, {"cell 0 is tangled"});
    Plane grid = square(parts, Shape::quadrilateral, 2);
    const auto before = grid.to_host().coordinates;
    const auto dent = [](const Vec<2>& x) { return x[0] + x[1] == 2 ? Vec<2>{0.7, 0.7} : x; };
    expect_error<InputError>([&] { grid.transform_coordinates(dent); }, {"cell 3 is tangled"});
    EXPECT_EQ(grid.to_host().coordinates, before);
  });
}

struct LayeredFlux {
  CellDataView<const double> k;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    return k[cell.id()] * (1 + qp.position()[0]);
  }
};

// Its components differ by many orders of magnitude, and the first peaks at (0.25, 0.5).
struct Dome {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell&, const Point& qp) const {
    const Vec<2> x = qp.position() - Vec<2>{0.25, 0.5};
    return {1e12 * (1 - dot(x, x)), 0, 1e-12 * (2 + x[0] * x[1])};
  }
};

struct ComponentOf {
  int component;

  KOKKOS_FUNCTION double operator()(const Vec<3>& value) const { return value[component]; }
};

struct Twice {
  KOKKOS_FUNCTION Vec<2> operator()(double value) const { return {value, 2 * value}; }
};

TEST(Projections, ResolveEachComponentAndMapTheirNodes) {
  on_each_split([](const Context& parts) {
    const Plane grid = square(parts, Shape::triangle, 4);
    const auto dome = L2Projector(grid, Lagrange<2>{}).project(dofs_on(grid), Dome{});
    const Projected<double> large = map_nodes(dome, ComponentOf{0});
    const NodalMaximum top = nodal_maximum(large);
    EXPECT_NEAR(top.value, 1e12, 1e2);
    EXPECT_EQ(top.position, (std::vector{0.25, 0.5}));
    const NodalMaximum corner = nodal_maximum(map_nodes(dome, ComponentOf{2}));
    EXPECT_NEAR(corner.value, 2.375e-12, 1e-22);
    EXPECT_EQ(corner.position, (std::vector{1.0, 1.0}));
    EXPECT_EQ(norm(map_nodes(dome, ComponentOf{1}).values), 0);

    // Between the nodes, the values come from ghosts too.
    const Probes probes(grid, std::vector<Vec<2>>{{0.45, 0.6}, {0.85, 0.1}});
    const std::vector<Vec<2>> found = probes.values(map_nodes(large, Twice{}));
    EXPECT_NEAR(found[0][1], 2e12 * 0.95, 1e3);
    EXPECT_NEAR(found[1][0], 1e12 * 0.48, 1e3);
    expect_error<InputError>(
        [&] {
          (void)nodal_maximum({dome.dofs, dome.values});
        },
        {"3 components"});
  });
}

struct Excess {
  CellDataView<const double> k;

  KOKKOS_FUNCTION double operator()(Index cell) const { return k[cell] - 1; }
};

TEST(CellValues, AreComputedAndReducedOverAllParts) {
  on_each_split([](const Context& parts) {
    Plane grid = square(parts, Shape::quadrilateral, 4);
    grid.add_cell_set("corner", [](const Vec<2>& x) { return x[0] + x[1] > 1.49; });
    CellData<double> k(grid, 3);
    k.set("corner", 8);
    const CellData<double> excess = map_cells(grid, Excess{k.view()});
    EXPECT_EQ(minimum(excess), 2);
    EXPECT_EQ(maximum(excess), 7);
    const CellData<double> means = average_by_cell(dofs_on(grid), LayeredFlux{excess.view()});
    EXPECT_NEAR(minimum(means), 2 * 1.125, 1e-13);
    EXPECT_NEAR(maximum(means), 7 * 1.875, 1e-13);
    const Plane other = square(parts, Shape::quadrilateral, 5);
    expect_error<InputError>([&] { (void)map_cells(other, Excess{k.view()}); }, {"another grid"});
  });
}

TEST(Projections, KeepTheJumpBetweenMaterials) {
  on_each_split([](const Context& parts) {
    Plane grid = square(parts, Shape::triangle, 4);
    grid.add_cell_set("steel", [](const Vec<2>& x) { return x[1] < 0.51; });
    CellData<double> k(grid, 1e-4);
    k.set("steel", 1);
    const L2Projector projector(k, Lagrange<2>{});
    const Probes probes(grid, std::vector<Vec<2>>{{0.3, 0.499}, {0.3, 0.501}});
    for (const double stretch : {1.0, 2.0}) {
      grid.transform_coordinates([&](const Vec<2>& x) { return Vec<2>{x[0] * stretch, x[1]}; });
      const auto flux = projector.project(dofs_on(grid), LayeredFlux{k.view()});
      EXPECT_EQ(flux.dofs.ndofs(), 90);
      const std::vector<double> found = probes.values(flux);
      EXPECT_NEAR(found[0], 1 + 0.3 * stretch, 1e-9);
      EXPECT_NEAR(found[1], 1e-4 * (1 + 0.3 * stretch), 1e-11);
    }
  });
}

void save(const PlaneDofs& dofs, double time, const std::filesystem::path& path) {
  Checkpoint checkpoint(dofs.context());
  checkpoint.add("u", dofs, allocate_vector(dofs));
  checkpoint.add("time", time);
  checkpoint.write(path);
}

TEST(Checkpoints, RefuseOtherCoordinatesOrNumbering) {
  on_parts(3, [](const Context& parts) {
    const SharedFolder folder(parts);
    save(dofs_on(square(parts, Shape::quadrilateral, 4)), 0, folder / "a");
    const auto read_onto = [&](const Plane::Predicate& moves, const Vec<2>& shift,
                               const RestartOptions& options = {}) {
      Plane grid = square(parts, Shape::quadrilateral, 4);
      grid.transform_coordinates([&](const Vec<2>& x) { return moves(x) ? x + shift : x; });
      const PlaneDofs dofs = dofs_on(grid);
      auto u = allocate_vector(dofs);
      Restart(parts, folder / "a", options).read("u", dofs, u);
    };
    const auto centre = [](const Vec<2>& x) { return x[0] == 0.5 && x[1] == 0.5; };
    read_onto(centre, {1e-15, 0});
    expect_error<InputError>([&] { read_onto(centre, {1e-8, 0}); }, {"other coordinates"});
    read_onto(centre, {0.1, 0}, {.moved_nodes = true});

    // Half a turn maps the square onto itself, with its cells in the opposite order.
    Plane turned = square(parts, Shape::quadrilateral, 4);
    turned.transform_coordinates([](const Vec<2>& x) { return Vec<2>{1 - x[0], 1 - x[1]}; });
    const PlaneDofs dofs = dofs_on(turned);
    auto u = allocate_vector(dofs);
    expect_error<InputError>([&] { Restart(parts, folder / "a").read("u", dofs, u); },
                             {"numbering"});
  });
}

TEST(Series, ContinueAfterARestart) {
  on_parts(2, [](const Context& parts) {
    const SharedFolder folder(parts);
    const PlaneDofs dofs = dofs_on(square(parts, Shape::quadrilateral, 2));
    auto u = allocate_vector(dofs);
    const auto write_steps = [&](int first, int last) {
      VtuSeries series(folder / "heat");
      for (int time = first; time <= last; ++time) {
        u.fill(time + 0.1 * first);
        EXPECT_EQ(series.write(time, dofs, u).stem(), "heat_000" + std::to_string(time));
      }
      const std::string list = file_text(folder / "heat.pvd");
      EXPECT_EQ(std::ranges::count(list, '\n'), last + 6) << list;
      EXPECT_TRUE(list.ends_with("</VTKFile>\n"));
      save(dofs, 2, folder / "a");  // it also keeps the parts in step
    };
    write_steps(0, 3);
    const std::string kept = file_text(folder / "heat_0002_parts/0.vtu");
    write_steps(4, 5);
    write_steps(static_cast<int>(Restart(parts, folder / "a").number("time")) + 1, 4);
    EXPECT_EQ(file_text(folder / "heat_0002_parts/0.vtu"), kept);
    EXPECT_TRUE(std::filesystem::exists(folder / "heat_0005.pvtu"));
  });
}

}  // namespace
}  // namespace cementite::test
