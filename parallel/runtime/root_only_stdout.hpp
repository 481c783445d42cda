#pragma once

// Suppresses stdout on all parts but the root. Every part runs the driver, but its output should
// appear once.

#include <cstdio>
#include <streambuf>

namespace cementite::detail {

/// While this object exists, stdout and std::cout discard the output of threads that have called
/// `mute_thread`.
class RootOnlyStdout {
 public:
  RootOnlyStdout();
  RootOnlyStdout(const RootOnlyStdout&) = delete;
  RootOnlyStdout& operator=(const RootOnlyStdout&) = delete;
  ~RootOnlyStdout();

  static void mute_thread();

 private:
  std::FILE* file_;
  std::streambuf* buffer_;
};

}  // namespace cementite::detail
