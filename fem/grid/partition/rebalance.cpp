// All cuts of one depth are found together, each by a radix selection from histograms that the
// parts add up. That is exact on a mesh of any grading.

#include "cementite/fem/grid/partition/rebalance.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {
namespace {

constexpr double tolerated_load = 1.1;

struct WeightedCenter {
  Triple x = {};
  double weight = 0;
  int first = 0;  ///< of the range of parts among which it is yet to be placed
  std::uint64_t key = 0;
};

/// An integer in the order of the numbers.
std::uint64_t ordered_bits(double x) {
  const auto bits = std::bit_cast<std::uint64_t>(x);
  return bits >> 63U != 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

/// Orders each range's centres along the longest side of their box. The slight tilt lets a cut pass
/// through a plane of centres.
void set_cut_keys(const Communicator& ranks, std::vector<WeightedCenter>& centers) {
  // [range][axis][least, least of the negative]
  std::vector<double> boxes(6 * static_cast<std::size_t>(ranks.size()),
                            std::numeric_limits<double>::max());
  for (const WeightedCenter& center : centers) {
    for (int k = 0; k < 6; ++k) {
      double& least = boxes[6 * center.first + k];
      least = std::min(least, k % 2 == 0 ? center.x[k / 2] : -center.x[k / 2]);
    }
  }
  const std::vector<double> all = ranks.concatenate(boxes);
  for (std::size_t k = 0; k < all.size(); ++k)
    boxes[k % boxes.size()] = std::min(boxes[k % boxes.size()], all[k]);
  for (WeightedCenter& center : centers) {
    const double* box = &boxes[6 * static_cast<std::size_t>(center.first)];
    std::size_t axis = 0;
    for (std::size_t d = 1; d < 3; ++d) {
      if (box[2 * d] + box[2 * d + 1] < box[2 * axis] + box[2 * axis + 1]) axis = d;
    }
    center.key = ordered_bits(center.x[axis] + 1.1e-4 * center.x[(axis + 1) % 3] +
                              1.3e-8 * center.x[(axis + 2) % 3]);
  }
}

/// [first part of a range]: the least key of its upper half. `counts` has the ranges' sizes.
std::vector<std::uint64_t> find_cuts(const Communicator& ranks,
                                     const std::vector<WeightedCenter>& centers,
                                     const std::vector<int>& counts) {
  constexpr std::size_t n_bins = 256;
  std::vector<std::uint64_t> cuts(counts.size());
  std::vector<double> wanted(counts.size());
  for (int shift = 56; shift >= 0; shift -= 8) {
    std::vector<double> bins(n_bins * counts.size());
    for (const WeightedCenter& center : centers) {
      if ((center.key ^ cuts[center.first]) >> shift < n_bins)
        bins[n_bins * center.first + (center.key >> shift) % n_bins] += center.weight;
    }
    ranks.sum(bins);
    for (std::size_t range = 0; range < counts.size(); ++range) {
      if (counts[range] < 2) continue;
      const double* own = &bins[n_bins * range];
      const int lower = counts[range] / 2;
      if (shift == 56)
        wanted[range] = std::accumulate(own, own + n_bins, 0.0) * lower / counts[range];
      std::uint64_t bin = 0;
      while (bin + 1 < n_bins && own[bin] <= wanted[range]) wanted[range] -= own[bin++];
      cuts[range] |= bin << shift;
    }
  }
  return cuts;
}

}  // namespace

std::vector<int> rebalance(const Communicator& ranks, const MeshData& owned) {
  const auto load = static_cast<double>(owned.cells.size());
  const CellTable table = cell_table(owned);
  std::vector<int> parts(table.n_cells(), ranks.rank());
  const double highest = ranks.max(load);
  if (highest <= tolerated_load * ranks.sum(load) / ranks.size()) return parts;

  std::vector<WeightedCenter> centers(parts.size());
  const GlobalIndex dim = owned.dimension();
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    WeightedCenter& center = centers[cell];
    center.weight = static_cast<double>(table[cell].size());
    for (const Index node : table[cell]) {
      for (int d = 0; d < dim; ++d)
        center.x[d] += owned.coordinates[node * dim + d] / center.weight;
    }
  }
  std::vector<int> counts(ranks.size());
  counts[0] = ranks.size();
  while (std::ranges::max(counts) > 1) {
    set_cut_keys(ranks, centers);
    const std::vector<std::uint64_t> cuts = find_cuts(ranks, centers, counts);
    for (WeightedCenter& center : centers) {
      const int count = counts[center.first];
      if (count > 1 && center.key >= cuts[center.first]) center.first += count / 2;
    }
    for (int first = ranks.size() - 1; first >= 0; --first) {
      const int count = counts[first];
      if (count < 2) continue;
      counts[first] = count / 2;
      counts[first + count / 2] = count - count / 2;
    }
  }
  std::ranges::transform(centers, parts.begin(), &WeightedCenter::first);
  return parts;
}

}  // namespace cementite::detail
