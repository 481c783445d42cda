// Replaces hwloc.cpp in a build without hwloc.

#include "cementite/core/error.hpp"
#include "cementite/parallel/binding/hwloc.hpp"

namespace cementite::detail {
namespace {

[[noreturn]] void refuse() {
  throw InputError("this build cannot place ranks; install libhwloc-dev, and build again");
}

}  // namespace

NodeLayout load_layout(LayoutSource, const std::string&) { refuse(); }
void bind_process(const NumberSet&) { refuse(); }
NumberSet process_binding() { refuse(); }

}  // namespace cementite::detail
