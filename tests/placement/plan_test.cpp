#include "cementite/parallel/placement/plan.hpp"

#include "cementite/parallel/runtime/network.hpp"
#include "support/files.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

Cluster summit(std::vector<std::string> hosts = {"a", "b"}) {
  return {NodeLayout::named("summit"), std::move(hosts)};
}

TEST(Hosts, AreListedAsSlurmAndPeopleDo) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(parse_hosts("node[08-10,3],r[1-2]n[1]"),
            (Names{"node08", "node09", "node10", "node3", "r1n1", "r2n1"}));
  EXPECT_EQ(parse_hosts(" a, b\r\nc\n"), (Names{"a", "b", "c"}));
  for (const char* list : {"a[3-1]", "a[1", "a[]", "a[x]", "a[0-99999999999]"}) {
    expect_error<InputError>([&] { parse_hosts(list); }, {"hosts"});
  }
}

TEST(Nodes, EveryIndexOfSummit) {
  const NodeLayout node = NodeLayout::named("summit");
  const auto rows = read_table("erf/summit_index.tsv");
  EXPECT_EQ(rows.size(), 176U);
  for (const auto& row : rows) {
    const int physical = std::stoi(row[0]);
    const NodeLayout::Core& core = node.cores.at(std::stoi(row[2]));
    EXPECT_EQ(core.socket, std::stoi(row[1]));
    EXPECT_EQ(core.threads.at(physical % 4), physical);
    for (const auto& [smt, column] : {std::pair(1, 3), {2, 4}, {4, 5}}) {
      const std::optional<int> logical = node.to_logical(physical, smt);
      EXPECT_EQ(logical ? std::to_string(*logical) : "-", row[column]) << physical;
      if (logical) {
        EXPECT_EQ(node.to_physical(*logical, smt), physical);
      }
    }
  }
  EXPECT_FALSE(node.to_physical(42, 1));
  expect_error<InputError>([&] { return node.usable_threads(5); }, {"SMT level is 5"});
}

// Two sockets of one core. The GPU with the lower address is on the second, beside a network card.
TEST(Nodes, XmlGivesTheGpusInTheOrderOfTheirAddresses) {
  const auto sets = [](const char* mask) {
    return detail::text(" cpuset=\"", mask, "\" complete_cpuset=\"", mask,
                        "\" nodeset=\"0x1\" complete_nodeset=\"0x1\"");
  };
  const auto socket = [&](const char* mask, int thread, const std::string& devices) {
    return detail::text("<object type=\"Package\"", sets(mask), "><object type=\"Core\"",
                        sets(mask), "><object type=\"PU\" os_index=\"", thread, '"', sets(mask),
                        "/></object>", devices, "</object>");
  };
  const auto pci = [](const char* bus, const char* kind) {
    return detail::text("<object type=\"PCIDev\" pci_busid=\"0000:", bus, ":00.0\" pci_type=\"",
                        kind, " [0000:0000] a1\"/>");
  };
  const ScratchFolder folder;
  const auto path = folder.path() / "node.xml";
  put_file(
      path,
      detail::text("<?xml version=\"1.0\"?>\n<topology version=\"2.0\"><object type=\"Machine\"",
                   sets("0x3"),
                   " allowed_cpuset=\"0x3\" allowed_nodeset=\"0x1\"><object type=\"NUMANode\" "
                   "os_index=\"0\"",
                   sets("0x3"), "/>", socket("0x1", 0, pci("90", "0302 [10de:2330]")),
                   socket("0x2", 1, pci("10", "0302 [10de:2330]") + pci("11", "0200 [15b3:1021]")),
                   "</object></topology>\n"));
  const Cluster cluster(NodeLayout::named(path), {"a"});
  EXPECT_EQ(to_tsv(plan_near_gpus(cluster), cluster), "0\ta\t1\t0\n1\ta\t0\t1\n");
  put_file(path, "<topology");
  expect_error<InputError>([&] { NodeLayout::named(path); }, {"node.xml", "lstopo"});
  expect_error<InputError>([] { NodeLayout::named("frontier"); }, {"summit, dgx"});
}

TEST(Plans, EachRankGetsEqualCoresNearItsGpu) {
  EXPECT_EQ(
      to_tsv(plan_near_gpus(summit({"node01"})), summit({"node01"})),
      to_tsv(read_erf(data_path("erf/six_gpus.erf"), summit({"node01"})), summit({"node01"})));
  const Cluster dgx(NodeLayout::named("dgx"), {"a", "b"});
  EXPECT_EQ(to_string(plan_near_gpus(dgx).ranks.at(1).threads), "56-63,184-191");
  for (const Cluster& cluster : {summit(), dgx}) {
    for (int count = 1; count <= 24; ++count) {
      const PlacementPlan plan = plan_near_gpus(cluster, count);
      ASSERT_EQ(std::ssize(plan.ranks), 2 * count);
      std::set<std::pair<int, int>> taken;
      for (const RankPlacement& place : plan.ranks) {
        EXPECT_EQ(place.threads.size(), plan.ranks[0].threads.size());
        for (const int thread : place.threads) {
          EXPECT_TRUE(cluster.node().gpus.at(place.gpu.value()).contains(thread) &&
                      taken.emplace(place.host, thread).second);
        }
      }
    }
  }
  expect_error<InputError>([] { plan_near_gpus(summit(), 43); }, {"43 ranks"});
}

TEST(Plans, TheTableDrawsTheCores) {
  const std::string table =
      to_table(parse_erf("1: { host: 2; cpu: {4-11}; gpu: 3 }", "", summit()), summit());
  EXPECT_TRUE(table.ends_with(
      "0     b     0    4-11     3     3 far  .##..................x|.....................x\n"))
      << table;
}

// Runs the script with a stand-in for srun, which prints its arguments and the files it would read.
std::string srun_of(const PlacementPlan& plan, bool bind_gpus = true) {
  const ScratchFolder folder;
  put_file(
      folder.path() / "srun",
      "#!/bin/sh\necho \"$*\"\ncat .cementite-*/* 2>/dev/null\necho \"${CEMENTITE_PLAN:+plan}\"\n");
  std::filesystem::permissions(folder.path() / "srun", std::filesystem::perms::owner_all);
  put_file(folder.path() / "job", to_slurm(plan, summit(), bind_gpus));
  const Outcome outcome =
      run_program({"env", "PATH=.:/usr/bin:/bin", "sh", "job", "./solver"}, folder.path());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(folder.list(), (std::vector<std::string>{"job", "srun"}));
  return outcome.out;
}

TEST(Plans, SlurmGetsMasksOrLeavesItToTheRanks) {
  const PlacementPlan alike = parse_erf(
      "1: { host: *; cpu: {0-3}; gpu: 1 }\n1: { host: *; cpu: {84-111}; gpu: 3 }", "", summit());
  EXPECT_EQ(
      srun_of(alike),
      "--ntasks=4 --exclusive --kill-on-bad-exit --mpi=" + std::string(detail::slurm_mpi_type()) +
          " --distribution=arbitrary --cpu-bind=mask_cpu:0xf,0xfffffff" + std::string(22, '0') +
          " --gpus-per-node=6 --gpu-bind=map_gpu:1,3 ./solver\na\na\nb\nb\n\n");
  const auto expect_parts = [](const std::string& found, const std::vector<std::string>& parts) {
    for (const auto& part : parts)
      EXPECT_NE(found.find(part), std::string::npos) << part << " not in " << found;
  };
  expect_parts(srun_of(alike, false), {"mask_cpu", "--gpu-bind=none", "cpu: {88-115}", "plan\n"});
  expect_parts(
      srun_of(parse_erf("launch_distribution: cyclic\n2: { host: *; cpu: 0,4; gpu: {0,4} }", "",
                        summit())),
      {"arbitrary", "mask_gpu:0x11,0x11", "a\nb\na\nb\n"});
  expect_parts(
      srun_of(parse_erf("1: { host: 2; cpu: 0; gpu: {0,1} }\n1: { host: 2; cpu: 4; gpu: {2,3} }",
                        "", summit())),
      {"--nodes=1 --nodelist=b", "--gpu-bind=none", "plan\n"});
  expect_parts(srun_of(parse_erf("app 0: x '$(touch y)'\napp 1: z\nrank: 0: { host: 1; cpu: 0 "
                                 "}\nrank: 1: { host: 2; cpu: 1 } : app 1",
                                 "", summit())),
               {"--cpu-bind=none", "--multi-prog", "0 x '$(touch y)'\n1 z\n", "plan\n"});
}

TEST(Plans, WhatDoesNotSuitIsRefused) {
  expect_error<InputError>([] { summit({"a;b"}); }, {"'a;b' is no name"});
  expect_error<InputError>([] { summit({"a", "A"}); }, {"twice"});
  expect_error<InputError>([] { to_rankfile({{{.threads = {84}}}}, summit()); },
                           {"threads of rank 0"});
  expect_error<InputError>([] { to_erf({{{0, {0}, {0, 1}, 1}}}, summit()); }, {"uses 1"});
  PlacementPlan unknown_app{{{.threads = {0}, .app = 2}}};
  expect_error<InputError>([&] { to_erf(unknown_app, summit()); }, {"rank 0 runs app 2"});
  unknown_app.apps = {{0, "./a"}, {1, "./b"}};
  expect_error<InputError>([&] { to_slurm(unknown_app, summit()); }, {"rank 0 runs app 2"});
  expect_error<InputError>([] { apply_plan(plan_near_gpus(summit()), summit(), {}); },
                           {"12 ranks, but 1"});
  expect_error<InputError>([] { apply_plan({{{.threads = {0}}}}, summit(), {}); },
                           {"on a, but it runs on"});
}

}  // namespace
}  // namespace cementite::test
