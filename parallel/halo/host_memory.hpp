#pragma once

// Whole pages of host memory, which a GPU can pin and another process can share.

#include <cstddef>
#include <string>

#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

Memory private_pages(std::size_t bytes);

/// A name that no other block on this node has.
std::string unique_page_name();

/// Makes a block of that name, or opens the one that another process has made.
Memory shared_pages(const std::string& name, std::size_t bytes, bool make);

/// Frees the name. The block lasts while some process has it open.
void forget_pages(const std::string& name);

}  // namespace cementite::detail
