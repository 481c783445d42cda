// Checks the views in a function of cells, and reduces cell data.

#include "cementite/fem/post/cell_values.hpp"

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

// The owned cells' values, as a vector, whose reductions cover all parts.
Vector<double> as_vector(const CellData<double>& data,
                         std::shared_ptr<const IndexMap> map = nullptr) {
  const GridBase& grid = data.grid();
  if (!map) map = std::make_shared<const IndexMap>(grid.context(), grid.n_owned_cells());
  Vector<double> result(std::move(map));
  const std::size_t bytes = sizeof(double) * grid.n_owned_cells();
  detail::copy_bytes(grid.context().space(), detail::CopyDirection::on_device, result.view().data,
                     bytes, data.view().values, bytes);
  return result;
}

}  // namespace

void detail::require_cell_data_of(const GridBase& grid,
                                  const std::function<void()>& copy_function) {
  for (const Lease* lease : leases_copied_by(copy_function)) {
    if (lease->owner != Owner::cell_data) continue;
    if (*static_cast<const GridBase*>(lease->layout()) == grid) continue;
    throw InputError(
        "the function holds a view of cell data of another grid; make them from the grid that it "
        "is run on");
  }
}

double minimum(const CellData<double>& data) { return minimum(as_vector(data)); }
double maximum(const CellData<double>& data) { return maximum(as_vector(data)); }
double norm(const CellData<double>& data) { return norm(as_vector(data)); }

double dot(const CellData<double>& a, const CellData<double>& b) {
  if (!(a.grid() == b.grid())) throw InputError("the cell data of a dot product have two grids");
  const Vector<double> x = as_vector(a);
  return dot(x, as_vector(b, x.map()));
}

}  // namespace cementite
