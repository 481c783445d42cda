// Computes the fingerprint. A coordinate's four weights in [-1, 1) are hashed from the global
// number of its cell and its position in the cell, so they do not depend on the partition.

#include "cementite/fem/io/checkpoint/mesh_fingerprint.hpp"

#include <cstdint>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {
namespace {

// The SplitMix64 hash. Stored fingerprints depend on its exact values, so no other can replace it.
std::uint64_t split_mix(std::uint64_t key) {
  key += 0x9E3779B97F4A7C15;
  key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9;
  key = (key ^ key >> 27) * 0x94D049BB133111EB;
  return key ^ key >> 31;
}

MeshFingerprint fingerprint(const GridBase& grid) {
  const MeshData mesh = grid.to_host();
  const std::size_t dim = mesh.dimension();
  std::array<long double, 5> totals{};
  auto node = mesh.cells.begin();
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell) {
    std::array<double, 5> sums{};
    std::uint64_t key = 128 * static_cast<std::uint64_t>(grid.global_cell(cell));
    for (int n = n_nodes(mesh.kind(cell)); n > 0; --n, ++node) {
      for (const double x : std::span(mesh.coordinates).subspan(*node * dim, dim)) {
        const std::uint64_t bits = split_mix(key++);
        for (int k = 0; k < 4; ++k)
          sums[k] += x * (static_cast<std::int16_t>(bits >> 16 * k) / 32768.0);
        sums[4] += x * x;
      }
    }
    for (int k = 0; k < 5; ++k) totals[k] += sums[k];
  }
  std::array<double, 5> all{};
  std::ranges::transform(totals, all.begin(),
                         [](long double total) { return static_cast<double>(total); });
  grid.context().communicator().sum(all);
  return {{all[0], all[1], all[2], all[3]}, std::sqrt(all[4])};
}

}  // namespace

const MeshFingerprint& FingerprintCache::of(const GridBase& grid) {
  if (!grid_ || !(*grid_ == grid) || coordinates_version_ != grid.coordinates_version()) {
    fingerprint_ = fingerprint(grid);
    grid_ = std::make_shared<const GridBase>(grid);
    coordinates_version_ = grid.coordinates_version();
  }
  return fingerprint_;
}

}  // namespace cementite::detail
