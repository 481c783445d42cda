#pragma once

// The prolongator of smoothed aggregation (Vanek, Mandel and Brezina 1996).

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {

/// The unsmoothed prolongator: on each aggregate, an orthonormal basis of the modes.
struct Tentative {
  DeviceArray<Index> aggregates;  ///< [local node]: its coarse node, or -1
  NodeModes fine;
  DeviceArray<double> basis;  ///< as fine.values; a mode that adds nothing new gives zeros
  NodeModes coarse;           ///< owned nodes only; each block is upper triangular
};

/// `aggregates` covers the ghosts.
Tentative tentative_prolongator(const IndexMap& nodes, int width, const Aggregates& aggregates,
                                const NodeModes& modes);

/// A node interpolates from its own aggregate, and from those of its strong neighbours.
Graph prolongator_graph(const ExecutionSpace& space, const Graph& A, const Strengths& strengths,
                        const DeviceArray<Index>& aggregates);

/// One Jacobi step on the tentative prolongator, within that pattern and with the length that
/// minimises the energy. `weights` scale the rows of A.
BlockMatrix smoothed_prolongator(const IndexMap& nodes, const IndexMap& coarse_nodes,
                                 const BlockMatrix& A, const DeviceArray<double>& weights,
                                 const Tentative& tentative, const Graph& graph);

}  // namespace cementite::detail
