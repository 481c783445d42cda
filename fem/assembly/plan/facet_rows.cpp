// Numbers the facets that have point data, and checks other assemblers against them.

#include "cementite/fem/assembly/plan/facet_rows.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// All parts have the same plans, so all throw.
void require_whole_facets(const Plans& plans) {
  for (const auto& plan : plans) {
    if (!plan->on_pieces()) continue;
    throw InputError(
        "point data belong to whole facets, but a listed facet borders on several finer cells; "
        "list the facets of those cells, as a facet set from a predicate does");
  }
}

}  // namespace

Shape shape_of_points(const AssemblyPlan& plan) {
  if (!plan.on_facets()) return plan.block().kind.shape;
  int n_vertices = 0;
  for (const Side& side : plan.sides(0)) n_vertices = max(n_vertices, side.size);
  return shape_of_facet(n_vertices);
}

std::shared_ptr<const FacetRows> make_facet_rows(const Plans& plans) {
  require_whole_facets(plans);
  const ExecutionSpace& space = plans[0]->space();
  const char* label = "Cementite::PointData::rows";
  const auto rows = allocate_filled<Index>(
      space, label, GlobalIndex{plans[0]->dofs().grid().n_cells()} * FacetRows::sides, -1);
  for (const auto& plan : plans) {
    const ItemsView items = plan->items();
    const Index* origins = plan->origins().data();
    for_each(
        space, label, plan->n_items(), KOKKOS_LAMBDA(Index k) {
          Kokkos::atomic_fetch_max(
              &rows(GlobalIndex{items.ids[k]} * FacetRows::sides + items.sides[k]), origins[k]);
        });
  }
  return std::make_shared<const FacetRows>(FacetRows{rows, count_origins(plans), plans[0]});
}

void require_facet_rows(const Plans& plans, const FacetRows& facets) {
  if (facets.source.lock() == plans[0]) return;
  require_whole_facets(plans);
  const ExecutionSpace& space = plans[0]->space();
  const char* label = "Cementite::PointData::check_rows";
  const auto missing = allocate_filled<Index>(space, label, 1);
  const Index* rows = facets.rows.data();
  for (const auto& plan : plans) {
    const ItemsView items = plan->items();
    for_each(
        space, label, plan->n_items(), KOKKOS_LAMBDA(Index k) {
          if (rows[GlobalIndex{items.ids[k]} * FacetRows::sides + items.sides[k]] >= 0) return;
          Kokkos::atomic_fetch_max(missing.data(), 1);
        });
  }
  if (!on_any_rank(plans[0]->dofs().context().communicator(), read(space, missing, 0) != 0)) return;
  throw InputError(
      "a routine holds point data of some facets, but is run on others; make the data from an "
      "assembler that covers all of them, from the same side");
}

}  // namespace cementite::detail
