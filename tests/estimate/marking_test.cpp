// Bulk marking against a sort on the host.

#include <algorithm>
#include <numeric>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

/// The marks as letters, for values by global cell.
std::string bulk_marks(const std::vector<double>& values, double refine, double coarsen = 0,
                       const Context& parts = context()) {
  const GridBase grid = generate_grid(parts, Shape::line, {static_cast<Index>(values.size())});
  std::vector<double> own(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) own[cell] = values[grid.global_cell(cell)];
  const auto marks = mark_bulk(CellData<double>(grid, own), refine, coarsen).to_host();
  std::string letters(values.size(), '?');
  for (Index cell = 0; cell < grid.n_cells(); ++cell)
    letters[grid.global_cell(cell)] = ".rc"[static_cast<int>(marks[cell])];
  return letters;
}

std::vector<double> random_indicators() {
  std::mt19937 random(7);
  std::vector<double> values(500);
  for (double& value : values) value = std::exp(std::uniform_real_distribution(-20.0, 0.0)(random));
  return values;
}

TEST(Marking, TakesTheFewestAndTheMostCells) {
  const std::vector<double> values = random_indicators();
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (const double fraction : {0.1, 0.5, 0.9}) {
    std::string expected;
    for (const double value : values) {
      double above = 0, up_to = 0;
      for (const double other : values) (other > value ? above : up_to) += other;
      expected += above < fraction * total ? 'r' : up_to <= 1e-4 * fraction * total ? 'c' : '.';
    }
    EXPECT_EQ(bulk_marks(values, fraction, 1e-4 * fraction), expected);
  }
}

TEST(Marking, GivesTiesOneMark) {
  EXPECT_EQ(bulk_marks({1, 4, 4 - 1e-12, 4 + 1e-12, 1}, 0.1), ".rrr.");
  EXPECT_EQ(bulk_marks({1, 8, 1}, 0.1, 0.15), ".r.");
  EXPECT_EQ(bulk_marks({1, 8, 1}, 0.1, 0.2), "crc");
  EXPECT_EQ(bulk_marks({0.1, 0.3, 0.2}, 0.5), ".r.");
}

TEST(Marking, Extremes) {
  EXPECT_EQ(bulk_marks({0, -0.0, 0}, 0.5, 0.1), "rrr");
  EXPECT_EQ(bulk_marks({0, 0, 0}, 0, 0.1), "ccc");
  EXPECT_EQ(bulk_marks({0, 1, 2}, 1), "rrr");
  EXPECT_EQ(bulk_marks({0, 1, 2}, 0), "...");
  EXPECT_EQ(bulk_marks({0, 1, 2}, 0.5, 1), "ccr");
  EXPECT_EQ(bulk_marks({1e308, 1.5e308, 1.7e308}, 0.5), ".rr");
  EXPECT_EQ(bulk_marks({1e-300, 3e-300, 1e-300}, 0.5), ".r.");
}

TEST(Marking, RefusesBadInput) {
  for (const double bad : {-1.0, std::nan(""), HUGE_VAL}) {
    expect_error<InputError>([&] { bulk_marks({1, bad, 1}, 0.5); }, {"cell 1", "not negative"});
    expect_error<InputError>([&] { bulk_marks({1}, bad); }, {"from 0 to 1"});
    expect_error<InputError>([&] { bulk_marks({1}, 0.5, bad); }, {"from 0 to 1"});
  }
}

TEST(MarkingOnParts, AsOnOnePart) {
  std::vector<double> values = random_indicators();
  const std::string whole = bulk_marks(values, 0.5, 0.01);
  on_parts(3, [&](const Context& parts) {
    const std::string own = bulk_marks(values, 0.5, 0.01, parts);
    for (std::size_t k = 0; k < own.size(); ++k) EXPECT_TRUE(own[k] == '?' || own[k] == whole[k]);
  });
  values.back() = -1;
  on_parts(3, [&](const Context& parts) {
    expect_error<InputError>([&] { bulk_marks(values, 0.5, 0, parts); }, {"not negative"});
  });
}

}  // namespace
}  // namespace cementite::test
