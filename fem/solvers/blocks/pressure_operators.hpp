#pragma once

// The matrices on a pressure's nodes from which its Schur complement is approximated. The system is
//
//   [ F  G ] [u]
//   [ B  C ] [p],   with the Schur complement S = C - B F^-1 G,
//
// where B is a divergence and G a gradient, each with either sign, and u a velocity or
// displacement.

#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

struct SaddlePointBlocks {
  BlockMatrix F, G, B, C;
};

/// Returns whether B takes the divergence of the vector field, as in flow and poroelasticity. The
/// coupling of a buoyancy or of a piezoelectric is of another order, and is told apart by how it
/// acts on the field u = x.
bool is_divergence(const Unknowns& pressure, const Unknowns& velocity, const BlockMatrix& B);

/// [local row]: the diagonal of a square matrix.
DeviceArray<double> diagonal_of(const IndexMap& nodes, const BlockMatrix& A);

/// [local pressure node]: the diagonal of -B D^-1 G, where D, [local row], is the diagonal of F. G
/// needs its ghost rows.
DeviceArray<double> schur_diagonal(const IndexMap& pressure, const SaddlePointBlocks& blocks,
                                   const DeviceArray<double>& D);

/// Returns e^T (factor C + |B D^-1 G|) e, where e is 1 at the nonzero entries of `where`, [local
/// pressure node]. This estimates the energy of a constant pressure if G e is confined to few
/// nodes.
double energy_of_constant(const IndexMap& velocity, const IndexMap& pressure,
                          const SaddlePointBlocks& blocks, const DeviceArray<double>& D,
                          const DeviceArray<double>& where, double factor);

/// Returns `factor` C plus the mass matrix M, which is scaled from both sides so that its diagonal
/// becomes the magnitude of `diagonal`. That gives it the local viscosity, and the radius of a body
/// of revolution. M has C's pattern.
BlockMatrix add_scaled_mass(const IndexMap& pressure, double factor, const BlockMatrix& C,
                            const BlockMatrix& M, const DeviceArray<double>& diagonal);

/// Returns the coefficient of the mass matrix in F, such as density over time step. It is the lower
/// quartile of F's row sums over the `integrals` of the shape functions, which ignores the rows at
/// boundaries. `lumped` is the lumped mass. A coefficient below `least` counts as 0.
double mass_coefficient(const IndexMap& velocity, const BlockMatrix& F,
                        const DeviceArray<double>& integrals, const DeviceArray<double>& lumped,
                        double least, double most);

/// Returns `factor` B Q^-1 G on `graph`, a Laplacian whose boundary conditions follow from those of
/// the velocity. Q, [local velocity node], is the lumped mass, and G needs its ghost rows.
BlockMatrix pressure_laplacian(const ExecutionSpace& space, double factor,
                               const SaddlePointBlocks& blocks, const DeviceArray<double>& Q,
                               const Graph& graph);

/// Adds `factor` C to A where A has the entry. `columns` are C's columns as A numbers them.
void add_entries(const ExecutionSpace& space, double factor, const BlockMatrix& C,
                 const DeviceArray<Index>& columns, const BlockMatrix& A);

/// Gives a skew-symmetric convection N the diagonal that makes its columns add up to zero. That is
/// the conservative form, with a Robin condition at the inflow (Elman and Tuminaro 2009).
void make_conservative(const ExecutionSpace& space, const BlockMatrix& N);

}  // namespace cementite::detail
