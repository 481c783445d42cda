#include "cementite/core/host/short_lists.hpp"

#include <algorithm>
#include <cstring>

#ifdef __x86_64__
#define CEMENTITE_ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define CEMENTITE_ALSO_FOR_AVX2
#endif

namespace cementite::detail {

using EightIndices = Index __attribute__((vector_size(8 * sizeof(Index))));

CEMENTITE_ALSO_FOR_AVX2
void count_below(const Index* keys, int n_keys, const Index* list, int size, int stride,
                 Index* ranks) {
  for (int first = 0; first < n_keys; first += 8) {
    EightIndices group;
    std::memcpy(&group, keys + first, sizeof group);
    EightIndices below = {};
#pragma GCC unroll 4
    for (int k = 0; k < size; ++k) below -= group > list[k * stride];  // true is -1
    std::memcpy(ranks + first, &below, sizeof below);
  }
}

// Each row appends the values that the list lacks, and a rank sort then orders the list.
CEMENTITE_ALSO_FOR_AVX2
int union_of_rows(const Index* table, int width, const Index* entries, Index n_entries,
                  Index* sorted) {
  Index list[short_list_length + 8];
  int size = 0;
  for (Index k = 0; k < n_entries; ++k) {
    if (size + width > short_list_length) return -1;
    const Index* row = table + entries[k] / width * width;
    const int known = size;
    for (int first = 0; first < width; first += 8) {
      const Index* values = row + first;
      const int count = std::min(8, width - first);
      const auto at = [&](int j) { return j < count ? values[j] : -1; };
      EightIndices group;
      if (count == 8) {
        std::memcpy(&group, values, sizeof group);
      } else {
        group = EightIndices{at(0), at(1), at(2), at(3), at(4), at(5), at(6), -1};
      }
      EightIndices skipped = group < 0;
#pragma GCC unroll 4
      for (int m = 0; m < known; ++m) skipped |= group == list[m];
      for (int j = 0; j < 8; ++j) {
        list[size] = group[j];
        size += 1 + skipped[j];
      }
    }
  }
  std::fill_n(list + size, 8, 0);
  Index ranks[short_list_length];
  count_below(list, size, list, size, 1, ranks);
  for (int k = 0; k < size; ++k) sorted[ranks[k]] = list[k];
  return size;
}

}  // namespace cementite::detail
