#pragma once

// The prolongator of smoothed aggregation (Vanek, Mandel and Brezina 1996).

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {

/// The tentative prolongator T, from a QR factorisation of the modes B on each aggregate. T holds
/// the factors Q and the coarse modes are the factors R, so that T B_coarse = B.
struct Tentative {
  DeviceArray<Index> aggregates;  ///< [local node]: its coarse node, or -1
  NodeModes fine;                 ///< B
  DeviceArray<double> basis;      ///< Q, shaped as fine.values; zero for a linearly dependent mode
  NodeModes coarse;               ///< R, for owned nodes only; each block is upper triangular
};

/// Builds T. `aggregates.of_node` must already be filled in for the ghosts.
Tentative tentative_prolongator(const IndexMap& nodes, int width, const Aggregates& aggregates,
                                const NodeModes& modes);

/// The pattern of the smoothed prolongator: a node interpolates from its own aggregate and from
/// those of its strong neighbours.
Graph prolongator_graph(const ExecutionSpace& space, const Graph& A, const Strengths& strengths,
                        const DeviceArray<Index>& aggregates);

/// Returns P = (I - omega W A) T, one damped Jacobi step on T that is confined to the pattern
/// `graph`. `weights`, [owned row], is the diagonal of W, and omega minimises the energy of P.
BlockMatrix smoothed_prolongator(const IndexMap& nodes, const IndexMap& coarse_nodes,
                                 const BlockMatrix& A, const DeviceArray<double>& weights,
                                 const Tentative& tentative, const Graph& graph);

}  // namespace cementite::detail
