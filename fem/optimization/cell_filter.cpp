// The checks of every filter, and the sensitivity filter.

#include "cementite/fem/optimization/cell_filter.hpp"

#include "cementite/fem/grid/cell_volumes.hpp"

namespace cementite {
namespace {

struct ScaleByVolumes {
  double* values;
  const double* volumes;
  bool divide;

  KOKKOS_FUNCTION void operator()(Index cell) const {
    values[cell] = divide ? values[cell] / volumes[cell] : values[cell] * volumes[cell];
  }
};

}  // namespace

CellFilter::CellFilter(const GridBase& grid, double radius)
    : volumes_(cell_volumes(grid)), coordinates_version_(grid.coordinates_version()) {
  if (!(radius > 0) || !std::isfinite(radius)) {
    throw InputError(detail::text("the filter's radius is ", radius,
                                  "; give a positive length, in the units of the mesh"));
  }
}

void CellFilter::check(const CellData<double>& data) const {
  if (!(data.grid() == volumes_.grid())) {
    throw InputError("the cell data belong to another grid than the filter; make one for theirs");
  }
  if (data.grid().coordinates_version() != coordinates_version_) {
    throw InputError("the grid's nodes have moved since the filter was made; make a new one");
  }
}

CellData<double> CellFilter::filtered(const CellData<double>& data, bool transposed) const {
  check(data);
  CellData<double> result = data;
  filter(result, transposed);
  result.update_ghosts();
  return result;
}

CellData<double> CellFilter::apply(const CellData<double>& x) const { return filtered(x, false); }

CellData<double> CellFilter::apply_transpose(const CellData<double>& gradient) const {
  return filtered(gradient, true);
}

void CellFilter::scale_by_volumes(CellData<double>& values, bool divide) const {
  detail::for_each(values.grid().context().space(), "Cementite::CellFilter::scale",
                   values.grid().n_cells(),
                   ScaleByVolumes{values.view().values, volumes_.view().values, divide});
}

CellData<double> CellFilter::smooth_sensitivities(const CellData<double>& x,
                                                  const CellData<double>& gradient) const {
  check(x);
  check(gradient);
  const ExecutionSpace& space = x.grid().context().space();
  const char* label = "Cementite::CellFilter::smooth_sensitivities";
  const double* design = x.view().values;
  const double* volume = volumes_.view().values;
  CellData<double> result = gradient;
  double* values = result.view().values;
  detail::for_each(
      space, label, x.grid().n_owned_cells(),
      KOKKOS_LAMBDA(Index cell) { values[cell] *= design[cell] / volume[cell]; });
  filter(result, false);
  values = result.view().values;
  detail::for_each(
      space, label, x.grid().n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        values[cell] *= volume[cell] / detail::max(1e-3, design[cell]);
      });
  result.update_ghosts();
  return result;
}

}  // namespace cementite
