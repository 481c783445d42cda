// Spawns the program that reads VTK files. The executable, its input and its reply are files in
// memory, which need no folder that allows writing or execution.

#include "cementite/fem/readers/vtk/vtk_library.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

[[noreturn]] void cannot_start(const char* why) {
  throw Error(text("cannot start the program that reads VTK files: ", why));
}

/// A file without a name, which a spawned program inherits and opens by `path`.
class MemoryFile {
 public:
  MemoryFile() : file_(fdopen(memfd_create("cementite-vtk", 0), "r+")) {
    if (file_ == nullptr) cannot_start(std::strerror(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { std::fclose(file_); }

  [[nodiscard]] std::string path() const {
    return "/proc/self/fd/" + std::to_string(fileno(file_));
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_) < bytes.size() || std::fflush(file_) != 0)
      cannot_start(std::strerror(errno));
  }

  template <class T>
  bool read(T* values, std::size_t count) {
    return count == 0 || std::fread(values, sizeof(T), count, file_) == count;
  }

 private:
  std::FILE* file_;
};

/// Unlike fork, posix_spawn copies nothing of this process, so it is safe beside MPI, CUDA and
/// threads.
void spawn_and_wait(std::array<std::string, 4> words) {
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], nullptr, nullptr, arguments, environ);
  if (error != 0) cannot_start(std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFEXITED(status) && WEXITSTATUS(status) == 127)  // from the dynamic loader
    cannot_start("VTK's libraries are missing; add their folder to LD_LIBRARY_PATH");
}

}  // namespace

VtkDataSet read_with_vtk_library(InputFile& file, const std::string& extension) {
  MemoryFile program, input, reply;
  program.write(vtk_program());
  while (file.left() > 0) {
    const std::string_view bytes = file.ahead(1);
    input.write(bytes);
    file.advance(bytes.size());
  }
  spawn_and_wait({program.path(), extension, input.path(), reply.path()});
  VtkDataSet set;
  const bool complete = set.transfer_all([&](auto& array) {
    std::size_t size = 0;
    if (!reply.read(&size, 1)) return false;
    array.resize(size);
    return reply.read(array.data(), size);
  });
  if (!complete) {
    set.error =
        "VTK broke down on the file, or needed far more memory or time than a file of this size "
        "does; a count or an offset in it is wrong, so export it again";
  }
  if (!set.error.empty()) throw InputError(text(file.name(), ": ", set.error));
  return set;
}

}  // namespace cementite::detail
