#pragma once

// What all readers do with the bytes of a file. None of it depends on the locale.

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

/// A file that is read piece by piece, so that its size costs no memory. A byte order mark is
/// dropped, and UTF-16 arrives as UTF-8.
class InputFile {
 public:
  /// Throws an InputError unless it is a regular file that can be read.
  explicit InputFile(const std::filesystem::path& path);

  /// The next bytes: at least `least`, or all that are left. They last until the next call.
  std::string_view ahead(std::size_t least) {
    if (end_ - next_ < least) refill(least);
    return {buffer_.data() + next_, end_ - next_};
  }

  void advance(std::size_t bytes) { next_ += bytes; }

  /// The rest of the line, trimmed. LF, CRLF and CR all end one.
  std::string_view line();

  [[nodiscard]] std::size_t place() const { return start_ + next_; }
  [[nodiscard]] std::size_t left() const { return size_ - place(); }
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] bool has_byte_order_mark() const { return marked_; }

  /// For a last message: it reads the file again, which cannot go on afterwards.
  [[nodiscard]] std::size_t line_at(std::size_t place) const;

 private:
  void refill(std::size_t least);

  std::string name_;
  std::unique_ptr<std::istream> in_;
  std::size_t size_ = 0;
  bool marked_ = false;
  std::string buffer_;
  std::size_t start_ = 0;  // of the buffer, in the file
  std::size_t next_ = 0;   // this and end_ count in the buffer
  std::size_t end_ = 0;
};

[[noreturn]] void cannot_read(const std::string& path, const std::string& why);

/// Nothing unless the whole word is a number. Fortran's 1.0D+2 is one.
std::optional<double> to_real(std::string_view word);
std::optional<GlobalIndex> to_integer(std::string_view word);

}  // namespace cementite::detail
