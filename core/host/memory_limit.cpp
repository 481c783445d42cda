// Reads the size of the memory, and its limit under either version of Linux's control groups.

#include "cementite/core/host/memory_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace cementite::detail {

double host_memory_limit() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace cementite::detail
