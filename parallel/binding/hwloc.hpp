#pragma once

// The library's only interface to hwloc. In a build without hwloc, each function throws an
// InputError that names the package to install.

#include "cementite/parallel/binding/node.hpp"

namespace cementite::detail {

enum class LayoutSource { machine, synthetic, xml };

/// Loads the topology of this machine, of a synthetic description in hwloc's syntax, or of an XML
/// file.
NodeLayout load_layout(LayoutSource source, const std::string& description_or_path);

/// These two set and get the CPU binding of all threads of this process.
void bind_process(const NumberSet& threads);
NumberSet process_binding();

}  // namespace cementite::detail
