// A product worked by hand, the edge cases, the choice of path, and what is refused.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cementite/parallel/runtime/network.hpp"
#include "dense/rig.hpp"

namespace cementite::test {
namespace {

using Values = std::vector<double>;
using Body =
    std::function<void(const Communicator&, const GemmContext&, const MatrixDistribution&)>;

constexpr MatrixOp none = MatrixOp::none;
constexpr MatrixOp transposed = MatrixOp::transpose;
const double* const null = nullptr;

// With a matrix that lies wholly on the last rank.
void in_each_setting(const Body& body) {
  on_ranks([&](const Communicator& ranks) {
    const auto layout = MatrixDistribution::block_cyclic(ranks, {ranks.size() - 1}, 1, 1, 2, 2);
    for (const Machine machine : machines()) {
      GemmContext context = make_context(machine);
      for (const GemmPath path : {GemmPath::ring, GemmPath::reduce}) {
        context.set_options({.path = path, .least_gpu_flops = 0});
        body(ranks, context, layout);
      }
    }
  });
}

bool is_last(const Communicator& ranks) { return ranks.rank() == ranks.size() - 1; }

TEST(Edges, AProductWorkedByHand) {
  const int size = Communicator::launched().size();
  if (size != 1 && size != 4) GTEST_SKIP() << "it is for 4 ranks";
  in_each_setting([](const Communicator& ranks, const GemmContext& context, const auto&) {
    if (ranks.size() != 4) return;
    const int starts[] = {0, 3, 3, 4, 6};
    const Values expected[] = {{10, 10, 10, 10, 10, 46},
                               {10, 130, 10, 88},
                               {10, 10, 10, 10, 52, 58},
                               {160, 190, 106, 124}};
    const int p = ranks.rank();
    const int k = starts[p + 1] - starts[p];
    Values A, B, C(expected[p].size(), 10);
    for (int j = 0; j < 3; ++j) {
      for (int g = starts[p]; g < starts[p + 1]; ++g) {
        A.push_back(g + j + 1);
        B.push_back(g - j);
      }
    }
    pgemm_ssb(3, 3, k, transposed, 2, A.data(), k, B.data(), k, -1, C.data(), 2, 1, 2,
              MatrixDistribution::block_cyclic(ranks, GridOrder::row_major, 2, 2, 2, 2), context);
    EXPECT_EQ(C, expected[p]);
  });
}

TEST(Edges, WithNothingToAddOnlyBetaApplies) {
  in_each_setting([](const Communicator& ranks, const GemmContext& context, const auto& layout) {
    const Values bad(4, NAN);
    for (const bool on_device : {false, true}) {
      Values C(4, 3);
      const Placed placed(context, C, on_device);
      auto* c = placed.as<double>();
      pgemm_ssb(2, 2, 0, transposed, 1, null, 0, null, 0, 2, c, 2, 0, 0, layout, context);
      pgemm_ssb(2, 2, 2, transposed, 0, bad.data(), 2, bad.data(), 2, 5, c, 2, 0, 0, layout,
                context);
      pgemm_sbs(2, 2, 0, 1, null, 0, null, 0, 0, 0, layout, 7, c, 2, context);
      pgemm_sbs(2, 2, 2, 0, bad.data(), 2, bad.data(), 2, 0, 0, layout, 11, c, 2, context);
      gemm(none, none, 2, 2, 2, 0, bad.data(), 2, bad.data(), 2, 13, c, 2, context);
      pgemm_ssb(0, 2, 2, transposed, 1, null, 0, bad.data(), 2, 0, c, 2, 0, 0, layout, context);
      pgemm_sbs(2, 0, 2, 1, bad.data(), 2, null, 0, 0, 0, layout, 0, c, 2, context);
      placed.fetch();
      EXPECT_EQ(C, Values(4, 3 * (is_last(ranks) ? 2 * 5 : 1) * 7 * 11 * 13));

      Values wiped = bad;
      const Placed other(context, wiped, on_device);
      gemm(none, none, 2, 2, 0, 1, null, 0, null, 0, 0, other.as<double>(), 2, context);
      other.fetch();
      EXPECT_EQ(wiped, Values(4, 0));
    }
  });
}

TEST(Edges, BadArgumentsOnOneRankAreRefusedOnAll) {
  in_each_setting([](const Communicator& ranks, const GemmContext& context, const auto& layout) {
    struct Arguments {
      GlobalIndex m = 2, k = 2, lda = 2, ldc = 2, row = 0;
      MatrixOp op = transposed;
      const double* a = nullptr;
      double alpha = 1;
    };
    const Values A(4, 1);
    Values C(4, 9);
    const auto refuse = [&](Arguments bad, const std::string& words, bool with_a = true) {
      if (!is_last(ranks)) bad = {};
      if (bad.a == nullptr && (with_a || !is_last(ranks))) bad.a = A.data();
      expect_error<InputError>(
          [&] {
            pgemm_ssb(bad.m, 2, bad.k, bad.op, bad.alpha, bad.a, bad.lda, A.data(), 2, 0, C.data(),
                      bad.ldc, bad.row, 0, layout, context);
          },
          {words});
      EXPECT_EQ(C, Values(4, 9));
    };
    refuse({.m = -1}, "m is -1");
    refuse({.k = -2}, "kLocal is -2");
    refuse({.lda = 1}, "leading dimension of A");
    refuse({.ldc = 1}, "leading dimension of C");
    refuse({.row = -1}, "row offset is -1");
    refuse({.op = none}, "opA");
    refuse({}, "A is null", false);
    refuse({.a = C.data()}, "C overlaps A");
    expect_error<InputError>(
        [&] {
          pgemm_sbs(2, 2, 2, 1, A.data(), 2, C.data(), 2, 0, 0, layout, 0, C.data(), 2, context);
        },
        {"C overlaps B"});
    if (ranks.size() > 1) {
      refuse({.m = 1}, "differ in the sizes");
      refuse({.alpha = 0}, "differ in the alpha");
    }
    pgemm_ssb(2, 2, 2, transposed, 1, A.data(), 2, A.data(), 2, 0, C.data(), 2, 0, 0, layout,
              context);
    EXPECT_EQ(C, Values(4, is_last(ranks) ? 2 * ranks.size() : 9));
  });
}

TEST(Edges, BlocksOfOneArrayMayInterleave) {
  Values array{1, 2, 0, 0, 3, 4, 0, 0};
  const GemmContext context(Processor::host);
  gemm(none, none, 2, 2, 2, 1, array.data(), 4, array.data(), 4, 0, &array[2], 4, context);
  EXPECT_EQ(array, (Values{1, 2, 7, 10, 3, 4, 15, 22}));
  expect_error<InputError>(
      [&] {
        gemm(none, none, 2, 2, 2, 1, array.data(), 4, array.data(), 4, 0, &array[1], 4, context);
      },
      {"overlaps"});
}

TEST(Edges, IndicesAre64Bit) {
  const GlobalIndex far = GlobalIndex{3} << 31;
  EXPECT_EQ((detail::BlockCycle{5, 3, 1}.local_size(15 * far + 7)), 5 * far + 2);
  EXPECT_EQ((detail::BlockCycle{5, 3, 1}.global(5 * far + 1)), 15 * far + 6);
  const Values A{1, 2};
  Values C(4);
  gemm(none, MatrixOp::transpose, 2, 2, 1, 1, A.data(), far, A.data(), far, 0, C.data(), 2,
       GemmContext(Processor::host));
  EXPECT_EQ(C, (Values{1, 2, 2, 4}));
}

TEST(Edges, MirrorsHaveTheSameBitsOnAllRanks) {
  in_each_setting([](const Communicator& ranks, const GemmContext& context, const auto&) {
    constexpr int n = 200;  // beyond what the communicator sums by gathering
    Values A(3 * n), C(n * n);
    for (std::size_t k = 0; k < A.size(); ++k)
      A[k] = std::sin(1.0 + static_cast<double>(k) * (ranks.rank() + 2));
    pgemm_ssb(n, n, 3, transposed, 1, A.data(), 3, A.data(), 3, 0, C.data(), n, 0, 0,
              MatrixDistribution::mirror(ranks), context);
    const std::size_t hash = std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(C.data()), C.size() * sizeof(double)});
    for (const GlobalIndex other : ranks.all_gather(static_cast<GlobalIndex>(hash))) {
      EXPECT_EQ(other, static_cast<GlobalIndex>(hash));
    }
    EXPECT_GT(C[0], 0);
  });
}

TEST(Paths, AutomaticRingsOnlyLargeBlockCyclicMatrices) {
  on_ranks([](const Communicator& ranks) {
    const GemmContext context(Processor::host);
    const auto blocks =
        MatrixDistribution::block_cyclic(ranks, GridOrder::row_major, ranks.size(), 1, 32, 32);
    const auto report = [&](int n, const MatrixDistribution& layout,
                            FillMode fill = FillMode::full) {
      Values A(n), C(n * n);
      pgemm_ssbtr(n, n, 1, transposed, 1, A.data(), 1, A.data(), 1, 0, C.data(), n, 0, 0, fill,
                  layout, context);
      return context.report();
    };
    const bool alone = ranks.size() == 1;
    EXPECT_EQ(name(report(150, blocks).path), alone ? "local" : "reduce");
    EXPECT_EQ(report(150, blocks, FillMode::upper).tiles, 1);
    EXPECT_EQ(name(report(900, blocks).path), alone ? "local" : "ring");
    EXPECT_EQ(report(900, blocks, FillMode::lower).tiles, 6 * 7 / 2);
    EXPECT_EQ(name(report(900, MatrixDistribution::mirror(ranks)).path),
              alone ? "local" : "reduce");
    if (ranks.size() != 4) return;
    EXPECT_EQ(name(report(298, blocks).path), "reduce");
    EXPECT_EQ(name(report(299, blocks).path), "ring");
  });
}

TEST(Distributions, BadGridsAreRefused) {
  on_ranks([](const Communicator& ranks) {
    const auto refuse = [&](const std::vector<int>& mapping, int rows, GlobalIndex block,
                            const std::string& words) {
      expect_error<InputError>(
          [&] { MatrixDistribution::block_cyclic(ranks, mapping, rows, 1, block, 1); }, {words});
    };
    refuse({0}, ranks.size() + 1, 1, "does not suit");
    refuse({0}, 0, 1, "does not suit");
    refuse({0, 1}, 1, 1, "2 ranks for 1 cells");
    refuse({9}, 1, 1, "rank 9");
    refuse({0}, 1, 0, "hold nothing");
    if (ranks.size() > 1) refuse({1, 1}, 2, 1, "twice");
  });
}

TEST(Contexts, HostOperandsStreamThroughLittleMemory) {
  constexpr int n = 300;
  constexpr std::size_t budget = 1 << 16;
  for (const Machine machine : machines()) {
    if (machine == Machine::host) continue;
    GemmContext context = make_context(machine);
    const detail::Engine& engine = context.workspace().engine();
    std::size_t given = 0;
    context.set_options({.staging_bytes = budget, .device_allocator = [&](std::size_t bytes) {
                           given += bytes;
                           return engine.allocate(bytes, true);
                         }});
    Values A(n * n, 1), C(n * n, 1);
    gemm(none, none, 9, 9, 9, 1, A.data(), n, A.data(), n, 0, Values(81).data(), 9, context);
    EXPECT_EQ(given, 0U) << "a small product stays on the host";
    gemm(none, transposed, n, n, n, 2, A.data(), n, A.data(), n, 1, C.data(), n, context);
    EXPECT_TRUE(C == Values(n * n, 2 * n + 1));
    EXPECT_EQ(context.memory().device_bytes, given);
    EXPECT_TRUE(given > 0 && given <= budget) << given;

    context.set_options({.device_allocator = [](std::size_t) { return nullptr; }});
    expect_error<MemoryError>(
        [&] { gemm(none, none, n, n, n, 1, A.data(), n, A.data(), n, 0, C.data(), n, context); },
        {"staging_bytes"});
  }
}

TEST(Contexts, LongOperandsStreamInBlocksOfSeveralSizes) {
  constexpr int rows = 4'000'037;
  Values A(std::size_t{2} * rows);
  for (std::size_t k = 0; k < A.size(); ++k) A[k] = static_cast<double>(k % 1021);
  const auto second = A.begin() + rows;
  const auto dot = [&](auto a, auto b) { return std::inner_product(a, a + rows, b, 0.0); };
  const double mixed = dot(A.begin(), second);

  const Values swap{0, 1, 1, 0};
  Values expected(A.size());
  std::rotate_copy(A.begin(), second, A.end(), expected.begin());

  for (const Machine machine : machines()) {
    if (machine == Machine::host) continue;
    const GemmContext along_k = make_context(machine), along_m = make_context(machine);
    Values swapped(A.size()), gram(4);
    gemm(transposed, none, 2, 2, rows, 1, A.data(), rows, A.data(), rows, 0, gram.data(), 2,
         along_k);
    EXPECT_EQ(gram, (Values{dot(A.begin(), A.begin()), mixed, mixed, dot(second, second)}));
    gemm(none, none, rows, 2, 2, 1, A.data(), rows, swap.data(), 2, 0, swapped.data(), rows,
         along_m);
    EXPECT_TRUE(swapped == expected);
    // Two stages for each long operand, and one for the small one.
    EXPECT_EQ(along_k.memory().allocations, 5);
    EXPECT_EQ(along_m.memory().allocations, 5);
  }
}

TEST(Contexts, TheHostsRefusesDevicePointers) {
  if (!detail::Device::is_gpu) {
    expect_error<InputError>([] { return GemmContext(Processor::gpu); }, {"no GPU"});
    GTEST_SKIP() << "needs a GPU";
  }
  Values A(4), C(4);
  const GemmContext gpu(Processor::gpu);
  const Placed a(gpu, A, true);
  expect_error<InputError>(
      [&] {
        gemm(none, none, 2, 2, 2, 1, a.as<double>(), 2, A.data(), 2, 0, C.data(), 2,
             GemmContext(Processor::host));
      },
      {"A lies on a GPU"});
}

}  // namespace
}  // namespace cementite::test
