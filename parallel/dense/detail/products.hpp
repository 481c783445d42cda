#pragma once

// The products on checked arguments. Their work may still be queued when they return.

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

/// Operands that are not resident stream through the engine's memory.
void multiply(GemmWorkspace& workspace, const Product& product);

/// The window stands for `product.c`.
void stripes_to_blocks(GemmWorkspace& workspace, const Product& product, FillMode fill,
                       const Window& c);

/// The window stands for `product.b`.
void blocks_to_stripes(GemmWorkspace& workspace, const Product& product, const Window& b);

}  // namespace cementite::detail
