#pragma once

// What is refused before a product changes anything.

#include <functional>
#include <initializer_list>
#include <utility>

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

void check_sizes(std::initializer_list<std::pair<const char*, GlobalIndex>> sizes);

/// Both also find out whether the operand is resident.
void check_operand(const Engine& engine, const char* name, Block& block);
void check_window(const Engine& engine, const char* name, Window& window);

void check_apart(const Block& c, const Block& a, const Block& b);

/// Runs a rank's own checks, and compares what all must have in common. What fails on one rank is
/// thrown on all.
void check_together(GemmWorkspace& workspace, std::string_view operation, const Product& product,
                    const Window& window, FillMode fill, const std::function<void()>& own_checks);

}  // namespace cementite::detail
