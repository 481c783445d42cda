#include "cementite/fem/solvers/eigen.hpp"

#include "linalg/matrices.hpp"

namespace cementite::test {
namespace {

template <class Owner>
constexpr bool mappable = requires {
  eigen_map(std::declval<Owner>());
};

template <class Owner>
constexpr bool only_by_name =
    mappable<Owner&>&& mappable<const Owner&> && !mappable<Owner> && !mappable<const Owner>;

static_assert(only_by_name<std::vector<float>> && only_by_name<HostRows<double>> &&
              only_by_name<Vector<double>> && only_by_name<CsrMatrix<double>>);

const Entries entries = {{{0, 0}, 4}, {{0, 3}, 1}, {{1, 1}, 5}, {{2, 0}, -2}, {{3, 3}, 7}};
const std::vector<double> x = {1, 2, 3, 4};
const std::vector<double> product = {8, 10, -2, 28};

TEST(EigenMap, ReadsAndWritesHostCopies) {
  for (const int block_size : {1, 2}) {
    HostRows<double> rows = to_rows(make_matrix(4, entries, block_size));
    std::vector<double> y(4);
    eigen_map(y) = eigen_map(std::as_const(rows)) * eigen_map(x);
    EXPECT_EQ(y, product);
    eigen_map(rows).coeffRef(0, 0) = 9;
    EXPECT_EQ(rows.values[0], 9);
  }
}

TEST(EigenMap, NeedsTheWidthOfOneRanksShare) {
  HostRows<double> share{{0, 2}, {0, 3}, {4, 1}};
  EXPECT_EQ((eigen_map(share, 4) * eigen_map(x)).eval()[0], 8);
  expect_error<InputError>([&] { eigen_map(share); }, {"column 3", "number of columns"});
  share.values.pop_back();
  expect_error<InputError>([&] { eigen_map(share, 4); }, {"offsets"});
}

#ifndef KOKKOS_ENABLE_CUDA
TEST(EigenMap, WorksInPlaceOnTheCpu) {
  auto K = make_matrix(4, entries);
  const Vector<double> u(K.map(), x);
  Vector<double> y(K.map());
  eigen_map(y) = eigen_map(std::as_const(K)) * eigen_map(u);
  EXPECT_EQ(y.to_host(), product);
  eigen_map(K).coeffRef(1, 1) = 6;
  EXPECT_EQ(K.diagonal().to_host()[1], 6);

  const auto blocks = make_matrix(4, entries, 2);
  const auto wide = make_matrix(4, entries, 1, true);
  expect_error<InputError>([&] { eigen_map(blocks); }, {"blocks", "to_rows"});
  expect_error<InputError>([&] { eigen_map(wide); }, {"64-bit", "to_rows"});
}
#endif

}  // namespace
}  // namespace cementite::test
