#pragma once

// Finds cells that touch or overlap in space although they share no facet.

#include <cstdint>
#include <optional>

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

/// [Contact::Kind]: one example, if the mesh has any of that kind.
using Contacts = std::array<std::optional<Contact>, Contact::n_kinds>;

/// Searches a mesh whose boundary facets, sorted by key, are `boundary`. This takes O(n log n) time
/// for n boundary facets, or for n cells if the cells are embedded.
Contacts find_contacts(const MeshData& mesh, const std::vector<KeyedFacet>& boundary);

}  // namespace cementite::detail
