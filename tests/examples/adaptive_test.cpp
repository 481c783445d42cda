// The examples that adapt their meshes.

#include <cmath>

#include "examples/example_run.hpp"

namespace cementite::test {
namespace {

Figures adaptive_run(const std::string& name, const std::vector<std::string>& arguments,
                     const std::string& output) {
  const ScratchFolder folder;
  const Outcome outcome = run_example(name, arguments, folder);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(std::filesystem::exists(folder.path() / output));
  Figures found;
  for (const auto& line : split(outcome.out, '\n'))
    found[split(line, ' ').at(0)] = std::stod(split(line, ' ').at(2));
  return found;
}

// The values of name0, name1 and so on.
std::vector<double> by_cycle(const Figures& found, const std::string& name) {
  std::vector<double> values;
  while (found.contains(name + std::to_string(values.size())))
    values.push_back(found.at(name + std::to_string(values.size())));
  return values;
}

TEST(LShape, ReachesTheRateOfASmoothSolution) {
  for (const auto& arguments : {std::vector<std::string>{}, {"squares"}}) {
    const Figures found = adaptive_run("l_shape", arguments, "l_shape.vtu");
    const auto dofs = by_cycle(found, "ndofs"), errors = by_cycle(found, "error");
    const auto estimates = by_cycle(found, "estimate");
    std::size_t first = 0;
    while (dofs.at(first) < 1000) ++first;
    const double slope =
        std::log(errors.back() / errors[first]) / std::log(dofs.back() / dofs[first]);
    EXPECT_LT(slope, -0.95);
    EXPECT_LT(errors.back(), 6.5 / dofs.back());
    for (std::size_t k = first; k < dofs.size(); ++k)
      EXPECT_LT(std::abs(std::log2(estimates[k] / errors[k])), 1) << "cycle " << k;
  }
}

// Roark's fit for a thin bar whose notches take the share s of its width. In the middle of a
// thick bar the stress is a few percent higher.
TEST(NotchedBar, HasRoarksStressConcentration) {
  const Figures found = adaptive_run("notched_bar", {}, "notched_bar.vtu");
  constexpr double s = 0.25, thin = 3.065 - 3.370 * s + 0.647 * s * s + 0.659 * s * s * s;
  EXPECT_NEAR(found.at("concentration") / thin, 1.02, 0.015);
  EXPECT_GE(by_cycle(found, "ndofs").size(), 4U);
}

TEST(MovingSource, KeepsItsHeatOnAMeshThatStopsGrowing) {
  const Figures found = adaptive_run("moving_source", {}, "moving_source_0009.vtu");
  EXPECT_NEAR(found.at("heat_stored") / found.at("heat_supplied"), 1, 0.01);
  EXPECT_GT(found.at("cells50"), 1.2 * 32 * 32);
  EXPECT_LT(found.at("cells100"), 1.3 * found.at("cells50"));
}

}  // namespace
}  // namespace cementite::test
