#pragma once

// Finds cells that touch or overlap in space although they share no facet.

#include <cstdint>
#include <optional>
#include <set>

#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/fem/readers/checks/facet_matching.hpp"

namespace cementite::detail {

/// Two cells that meet, and a point near which they do.
struct Contact {
  enum Kind : std::uint8_t {
    bodies_overlap,
    bodies_touch,
    nonconforming,  ///< facets lie on each other but do not match, as at a hanging node
    self_overlap,
    crack,  ///< within a body, two facets coincide but have separate nodes
    n_kinds
  };

  Index cell = 0;
  Index other = 0;
  Triple location = {};
};

struct Contacts {
  /// [Contact::Kind]: one example, if the mesh has any of that kind.
  std::array<std::optional<Contact>, Contact::n_kinds> first;

  /// The pairs of cells by which different bodies touch, and whether the facets fail to coincide in
  /// some such place. Embedded cells have none.
  std::set<std::pair<Index, Index>> touching;
  bool meshes_differ = false;
};

/// Searches a mesh whose boundary facets, sorted by key, are `boundary`. This takes O(n log n) time
/// for n boundary facets, or for n cells if the cells are embedded. Two cells that each
/// have a node on a tie may touch or overlap; `tied` is [node], or empty.
Contacts find_contacts(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                       const std::vector<bool>& tied);

}  // namespace cementite::detail
