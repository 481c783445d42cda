#pragma once

// A mesh as plain host arrays: what readers produce and grids are made from. Needs no Kokkos.

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite {

/// A facet, as a cell and the facet's local number in it.
struct FacetIndex {
  Index cell = 0;
  int facet = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison with 0
  friend auto operator<=>(const FacetIndex&, const FacetIndex&) = default;

  // nvcc may declare the implicit one and never define it.
  friend constexpr bool operator==(const FacetIndex& a, const FacetIndex& b) {
    return a.cell == b.cell && a.facet == b.facet;
  }
};

struct MeshData {
  Shape shape = Shape::line;
  std::vector<double> coordinates;  ///< [node][dimension of the shape]
  std::vector<Index> cells;         ///< [cell][vertex], as node numbers
  std::map<std::string, std::vector<Index>> cell_sets;
  std::map<std::string, std::vector<FacetIndex>> facet_sets;
  std::map<std::string, std::vector<Index>> node_sets;

  /// For messages: the file, and each cell's number in it. Both may be empty.
  std::string source;
  std::vector<GlobalIndex> cell_tags;
};

}  // namespace cementite
