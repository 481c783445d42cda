// Turns bit masks of facets into lists, and lists of facets into marks on their nodes.

#include "cementite/fem/grid/connectivity/facet_lists.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {

FacetNodeMasks::FacetNodeMasks(const ExecutionSpace& space, const std::vector<CellKind>& kinds) {
  std::vector<std::uint32_t> masks(kinds.size() * most_facets);
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const ReferenceShape shape = reference_shape(kinds[k].shape);
    const Basis& basis = Basis::of(kinds[k]);
    for (int facet = 0; facet < shape.n_facets; ++facet) {
      for (int n = 0; n < basis.size(); ++n) {
        if (basis.nodes()[n].lies_on(shape.facets[facet]))
          masks[k * most_facets + facet] |= 1U << n;
      }
    }
  }
  masks_ = to_device(space, "Cementite::FacetNodeMasks", masks);
}

DeviceArray<FacetIndex> list_masked_facets(const ExecutionSpace& space,
                                           const DeviceArray<std::uint8_t>& masks,
                                           const DeviceArray<Index>& cells) {
  const char* label = "Cementite::list_masked_facets";
  const auto size = static_cast<GlobalIndex>(masks.size());
  const auto offsets = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        Index count = 0;
        for (unsigned mask = masks(k); mask != 0; mask &= mask - 1) ++count;
        offsets(k) = count;
      });
  auto facets = allocate<FacetIndex>(space, label, exclusive_scan(space, offsets));
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const unsigned mask = masks(k);
        Index next = offsets(k);
        for (int facet = 0; mask >> facet != 0; ++facet) {
          if ((mask >> facet & 1U) != 0) facets(next++) = {cells.size() > 0 ? cells(k) : k, facet};
        }
      });
  return facets;
}

DeviceArray<Index> mark_facet_nodes(const ExecutionSpace& space, const DeviceMesh& mesh,
                                    const DeviceArray<FacetIndex>& facets) {
  const char* label = "Cementite::mark_facet_nodes";
  const GridView grid = mesh.view();
  const FacetNodeMasks on_facets(space, mesh.kinds);
  auto marks = allocate_filled<Index>(space, label, GlobalIndex{mesh.n_nodes()} + 1);
  for_each(
      space, label, static_cast<GlobalIndex>(facets.size()), KOKKOS_LAMBDA(GlobalIndex k) {
        const Index cell = facets(k).cell;
        const std::uint32_t mask = on_facets.of(grid.kind_number(cell), facets(k).facet);
        for (int n = 0; mask >> n != 0; ++n) {
          if ((mask >> n & 1U) != 0) marks(grid.nodes(cell)[n]) = 1;
        }
      });
  return marks;
}

}  // namespace cementite::detail
