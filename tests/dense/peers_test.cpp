// The same calls to SPLA, where it is installed.

#include "dense/rig.hpp"

#ifdef CEMENTITE_HAVE_SPLA
#include <spla/spla.hpp>
#endif

namespace cementite::test {
namespace {

TEST(Spla, GivesTheSameResults) {
#ifndef CEMENTITE_HAVE_SPLA
  GTEST_SKIP() << "needs SPLA";
#else
  using Values = std::vector<std::complex<double> >;
  const Communicator ranks = Communicator::world();
  const int rows = ranks.size() > 3 ? 2 : 1;
  const int columns = ranks.size() / rows;
  const auto ours =
      MatrixDistribution::block_cyclic(ranks, GridOrder::row_major, rows, columns, 7, 5);
  auto theirs =
      spla::MatrixDistribution::create_blacs_block_cyclic(MPI_COMM_WORLD, 'R', rows, columns, 7, 5);
  const GemmContext context(Processor::host);
  spla::Context peer(SPLA_PU_HOST);
  const auto integers = [&](int size, int salt) {
    Values values(size);
    for (int k = 0; k < size; ++k) values[k] = {(k * salt + ranks.rank()) % 7 - 3.0, k % 5 - 2.0};
    return values;
  };
  const std::complex<double> alpha(2, -1), beta(-1, 3);
  for (const int n : {30, 420}) {  // one reduces, and the other rings
    const int k = 4 + 3 * ranks.rank();
    const int ld = n + 3;
    const Values A = integers(k * n, 3), B = integers(k * n, 5);
    Values C = integers(ld * ld, 2), expected = C;
    pgemm_ssb(n, n, k, MatrixOp::conjugate_transpose, alpha, A.data(), k, B.data(), k, beta,
              C.data(), ld, 3, 2, ours, context);
    spla::pgemm_ssb(n, n, k, SPLA_OP_CONJ_TRANSPOSE, alpha, A.data(), k, B.data(), k, beta,
                    expected.data(), ld, 3, 2, theirs, peer);
    EXPECT_TRUE(C == expected) << n;

    Values stripe = B, expected_stripe = B;
    pgemm_sbs(k, n, n, alpha, A.data(), k, C.data(), ld, 1, 3, ours, beta, stripe.data(), k,
              context);
    spla::pgemm_sbs(k, n, n, alpha, A.data(), k, C.data(), ld, 1, 3, theirs, beta,
                    expected_stripe.data(), k, peer);
    EXPECT_TRUE(stripe == expected_stripe) << n;
  }
#endif
}

}  // namespace
}  // namespace cementite::test
