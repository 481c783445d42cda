#pragma once

// Probing: recovers the matrix of an operator with a known sparsity pattern from its products with
// a few vectors.

#include <functional>

#include "cementite/fem/solvers/multigrid/coarsening/column_colors.hpp"

namespace cementite::detail {

/// Returns the operator's matrix on `graph`, with blocks of width x width. Calls `multiply(x, y)`
/// once for each colour and component, with the ghosts of x filled in, and once more as a check.
/// Throws an InputError if the check shows entries outside the pattern. `rounding` is the machine
/// epsilon of the products.
BlockMatrix probe(const IndexMap& nodes, int width, const Graph& graph, const ColumnColors& colors,
                  double rounding, const std::function<void(const double*, double*)>& multiply);

}  // namespace cementite::detail
