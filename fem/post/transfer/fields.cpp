// Gives each part the old field in the sources of its cells.

#include "cementite/fem/post/transfer/fields.hpp"

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

SourceField fetch_field(CellLinks& links, const HandlerField& field, const double* u) {
  const FieldColumns columns = columns_of(field);
  const Index n_owned = field.dofs.grid().n_owned_cells();
  if (field.dofs.context().communicator().size() == 1) return {columns, u, {.n_owned = n_owned}};
  const char* label = "Cementite::transfer::pack";
  const GlobalIndex width = 1 + columns.n_nodes * columns.n_components;
  const auto rows = allocate<double>(links.space(), label, n_owned * width);
  for_each(
      links.space(), label, n_owned * width, KOKKOS_LAMBDA(GlobalIndex k) {
        const auto cell = static_cast<Index>(k / width);
        const auto dof = static_cast<int>(k % width) - 1;
        const Index node = columns.nodes(cell)[max(dof, 0) / columns.n_components];
        if (node == no_node) {
          rows(k) = -1;
        } else if (dof < 0) {
          rows(k) = columns.orientations != nullptr ? columns.orientations[cell] : 0;
        } else {
          rows(k) = u[columns.first_dofs[node] + dof % columns.n_components];
        }
      });
  SourceRows<double> fetched = links.fetch<double>(rows.data(), width);
  links.space().fence();  // the exchange reads `rows`
  fetched.owned = nullptr;
  return {columns, u, fetched};
}

void require_sources(const CellLinksView& links, const SourceField& old, const HandlerField& to) {
  const GridBase& grid = to.dofs.grid();
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::transfer::check_sources";
  const FieldColumns columns = columns_of(to);
  const auto bad_cell = allocate_filled<Index>(space, label, 1, grid.n_cells());
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        if (columns.nodes(cell)[0] == no_node) return;
        for (Index k = links.first(cell); k < links.first(cell + 1); ++k) {
          if (!old.lives_in(links.link(k).source)) Kokkos::atomic_fetch_min(bad_cell.data(), cell);
        }
      });
  agree_on_errors(grid.context().communicator(), [&] {
    if (const Index cell = read(space, bad_cell, 0); cell < grid.n_cells()) {
      throw InputError(text("cannot transfer the field '", to.info.name, "' to ",
                            grid.describe_cell(cell), ", where the old field does not live; give ",
                            "the field the same cell set in both dof handlers"));
    }
  });
}

}  // namespace

FieldColumns columns_of(const HandlerField& field) {
  const Numbering& nodes = numbering(field.dofs);
  return {nodes.cell_positions.data(),
          nodes.cell_nodes.data(),
          nodes.first_dofs.data(),
          nodes.first_entries.data(),
          is_piola(field.info) ? nodes.orientations.data() : nullptr,
          nodes.nodes_per_cell,
          field.info.first_node,
          field.info.n_nodes,
          field.info.n_components};
}

SourceField fetch_sources(CellLinks& links, const HandlerField& from, const double* u,
                          const HandlerField& to) {
  const SourceField old = fetch_field(links, from, u);
  if (from.info.cell_set) require_sources(links.view(), old, to);
  return old;
}

}  // namespace cementite::detail
