#pragma once

// Products of sparse matrices, in two steps, so that new values can keep the pattern. The right
// factor needs a row for each of the left one's columns, ghosts included.

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

Graph product_graph(const ExecutionSpace& space, const Graph& left, const Graph& right);

/// Adds in a fixed order. The ghost rows of `graph` come out as zeros.
BlockMatrix product(const ExecutionSpace& space, const BlockMatrix& left, const BlockMatrix& right,
                    const Graph& graph);

}  // namespace cementite::detail
