#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "assembly/rig.hpp"
#include "dofs/meshes.hpp"
#include "support/test.hpp"

namespace cementite::test {

void PrintTo(const Case& c, std::ostream* out) { *out << c.name; }

namespace {

using Items = std::vector<FacetIndex>;
using Values = std::vector<double>;

constexpr double poison = std::numeric_limits<double>::quiet_NaN();

std::vector<Case> cases_where(const std::function<bool(const Case&)>& wanted) {
  std::vector<Case> cases;
  for (const auto& list : {patch_cases(), row_cases(), tile_cases()}) {
    std::ranges::copy_if(list, std::back_inserter(cases), wanted);
  }
  return cases;
}

std::vector<Case> cases_named(const std::set<std::string>& names) {
  auto cases = cases_where([&](const Case& c) { return names.contains(c.name); });
  if (cases.size() != names.size()) throw std::logic_error("a case is missing");
  return cases;
}

class Assembly : public testing::TestWithParam<Case> {
 protected:
  void load(const MeshData& data, bool first_visit = false) {
    mesh = data;
    rig = GetParam().make(mesh, first_visit);
    items = physics.on_facets ? std::optional(some_items()) : std::nullopt;
  }

  void load_box(const std::vector<Index>& counts = GetParam().counts, bool first_visit = false) {
    load(scrambled(distorted(box(physics.shape, counts), 0.25 / counts[0])), first_visit);
  }

  [[nodiscard]] Index n_cells() const {
    return static_cast<Index>(mesh.cells.size()) / reference_shape(mesh.kind(0).shape).n_vertices;
  }

  // In descending order. Some cells give two facets, and no cell far to the right gives any.
  [[nodiscard]] Items some_items() const {
    const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
    Items some;
    for (Index cell = n_cells() - 1; cell >= 0; --cell) {
      const std::size_t node = mesh.cells[std::size_t(cell) * shape.n_vertices];
      if (cell % 4 == 1 || mesh.coordinates[node * shape.dim] > 0.3) continue;
      some.push_back({cell, physics.on_facets ? cell % shape.n_facets : 0});
      if (physics.on_facets && cell % 5 == 0) some.push_back({cell, (cell + 1) % shape.n_facets});
    }
    return some;
  }

  [[nodiscard]] Elements elements(int steps = 0) const {
    Items all(n_cells());
    for (Index cell = 0; cell < n_cells(); ++cell) all[cell].cell = cell;
    return reference_elements(physics, mesh, rig->cell_dofs(), items.value_or(all), steps);
  }

  // Calls `check` with a new assembler for each strategy, on the host with both sets of kernels.
  void for_each_way(const std::function<void(const Settings&)>& check) {
    for (const Strategy strategy : {Strategy::patches, Strategy::colored, Strategy::atomic}) {
      for (const bool lanes : {false, true}) {
        if (lanes && !on_host()) continue;
        for (const bool speculative : {false, true}) {
          if (speculative && (strategy != Strategy::patches || (on_host() && !lanes))) continue;
          SCOPED_TRACE(std::string(name(strategy)) + (lanes ? ", lanes" : "") +
                       (speculative ? ", speculative" : ""));
          const Settings settings{strategy, lanes, items, buffer_limit, speculative};
          rig->prepare(settings);
          check(settings);
        }
      }
    }
  }

  // A buffer for fewer cells than meet in a node makes chunks of one node each, which recompute a
  // cell for each of its nodes. The largest elements would take a minute over that.
  void limit_buffer_to_one_in(int n) {
    const GlobalIndex entries = std::ssize(elements().matrices);
    const bool large = entries > GlobalIndex{n_cells()} * 30 * 30;
    buffer_limit = large ? entries * 8 * 3 / 4 : entries * 8 / n;
  }

  System assemble() {
    rig->fill(poison);
    rig->run(true);
    return rig->system();
  }

  // To rounding, relative to the largest entry.
  static void expect_close(const Values& found, const Values& expected, const char* what,
                           double shift = 0) {
    ASSERT_EQ(found.size(), expected.size()) << what;
    double scale = shift;
    for (const double value : expected) scale = std::max(scale, std::abs(value));
    const double tolerance = (GetParam().single ? 1e-5 : 1e-12) * scale;
    for (std::size_t k = 0; k < found.size(); ++k) {
      ASSERT_NEAR(found[k], expected[k] + shift, tolerance) << what << ", entry " << k;
    }
  }

  static void expect_close(const System& found, const System& expected, double shift = 0) {
    if (GetParam().matrix) expect_close(found.matrix, expected.matrix, "K", shift);
    if (GetParam().vector) expect_close(found.vector, expected.vector, "f", shift);
  }

  // assemble() must overwrite all, and add() must keep what is there.
  void expect_reference_every_way() {
    const Elements reference = elements();
    ASSERT_EQ(reference.first_inverted, -1);
    const System expected = reference_sum(reference, rig->system());
    for_each_way([&](const Settings&) {
      expect_close(assemble(), expected);
      if (!physics.on_facets) expect_close(rig->history(), reference.history, "point data");
      rig->fill(0.25);
      rig->run(false);
      expect_close(rig->system(), expected, 0.25);
    });
  }

  void expect_same_bits() {
    for_each_way([&](const Settings& settings) {
      if (settings.strategy == Strategy::atomic) return;
      const System first = assemble();
      for (int run = 0; run < 3; ++run) {
        if (run == 2) rig->prepare(settings);
        const System again = assemble();
        EXPECT_TRUE(!GetParam().matrix || again.matrix == first.matrix) << "run " << run;
        EXPECT_TRUE(!GetParam().vector || again.vector == first.vector) << "run " << run;
      }
    });
  }

  // In step i all lanes of a batch add to the rows of their node i, so those must differ.
  void expect_no_conflicts(int batch_size) {
    rig->prepare({});
    assemble();
    const auto batches = rig->batches(batch_size);
    ASSERT_TRUE(batches);
    ASSERT_GT(batches->nodes.size(), 8U);
    std::size_t n_owned = 0;
    for (Index patch = 0; patch < std::ssize(batches->nodes); ++patch) {
      bool ended = false;
      for (const auto& batch : batches->nodes[patch]) {
        ASSERT_LE(std::ssize(batch), ended ? 0 : batch_size);
        ended = batch.empty();
        std::set<std::pair<Index, std::size_t>> taken;
        for (const auto& nodes : batch) {
          for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (nodes[i] / batches->nodes_per_patch != patch) continue;
            ASSERT_TRUE(taken.emplace(nodes[i], i).second) << "node " << nodes[i];
          }
        }
        n_owned += taken.size();
      }
    }
    EXPECT_EQ(n_owned, mesh.cells.size());
    EXPECT_FALSE(batches->nodes[0][1].empty());
  }

  void move_nodes(const std::function<void(double*)>& move) {
    rig->move_nodes(move);
    const int dim = reference_shape(mesh.kind(0).shape).dim;
    for (std::size_t k = 0; k < mesh.coordinates.size(); k += dim) move(&mesh.coordinates[k]);
  }

  const Physics& physics = GetParam().physics;
  MeshData mesh;
  std::unique_ptr<Rig> rig;
  std::optional<Items> items;
  GlobalIndex buffer_limit = 0;
};

TEST_P(Assembly, EqualsTheReference) {
  load_box();
  expect_reference_every_way();
}

TEST_P(Assembly, RepeatsBitForBit) {
  load_box();
  expect_same_bits();
}

TEST_P(Assembly, TakesFirstVisitOrderAndWideOffsets) {
  load_box(GetParam().counts, true);
  rig->allocate(Storage::wide_offsets);
  expect_reference_every_way();
}

TEST_P(Assembly, TakesAList) {
  load_box();
  items = some_items();
  expect_reference_every_way();
  items = Items{};
  expect_reference_every_way();
}

TEST_P(Assembly, TakesOneBoxAndNoCells) {
  load_box({1});
  expect_reference_every_way();
  mesh.cells.clear();
  load(mesh);
  expect_reference_every_way();
}

TEST_P(Assembly, WorksInChunks) {
  load_box();
  limit_buffer_to_one_in(7);
  expect_reference_every_way();
}

TEST_P(Assembly, NamesAnInvertedCellAndFollowsMovedNodes) {
  load_box();
  const ReferenceShape shape = reference_shape(mesh.kind(0).shape);
  const Values original = mesh.coordinates;
  // A vertex goes through the far side of its cell. Only a simplex is then inverted and not
  // tangled, which the grid would refuse, so other meshes are mirrored.
  const Index* vertices = &mesh.cells[std::size_t(some_items()[9].cell) * shape.n_vertices];
  const auto at = [&](int v, int d) { return original[vertices[v] * shape.dim + d]; };
  Values home;
  Values away;
  for (int d = 0; d < shape.dim; ++d) {
    home.push_back(at(0, d));
    away.push_back(at(0, d));
    for (int v = 0; v < shape.n_vertices; ++v)
      away[d] += 5 * (at(v, d) - at(0, d)) / shape.n_vertices;
  }
  const auto move = [&](const Values& from, const Values& to) {
    move_nodes([&](double* x) {
      if (!shape.simplex) x[0] = -x[0];
      if (shape.simplex && std::equal(from.begin(), from.end(), x)) std::ranges::copy(to, x);
    });
  };
  const System expected = reference_sum(elements(), rig->system());
  move(home, away);
  const Index inverted = elements().first_inverted;
  ASSERT_GE(inverted, 0);
  for_each_way([&](const Settings&) {
    expect_error<InputError>([&] { assemble(); },
                             {detail::text("cell ", inverted, " is inverted")});
    move(away, home);
    expect_close(assemble(), expected);
    move(home, away);
  });
}

class OneField : public Assembly {};

TEST_P(OneField, ServesMatricesOfEachStorageInTurn) {
  load_box();
  const System expected = reference_sum(elements(), rig->system());
  for_each_way([&](const Settings&) {
    for (const Storage storage : {Storage::blocks, Storage::csr, Storage::wide_offsets}) {
      rig->allocate(storage);
      expect_close(assemble(), expected);
    }
  });
}

class OnCells : public Assembly {};

TEST_P(OnCells, PointDataGrowsOnceForEachCommit) {
  load_box();
  limit_buffer_to_one_in(5);
  const Elements second = elements(1);
  const System expected = reference_sum(second, rig->system());
  for_each_way([&](const Settings&) {
    assemble();
    assemble();
    rig->commit();
    expect_close(assemble(), expected);
    expect_close(rig->history(), second.history, "point data");
  });
}

class WithBoth : public Assembly {
 protected:
  void expect_stored() {
    const Elements reference = elements();
    const System sum = reference_sum(reference, rig->system());
    Values diagonal(sum.vector.size());
    Values product(sum.vector.size());
    for (Index row = 0; row < std::ssize(product); ++row) {
      for (GlobalIndex k = sum.offsets[row]; k < sum.offsets[row + 1]; ++k) {
        product[row] += sum.matrix[k] * state_entry(sum.columns[k]);
        if (sum.columns[k] == row) diagonal[row] = sum.matrix[k];
      }
    }
    rig->fill(poison);
    const Stored stored = rig->store();
    expect_close(stored.matrices, reference.matrices, "Ke");
    expect_close(stored.vectors, reference.vectors, "fe");
    expect_close(stored.diagonal, diagonal, "diagonal");
    expect_close(stored.product, product, "product");
    expect_close(rig->system().vector, sum.vector, "f");
    EXPECT_TRUE(rig->store().product == stored.product);
  }
};

TEST_P(WithBoth, ElementMatricesEqualTheReference) {
  load_box();
  for (const auto& list : {items, std::optional(some_items()), std::optional(Items{})}) {
    items = list;
    rig->prepare({.items = items});
    expect_stored();
    move_nodes([](double* x) { x[0] += 0.1 * x[1]; });
    expect_stored();
  }
}

TEST_P(WithBoth, RefusesWhatBelongsToOthers) {
  load_box({2});
  rig->prepare({.items = items});
  rig->store();
  expect_error<InputError>([&] { rig->run_into(Foreign::matrix); }, {"matrix", "allocate_matrix"});
  expect_error<InputError>([&] { rig->run_into(Foreign::vector); }, {"the assembler and f"});
  expect_error<InputError>([&] { rig->run_into(Foreign::element_matrices); }, {"refilled"});
  expect_close(assemble(), reference_sum(elements(), rig->system()));
}

class Scheduled : public Assembly {};

TEST_P(Scheduled, NoBatchHasAConflict) {
  load_box({physics.shape == Shape::hexahedron || physics.shape == Shape::tetrahedron ? 17 : 90});
  for (const int batch_size : {32, 128}) expect_no_conflicts(batch_size);
}

class ByRows : public Assembly {};

TEST_P(ByRows, LanesThatMeetTakeTurns) {
  load_box();
  rig->prepare({});
  for (const Index nodes_per_patch : {1, 8, 32}) {
    Index longest = 0;
    for (const auto& step : rig->steps(nodes_per_patch)) {
      std::map<std::pair<Index, Index>, Index> earlier;
      for (const auto& [row, column, turn] : step) {
        ASSERT_EQ(turn, earlier[std::pair(row, column)]++);
        longest = std::max(longest, turn);
      }
    }
    EXPECT_GT(longest, 0);
  }
}

class Fan : public Assembly {};

// With 200 cells the hub needs too many batches, and with 300 its row needs wide slots too.
TEST_P(Fan, EqualsTheReference) {
  for (const Index n : {20, 200, 300}) {
    load(fan(physics.shape, n));
    expect_reference_every_way();
    if (physics.fields[0][0] == 1) {
      EXPECT_EQ(rig->batches(128).has_value(), n == 20);
    }
  }
}

class Large : public Assembly {};

TEST_P(Large, EqualsTheReferenceAndRepeats) {
  // A GPU needs many cells to choose its large patches.
  load_box(on_host() ? std::vector<Index>{27, 25, 24} : std::vector<Index>{41, 38, 36});
  expect_reference_every_way();
  expect_same_bits();
  expect_no_conflicts(128);
}

#define CEMENTITE_RUN_ON(Suite, cases) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(cases), testing::PrintToStringParamName())

CEMENTITE_RUN_ON(Assembly, cases_where([](const Case&) { return true; }));
CEMENTITE_RUN_ON(OneField, cases_named({"Quad1Vector", "Hex1Elasticity", "Hex1", "Hex2Float"}));
CEMENTITE_RUN_ON(OnCells, cases_where([](const Case& c) { return !c.physics.on_facets; }));
CEMENTITE_RUN_ON(WithBoth, cases_where([](const Case& c) { return c.matrix && c.vector; }));
CEMENTITE_RUN_ON(Scheduled, cases_named({"Hex1", "Tet1", "Quad1Vector", "Tri1Float"}));
CEMENTITE_RUN_ON(ByRows, cases_named({"Hex1Elasticity", "Tet2"}));
CEMENTITE_RUN_ON(Fan, cases_named({"Tri1Float", "Tet1", "Tet2", "TriStokes"}));
CEMENTITE_RUN_ON(Large, cases_named({"Hex1", "Tet1"}));

TEST(Strategies, HaveNames) {
  for (const char* word : {"auto", "patches", "colored", "atomic"}) {
    EXPECT_EQ(name(parse_strategy(word)), word);
  }
  EXPECT_EQ(parse_strategy("auto"), Strategy::automatic);
  EXPECT_EQ(parse_strategy("colored"), Strategy::colored);
  expect_error<InputError>([] { parse_strategy("coloured"); }, {"'coloured'", "patches, colored"});
}

}  // namespace
}  // namespace cementite::test
