#pragma once

// All that is asked of hwloc. Without it, each of these is an error that names the package.

#include "cementite/parallel/binding/node.hpp"

namespace cementite::detail {

enum class LayoutSource { machine, synthetic, xml };

NodeLayout load_layout(LayoutSource source, const std::string& description_or_path);

/// For all threads of this process.
void bind_process(const NumberSet& threads);
NumberSet process_binding();

}  // namespace cementite::detail
