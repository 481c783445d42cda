// A time series whose mesh is adapted between the steps, as VTK reads it.

#include "io/output_checks.hpp"
#include "transfer/adaptations.hpp"

namespace cementite::test {
namespace {

// The second run restarts from the grid of step 1, and repeats the steps after it with other
// meshes.
void expect_series_follows(const std::string& file) {
  const ScratchFolder probe;
  const GridBase line = generate_grid(context(), Shape::line, {1});
  if (!read_with_vtk(write_vtu(probe.path() / (file.ends_with("hdf") ? file : "probe"), line)))
    GTEST_SKIP() << "needs the VTK that scripts/test installs";

  on_one_and_three([&](const Context& parts) {
    const SharedFolder folder(parts);
    const auto rounds = random_rounds(generate_grid(parts, Shape::quadrilateral, {4}));
    std::vector<GlobalIndex> sizes;
    const auto write_steps = [&](const std::vector<int>& numbers) {
      VtuSeries series(folder / file);
      for (const int number : numbers) {
        const Dofs dofs(rounds[number].after, {{"u", Family::lagrange, 2}});
        auto u = allocate_vector(dofs);
        interpolate(
            dofs, "u", [](const Vec<2>& x) { return polynomial(x.components, 2, 2, 0); }, u);
        VtuFile step(dofs);
        step.add_solution(u);
        step.add_cell_data("level", refinement_levels(dofs.grid()));
        series.write_in_background(static_cast<double>(sizes.size()), step);
        sizes.push_back(dofs.grid().n_global_cells());
      }
      series.wait();
    };
    write_steps({0, 1, 4, 0});
    sizes.resize(2);
    detail::has_restarted(parts) = true;
    write_steps({2, 3, 3});
    detail::has_restarted(parts) = false;

    folder.on_first([&] {
      const auto steps = read_all_with_vtk({folder / file}).value_or(std::vector<VtkRows>{});
      ASSERT_EQ(steps.size(), sizes.size());
      const Dofs like(line, {{"u", Family::lagrange, 2}});
      for (std::size_t k = 0; k < steps.size(); ++k) {
        EXPECT_EQ(std::ssize(steps[k].at("types")), sizes[k]);
        EXPECT_EQ(std::ssize(steps[k].at("cell level")), sizes[k]);
        EXPECT_NEAR(total_measure(steps[k]), 4, 1e-10);
        expect_polynomials(steps[k], like, 1e-11);
      }
    });
  });
}

TEST(AdaptedSeries, PvdFollowsTheMeshAcrossARestart) { expect_series_follows("steps.pvd"); }

TEST(AdaptedSeries, VtkhdfFollowsTheMeshAcrossARestart) {
  if (!has_hdf5()) GTEST_SKIP() << "needs libhdf5-dev";
  expect_series_follows("steps.vtkhdf");
}

}  // namespace
}  // namespace cementite::test
