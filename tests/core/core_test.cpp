#include <algorithm>
#include <numeric>
#include <random>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/divisor.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/core/tensor.hpp"
#include "cementite/parallel/context.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

using Indices = std::vector<Index>;
using Numbers = std::vector<double>;

const ExecutionSpace& space() { return test::context().space(); }

template <class T>
DeviceArray<T> upload(const std::vector<T>& values) {
  return detail::to_device(space(), "test", values);
}

template <int N, class T>
Numbers flat(const Vec<N, T>& a) {
  Numbers result;
  for (int i = 0; i < N; ++i) {
    if constexpr (detail::Number<T>) {
      result.push_back(a[i]);
    } else {
      for (const double x : flat(a[i])) result.push_back(x);
    }
  }
  return result;
}

TEST(Tensors, Vectors) {
  const Vec<3> a{1, 2, 2};
  const Vec<3> b{4, -1, 3};
  EXPECT_EQ(flat(a + b), (Numbers{5, 1, 5}));
  EXPECT_EQ(flat(a - b), (Numbers{-3, 3, -1}));
  EXPECT_EQ(flat(-a * 2), (Numbers{-2, -4, -4}));
  EXPECT_EQ(flat(a / 2), (Numbers{0.5, 1, 1}));
  EXPECT_EQ(flat(cross(a, b)), (Numbers{8, 5, -9}));
  EXPECT_EQ(dot(a, b), 8);
  EXPECT_EQ(norm(a), 3);
  const Vec<3, float> single = 0.5 * precision_cast<float>(a);
  EXPECT_EQ(flat(single), (Numbers{0.5, 1, 1}));
  EXPECT_EQ(dot(single, b), 4);
}

TEST(Tensors, Products) {
  const Tensor<2, 3> A{Vec<3>{1, 2, 3}, Vec<3>{4, 5, 6}};
  EXPECT_EQ(flat(transpose(A)), (Numbers{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(flat(dot(A, Vec<3>{1, 0, -1})), (Numbers{-2, -2}));
  EXPECT_EQ(flat(dot(Vec<2>{2, -1}, A)), (Numbers{-2, -1, 0}));
  EXPECT_EQ(flat(dot(A, transpose(A))), (Numbers{14, 32, 32, 77}));
  EXPECT_EQ(flat(outer(Vec<2>{1, 2}, Vec<3>{3, 4, 5})), (Numbers{3, 4, 5, 6, 8, 10}));
  EXPECT_EQ(flat(A / 2 - A), (Numbers{-0.5, -1, -1.5, -2, -2.5, -3}));
  EXPECT_EQ(ddot(A, A), 91);
}

TEST(Tensors, SquareOnes) {
  const Tensor<1> one{Vec<1>{4}};
  const Tensor<2> two{Vec<2>{1, 2}, Vec<2>{3, 4}};
  const Tensor<3> three{Vec<3>{1, 2, 3}, Vec<3>{0, 1, 4}, Vec<3>{5, 6, 0}};
  EXPECT_EQ(det(one), 4);
  EXPECT_EQ(det(two), -2);
  EXPECT_EQ(det(three), 1);
  EXPECT_EQ(flat(inverse(one)), (Numbers{0.25}));
  EXPECT_EQ(flat(inverse(two)), (Numbers{-2, 1, 1.5, -0.5}));
  EXPECT_EQ(flat(inverse(three)), (Numbers{-24, 18, 5, 20, -15, -4, -5, 4, 1}));
  EXPECT_EQ(flat(symmetric(two)), (Numbers{1, 2.5, 2.5, 4}));
  EXPECT_EQ(flat(identity<2>()), (Numbers{1, 0, 0, 1}));
  EXPECT_EQ(trace(three), 2);
}

TEST(PairSorter, IsStableAtEveryKeyWidth) {
  std::mt19937 random(1);
  for (const Index size : {0, 1, 2, 1000, 50000}) {
    detail::PairSorter sorter(space(), size);
    for (const GlobalIndex limit : {1LL, 2LL, 7LL, 2048LL, 2049LL, 5000000LL, 1LL << 32}) {
      std::vector<std::uint32_t> keys(size);
      for (auto& key : keys) key = static_cast<std::uint32_t>(random() % limit);
      Indices order(size);
      std::iota(order.begin(), order.end(), 0);
      Kokkos::deep_copy(space(), sorter.keys(), upload(keys));
      Kokkos::deep_copy(space(), sorter.values(), upload(order));
      sorter.sort(limit);
      std::stable_sort(order.begin(), order.end(),
                       [&](Index a, Index b) { return keys[a] < keys[b]; });
      std::sort(keys.begin(), keys.end());
      EXPECT_TRUE(detail::to_host(space(), sorter.values()) == order) << size << ", " << limit;
      EXPECT_TRUE(detail::to_host(space(), sorter.keys()) == keys) << size << ", " << limit;
    }
  }
}

TEST(PairSorter, FindsWhereKeysStart) {
  detail::PairSorter sorter(space(), 5);
  Kokkos::deep_copy(space(), sorter.keys(), upload<std::uint32_t>({3, 1, 3, 1, 1}));
  Kokkos::deep_copy(space(), sorter.values(), 0);
  sorter.sort(5);
  EXPECT_EQ(detail::to_host(space(), sorter.key_offsets(5)), (Indices{0, 0, 3, 3, 5, 5}));
}

TEST(Arrays, ScanGivesOffsetsAndATotalBeyond32Bits) {
  Indices counts(30000);
  for (std::size_t k = 0; k < counts.size(); ++k) counts[k] = static_cast<Index>(k % 3);
  const auto array = upload(counts);
  EXPECT_EQ(detail::exclusive_scan(space(), array), 30000);
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
  EXPECT_TRUE(detail::to_host(space(), array) == counts);
  EXPECT_EQ(detail::exclusive_scan(space(), upload(Indices{})), 0);
  EXPECT_EQ(detail::exclusive_scan(space(), upload(Indices(5, 1 << 30))), GlobalIndex{5} << 30);
}

TEST(Arrays, SmallAlgorithms) {
  const auto host = [](const DeviceArray<Index>& a) { return detail::to_host(space(), a); };
  const auto table = upload<Index>({0, 1, 4, 9, 9, 11});
  EXPECT_EQ(detail::largest(space(), table), 11);
  EXPECT_EQ(detail::largest(space(), upload(Indices{})), 0);
  EXPECT_EQ(detail::longest_row(space(), table), 5);
  EXPECT_EQ(detail::read(space(), table, 2), 4);
  EXPECT_EQ(host(detail::iota(space(), "test", 3)), (Indices{0, 1, 2}));
  EXPECT_EQ(host(detail::inverse_permutation(space(), upload<Index>({2, 0, 1}))),
            (Indices{1, 2, 0}));
  EXPECT_EQ(host(detail::take_rows(space(), table, 2, upload<Index>({2, 0}))),
            (Indices{9, 11, 0, 1}));
}

TEST(Arrays, CountsMustLeaveRoomForAnEndOffset) {
  EXPECT_EQ(detail::checked_index(2147483646, "dofs"), 2147483646);
  test::expect_error<InputError>([] { detail::checked_index(2147483647, "dofs"); },
                                 {"2147483647 dofs", "coarser"});
}

TEST(Arrays, OutOfMemorySaysHowMuchWasNeeded) {
  test::expect_error<MemoryError>(
      [] { detail::allocate<double>(space(), "the big one", GlobalIndex{1} << 47); },
      {"the big one needs 1.049e+06 GiB", "coarser"});
  EXPECT_EQ(detail::to_host(space(), detail::iota(space(), "test", 2)), (Indices{0, 1}));
}

TEST(Divisor, IsExactUpToTheLargestIndex) {
  std::mt19937 random(3);
  for (int n = 1; n < 3000; ++n) {
    const detail::Divisor divisor(n);
    const int last = 0x7fffffff / n * n;
    for (const int k : {0, n - 1, n, static_cast<int>(random() >> 1), last - 1, last, 0x7fffffff}) {
      ASSERT_EQ(k / divisor, k / n) << k << " by " << n;
      ASSERT_EQ(k % divisor, k % n) << k << " by " << n;
    }
  }
}

}  // namespace
}  // namespace cementite
