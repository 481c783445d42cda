#include <map>

#include "cementite/parallel/placement/plan.hpp"
#include "support/files.hpp"
#include "support/mutate.hpp"

namespace cementite::test {
namespace {

Cluster cluster_of(const std::string& node = "summit", int smt = 4) {
  return {NodeLayout::named(node), {"node01", "node02"}, smt};
}

std::string placed(const std::string& text, std::vector<std::string>* warnings = nullptr) {
  const Cluster cluster = cluster_of();
  return to_tsv(parse_erf(text, "a.erf", cluster, warnings), cluster);
}

void expect_round_trip(const PlacementPlan& plan, const Cluster& cluster) {
  for (const CpuIndexing indexing : {CpuIndexing::logical, CpuIndexing::physical}) {
    const std::string written = to_erf(plan, cluster, indexing);
    EXPECT_TRUE(written.ends_with('\n'));
    EXPECT_NO_THROW(EXPECT_TRUE(parse_erf(written, "written", cluster) == plan) << written)
        << written;
  }
}

TEST(Erf, EachExampleGivesItsTableAndIsWrittenBack) {
  std::map<std::vector<std::string>, std::string> tables;
  for (const auto& row : read_table("erf/expected.tsv")) {
    tables[{row[0], row[1], row[2]}] +=
        detail::text(row[3], '\t', row[4], '\t', row[5], '\t', row[6], '\n');
  }
  EXPECT_EQ(tables.size(), 6U);
  for (const auto& [key, table] : tables) {
    const Cluster cluster = cluster_of(key[1], std::stoi(key[2]));
    const PlacementPlan plan = read_erf(data_path("erf/" + key[0]), cluster);
    EXPECT_EQ(to_tsv(plan, cluster), table) << key[0];
    expect_round_trip(plan, cluster);
  }
}

TEST(Erf, EachBadTextIsRefusedWithItsLine) {
  const auto rows = read_table("erf/rejected.tsv");
  EXPECT_EQ(rows.size(), 6U);
  for (const auto& row : rows) {
    std::string text = row[4];
    for (std::size_t at = 0; (at = text.find("\\n")) != std::string::npos;)
      text.replace(at, 2, "\n");
    expect_error<InputError>(
        [&] { parse_erf(text, "a.erf", cluster_of(row[0], std::stoi(row[1]))); },
        {"a.erf:" + row[2] + ": "});
  }
}

TEST(Erf, ErrorsNameTheCause) {
  const std::string good = "rank: 0: { host: 1; cpu: {0}; gpu: 0; mem: * }\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", "1: the file has no resource line"},
      {"rank: 0: { host: 1; cpu: {0-4000000000} }", "1: '4000000000' is too large"},
      {"rank: 0-4000000000: { host: 1; cpu: {0} }", "1: '4000000000' is too large"},
      {"rank: 0:16000000: { host: 1; cpu: {0} }", "1: a host would have more than"},
      {"1: { host: 1-9999999; cpu: * }", "1: there is no host 9999999"},
      {"rank: 0: { host: 1; cpu: {0\xE2\x80\x93"
       "3} }",
       "not ASCII"},
      {"\xFF\xFEr", "1: the file's UTF-16 is truncated"},
      {good + std::string("r\0", 2), "2: there is a zero byte"},
      {good + "rank: 2: { host: 1; cpu: {4} }", "2: there is a rank 2, but no line gives rank 1"},
      {good + "cpu_index_using: physical", "2: the setting cpu_index_using must come before"},
      {"cpu_indexing: logical", "1: there is no setting"},
      {"launch_distribution: plane:0", "1: a plane"},
      {"rank: 0-2: { host: 1; cpu: {0},{1} }", "1: 3 ranks have 2 cpu sets"},
      {"rank: 0,1: { host: 1,2; cpu: {0} }", "takes one host"},
      {"rank: 0: { host: node03; cpu: {0} }", "'node03' is not among"},
      {"rank: 0: { host: 1; cpu: {0}; gpu: {6} }", "gpu 6 is missing"},
      {"rank: 0: { host: 1; cpus: {0} }", "no resource 'cpus'"},
      {"rank: 0: { cpu: {0} }", "have no host"},
      {"rank: 0: { host: 1; cpu: {0} } : app 1", "app 1"},
      {"skip_missing_cpu: allow\nrank: 0: { host: 1; cpu: {900-9999999} }", "2: no cpu of"},
      {"overlapping_rs: error\n" + good + "rank: 1: { host: 1; cpu: {0} }",
       "3: thread 0 of node01 is in two"},
      {"oversubscribe-cpu: error\n2: { host: 1; cpu: {3} }",
       "2: thread 3 of node01 is bound to two"},
      {"oversubscribe_gpu: error\n" + good + "rank: 1: { host: 1; cpu: 1; gpu: * }", "3: gpu 0"},
      {"oversubscribe_mem: error\n" + good + "rank: 1: { host: 1; cpu: 1; mem: {7} }",
       "3: two ranks see the same memory"}};
  for (const auto& one : cases)
    expect_error<InputError>([&] { placed(one.first); }, {"a.erf:", one.second});
  expect_error<InputError>([] { read_erf("absent.erf", cluster_of()); },
                           {"absent.erf", "No such file"});
}

TEST(Erf, ItReadsTheSameHoweverItWasSaved) {
  const std::string clean =
      placed("cpu_index_using: physical\nrank: 0-1: { host: 2; cpu: {0-3},{88}; gpu: {1} }\n");
  for (const char* text :
       {"\xEF\xBB\xBF"
        "CPU-Index-Using : Physical\r\n\r\nRANK:0:2:{GPU:1,1;Cpu:{0:4,2},88;HostName:NODE02;}",
        "# mine\rcpu_index_using:physical # OS\r\trank : {0,1} : { host : node02.example ; cpu : { "
        "0 - 3 } , { 88 } ; gpu : 1 } : app 0 #"}) {
    EXPECT_EQ(placed(text), clean);
  }
  std::string utf16 = "\xFE\xFF";
  for (const char c : std::string("rank: 0: { host: 1; cpu: 3 }\r\n")) utf16 += {'\0', c};
  EXPECT_EQ(placed(utf16), "0\tnode01\t3\t-\n");
  EXPECT_EQ(parse_erf("app 0:  ./a '#1'; b \n1:{host:1;cpu:*}", "", cluster_of()).apps.at(0),
            "./a '#1'; b");
}

TEST(Erf, CountsAreDealtAsTheDistributionSays) {
  for (const auto& [distribution, expected] : {std::pair("packed", "1a1b1c1d2a2b2c"),
                                               {"cyclic", "1a1d2a1b2b1c2c"},
                                               {"plane:2", "1a1b1d2a2b1c2c"}}) {
    const PlacementPlan plan =
        parse_erf(detail::text("launch_distribution: ", distribution,
                               "\n3: { host: *; cpu: 0,1,2; gpu: {4,5} }\n1: { host: 1; cpu: 3 }"),
                  "", cluster_of());
    std::string found;
    for (const RankPlacement& place : plan.ranks) {
      const int thread = *place.threads.begin();
      found += detail::text(place.host + 1, "abcd"[thread]);
      EXPECT_EQ(place.gpu.value_or(0), thread == 3 ? 0 : 4 + thread % 2);
    }
    EXPECT_EQ(found, expected);
    expect_round_trip(plan, cluster_of());
  }
}

TEST(Erf, WarningsNameTheirLines) {
  std::vector<std::string> warnings;
  EXPECT_EQ(placed("skip_missing_gpu: warn\nrank: 0: { host: 1; cpu: {0},{1}; gpu: {5-9} }\nrank: "
                   "1: { host: 1; cpu: {0-1} }",
                   &warnings),
            "0\tnode01\t0\t5\n1\tnode01\t0-1\t-\n");
  ASSERT_EQ(warnings.size(), 4U);
  EXPECT_TRUE(warnings[0].starts_with("a.erf:2: there are more cpu sets")) << warnings[0];
  EXPECT_TRUE(warnings[1].starts_with("a.erf:2: gpu 6")) << warnings[1];
  EXPECT_EQ(warnings[3], "a.erf:3: thread 0 of node01 is bound to two ranks");
}

TEST(Erf, MutantsAreRefusedOrWrittenBackTheSame) {
  std::vector<std::string> texts;
  for (const char* name :
       {"every_host", "physical_two_apps", "smt1_two_hosts", "smt2_socket_edge"}) {
    texts.push_back(file_text(data_path(detail::text("erf/", name, ".erf"))));
  }
  const Cluster cluster = cluster_of();
  fuzz(texts,
       {"0", "7", ",", "-", ":", "*", " ", "\n", "#", "{", "}", "4000000000", "16777215",
        "2147483647", "; mem: {0:2147483647}"},
       "a.erf", [&](const std::string& text) {
         expect_round_trip(parse_erf(text, "a.erf", cluster), cluster);
       });
}

}  // namespace
}  // namespace cementite::test
