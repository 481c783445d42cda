#include <string>

#include "cementite/gemm.h"
#include "dense/rig.hpp"

namespace cementite::test {
namespace {

// The even ranks and the odd ones each have a communicator of their own.
class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    const Communicator world = Communicator::world();
    MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &comm);
    MPI_Comm_size(comm, &size);
    EXPECT_EQ(cementite_context_create(&context, CEMENTITE_HOST), CEMENTITE_SUCCESS);
    EXPECT_EQ(cementite_distribution_create_mirror(&mirror, comm), CEMENTITE_SUCCESS);
  }

  void TearDown() override {
    EXPECT_EQ(cementite_distribution_destroy(&mirror), CEMENTITE_SUCCESS);
    EXPECT_EQ(cementite_context_destroy(&context), CEMENTITE_SUCCESS);
    EXPECT_EQ(cementite_context_destroy(&context), CEMENTITE_INVALID_HANDLE);
    MPI_Comm_free(&comm);
  }

  template <class T, class Pass>
  void try_all(T x, const Pass& pass, auto gemm, auto ssb, auto ssbtr, auto sbs) {
    const T A[] = {x, T(2)}, alpha = 3, beta = -1;
    const T total = alpha * T(size);
    const int op = CEMENTITE_OP_TRANSPOSE;
    T C[] = {1, 1, 1, 1};
    EXPECT_EQ(
        gemm(op, CEMENTITE_OP_NONE, 1, 1, 2, pass(alpha), A, 2, A, 2, pass(beta), C, 1, context),
        0);
    EXPECT_EQ(C[0], alpha * (x * x + T(4)) - T(1));
    EXPECT_EQ(
        ssb(1, 1, 1, op, pass(alpha), A, 1, A + 1, 1, pass(beta), C, 2, 1, 0, mirror, context), 0);
    EXPECT_EQ(C[1], total * x * T(2) - T(1));
    EXPECT_EQ(ssbtr(2, 1, 1, op, pass(alpha), A, 1, A, 1, pass(beta), C, 2, 0, 1,
                    CEMENTITE_FILL_LOWER, mirror, context),
              0);
    EXPECT_EQ(C[2], T(1));
    EXPECT_EQ(C[3], total * x * T(2) - T(1));
    EXPECT_EQ(sbs(1, 1, 1, pass(alpha), A, 1, A, 1, 0, 1, mirror, pass(beta), C + 2, 1, context),
              0);
    EXPECT_EQ(C[2], alpha * x * T(2) - T(1));
  }

  MPI_Comm comm = MPI_COMM_NULL;
  int size = 0;
  CementiteContext context = nullptr;
  CementiteDistribution mirror = nullptr;
};

TEST_F(CInterface, HasEachProductInEachType) {
  const auto by_value = [](const auto& scalar) { return scalar; };
  const auto by_pointer = [](const auto& scalar) { return &scalar; };
  try_all(5.0F, by_value, cementite_sgemm, cementite_psgemm_ssb, cementite_psgemm_ssbtr,
          cementite_psgemm_sbs);
  try_all(5.0, by_value, cementite_dgemm, cementite_pdgemm_ssb, cementite_pdgemm_ssbtr,
          cementite_pdgemm_sbs);
  try_all(std::complex<float>(1, 2), by_pointer, cementite_cgemm, cementite_pcgemm_ssb,
          cementite_pcgemm_ssbtr, cementite_pcgemm_sbs);
  try_all(std::complex<double>(1, 2), by_pointer, cementite_zgemm, cementite_pzgemm_ssb,
          cementite_pzgemm_ssbtr, cementite_pzgemm_sbs);
}

TEST_F(CInterface, GetsAndSets) {
  int64_t value = 0;
  EXPECT_EQ(cementite_context_set(context, CEMENTITE_TILE, 77), CEMENTITE_SUCCESS);
  for (const auto& [key, expected] : {std::pair<int, int>(CEMENTITE_TILE, 77),
                                      {CEMENTITE_LEAST_TILE, 150},
                                      {CEMENTITE_PROCESSOR, CEMENTITE_HOST},
                                      {CEMENTITE_LAST_PATH, CEMENTITE_PATH_LOCAL}}) {
    EXPECT_EQ(cementite_context_get(context, key, &value), CEMENTITE_SUCCESS);
    EXPECT_EQ(value, expected) << key;
  }
  const int first = 0;
  CementiteDistribution blocks = nullptr;
  EXPECT_EQ(cementite_distribution_create_mapped(&blocks, comm, &first, 1, 1, 4, 6),
            CEMENTITE_SUCCESS);
  EXPECT_EQ(cementite_distribution_set(blocks, CEMENTITE_ROW_BLOCK, 9), CEMENTITE_SUCCESS);
  for (const auto& [key, expected] : {std::pair<int, int>(CEMENTITE_ROW_BLOCK, 9),
                                      {CEMENTITE_COLUMN_BLOCK, 6},
                                      {CEMENTITE_IS_MIRROR, 0}}) {
    EXPECT_EQ(cementite_distribution_get(blocks, key, &value), CEMENTITE_SUCCESS);
    EXPECT_EQ(value, expected) << key;
  }
  EXPECT_EQ(cementite_distribution_destroy(&blocks), CEMENTITE_SUCCESS);
}

TEST_F(CInterface, FailuresAreStatuses) {
  const double A[] = {1};
  double C[] = {5};
  const auto ssb = [&](int op, const double* a, CementiteDistribution layout) {
    return cementite_pdgemm_ssb(1, 1, 1, op, 1, a, 1, A, 1, 0, C, 1, 0, 0, layout, context);
  };
  EXPECT_EQ(ssb(7, A, mirror), CEMENTITE_INVALID_PARAMETER);
  EXPECT_EQ(ssb(CEMENTITE_OP_TRANSPOSE, A, nullptr), CEMENTITE_INVALID_HANDLE);
  EXPECT_EQ(ssb(CEMENTITE_OP_TRANSPOSE, nullptr, mirror), CEMENTITE_INVALID_POINTER);
  EXPECT_EQ(std::string(cementite_last_error()), "A is null, but has entries");
  EXPECT_EQ(C[0], 5);
  EXPECT_EQ(cementite_context_set(context, CEMENTITE_PROCESSOR, 1), CEMENTITE_INVALID_PARAMETER);
  EXPECT_EQ(cementite_distribution_set(mirror, CEMENTITE_ROW_BLOCK, 1),
            CEMENTITE_INVALID_PARAMETER);
  CementiteDistribution other = nullptr;
  EXPECT_EQ(cementite_distribution_create_block_cyclic(&other, comm, 'X', 1, 1, 1, 1),
            CEMENTITE_INVALID_PARAMETER);
  EXPECT_EQ(cementite_distribution_create_mirror(&other, MPI_COMM_NULL),
            CEMENTITE_INVALID_PARAMETER);
  CementiteContext gpu = nullptr;
  EXPECT_EQ(cementite_context_create(&gpu, CEMENTITE_GPU),
            detail::Device::is_gpu ? CEMENTITE_SUCCESS : CEMENTITE_NO_GPU_SUPPORT);
  cementite_context_destroy(&gpu);
}

}  // namespace
}  // namespace cementite::test
