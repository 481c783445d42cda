#pragma once

// Split patterns as flat tables for kernels. A pattern's *new* points are those that are not nodes
// of the parent.

#include <cstdint>
#include <vector>

#include "cementite/core/kokkos.hpp"
#include "cementite/fem/grid/refinement/split_patterns.hpp"

namespace cementite::detail {

/// [kind of the parent][variant]: three variants to halve a tetrahedron, and otherwise one.
using SplitPatterns = std::vector<std::vector<SplitPattern>>;

/// The kinds of all children, each once, in the order of first appearance.
std::vector<CellKind> kinds_of_children(const SplitPatterns& patterns);

struct PatternTables {
  static constexpr int most_variants = 3;

  /// The entries of a table that belong to an entry of another.
  struct Slice {
    int first = 0;
    int size = 0;
  };

  struct Pattern {
    int n_nodes = 0;  ///< of the parent
    Slice points = {}, entities = {}, children = {};
  };

  struct NewPoint {
    Slice terms;
    std::uint32_t support;  ///< as in SplitPoint
    int child, child_node;  ///< one place where a child has the point
  };

  /// A nonzero shape function of the parent at a new point.
  struct Term {
    int node;
    double value;
  };

  /// An edge or a face of the parent that has points in its interior, which cells can share.
  struct Entity {
    unsigned mask;  ///< of its vertices
    int size;
    int vertices[4];  ///< ascending
    Slice points;     ///< in `shared_points`; the parent's nodes come first
  };

  struct SharedPoint {
    std::uint64_t weights;  ///< 16 bits for each of the entity's vertices
    int point;              ///< its number in the SplitPattern
  };

  struct Child {
    std::uint8_t kind_number;  ///< in kinds_of_children
    std::uint8_t n_nodes;
    std::uint8_t points[27];  ///< numbers in the SplitPattern
    std::uint8_t
        outer_facets[6];  ///< [facet]: the bit of the parent's facet in which it lies, or 0
  };

  PatternTables(const ExecutionSpace& space, const SplitPatterns& all);

  DeviceArray<Pattern> patterns;  ///< [kind][most_variants]; a missing variant has no children
  DeviceArray<NewPoint> points;
  DeviceArray<Term> terms;
  DeviceArray<Entity> entities;
  DeviceArray<SharedPoint> shared_points;
  DeviceArray<Child> children;
  int most_new_points = 0;
};

}  // namespace cementite::detail
