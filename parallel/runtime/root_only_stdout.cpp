// Filters both std::cout and C's stdout by thread. The latter uses glibc's fopencookie.

#include "cementite/parallel/runtime/root_only_stdout.hpp"

#include <forward_list>
#include <iostream>

namespace cementite::detail {
namespace {

thread_local bool muted = false;

// The filter for std::cout. Both filters are unbuffered, since a buffer would mix the text of muted
// and unmuted threads.
class Filter final : public std::streambuf {
 public:
  explicit Filter(std::streambuf* target) : target_(target) {}

 protected:
  std::streamsize xsputn(const char* characters, std::streamsize count) override {
    return muted ? count : target_->sputn(characters, count);
  }

  int_type overflow(int_type c) override {
    if (muted || c == traits_type::eof()) return traits_type::not_eof(c);
    return target_->sputc(traits_type::to_char_type(c));
  }

  int sync() override { return muted ? 0 : target_->pubsync(); }

 private:
  std::streambuf* target_;
};

// The filter for stdout.
ssize_t write_unless_muted(void* target, const char* characters, std::size_t count) {
  if (muted) return static_cast<ssize_t>(count);
  auto* file = static_cast<std::FILE*>(target);
  const std::size_t written = std::fwrite(characters, 1, count, file);
  return std::fflush(file) == 0 ? static_cast<ssize_t>(written) : 0;
}

}  // namespace

// The filters are never freed. A library that has saved the stdout pointer, as PETSc does, may
// write through it until the program exits.
RootOnlyStdout::RootOnlyStdout() : file_(stdout), buffer_(std::cout.rdbuf()) {
  static auto& filters = *new std::forward_list<Filter>;
  std::cout.rdbuf(&filters.emplace_front(buffer_));
  if (std::FILE* filter =
          fopencookie(file_, "w", {nullptr, write_unless_muted, nullptr, nullptr})) {
    std::setvbuf(filter, nullptr, _IONBF, 0);
    stdout = filter;
  }
}

RootOnlyStdout::~RootOnlyStdout() {
  stdout = file_;
  std::cout.rdbuf(buffer_);
}

void RootOnlyStdout::mute_thread() { muted = true; }

}  // namespace cementite::detail
