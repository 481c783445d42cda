#pragma once

// Places where cells meet in space although they share no facet.

#include <cstdint>
#include <optional>

#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/fem/readers/checks/facet_matching.hpp"

namespace cementite::detail {

struct Contact {
  enum Kind : std::uint8_t {
    bodies_overlap,
    bodies_touch,
    nonconforming,  ///< within a body, facets lie on each other but do not match
    self_overlap,
    crack,  ///< within a body, facets lie on each other and match
    n_kinds
  };

  Index cell = 0;
  Index other = 0;
  Triple place = {};
};

/// One of each kind that the mesh has. It looks at the boundary alone, in O(n log n).
using Contacts = std::array<std::optional<Contact>, Contact::n_kinds>;
Contacts find_contacts(const MeshData& mesh, const std::vector<KeyedFacet>& boundary);

}  // namespace cementite::detail
