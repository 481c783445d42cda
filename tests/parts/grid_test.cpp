// What survives the cut: cells, sets, and the numbers of dofs.

#include <numeric>

#include "cementite/parallel/partition/partitioners.hpp"
#include "cementite/parallel/runtime/messages.hpp"
#include "dofs/meshes.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

// Each of the cells weighs in with its global number, so that the parts must number them alike.
Figures describe(const GridBase& grid) {
  const Communicator& ranks = grid.context().communicator();
  const MeshData mesh = grid.to_host();
  double moment = 0;
  auto node = mesh.cells.begin();
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    for (int n = 0; n < n_nodes(mesh.kind(cell)); ++n, ++node) {
      for (int d = 0; d < mesh.dimension(); ++d) {
        const double x = mesh.coordinates[*node * mesh.dimension() + d];
        moment +=
            (2 + std::sin(x * (d + 2) + static_cast<double>(grid.global_cell(cell)))) * (n + 1);
      }
    }
  }
  Figures figures{{"cells", grid.n_global_cells()},
                  {"moment", ranks.sum(moment)},
                  {"skeleton", grid.count(Topology(grid).facet_skeleton())},
                  {"boundary", grid.count(Topology(grid).boundary_facets())}};
  for (const auto& [name, set] : grid.cell_sets())
    figures["cells " + name] = static_cast<double>(grid.count(set));
  for (const auto& [name, set] : grid.facet_sets())
    figures["facets " + name] = static_cast<double>(grid.count(set));
  return figures;
}

TEST(Parts, BoxesAreThoseOfOnePart) {
  for (int shape = 0; shape <= static_cast<int>(Shape::pyramid); ++shape) {
    for (const Index n : {1, 5}) {
      expect_as_on_one_part([&](const Context& parts) {
        return describe(generate_grid(parts, static_cast<Shape>(shape), {n}));
      });
    }
  }
  expect_as_on_one_part([](const Context& parts) {
    return describe(
        generate_grid(parts, {Shape::quadrilateral, CellGeometry::serendipity}, {9, 4}));
  });
}

TEST(Parts, FilesKeepTheirCellsAndSetsThroughRefinement) {
  for (const char* name :
       {"hybrid-o1-v41.msh", "plate-tri3-v41-saveall.msh", "pipe-hex20-v22.msh"}) {
    for (const PartitionOptions& options :
         {PartitionOptions{}, {Partitioner::geometric}, scattered()}) {
      SCOPED_TRACE(name);
      expect_as_on_one_part([&](const Context& parts) {
        const GridBase grid = read_fixture(parts, name, options);
        Figures figures = describe(refine(grid, 1));
        figures["coarse"] = describe(grid).at("moment");
        return figures;
      });
    }
  }
}

TEST(Parts, HoldLittleMoreThanTheirOwnCells) {
  on_parts(7, [](const Context& parts) {
    const double share = 1.0 / parts.communicator().size();
    const GridBase box = generate_grid(parts, Shape::quadrilateral, {200});
    EXPECT_LT(box.n_cells(), 1.2 * share * 200 * 200);
    const GridBase plate = refine(read_fixture(parts, "plate-tri3-v41-saveall.msh"), 4);
    EXPECT_LT(plate.n_cells(), 1.4 * share * 174 * 256);
  });
}

TEST(Partition, BalancesWeightsAndCutsFewFacets) {
  const MeshData mesh = generate_grid(context(), Shape::quadrilateral, {40}).to_host();
  const auto weights = [](const MeshData& whole) {
    std::vector<double> work(whole.n_cells(), 1);
    std::fill_n(work.begin(), 400, 5);
    return work;
  };
  for (const Partitioner method : {Partitioner::geometric, Partitioner::metis}) {
    if (method == Partitioner::metis && !detail::has_metis()) {
      expect_error<InputError>([&] { partition_cells(mesh, 5, {method}); }, {"METIS"});
      continue;
    }
    const std::vector<int> owners = partition_cells(mesh, 5, {method, weights});
    const std::vector<double> work = weights(mesh);
    std::vector<double> loads(5);
    int cut = 0;
    for (Index cell = 0; cell < 1600; ++cell) {
      loads.at(owners[cell]) += work[cell];
      cut += cell % 40 > 0 && owners[cell] != owners[cell - 1] ? 1 : 0;
      cut += cell >= 40 && owners[cell] != owners[cell - 40] ? 1 : 0;
    }
    for (const double load : loads) EXPECT_NEAR(load, 640, 40);
    EXPECT_LT(cut, 160);
  }
}

TEST(Parts, BadMeshesAndOptionsFailOnAll) {
  on_parts(3, [](const Context& parts) {
    expect_error<InputError>([&] { read_fixture(parts, "absent.msh"); }, {"absent.msh"});
    const auto refused = [&](const PartitionOptions& options, const char* word) {
      expect_error<InputError>([&] { read_fixture(parts, "rod-tet4-v41.msh", options); }, {word});
    };
    refused({.weights = [](const MeshData&) { return std::vector<double>(3, 1); }}, "weights");
    refused({.weights = [](const MeshData&) { return std::vector<double>(220, -1); }}, "weight");
    refused({.parts = [](const MeshData&, int n) { return std::vector<int>(220, n); }}, "part");
  });
}

TEST(Parts, GhostsLieWhereTheirOwnersDo) {
  const MeshData mesh = scrambled(generate_grid(context(), Shape::hexahedron, {4, 3, 3}).to_host());
  for (const DofOrder order : {DofOrder::local, DofOrder::first_visit, DofOrder::by_field}) {
    on_each_split([&](const Context& parts) {
      const Grid<AnyCell<3>> grid(parts, mesh, scattered());
      const MixedDofs dofs(grid, order, {"u", {Family::lagrange, 3}},
                           {"p", {Family::discontinuous_lagrange, 1}});
      EXPECT_EQ(dofs.ndofs(), 3 * 13 * 10 * 10 + 8 * 36);
      const std::vector<double> own = dofs.dof_coordinates();
      const auto shared = detail::to_device(parts.space(), "coordinates", own);
      dofs.map()->update_ghosts(shared, 3);
      const std::vector<double> theirs = detail::to_host(parts.space(), shared);
      double worst = 0;
      for (std::size_t k = 0; k < own.size(); ++k)
        worst = std::max(worst, std::abs(own[k] - theirs[k]));
      EXPECT_LT(worst, 1e-14);
    });
  }
}

TEST(Parts, FindDofsByTheirGlobalNumbers) {
  on_each_split([](const Context& parts) {
    const ScalarDofs first = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {4}), 1);
    std::vector<Index> backwards(first.map()->n_owned());
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    const ScalarDofs dofs = first.renumbered(backwards);
    auto u = allocate_vector(dofs);
    interpolate(
        dofs, "u", [](const Vec<3>& x) { return x[0] + 10 * x[1] + 100 * x[2]; }, u);
    EXPECT_EQ(u.at(dof_at(dofs, "u", Vec<3>{0.5, -1, 1})), 90.5);
    EXPECT_NEAR(integral(dofs, "right", u), 4, 1e-12);
    const std::vector<Index> left = set_dofs(dofs, "u", "left");
    EXPECT_EQ(left.size(), 25U);
    EXPECT_TRUE(std::is_sorted(left.begin(), left.end()));
    EXPECT_EQ(resultant(dofs, "u", "left", u)[0], -25);
    expect_error<InputError>([&] { dof_at(dofs, "u", Vec<3>{0.4, 1, 1}); }, {"(0.5, 1, 1)"});
    expect_error<InputError>([&] { (void)u.at(125); }, {"no entry 125"});
  });
}

}  // namespace
}  // namespace cementite::test
