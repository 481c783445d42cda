#pragma once

// All parts run the driver, but its standard output should appear once.

#include <cstdio>
#include <streambuf>

namespace cementite::detail {

/// While it lives, stdout and std::cout drop what threads write that have called `mute_thread`.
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
