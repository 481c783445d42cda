// Computes the cells' diameters on the device, by comparing all pairs of nodes.

#include "cementite/fem/grid/cell_diameters.hpp"

namespace cementite {

CellData<double> cell_diameters(const GridBase& grid) {
  CellData<double> diameters(grid);
  const auto result = diameters.view();
  const GridView mesh = grid.view();
  detail::for_each(
      grid.context().space(), "Cementite::cell_diameters", grid.n_cells(),
      KOKKOS_LAMBDA(Index cell) {
        const Index* nodes = mesh.nodes(cell);
        double longest = 0;
        for (int a = 1; a < mesh.nodes_per_cell && nodes[a] != no_node; ++a) {
          const double* x = mesh.coordinates + GlobalIndex{nodes[a]} * mesh.dimension;
          for (int b = 0; b < a; ++b) {
            const double* y = mesh.coordinates + GlobalIndex{nodes[b]} * mesh.dimension;
            double square = 0;
            for (int d = 0; d < mesh.dimension; ++d) square += (x[d] - y[d]) * (x[d] - y[d]);
            longest = detail::max(longest, square);
          }
        }
        result[cell] = detail::sqrt(longest);
      });
  return diameters;
}

}  // namespace cementite
