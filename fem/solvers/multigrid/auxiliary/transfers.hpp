#pragma once

// The matrices from the auxiliary spaces of an edge or a face field into that field.

#include "cementite/fem/solvers/multigrid/coarsening/galerkin.hpp"
#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

/// A prolongator, planned for Galerkin products with the field's matrix.
struct AuxiliaryTransfer {
  GalerkinPlan plan;
  Unknowns coarse;  ///< on `plan.coarse_nodes`
  BlockMatrix P;    ///< on `plan.P`; only the owned rows are filled in
};

/// The handler of the potentials, whose gradients or curls are the field's kernel. Collective.
DofHandlerBase potentials_of(const DofHandlerBase& dofs, const FieldInfo& field);

/// The discrete gradient or curl of the potentials. `A` is the pattern of the field's matrix.
AuxiliaryTransfer derivative_transfer(const Unknowns& fine, const Graph& A);

/// The interpolation of continuous vector fields of order 1, in blocks of one row.
AuxiliaryTransfer vertex_transfer(const Unknowns& fine, const Graph& A);

/// Returns a copy of P with zeros in the rows and columns whose flag is 0. A null array keeps all.
BlockMatrix masked(const ExecutionSpace& space, const BlockMatrix& P, const std::uint8_t* rows,
                   const std::uint8_t* columns);

}  // namespace cementite::detail
