#pragma once

// Finds the entries of an operator from its products with a few vectors, given its pattern.

#include <functional>

#include "cementite/fem/solvers/multigrid/coarsening/column_colors.hpp"

namespace cementite::detail {

/// It takes one `multiply(x, y)` for each colour and component, where x has its ghosts. If the
/// operator has entries outside the pattern, that is an InputError. `rounding` is that of the
/// products.
BlockMatrix probe(const IndexMap& nodes, int width, const Graph& graph, const ColumnColors& colors,
                  double rounding, const std::function<void(const double*, double*)>& multiply);

}  // namespace cementite::detail
