// Real copies, on the ranks of mpirun or else on three threads. Tests must not ASSERT, since a rank
// that left would hang the rest.

#include <algorithm>

#include "cementite/parallel/fabric/cases.hpp"
#include "cementite/parallel/fabric/detail/measurement.hpp"
#include "cementite/parallel/runtime/device.hpp"
#include "cementite/parallel/runtime/network.hpp"
#include "cementite/parallel/runtime/threads.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

const CaseOptions small{.bytes = 70'003, .iterations = 2, .latency_iterations = 1024};

bool under_mpirun() { return Communicator::launched().size() > 1; }

void with_fabric(FabricOptions options, const std::function<void(Fabric&)>& body) {
  const auto run = [&](const Communicator& ranks) {
    FabricOptions own = options;
    for (int rank = 0; rank < ranks.size(); ++rank) own.racks.emplace_back(rank == 1 ? "b" : "a");
    Fabric fabric(ranks, own);
    body(fabric);
    fabric.release();
  };
  under_mpirun() ? run(Communicator::world()) : detail::run_threads(3, false, run);
}

std::vector<HaloTransport> usable() {
  if (!under_mpirun())
    return {HaloTransport::staged, HaloTransport::mapped, HaloTransport::peer_copy};
  if (!detail::Device::is_gpu) return {HaloTransport::staged, HaloTransport::mapped};
  return {HaloTransport::staged, HaloTransport::mapped, HaloTransport::ipc};
}

TEST(Measurements, EachCaseRunsOrSaysWhatItLacks) {
  for (const bool host : {false, true}) {
    if (host && !detail::Device::is_gpu) continue;
    with_fabric({.host = host}, [](Fabric& fabric) {
      for (const auto& [name, suite] : fabric_cases()) {
        CaseOptions options = small;
        if (suite == "multicast") options.bytes = 70'000;
        const CaseResult result = run_case(fabric, name, options);
        const char* lack = name == "csv_pattern"                   ? "it needs a traffic file"
                           : suite == "multicast"                  ? "no multicast: "
                           : name.find("egm") != std::string::npos ? "no EGM: "
                                                                   : nullptr;
        EXPECT_TRUE(result.waived.empty() || (lack != nullptr && result.waived.starts_with(lack)))
            << name << ": " << result.waived;
        EXPECT_EQ(result.copies.empty(), !result.waived.empty());
        for (const CopyResult& one : result.copies) EXPECT_GT(one.value, 0) << name;
      }
    });
  }
}

TEST(Measurements, ACellIsASumOrAnUpperMedian) {
  with_fabric({}, [](Fabric& fabric) {
    const CaseResult both = run_case(fabric, "device_to_device_bidir_write_ce", small);
    EXPECT_EQ(both.matrix[1][0], both.copies[0].value + both.copies[1].value);
    EXPECT_FALSE(both.matrix[0][0]);
    const CaseResult sampled =
        run_case(fabric, "gpu_to_rack_device_to_device_unidir_read_sm", small);
    std::vector<double> values;
    for (const CopyResult& one : sampled.copies) {
      if (one.copy.source == 1) values.push_back(one.value);
    }
    std::ranges::sort(values);
    EXPECT_EQ(sampled.matrix[1][0], values[values.size() / 2]);
  });
}

TEST(Measurements, ACorruptedWordIsLocatedOverEachTransport) {
  for (const HaloTransport transport : usable()) {
    for (const double byte : {4097.0, 70'002.0}) {
      with_fabric(
          {.parts = {.transport = transport}, .corrupt = {{1, 0, byte}}}, [&](Fabric& fabric) {
            EXPECT_EQ(
                fabric.measure({{.source = 0, .destination = 1, .bytes = 70'003}, {.bytes = 1}})[0]
                    .path,
                name(transport));
            expect_error([&] { run_case(fabric, "device_to_device_unidir_write_ce", small); },
                         {"from rank 1 to rank 0 over " + name(transport),
                          byte < 5000 ? "byte 4096: expected 0x" : "byte 70000", "found 0x"});
          });
    }
  }
}

// The delay is so long that the other links are faster even on a busy machine.
TEST(Measurements, ASlowedLinkIsNamed) {
  for (const HaloTransport transport : {HaloTransport::automatic, HaloTransport::staged}) {
    with_fabric({.parts = {.transport = transport}, .slow = {{1, 0, 0.25}}}, [](Fabric& fabric) {
      CaseOptions once = small;
      once.iterations = 1;
      const CaseResult result = run_case(fabric, "device_to_device_unidir_write_ce", once);
      const auto worst = std::ranges::min_element(result.outliers, {}, &Outlier::value);
      EXPECT_TRUE(worst != result.outliers.end() && worst->description().starts_with("link 1->0"));
      // The receiver's clock may start later than the sender's delay.
      EXPECT_LE(result.matrix[0][1], 1e-9 * 70'003 / 0.125);
    });
  }
}

TEST(Measurements, EachStrategyOfBuffers) {
  for (const BufferStrategy strategy : {BufferStrategy::unique, BufferStrategy::cudapool}) {
    with_fabric({.buffers = strategy}, [&](Fabric& fabric) {
      for (const char* name : {"device_to_device_bidir_read_sm",
                               "all_to_one_device_to_device_write_ce", "latency_device"}) {
        const bool lacks_pools = strategy == BufferStrategy::cudapool && !detail::Device::is_gpu;
        const std::string why = run_case(fabric, name, small).waived;
        if (why.find("does not hand over") != std::string::npos) GTEST_SKIP() << why;
        EXPECT_EQ(why, lacks_pools ? "no pools: there is no GPU" : "");
      }
    });
  }
}

// A fabric of one rank uses the gate.
TEST(Measurements, ManyCopiesOfOneRankToItself) {
  Fabric fabric({});
  const auto results = fabric.measure({{.bytes = 100, .iterations = 2000},
                                       {.bytes = 100, .iterations = 300},
                                       {.method = CopyMethod::sm, .bytes = 20'000'007}});
  for (const CopyResult& one : results) EXPECT_TRUE(one.path == "local" && one.value > 0);
  EXPECT_GT(fabric.measure({{.method = CopyMethod::latency, .iterations = 5000}})[0].value, 0.1);
}

// Host memory, of which ranks 0 and 2 cannot reach each other's, and whose start may fail.
class FaultyHardware final : public detail::Hardware {
 public:
  explicit FaultyHardware(int rank) : rank_(rank) {}

  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] detail::Identity identity() const override { return host_->identity(); }
  detail::Allocation allocate(const detail::BufferKind& kind, std::size_t bytes) override {
    detail::Allocation made = host_->allocate(kind, bytes);
    made.descriptor.device = rank_;
    return made;
  }
  detail::Memory open(const detail::BufferKind& kind,
                      const detail::BufferDescriptor& descriptor) override {
    if (std::abs(descriptor.device - rank_) == 2) throw Error("too far");
    return host_->open(kind, descriptor);
  }
  detail::Replicas make_replicas(const Communicator& ranks, std::size_t bytes) override {
    return host_->make_replicas(ranks, bytes);
  }
  detail::Memory pin(const detail::Memory& host, std::size_t bytes) override {
    return host_->pin(host, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    host_->copy(to, from, bytes);
  }
  void fill(char* data, std::size_t bytes, const detail::Pattern& pattern) override {
    host_->fill(data, bytes, pattern);
  }
  std::optional<std::size_t> first_wrong_word(const char* data, std::size_t bytes,
                                              const detail::Pattern& pattern) override {
    return host_->first_wrong_word(data, bytes, pattern);
  }
  void prepare(const std::vector<detail::CopyJob>& jobs, bool gate) override {
    host_->prepare(jobs, gate);
  }
  void start() override {
    if (stalls) throw Error("stalled");
    host_->start();
  }
  std::vector<detail::Timing> finish() override { return host_->finish(); }

  bool stalls = false;

 private:
  int rank_;
  std::unique_ptr<Hardware> host_ = detail::make_host_hardware();
};

TEST(Measurements, EachPairHasItsOwnPathAndAFaultReachesAllRanks) {
  detail::run_threads(3, false, [](const Communicator& ranks) {
    FaultyHardware hardware(ranks.rank());
    const FabricOptions options;
    const detail::Routes routes(ranks, hardware, options, false);
    EXPECT_EQ(routes.passed_over(),
              std::vector<std::string>{"passed over peer_copy for some pairs: on rank 0: too far"});
    detail::Buffers buffers(ranks, hardware, routes.nodes(), false);
    std::uint32_t seed = 0;
    const auto measure = [&] {
      return detail::measure({ranks, options, hardware, routes, buffers, seed},
                             {{.source = 0, .destination = 1, .bytes = 999},
                              {.source = 0, .destination = 2, .bytes = 999}});
    };
    const auto results = measure();
    EXPECT_EQ(results[0].path + ' ' + results[1].path, "peer_copy staged");
    hardware.stalls = ranks.rank() == 0;
    expect_error(measure, {"stalled"});
    buffers.release();
  });
}

TEST(Measurements, WhatCannotRunIsRefusedOnAllRanks) {
  with_fabric({.parts = {.transport = HaloTransport::staged}}, [](Fabric& fabric) {
    EXPECT_EQ(run_case(fabric, "device_to_device_unidir_write_sm", small).waived,
              "a kernel of rank 0 cannot reach the memory of rank 1 over staged");
    expect_error<InputError>([&] { fabric.measure({{0, 9}}); }, {"no rank 9"});
    expect_error<InputError>(
        [&] {
          fabric.measure({{0, 0, CopyMethod::sm}, {0, 1, CopyMethod::sm}});
        },
        {"two kernels"});
  });
  expect_error<InputError>(
      [] {
        with_fabric({.parts = {.transport = HaloTransport::gpu_mpi, .gpu_aware_mpi = false}},
                    [](Fabric&) {});
      },
      {"gpu_mpi"});
}

}  // namespace
}  // namespace cementite::test
