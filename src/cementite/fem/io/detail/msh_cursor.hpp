#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Reads the words and numbers of a Gmsh file that is in memory. Each read says `what` it expects,
/// for the error that it throws if that is not there.
class MshCursor {
 public:
  MshCursor(std::string_view content, std::string source);

  /// Whether only white space is left.
  bool at_end();

  std::string_view word(std::string_view what);

  /// Without the white space around it.
  std::string_view rest_of_line();

  /// Moves past the next `marker`.
  void skip_past(const std::string& marker);

  /// Reads the number that shows the byte order. Numbers are binary from here on.
  void start_binary(int size_bytes);

  /// Gmsh's `int`, `size_t` and `double`.
  int integer(std::string_view what);
  GlobalIndex size(std::string_view what);
  double real(std::string_view what);

  /// A number that is text even in a binary file.
  int text_integer(std::string_view what);

  /// Passes over numbers that may be out of a double's range.
  void skip_reals(int count, std::string_view what);

  /// The number of some items, which must fit in the rest of the file.
  std::size_t count(std::string_view what, int numbers_per_item);

  /// The offset of the last thing read.
  [[nodiscard]] std::size_t place() const { return last_; }

  /// Throws an InputError that gives the file and the line, or the byte in a binary file.
  [[noreturn]] void fail(const std::string& message) const { fail_at(last_, message); }
  [[noreturn]] void fail_at(std::size_t place, const std::string& message) const;

  /// The error for a word that is not what should be there.
  [[noreturn]] void fail_on(std::string_view word, std::string_view what) const;

 private:
  template <class T>
  T from_text(std::string_view what);
  template <class T>
  T from_bytes(std::string_view what);
  [[noreturn]] void fail_at_end(std::string_view what) const;

  std::string_view content_;
  std::string source_;
  std::size_t next_ = 0;
  std::size_t last_ = 0;
  bool binary_ = false;
  bool swap_bytes_ = false;
  int size_bytes_ = 8;
};

}  // namespace cementite::detail
