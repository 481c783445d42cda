#pragma once

// The three products, on arguments that have been checked. Their work may still be queued when they
// return.

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

/// The local product. Operands that are not resident are streamed through the engine's memory.
void multiply(GemmWorkspace& workspace, const Product& product);

/// Implements pgemm_ssb and pgemm_ssbtr. The submatrix `c` replaces `product.c`.
void stripes_to_blocks(GemmWorkspace& workspace, const Product& product, FillMode fill,
                       const Submatrix& c);

/// Implements pgemm_sbs. The submatrix `b` replaces `product.b`.
void blocks_to_stripes(GemmWorkspace& workspace, const Product& product, const Submatrix& b);

}  // namespace cementite::detail
