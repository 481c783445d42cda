#include "cementite/fem/readers/vtk/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

/// `transfer` is read or write. False if the pipe closes first.
template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int pipe, Byte* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = transfer(pipe, bytes + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

template <class Resource>
void lower_limit(Resource resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

/// It leaves through _exit, so that nothing of the parent's is flushed or destroyed twice.
[[noreturn]] void serve(const std::function<std::string()>& work, ChildLimits limits, int pipe) {
  try {
    pipe = fcntl(pipe, F_DUPFD, STDERR_FILENO + 1);
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGINT, SIGTERM}) {
      std::signal(signal, SIG_DFL);
    }
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, limits.cpu_seconds);
    if (std::size_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
      lower_limit(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + limits.more_bytes);
    }
    const std::string result = work();
    const std::size_t size = result.size();
    transfer_all(write, pipe, reinterpret_cast<const char*>(&size), sizeof(size));
    transfer_all(write, pipe, result.data(), size);
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

/// Ends a child and its pipe, also when an exception passes.
struct Child {
  ~Child() {
    close(pipe);
    while (id > 0 && waitpid(id, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  pid_t id;
  int pipe;
};

}  // namespace

std::optional<std::string> run_in_child(const std::function<std::string()>& work,
                                        ChildLimits limits) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error(text("cannot open a pipe: ", std::strerror(errno)));
  const Child child{fork(), ends[0]};
  const int why = errno;
  if (child.id == 0) {
    close(ends[0]);
    serve(work, limits, ends[1]);
  }
  close(ends[1]);
  if (child.id < 0) throw Error(text("cannot start a child process: ", std::strerror(why)));
  std::size_t size = 0;
  if (!transfer_all(read, child.pipe, reinterpret_cast<char*>(&size), sizeof(size))) return {};
  std::string result(size, '\0');
  if (!transfer_all(read, child.pipe, result.data(), size)) return {};
  return result;
}

}  // namespace cementite::detail
