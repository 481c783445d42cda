#pragma once

// Removal of unfinished output files when the process is interrupted.

#include <atomic>
#include <string>

namespace cementite::detail {

/// A scope guard. While it exists, the file at `path` is removed if SIGINT, SIGTERM or SIGHUP ends
/// the process, or if the process calls `exit`. A signal that the program already ignores or
/// handles is left alone.
class RemovedOnInterrupt {
 public:
  explicit RemovedOnInterrupt(const std::string& path);
  RemovedOnInterrupt(const RemovedOnInterrupt&) = delete;
  RemovedOnInterrupt& operator=(const RemovedOnInterrupt&) = delete;
  ~RemovedOnInterrupt();

 private:
  std::atomic<std::string*>* slot_ = nullptr;
};

}  // namespace cementite::detail
