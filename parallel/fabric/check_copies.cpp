// Validates a list of copies, independently of the hardware.

#include <set>

#include "cementite/core/error.hpp"
#include "cementite/parallel/fabric/fabric.hpp"

namespace cementite {
namespace {

using detail::text;

void check_copy(const FabricCopy& copy, int n_ranks) {
  for (const int rank : {copy.source, copy.destination}) {
    if (rank < 0 || rank >= n_ranks)
      throw InputError(text("there is no rank ", rank, " among ", n_ranks));
  }
  const bool from_all = copy.source_memory == FabricMemory::multicast;
  const bool to_all = copy.destination_memory == FabricMemory::multicast;
  if (copy.method == CopyMethod::latency) {
    if (from_all) throw InputError("a latency is that of device or egm memory");
    if (copy.iterations >= 1024 && copy.iterations <= 1 << 22) return;
    throw InputError(
        text("a latency takes from 1024 to ", 1 << 22, " loads, not ", copy.iterations));
  }
  if (copy.iterations < 1) throw InputError("a copy needs 1 iteration or more");
  if (copy.bytes < 1 || copy.bytes > std::size_t{1} << 40)
    throw InputError("a copy's size must be from 1 byte to 1024 GiB");
  const bool sums = copy.method == CopyMethod::multicast_sum;
  const bool spreads =
      copy.method == CopyMethod::multicast || copy.method == CopyMethod::multicast_add;
  if (from_all != sums || to_all != spreads || (spreads && !copy.write) || (sums && copy.write)) {
    throw InputError(
        "multicast memory and the method multicast go together: a write from device or egm into "
        "multicast");
  }
  if ((sums || spreads) && copy.bytes % 16 != 0)
    throw InputError("a multicast's size must be a multiple of 16");
}

}  // namespace

void check_copies(const std::vector<FabricCopy>& copies, int n_ranks) {
  std::set<int> with_kernel;
  for (const FabricCopy& copy : copies) {
    check_copy(copy, n_ranks);
    if (copy.method == CopyMethod::ce || with_kernel.insert(copy.executor()).second) continue;
    throw InputError(text("rank ", copy.executor(),
                          " would run two kernels at once, which would take turns; use ce for one, "
                          "or measure them apart"));
  }
}

}  // namespace cementite
