#include "parallel/ranks.hpp"

#include <bit>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <random>
#include <thread>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/generate.hpp"

namespace cementite::test {
namespace {

std::optional<Context> world_context;

class World : public testing::Environment {
  void SetUp() override { world_context.emplace(Communicator::world()); }
  void TearDown() override { world_context.reset(); }
};

[[maybe_unused]] const auto* const environment = testing::AddGlobalTestEnvironment(new World);

const Communicator& ranks() { return world().communicator(); }

void expect_same_everywhere(double value) {
  const auto bits = std::bit_cast<GlobalIndex>(value);
  EXPECT_EQ(ranks().all_gather(bits), std::vector<GlobalIndex>(n_ranks(), bits));
}

TEST(Communicator, HoldsTheRanksThatWereStarted) {
  if (const char* started = std::getenv("CEMENTITE_TEST_RANKS")) {
    EXPECT_EQ(n_ranks(), std::stoi(started));
  }
  EXPECT_EQ(Communicator::world().rank(), rank());
  EXPECT_EQ(context().communicator().size(), 1);
}

TEST(Communicator, Reduces) {
  const GlobalIndex n = n_ranks();
  const GlobalIndex large = GlobalIndex{1} << 60;
  EXPECT_EQ(ranks().sum(large + rank()), n * large + n * (n - 1) / 2);
  EXPECT_EQ(ranks().sum_below(rank() + 1), rank() * (rank() + 1) / 2);
  EXPECT_EQ(ranks().all_gather(7 * rank()).back(), 7 * (n - 1));
  EXPECT_EQ(ranks().min(5.0 - rank()), 6 - n);
  EXPECT_EQ(ranks().max(5.0 - rank()), 5);
  for (int p = 0; p < n; ++p) {
    EXPECT_TRUE(std::isnan(ranks().max(rank() == p ? NAN : 1.0)));
    EXPECT_TRUE(std::isnan(ranks().min(rank() == p ? NAN : 1.0)));
  }
}

TEST(Communicator, SumsGiveAllRanksTheSameBits) {
  const auto term = [](int p, std::size_t k) { return std::sin(p + 3.0 * k) * std::pow(-1e3, p); };
  for (const std::size_t size : {0, 5, 40'000}) {
    std::vector<double> values(size);
    for (std::size_t k = 0; k < size; ++k) values[k] = term(rank(), k);
    ranks().sum(values);
    std::uint64_t digest = 0;
    double error = 0;
    for (std::size_t k = 0; k < size; ++k) {
      double expected = 0;
      for (int p = 0; p < n_ranks(); ++p) expected += term(p, k);
      error = std::max(error, std::abs(values[k] - expected));
      digest = digest * 31 + std::bit_cast<std::uint64_t>(values[k]);
    }
    EXPECT_LE(error, 1e-14 * std::pow(1e3, n_ranks() - 1));
    expect_same_everywhere(static_cast<double>(digest >> 12) + static_cast<double>(digest % 4096));
  }
}

// Rank p has a ghost of most entries that it does not own, so some have several readers.
struct Layout {
  std::vector<GlobalIndex> starts;

  [[nodiscard]] bool owns(int p, GlobalIndex g) const {
    return g >= starts[p] && g < starts[p + 1];
  }

  [[nodiscard]] bool reads(int p, GlobalIndex g) const { return !owns(p, g) && (g + p) % 4 != 0; }

  [[nodiscard]] IndexMap map() const {
    std::vector<GlobalIndex> ghosts;
    for (GlobalIndex g = 0; g < starts.back(); ++g) {
      if (reads(rank(), g)) ghosts.push_back(g);
    }
    return {world(), static_cast<Index>(starts[rank() + 1] - starts[rank()]), ghosts};
  }
};

// [local entry][width], from `value(global number, component, whether it is owned)`.
template <class T, class Value>
std::vector<T> tabulate(const IndexMap& map, int width, const Value& value) {
  std::vector<T> values;
  for (Index i = 0; i < map.n_local(); ++i) {
    const bool owned = i < map.n_owned();
    const GlobalIndex g = owned ? map.first_owned() + i : map.ghosts()[i - map.n_owned()];
    for (int c = 0; c < width; ++c) values.push_back(static_cast<T>(value(g, c, owned)));
  }
  return values;
}

template <class T>
struct Update {
  Update(const IndexMap& map, int width, int shift)
      : expected(tabulate<T>(
            map, width, [&](GlobalIndex g, int c, bool) { return (g + 17 * c + shift) % 127; })) {
    std::vector<T> start = expected;
    std::fill(start.begin() + map.n_owned() * width, start.end(), T{127});
    values = detail::to_device(world().space(), "values", start);
  }

  void check() const { EXPECT_EQ(detail::to_host(world().space(), values), expected); }

  std::vector<T> expected;
  DeviceArray<T> values;
};

template <class T>
void check_update(const IndexMap& map, int width) {
  const Update<T> update(map, width, 0);
  map.update_ghosts(update.values, width);
  update.check();
}

TEST(Halo, UpdatesGhostsOfAnyTypeAndWidth) {
  for (int empty = -1; empty < n_ranks(); ++empty) {
    const Layout layout{cuts(41, 1, empty)};
    const IndexMap map = layout.map();
    EXPECT_EQ(map.first_owned(), layout.starts[rank()]);
    EXPECT_EQ(map.n_global(), 41);
    check_update<double>(map, 1);
    check_update<double>(map, 6);
    check_update<float>(map, 3);
    check_update<float>(map, 2);
    check_update<std::uint8_t>(map, 5);
  }
  check_update<double>(IndexMap(world(), 0), 1);
  check_update<double>(IndexMap(world(), 3), 2);
}

// The messages are too long for MPI to take a copy of, and each rank is late in turn.
TEST(Halo, ExchangesOverlapAndBuffersWaitForALateRank) {
  const IndexMap map = Layout{cuts(30'000)}.map();
  std::vector<Update<double>> updates;
  updates.reserve(2 * n_ranks());
  for (int k = 0; k < 2 * n_ranks(); ++k) updates.emplace_back(map, 1, k);
  for (int late = 0; late < n_ranks(); ++late) {
    map.begin_update(updates[2 * late].values);
    if (rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    map.begin_update(updates[2 * late + 1].values);
    map.end_update(updates[2 * late + 1].values);
    map.end_update(updates[2 * late].values);
  }
  for (const auto& update : updates) update.check();
}

template <class T>
void check_accumulate(const Layout& layout, int width) {
  const IndexMap map = layout.map();
  // Sizes differ so much that another order of the sum gives other bits.
  const auto share = [](int p, GlobalIndex g, int c) {
    return static_cast<T>(std::sin(1.0 + p + 3.0 * g + 0.1 * c) * std::pow(30, (p + g) % 3));
  };
  const auto start =
      tabulate<T>(map, width, [&](GlobalIndex g, int c, bool) { return share(rank(), g, c); });
  const auto values = detail::to_device(world().space(), "values", start);
  map.accumulate(values, width);
  const auto total = [&](GlobalIndex g, int c, bool owned) {
    T sum = share(rank(), g, c);
    for (int p = 0; p < n_ranks(); ++p) sum += layout.reads(p, g) ? share(p, g, c) : 0;
    return owned ? sum : 0;
  };
  EXPECT_EQ(detail::to_host(world().space(), values), tabulate<T>(map, width, total));
}

TEST(Halo, AccumulatesInAscendingOrderOfParts) {
  for (int empty = -1; empty < n_ranks(); ++empty) {
    check_accumulate<double>({cuts(200, 1, empty)}, 1);
    check_accumulate<float>({cuts(200, 1, empty)}, 3);
  }
}

int allocations = 0;

void count_allocation(Kokkos::Profiling::SpaceHandle, const char*, const void*, std::uint64_t) {
  ++allocations;
}

TEST(Halo, KeepsItsBuffers) {
  const IndexMap map = Layout{cuts(41)}.map();
  const Update<double> update(map, 4, 0);
  map.update_ghosts(update.values, 4);
  Kokkos::Tools::Experimental::set_allocate_data_callback(count_allocation);
  map.accumulate(update.values, 4);
  map.update_ghosts(update.values, 2);
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  EXPECT_EQ(allocations, 0);
}

TEST(Halo, AllRanksRefuseOneRanksMistake) {
  const bool last = rank() == n_ranks() - 1;
  const auto refused = [&](const std::vector<GlobalIndex>& ghosts, const std::string& why) {
    const auto own = last ? ghosts : std::vector<GlobalIndex>{};
    expect_error<InputError>([&] { IndexMap(world(), 5, own); }, {why});
  };
  refused({-1}, "ghost -1 lies outside");
  refused({5 * n_ranks()}, "lies outside");
  refused({5 * n_ranks() - 1}, "own entries");
  expect_error<InputError>([&] { IndexMap(world(), last ? -2 : 5); }, {"cannot own -2"});
  const IndexMap map = Layout{cuts(41)}.map();
  const Update<double> update(map, 1, 0);
  expect_error<InputError>([&] { map.accumulate(update.values, 2); }, {"width of 2"});
  if (n_ranks() == 1) return;
  refused({2, 1}, detail::text("on rank ", n_ranks() - 1, ": the ghost 1 follows 2"));
  refused({2, 2}, "each once");
  expect_error<InputError>([&] { map.end_update(update.values); }, {"had not begun"});
  expect_error<InputError>([&] { map.update_ghosts(update.values, 0); }, {"1 or more"});
  check_update<double>(map, 1);
}

// Small whole numbers, in no order and with repeats and empty rows; and the same as a dense table.
std::pair<HostRows<double>, std::vector<double>> scattered_matrix(int n) {
  std::minstd_rand random(7);
  HostRows<double> rows;
  std::vector<double> dense(n * n);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < row % 9; ++k) {
      rows.columns.push_back(static_cast<GlobalIndex>(random() % n));
      rows.values.push_back(static_cast<double>(random() % 19) - 9);
      dense[row * n + rows.columns.back()] += rows.values.back();
    }
    rows.offsets.push_back(std::ssize(rows.columns));
  }
  return {rows, dense};
}

void check_rows(int block_size, int empty) {
  constexpr int n = 30;
  const auto [all, dense] = scattered_matrix(n);
  const auto starts = cuts(n, block_size, empty);
  const auto K = matrix_from_rows(world(), own_rows(all, starts), block_size);
  EXPECT_EQ(K.pattern()->block_size, block_size);

  std::vector<double> x(n);
  std::vector<double> product(n);
  for (int j = 0; j < n; ++j) x[j] = j * j - 40;
  for (int k = 0; k < n * n; ++k) product[k / n] += dense[k] * x[k % n];
  const GlobalIndex begin = starts[rank()];
  const GlobalIndex end = starts[rank() + 1];
  Vector<double> y(K.map());
  K.apply(Vector<double>(K.map(), slice(x, begin, end)), y);
  EXPECT_EQ(y.to_host(), slice(product, begin, end));
  EXPECT_EQ(maximum(y), *std::max_element(product.begin(), product.end()));
  expect_same_everywhere(norm(y));

  const HostRows<double> back = to_rows(K);
  std::vector<double> table((end - begin) * n);
  for (GlobalIndex row = 0; row < end - begin; ++row) {
    for (GlobalIndex at = back.offsets[row]; at < back.offsets[row + 1]; ++at) {
      EXPECT_TRUE(at == back.offsets[row] || back.columns[at - 1] < back.columns[at]);
      table[row * n + back.columns[at]] = back.values[at];
    }
  }
  EXPECT_EQ(table, slice(dense, begin * n, end * n));
}

TEST(MatrixFromRows, MultipliesAsTheWholeDoesAndGivesItsRowsBack) {
  for (int empty = -1; empty < n_ranks(); ++empty) {
    for (const int block_size : {1, 3, 5}) check_rows(block_size, empty);
  }
}

TEST(MatrixFromRows, AllRanksRefuseOneRanksMistake) {
  const bool last = rank() == n_ranks() - 1;
  const HostRows<float> good{{0, 1, 2}, {0, 1}, {1, 1}};
  const auto refused = [&](const HostRows<float>& bad, int block_size, const std::string& why) {
    expect_error<InputError>([&] { matrix_from_rows(world(), last ? bad : good, block_size); },
                             {why});
  };
  refused({{}, {}, {}}, 1, "start with 0");
  refused({{0, 3, 2}, {0, 1}, {1, 1}}, 1, "never fall");
  refused({{0, 1, 2}, {0, 1}, {1}}, 1, "1 values");
  refused({{0, 1, 2}, {0, 99}, {1, 1}}, 1, "names column 99");
  refused({{0, 1, 2}, {-1, 0}, {1, 1}}, 2, "names column -1");
  refused({{0, 1}, {0}, {1}}, 2, "blocks of 2");
  refused(good, 0, "blocks of 0");
  if (n_ranks() > 1) refused(good, last ? 2 : 1, "give all ranks the same");
}

}  // namespace

const Context& world() { return *world_context; }

}  // namespace cementite::test
