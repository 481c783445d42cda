// Recognises voxels by comparing each cell with the first.

#include "cementite/fem/assembly/matrix_free/voxels.hpp"

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

std::optional<Vec<3>> voxel_size(const AssemblyPlan& plan) {
  if (plan.n_items() == 0) return std::nullopt;
  const char* label = "Cementite::MatrixFree::voxels";
  const ItemsView items = plan.items();
  const auto found = allocate_filled<double>(plan.space(), label, 4);  // the size, then a flag
  for_each(
      plan.space(), label, plan.n_items(), KOKKOS_LAMBDA(Index item) {
        const auto offset = [&](GlobalIndex cell, int vertex, int d) {
          const Index* nodes = items.nodes + 8 * cell;
          return items.coordinates[GlobalIndex{nodes[vertex]} * 3 + d] -
                 items.coordinates[GlobalIndex{nodes[0]} * 3 + d];
        };
        for (int d = 0; d < 3; ++d) {
          const double edge = offset(0, 6, d);
          if (item == 0) found(d) = edge;
          for (int v = 1; v < 8; ++v) {
            const int corner = v ^ (v >> 1 & 1);  // in lexicographic order
            if (!(abs(offset(item, v, d) - (corner >> d & 1) * edge) < 1e-12 * edge)) found(3) = 1;
          }
        }
      });
  const std::vector<double> host = to_host(plan.space(), found);
  if (host[3] != 0) return std::nullopt;
  return Vec<3>{host[0], host[1], host[2]};
}

}  // namespace cementite::detail
