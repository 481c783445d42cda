// Host memory from mmap and POSIX shared memory.

#include "cementite/parallel/halo/host_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

[[noreturn]] void fail(const char* what, std::size_t bytes, int code) {
  throw MemoryError(text("cannot get ", bytes, " bytes of ", what,
                         " memory: ", std::generic_category().message(code)));
}

Memory own(void* pages, std::size_t bytes) {
  return {static_cast<char*>(pages), [bytes](char* block) { munmap(block, bytes); }};
}

}  // namespace

Memory private_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) fail("host", bytes, errno);
  return own(pages, bytes);
}

std::string unique_page_name() {
  std::random_device random;
  return text("/cementite-", getpid(), '-', std::hex, random(), random());
}

Memory shared_pages(const std::string& name, std::size_t bytes, bool make) {
  const int file = shm_open(name.c_str(), make ? O_RDWR | O_CREAT | O_EXCL : O_RDWR, 0600);
  if (file < 0) fail("shared", bytes, errno);
  // Reserve the pages now. If /dev/shm is too small, touching an unbacked page would raise SIGBUS.
  int code = make ? posix_fallocate(file, 0, static_cast<off_t>(bytes)) : 0;
  void* pages = MAP_FAILED;
  if (code == 0) pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (code == 0 && pages == MAP_FAILED) code = errno;
  close(file);
  if (code != 0) fail("shared", bytes, code);
  return own(pages, bytes);
}

void unlink_pages(const std::string& name) { shm_unlink(name.c_str()); }

}  // namespace cementite::detail
