#pragma once

// Sparse matrix-matrix products (SpGEMM). The symbolic phase is separate from the numeric one, so
// that new values can reuse the pattern. The right factor needs a row for each column of the left
// factor, ghosts included.

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// The symbolic phase: the pattern of the owned rows of left * right.
Graph product_graph(const ExecutionSpace& space, const Graph& left, const Graph& right);

/// The numeric phase, on the pattern `graph`. The terms are summed in a fixed order, so the result
/// is reproducible. Any ghost rows of `graph` are zero.
BlockMatrix product(const ExecutionSpace& space, const BlockMatrix& left, const BlockMatrix& right,
                    const Graph& graph);

}  // namespace cementite::detail
