#pragma once

// Checks the arguments of a product before it changes anything. Each check throws an InputError.

#include <functional>
#include <initializer_list>
#include <utility>

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

void check_sizes(std::initializer_list<std::pair<const char*, GlobalIndex>> sizes);

/// These two check the pointer and the leading dimension, and set the operand's `resident` flag.
void check_operand(const Engine& engine, const char* name, Block& block);
void check_submatrix(const Engine& engine, const char* name, Submatrix& submatrix);

/// Checks that the result shares no entry with either input.
void check_no_overlap(const Block& c, const Block& a, const Block& b);

/// Runs this rank's `own_checks`, and compares the arguments on which all ranks must agree. The
/// call is collective, and a failure on one rank is thrown on all. It also limits the threads of
/// BLAS, because its all-gather reveals how many ranks share the node.
void check_collectively(GemmWorkspace& workspace, std::string_view operation,
                        const Product& product, const Submatrix& submatrix, FillMode fill,
                        const std::function<void()>& own_checks);

}  // namespace cementite::detail
