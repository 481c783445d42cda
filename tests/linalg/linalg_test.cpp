#include <cmath>
#include <limits>

#include "linalg/matrices.hpp"

namespace cementite::test {
namespace {

template <class T>
class Linalg : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Linalg, Scalars);

TYPED_TEST(Linalg, VectorsReduceAndCombine) {
  using T = TypeParam;
  const auto map = make_map(4);
  const Vector<T> x(map, std::vector<T>{1, -2, 2, 4});
  Vector<T> y(map, std::vector<T>{3, 1, 0, -1});
  EXPECT_EQ(dot(x, y), -3);
  EXPECT_EQ(norm(x), 5);
  EXPECT_EQ(sum(x), 5);
  EXPECT_EQ(minimum(x), -2);
  EXPECT_EQ(maximum(x), 4);
  axpby(2, x, -1, y);
  EXPECT_EQ(y.to_host(), (std::vector<T>{-1, -5, 4, 9}));
  y.fill(std::numeric_limits<T>::quiet_NaN());
  axpby(1, x, 0, y);
  EXPECT_EQ(y.to_host(), x.to_host());
}

TYPED_TEST(Linalg, NanIsNotHiddenByReductions) {
  using T = TypeParam;
  const Vector<T> x(make_map(3), std::vector<T>{1, std::numeric_limits<T>::quiet_NaN(), 2});
  for (const double result : {norm(x), sum(x), minimum(x), maximum(x)}) {
    EXPECT_TRUE(std::isnan(result));
  }
}

TYPED_TEST(Linalg, LongSumsAreAccurateAndRepeatable) {
  using T = TypeParam;
  const auto values = random_values<T>(300'001, 1);
  long double expected = 0;
  for (const long double value : values) expected += value * value;
  const Vector<T> x(make_map(300'001), values);
  const double first = dot(x, x);
  EXPECT_NEAR(first / static_cast<double>(expected), 1, 1e-11);
  for (int run = 0; run < 5; ++run) EXPECT_EQ(dot(x, x), first);
}

TEST(LinalgInDouble, NormSurvivesExtremeUnits) {
  for (const double unit : {1e-200, 1e200}) {
    EXPECT_DOUBLE_EQ(norm(Vector<>(make_map(2), std::vector{3 * unit, -4 * unit})), 5 * unit);
  }
}

template <class T>
void check_layout(int block, bool wide, int per_row) {
  SCOPED_TRACE(detail::text("block ", block, ", wide ", wide, ", per row ", per_row));
  const Index n = 131 * block;
  std::mt19937 random(block);
  Entries entries;  // small whole numbers, so that every order of addition is exact
  for (Index row = block; row < n; ++row) {  // the first block row stays empty
    for (auto k = random() % (2 * per_row); k > 0; --k) {
      entries[{row, static_cast<Index>(random() % n)}] = static_cast<double>(random() % 9) - 4;
    }
  }
  std::vector<T> x(n), product(n), diagonal(n);
  for (T& value : x) value = static_cast<T>(random() % 9) - 4;
  for (const auto& [at, value] : entries) {
    product[at.first] += static_cast<T>(value) * x[at.second];
    if (at.first == at.second) diagonal[at.first] = static_cast<T>(value);
  }

  const auto K = make_matrix<T>(n, entries, block, wide);
  auto y = filled(K, std::numeric_limits<double>::quiet_NaN());
  K.apply(Vector<T>(K.map(), x), y);
  EXPECT_EQ(y.to_host(), product);
  EXPECT_EQ(K.diagonal().to_host(), diagonal);

  const HostCsr<T> host = K.to_host();
  ASSERT_EQ(host.offsets.back(), K.nnz());
  Entries found;
  for (Index row = 0; row < n; ++row) {
    for (auto at = host.offsets[row]; at < host.offsets[row + 1]; ++at) {
      EXPECT_TRUE(at == host.offsets[row] || host.columns[at - 1] < host.columns[at]);
      if (host.values[at] != 0) found[{row, host.columns[at]}] = host.values[at];
    }
  }
  std::erase_if(entries, [](const auto& entry) { return entry.second == 0; });
  EXPECT_EQ(found, entries);
}

TYPED_TEST(Linalg, EveryLayoutMultipliesAndCopiesToTheHost) {
  for (const int block : {1, 2, 3, 5}) {
    for (const bool wide : {false, true}) {
      for (const int per_row : {2, 20, 100}) check_layout<TypeParam>(block, wide, per_row);
    }
  }
}

TYPED_TEST(Linalg, ProductsGiveTheSameBitsEveryTime) {
  using T = TypeParam;
  const Index n = 3000;
  const auto values = random_values(30 * n, 2);
  Entries entries;
  for (Index k = 0; k < 30 * n; ++k) entries[{k / 30, k * 97 % n}] = values[k];
  for (const bool wide : {false, true}) {
    const auto K = make_matrix<T>(n, entries, 1, wide);
    const Vector<T> x(K.map(), random_values<T>(n, 3));
    Vector<T> y(K.map());
    K.apply(x, y);
    const auto first = y.to_host();
    for (int run = 0; run < 5; ++run) {
      CsrMatrix<T>(K).apply(x, y);
      EXPECT_EQ(y.to_host(), first);
    }
  }
}

TEST(LinalgInDouble, CopiesAreDeepAndProductsFollowTheValues) {
  const auto row_sums = [](const CsrMatrix<>& K) {
    Vector<> y(K.map());
    K.apply(filled(K, 1), y);
    return y.to_host();
  };
  auto K = make_matrix(2, {{{0, 0}, 1}, {{0, 1}, 2}, {{1, 1}, 4}});
  EXPECT_EQ(row_sums(K), (std::vector<double>{3, 4}));
  auto copy = K;
  K.fill(1);
  EXPECT_EQ(row_sums(K), (std::vector<double>{2, 1}));
  EXPECT_EQ(row_sums(copy), (std::vector<double>{3, 4}));
  K = copy;
  EXPECT_EQ(row_sums(K), (std::vector<double>{3, 4}));
  copy = make_matrix(1, {{{0, 0}, 7}});
  K = copy;
  EXPECT_EQ(row_sums(K), std::vector<double>{7});

  auto x = filled(K, 5);
  auto y = x;
  x.fill(0);
  EXPECT_EQ(sum(y), 5);
}

// An array left behind by a move could outlive Kokkos, since its map no longer holds that.
TEST(LinalgInDouble, MovesLeaveNoArrayBehind) {
  auto K = make_matrix(1, {{{0, 0}, 7}});
  auto x = filled(K, 1);
  const auto entries = K.values();
  const auto values = x.values();
  {
    auto L = make_matrix(0, {});
    auto y = filled(L, 0);
    L = std::move(K);
    y = std::move(x);
  }
  EXPECT_EQ(entries.use_count(), 1);
  EXPECT_EQ(values.use_count(), 1);
}

TEST(LinalgInDouble, EmptyInputs) {
  for (const Index n : {0, 3}) {
    const auto K = make_matrix(n, {});
    auto y = filled(K, 1);
    K.apply(filled(K, 1), y);
    EXPECT_EQ(y.to_host(), std::vector<double>(n));
    EXPECT_EQ(norm(y), 0);
    EXPECT_EQ(K.to_host().offsets, std::vector<GlobalIndex>(n + 1));
  }
}

TEST(LinalgInDouble, MismatchesAreRefused) {
  const auto K = make_matrix(2, {{{0, 0}, 1}});
  Vector<> x(K.map());
  Vector<> other(make_map(3));
  expect_error<InputError>([&] { K.apply(x, other); }, {"2 and 3", "same DofHandler"});
  expect_error<InputError>([&] { K.apply(x, x); }, {"two different vectors"});
  expect_error<InputError>([&] { dot(x, other); }, {"2 and 3"});
  expect_error<InputError>([&] { Vector<>(K.map(), std::vector<double>(5)); }, {"2", "5 values"});
  expect_error<InputError>([&] { make_matrix(3, {}, 2); }, {"3 rows in blocks of 2"});
}

}  // namespace
}  // namespace cementite::test
