// Checks that the views in a routine match the dof handler, grid and points that it runs on.

#include "cementite/fem/assembly/plan/routine_reads.hpp"

#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/assembly/plan/facet_rows.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

void require_dofs(const DofHandlerBase& dofs, const IndexMap& map) {
  // The lease keeps the map alive, so this pointer need not own it.
  const auto other = DofHandlerAccess::handler_of({std::shared_ptr<void>(), &map});
  if (other && DofHandlerAccess::same_layout(dofs, *other)) return;
  throw InputError(text("a routine holds a view of a vector of ", map.n_global(), " entries that ",
                        "are not numbered as the ", dofs.ndofs(), " dofs that it is run on; make ",
                        "the vector from that dof handler, read another handler's field through a "
                        "FieldView, or keep other numbers in CellData or a table"));
}

void require_grid(const DofHandlerBase& dofs, const GridBase& grid, const char* what) {
  if (grid == dofs.grid()) return;
  throw InputError(text("a routine holds a view of ", what, " of another grid (of ",
                        grid.n_global_cells(), " cells) than the one that it is run on (of ",
                        dofs.grid().n_global_cells(), "); make them from the dof handler's grid"));
}

void require_points(const Plans& plans, const PointLayout& data) {
  if (plans[0]->on_facets() && !data.facets) {
    throw InputError(
        "a routine holds point data, which lie inside the cells, but is run on facets; project "
        "them onto a field with L2Projector, use CellData, or make the point data from the "
        "assembler of the facets");
  }
  if (!plans[0]->on_facets()) data.require_cells("be read in cells");
  for (const auto& plan : plans) {
    if (!plan->points().empty()) data.require_points(shape_of_points(*plan), plan->points());
  }
  if (data.facets) require_facet_rows(plans, *data.facets);
}

}  // namespace

void require_layouts(const Plans& plans, const std::vector<const Lease*>& leases) {
  if (plans.empty()) return;
  const DofHandlerBase& dofs = plans[0]->dofs();
  bool of_field_view = false;
  for (const Lease* lease : leases) {
    if (std::exchange(of_field_view, lease->owner == Owner::field)) continue;
    if (lease->owner == Owner::field) {
      require_grid(dofs, *static_cast<const GridBase*>(lease->layout()), "a field");
    } else if (lease->owner == Owner::vector) {
      require_dofs(dofs, *static_cast<const IndexMap*>(lease->layout()));
    } else if (lease->owner == Owner::cell_data) {
      require_grid(dofs, *static_cast<const GridBase*>(lease->layout()), "cell data");
    } else if (lease->owner == Owner::point_data) {
      const auto& data = *static_cast<const PointLayout*>(lease->layout());
      require_grid(dofs, data.grid, "point data");
      require_points(plans, data);
    }
  }
}

void add_hidden_reads(const Plans& plans, const AnyRoutine& routine, Reads& reads) {
  if (plans.empty()) return;
  const IndexMap& map = *plans[0]->dofs().map();
  const Communicator& ranks = map.communicator();
  if (ranks.size() == 1 || !on_any_rank(ranks, holds_other_pointers(routine))) return;
  const std::vector<const Lease*> leases = viewed_vectors(&map);
  if (on_any_rank(ranks, ranks.sum(std::ssize(leases)) != ranks.size() * std::ssize(leases))) {
    throw InputError(
        "a routine holds a pointer or a reference, and the parts have views of different vectors, "
        "so it is unknown whose ghosts it reads; let it hold its views by value");
  }
  for (const Lease* lease : leases) reads.push_back({&map, lease->data(), lease->entry_bytes()});
}

}  // namespace cementite::detail
