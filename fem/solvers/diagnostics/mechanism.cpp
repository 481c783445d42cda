// Decides from the mesh and the fields whether a mechanism is possible, and locates one from its
// null vector.

#include "cementite/fem/solvers/diagnostics/mechanism.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/connectivity/union_find.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// Returns whether all cells are connected through facets. Each part finds its local components by
// union-find. A flood fill from global cell 0 then crosses the partition boundaries by halo
// exchanges.
bool facets_join_all_cells(const GridBase& grid) {
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::solve::pieces";
  const Topology topology(grid);
  const TopologyView cells = topology.view();
  const int n_facets = topology.facets_per_cell();
  const Index n = grid.n_cells();
  const auto parents = iota(space, label, n);
  const DeviceUnionFind forest{parents.data()};
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index cell) {
        for (int facet = 0; facet < n_facets; ++facet) {
          const Index other = cells.neighbor(cell, facet).cell;
          if (other != no_cell) forest.join(cell, other);
        }
      });
  const IndexMap& map = grid.cell_map();
  const auto reached = allocate_filled<Index>(space, label, n);
  if (map.owns(0)) fill(space, subarray(reached, 0, 1), 1);
  for (double before = 0;;) {
    for_each(
        space, label, n, KOKKOS_LAMBDA(Index cell) {
          if (reached(cell) != 0) reached(forest.root(cell)) = 1;
        });
    const double count = sums_over<1>(
        map, label, KOKKOS_LAMBDA(Index cell, double* sums) {
          if (reached(forest.root(cell)) != 0) sums[0] += reached(cell) = 1;
        })[0];
    if (count == static_cast<double>(map.n_global())) return true;
    if (std::exchange(before, count) == count) return false;
    map.update_ghosts(reached);
  }
}

// Formats the bounding box of the dofs where |z| > least, as in "between (0, 1) and (2, 3)".
template <class T>
std::string box_around(const DofHandlerBase& dofs, const Vector<T>& z, double least) {
  const int dimension = dofs.grid().dimension();
  const std::vector<double> points = dofs.dof_coordinates();
  const std::vector<T> values = z.to_host();
  const Communicator& ranks = dofs.context().communicator();
  std::string from, to;
  for (int d = 0; d < dimension; ++d) {
    double low = infinity;
    double high = -infinity;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::abs(values[i]) <= least) continue;
      low = std::min(low, points[i * dimension + d]);
      high = std::max(high, points[i * dimension + d]);
    }
    from += text(d == 0 ? "" : ", ", ranks.min(low));
    to += text(d == 0 ? "" : ", ", ranks.max(high));
  }
  return text("between (", from, ") and (", to, ")");
}

// Returns whether z^T K z is at rounding level, relative to z^T D z with K's diagonal D.
template <class T>
bool has_no_energy(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                   const Vector<T>& z, Vector<T>& work) {
  K.apply(z, work);
  const double energy = dot(z, work);
  work = z;
  divide(statistics.weights, work);
  return std::abs(energy) <= total_noise<T> / 4 * dot(z, work);
}

}  // namespace

template <class T>
bool may_hide_mechanism(const LinearOperator<T>& K, const Traits& traits) {
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  if (!dofs || traits.n_rows <= 2000) return true;  // nothing is known, or the search is cheap
  const std::vector<FieldInfo>& fields = dofs->fields();
  const bool taylor_hood = fields.size() == 2 && fields[0].order != fields[1].order &&
                           fields[0].family == fields[1].family;
  if (traits.nonpositive_row >= 0 && !taylor_hood) return true;
  // Without a mass term, the curls are null vectors of a face element's matrix.
  const auto has_faces = [](const FieldInfo& field) {
    return piola_of(field.family) == Piola::contravariant;
  };
  if (std::ranges::any_of(fields, has_faces)) return true;
  // For the matrix of one scalar field, find_floating_component has already checked each component.
  if (traits.n_entries && fields.size() == 1 && fields[0].n_components == 1) return false;
  const auto on_cell_set = [](const FieldInfo& field) { return field.cell_set.has_value(); };
  const GridBase& grid = dofs->grid();
  if (std::ranges::any_of(fields, on_cell_set) || grid.cell_dimension() < grid.dimension())
    return true;
  std::optional<bool>& joined = DofHandlerAccess::facet_connected(*dofs);
  if (!joined) joined = facets_join_all_cells(grid);
  return !*joined;
}

template <class T>
std::optional<Failure> diagnose_mechanism(const LinearOperator<T>& K,
                                          const SystemDiagnostics<T>& diagnostics,
                                          const Vector<T>& z, Workspace<T>& workspace) {
  const double largest = largest_magnitude(z);
  if (largest == 0 || !std::isfinite(largest)) return std::nullopt;
  const bool definite = diagnostics.traits.objection_to_cg().empty();
  const double tolerance = is_single<T> ? (definite ? 1e-4 : 1e-5) : (definite ? 1e-7 : 1e-12);
  if (!(null_defect(K, diagnostics.statistics, z, workspace) <= tolerance)) return std::nullopt;
  if (definite && !has_no_energy(K, diagnostics.statistics, z, workspace.first(1)[0]))
    return std::nullopt;

  const Extents sizes = diagnostics.fields.extents(z);
  const auto field = std::ranges::max_element(sizes, {}, &Extent::magnitude) - sizes.begin();
  const auto v = z.view();
  const auto dofs = DofHandlerAccess::handler_of(K.map());
  const std::string where =
      dofs ? box_around(*dofs, z, 1e-3 * largest)
           : text("around row ", first_where(
                                     *K.map(), "Cementite::solve::find_mechanism",
                                     KOKKOS_LAMBDA(Index i) { return abs(v[i]) == largest; }));
  return Failure{Stop::singular,
                 text("K is singular to ", is_single<T> ? "single" : "double", " precision: ",
                      diagnostics.fields.name(static_cast<int>(field)), " is free to move ", where,
                      ", as a body is that is loose, on a hinge, or held only by a "
                      "far softer one; hold that part, join it by whole facets, or "
                      "declare the null space",
                      is_single<T> ? ", or use double precision" : "")};
}

#define CEMENTITE_INSTANTIATE(T)                                             \
  template bool may_hide_mechanism(const LinearOperator<T>&, const Traits&); \
  template std::optional<Failure> diagnose_mechanism(                        \
      const LinearOperator<T>&, const SystemDiagnostics<T>&, const Vector<T>&, Workspace<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite::detail
