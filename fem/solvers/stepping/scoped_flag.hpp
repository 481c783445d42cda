#pragma once

// A guard for the thread-local flags that tell inner code what the solver is doing.

#include <utility>

namespace cementite::detail {

/// Sets a flag, and restores its earlier value when the scope ends.
class ScopedFlag {
 public:
  explicit ScopedFlag(bool& flag) : flag_(flag), was_set_(std::exchange(flag, true)) {}
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = was_set_; }

  [[nodiscard]] bool was_set() const { return was_set_; }

 private:
  bool& flag_;
  bool was_set_;
};

}  // namespace cementite::detail
