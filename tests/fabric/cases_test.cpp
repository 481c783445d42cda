// The copies that each suite plans, and who is named for slow ones.

#include "cementite/parallel/fabric/cases.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cementite/parallel/fabric/detail/case_plan.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using detail::CasePlan;
using detail::find_outliers;
using detail::plan_case;

using Pair = std::pair<int, int>;
using Pairs = std::set<Pair>;
using Rounds = std::multiset<Pairs>;

// Up to three racks, of unequal sizes and not in the order of the ranks.
struct System {
  explicit System(int size) : n(size) {
    for (int rank = 0; rank < n; ++rank) {
      racks.emplace_back(1, "bbabcbbab"[rank]);
      members[racks.back()].push_back(rank);
    }
  }

  int n;
  std::vector<std::string> racks;
  std::map<std::string, std::vector<int>> members;
};

bool has(const std::string& name, const char* part) { return name.find(part) != std::string::npos; }

Rounds rounds_of(const CasePlan& plan) {
  Rounds rounds;
  for (const auto& measurement : plan.measurements) {
    Pairs pairs;
    for (const FabricCopy& copy : measurement.copies)
      EXPECT_TRUE(pairs.emplace(copy.source, copy.destination).second);
    rounds.insert(pairs);
  }
  return rounds;
}

template <class Check>
void for_each_plan(const std::vector<std::string>& suites, const Check& check) {
  for (const std::string& name : select_cases(suites, {})) {
    for (int n = 1; n <= 9; ++n) {
      SCOPED_TRACE(detail::text(name, " on ", n));
      const System system(n);
      const CasePlan plan = plan_case(name, system.racks, {.samples = 2, .key = 5});
      EXPECT_EQ(plan.measurements.empty(), !plan.needs.empty());
      for (const auto& measurement : plan.measurements) check_copies(measurement.copies, n);
      check(name, system, plan);
    }
  }
}

Pairs with_reverses(const std::string& name, const Pairs& pairs) {
  Pairs all = pairs;
  for (const auto& [from, to] : pairs) {
    if (has(name, "bidir")) all.emplace(to, from);
  }
  return all;
}

TEST(Cases, ThereAre49InNineSuitesAndEachDoesWhatItsNameSays) {
  std::map<std::string, int> counts;
  for (const auto& [name, suite] : fabric_cases()) ++counts[suite];
  EXPECT_EQ(counts, (std::map<std::string, int>{{"pairwise", 8},
                                                {"fabric-stress", 4},
                                                {"all-to-one", 4},
                                                {"gpu-to-rack", 8},
                                                {"rack-to-rack", 8},
                                                {"egm", 8},
                                                {"multicast", 6},
                                                {"latency", 2},
                                                {"csv", 1}}));
  for_each_plan({}, [](const std::string& name, const System&, const CasePlan& plan) {
    if (plan.measurements.empty()) return;
    const FabricCopy& copy = plan.measurements[0].copies[0];
    EXPECT_EQ(copy.method == CopyMethod::ce, name.ends_with("_ce"));
    EXPECT_EQ(copy.method == CopyMethod::sm, name.ends_with("_sm"));
    EXPECT_EQ(copy.method == CopyMethod::multicast_add, name.ends_with("_red"));
    EXPECT_EQ(copy.method == CopyMethod::multicast_sum, name.ends_with("_ld_reduce"));
    EXPECT_EQ(copy.executor() == copy.source, has(name, "write") || has(name, "multicast"));
    EXPECT_EQ(copy.source_memory == FabricMemory::egm, has(name, "egm"));
    EXPECT_EQ(copy.destination_memory == FabricMemory::egm, has(name, "to_egm"));
  });
  EXPECT_EQ(
      select_cases({"latency"}, {"latency_egm", "rack_to_rack_bidir_device_to_device_read_sm",
                                 "all_from_one_device_to_device_read_ce"}),
      (std::vector<std::string>{"all_from_one_device_to_device_read_ce", "latency_device",
                                "latency_egm", "rack_to_rack_bidir_device_to_device_read_sm"}));
  expect_error<InputError>([] { select_cases({"pairs"}, {}); }, {"no suite 'pairs'"});
  expect_error<InputError>([] { select_cases({}, {"latency"}); }, {"no test case 'latency'"});
}

TEST(Cases, PairwiseTakesEachPairInTurn) {
  for_each_plan({"pairwise", "egm"},
                [](const std::string& name, const System& system, const CasePlan& plan) {
                  Rounds expected;
                  for (int i = 0; i < system.n; ++i) {
                    for (int j = 0; j < system.n; ++j) {
                      if (has(name, "bidir") ? i < j : i != j)
                        expected.insert(with_reverses(name, {{i, j}}));
                    }
                  }
                  EXPECT_EQ(rounds_of(plan), expected);
                  for (const auto& [copies, cells] : plan.measurements)
                    EXPECT_EQ(cells.back(), Pair(copies[0].destination, copies[0].source));
                });
}

TEST(Cases, BisectAllToOneMulticastAndLatency) {
  for_each_plan({"fabric-stress", "all-to-one", "multicast", "latency"},
                [](const std::string& name, const System& system, const CasePlan& plan) {
                  const int n = system.n;
                  std::map<int, Pairs> rounds;
                  for (int i = 0; i < n && n > 1; ++i) {
                    if (has(name, "bisect")) rounds[0].emplace(i, (i + n / 2) % n);
                    if (has(name, "multicast"))
                      rounds[has(name, "all_to_all") ? 0 : i].emplace(i, i);
                    for (int j = 0; j < n; ++j) {
                      if (i != j && name.starts_with("all_to_one")) rounds[j].emplace(i, j);
                      if (i != j && name.starts_with("all_from_one")) rounds[i].emplace(i, j);
                      if (i != j && has(name, "latency")) rounds[(i - j + n) % n].emplace(i, j);
                    }
                  }
                  Rounds expected;
                  for (const auto& round : rounds) expected.insert(round.second);
                  EXPECT_EQ(rounds_of(plan), expected);
                  if (n > 1 && has(name, "bisect")) {
                    EXPECT_EQ(plan.rows.back(), detail::text(n - 1, "->", n / 2 - 1));
                  }
                });
}

TEST(Cases, RacksPairUpToTheSmallerOne) {
  for_each_plan({"rack-to-rack"},
                [](const std::string& name, const System& system, const CasePlan& plan) {
                  Rounds expected;
                  for (const auto& [a, from] : system.members) {
                    for (const auto& [b, to] : system.members) {
                      Pairs pairs;
                      for (std::size_t k = 0; k < from.size() && k < to.size(); ++k)
                        pairs.emplace(from[k], to[k]);
                      if (has(name, "bidir") ? a < b : a != b)
                        expected.insert(with_reverses(name, pairs));
                    }
                  }
                  EXPECT_EQ(rounds_of(plan), expected);
                });
}

TEST(Cases, EachGpuSamplesDistinctOthersOfEachRack) {
  for_each_plan({"gpu-to-rack"}, [](const std::string& name, const System& system,
                                    const CasePlan& plan) {
    std::map<std::pair<int, std::string>, std::set<int>> samples;
    for (const auto& [copies, cells] : plan.measurements) {
      const FabricCopy& copy = copies[0];
      EXPECT_EQ(copies.size(), has(name, "bidir") ? 2U : 1U);
      EXPECT_EQ(cells[0].first, copy.source);
      EXPECT_EQ(plan.columns[cells[0].second], system.racks[copy.destination]);
      auto& drawn = samples[{copy.source, system.racks[copy.destination]}];
      EXPECT_TRUE(copy.source != copy.destination && drawn.insert(copy.destination).second);
    }
    for (int gpu = 0; gpu < system.n; ++gpu) {
      for (const auto& [rack, members] : system.members) {
        EXPECT_EQ((samples[{gpu, rack}].size()),
                  std::min<std::size_t>(2, members.size() - (system.racks[gpu] == rack ? 1 : 0)));
      }
    }
    EXPECT_EQ(rounds_of(plan_case(name, system.racks, {.samples = 2, .key = 5, .rich = true})),
              rounds_of(plan));
    if (system.n == 9) {
      EXPECT_NE(rounds_of(plan_case(name, system.racks, {.samples = 2, .key = 6})),
                rounds_of(plan));
    }
  });
}

// Links between racks are a tenth as fast, and that is no fault.
std::vector<std::string> named(int n, CopyMethod method, bool (*is_slow)(int, int),
                               bool racks = false) {
  std::vector<FabricRank> ranks;
  std::vector<CopyResult> results;
  for (int i = 0; i < n; ++i) {
    ranks.push_back({"host", "", racks && i < n / 2 ? "a" : "b"});
    for (int j = 0; j < n; ++j) {
      const double rate = (50 + (i * 7 + j) % 5) * (is_slow(i, j) ? 0.4 : 1) *
                          (racks && (i < n / 2) != (j < n / 2) ? 0.1 : 1);
      if (i != j)
        results.push_back(
            {{i, j, method}, method == CopyMethod::latency ? 1e4 / rate : rate, "ipc"});
    }
  }
  std::vector<std::string> names;
  for (const Outlier& outlier : find_outliers(results, ranks))
    names.push_back(split(outlier.description(), ':')[0]);
  return names;
}

TEST(Outliers, ASlowGpuDoesNotHideAFarSlowerLink) {
  const auto outliers =
      find_outliers({{{0, 1}, 100, ""}, {{2, 1}, 100, ""}, {{1, 2}, 50, ""}, {{1, 0}, 1, ""}},
                    std::vector<FabricRank>(3));
  ASSERT_EQ(outliers.size(), 2U);
  EXPECT_TRUE(outliers[1].description().starts_with("link 1->0"));
}

TEST(Outliers, TheSlowLinkOrGpuIsNamed) {
  using Names = std::vector<std::string>;
  for (const CopyMethod method : {CopyMethod::ce, CopyMethod::latency}) {
    for (int n = 2; n <= 9; ++n) {
      EXPECT_EQ(named(
                    n, method, [](int, int) { return false; }, true),
                Names());
      EXPECT_EQ(named(
                    n, method, [](int i, int j) { return i == 1 && j == 0; }, true),
                Names{"link 1->0"});
      if (n == 2) continue;
      EXPECT_EQ(named(n, method, [](int i, int j) { return i == 2 || j == 2; }),
                Names{"the GPU of rank 2"});
      EXPECT_EQ(named(n, method, [](int, int j) { return j == 1; }),
                Names{"the GPU of rank 1, inwards"});
    }
  }
}

}  // namespace
}  // namespace cementite::test
