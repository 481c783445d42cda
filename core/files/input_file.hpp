#pragma once

// Buffered input and number parsing for the file readers. Nothing here depends on the locale.

#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cementite/core/files/text_lines.hpp"
#include "cementite/core/index.hpp"

namespace cementite::detail {

/// A file that is read through a buffer, so that memory use does not grow with the file's size. It
/// gives the bytes as `decoded` does.
class InputFile {
 public:
  /// Throws an InputError unless `path` is a regular file that can be read.
  explicit InputFile(const std::filesystem::path& path);

  /// Peeks at the next bytes without consuming them: at least `least` bytes, or all that are left.
  /// The view is valid until the next call of `ahead` or `line`.
  std::string_view ahead(std::size_t least) {
    if (end_ - next_ < least) refill(least);
    return {buffer_.data() + next_, end_ - next_};
  }

  /// Consumes bytes that `ahead` has returned.
  void advance(std::size_t bytes) { next_ += bytes; }

  /// Consumes the rest of the line, and returns it trimmed. LF, CRLF and CR all end a line.
  std::string_view line();

  /// The offset of the next byte to be read.
  [[nodiscard]] std::size_t offset() const { return start_ + next_; }
  [[nodiscard]] std::size_t left() const { return size_ - offset(); }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The number, from 1, of the line that holds the byte at `offset`. This rereads the file from
  /// its start, and reading cannot continue afterwards, so call it only to report an error.
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;

 private:
  void refill(std::size_t least);

  std::string name_;
  std::unique_ptr<std::istream> in_;
  std::size_t size_ = 0;
  std::string buffer_;
  std::size_t start_ = 0;  // the file offset of the buffer's first byte
  std::size_t next_ = 0;   // the buffer's unread bytes are [next_, end_)
  std::size_t end_ = 0;
};

/// Throws an InputError which says that the file at `path` cannot be read, and why.
[[noreturn]] void cannot_read(const std::string& path, const std::string& why);

/// These parse a whole word as a number, or return nothing. Fortran exponents such as 1.0D+2 are
/// accepted in reals.
std::optional<double> to_real(std::string_view word);
std::optional<GlobalIndex> to_integer(std::string_view word);

}  // namespace cementite::detail
