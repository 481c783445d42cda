// Forms C - B D^-1 G across ranks, and sets up its hierarchy.

#include "cementite/fem/solvers/blocks/flux_schur.hpp"

#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"

namespace cementite::detail {

template <class T>
FluxSchur<T>::FluxSchur(const Unknowns& flux, const Unknowns& pressure,
                        const SaddlePointBlocks& blocks, const AmgOptions& options)
    : flux_(flux.subsystem.nodes), G_(blocks.G.graph) {
  const ExecutionSpace& space = flux_->context().space();
  Subsystem rows = pressure.subsystem;
  rows.positions = clone(space, rows.positions);
  C_columns_ = clone(space, blocks.C.graph.columns);
  G_entries_ = add_ghost_rows(flux_, G_, rows.nodes, {C_columns_, rows.positions});
  laplacian_ = product_graph(space, blocks.B.graph, G_);
  Unknowns unknowns = plain_unknowns<T>(rows);
  unknowns.dofs = pressure.dofs;
  unknowns.field = pressure.field;
  // The Laplacian of an enclosed flow is singular, and its products add up more rounding.
  hierarchy_.emplace(unknowns, options, 1e-12);
}

template <class T>
void FluxSchur<T>::update(const SaddlePointBlocks& blocks, int sign) {
  const ExecutionSpace& space = flux_->context().space();
  BlockMatrix G{G_};
  G.make_zeros(space);
  copy_array(space, subarray(G.values, 0, G_.n_entries), blocks.G.values);
  G_entries_->update_ghosts(G.values);
  const BlockMatrix A = pressure_laplacian(space, -sign, {blocks.F, G, blocks.B, blocks.C},
                                           diagonal_of(*flux_, blocks.F), laplacian_);
  add_entries(space, sign, blocks.C, C_columns_, A);
  hierarchy_.value().update(A);
}

template class FluxSchur<float>;
template class FluxSchur<double>;

}  // namespace cementite::detail
