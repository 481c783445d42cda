#pragma once

// Finds the entries of an operator from its products with a few vectors, given its pattern.

#include <functional>

#include "cementite/fem/grid/detail/device_coloring.hpp"
#include "cementite/fem/solvers/detail/multigrid/block_matrix.hpp"

namespace cementite::detail {

/// Colours the nodes of a symmetric pattern so that no row has two columns of one colour.
Coloring color_columns(const ExecutionSpace& space, const Graph& graph);

/// It takes one `multiply(x, y)` for each colour and component. If the operator has entries outside
/// the pattern, that is an InputError. `rounding` is that of the products.
BlockMatrix probe(const IndexMap& nodes, int width, const Graph& graph, const Coloring& colors,
                  double rounding, const std::function<void(const double*, double*)>& multiply);

}  // namespace cementite::detail
