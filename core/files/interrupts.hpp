#pragma once

#include <atomic>
#include <string>

namespace cementite::detail {

/// While it lives, a file is removed if SIGINT, SIGTERM or SIGHUP ends the process, or if it calls
/// `exit`. A signal that the program ignores or handles stays its own.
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
