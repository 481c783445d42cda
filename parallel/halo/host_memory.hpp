#pragma once

// Page-aligned host memory, which a GPU can pin and another process can share. Allocations throw a
// MemoryError if they fail.

#include <cstddef>
#include <string>

#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

/// Maps anonymous memory for this process alone.
Memory private_pages(std::size_t bytes);

/// A name for a POSIX shared memory object that is unique on this node.
std::string unique_page_name();

/// Maps the shared memory object `name`. With `make` it creates the object, and otherwise it opens
/// the one that another process has created.
Memory shared_pages(const std::string& name, std::size_t bytes, bool make);

/// Removes the name. The memory lasts as long as some process has it mapped.
void unlink_pages(const std::string& name);

}  // namespace cementite::detail
