#pragma once

// The gradient and the curl as matrices between the dofs of two handlers. Each handler has one
// field, and the derivatives are exact. The calls are collective, and throw an InputError if the
// grids differ or the space of the rows does not hold the derivative.

#include "cementite/fem/assembly/mixed_assembler.hpp"

namespace cementite {

/// Takes a scalar Lagrange field to its gradient, in an edge element of at least its order.
[[nodiscard]] RectangularMatrix discrete_gradient(const DofHandlerBase& edges,
                                                  const DofHandlerBase& nodes);

/// Takes an edge element to its curl in a face element. In 2D it takes a scalar Lagrange field p to
/// (dp/dy, -dp/dx). Raviart-Thomas needs at least the order of that field, and
/// Brezzi-Douglas-Marini one less.
[[nodiscard]] RectangularMatrix discrete_curl(const DofHandlerBase& faces,
                                              const DofHandlerBase& edges);

}  // namespace cementite
