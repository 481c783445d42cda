#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

/// Reads the words and numbers of a Gmsh file. Each read says `what` it expects, for the error that
/// it throws if that is not there. A word or a line lasts until the next read.
class MshCursor {
 public:
  explicit MshCursor(InputFile& file) : file_(file) {}

  /// Whether only white space is left.
  bool at_end();

  std::string_view word(std::string_view what);

  /// Without the white space around it.
  std::string_view rest_of_line() { return file_.line(); }

  /// Moves past the next `marker`.
  void skip_past(const std::string& marker);

  /// Reads the number that shows the byte order. Numbers are binary from here on.
  void start_binary(int size_bytes);
  [[nodiscard]] bool binary() const { return binary_; }

  /// Gmsh's `int`, `size_t` and `double`. The last must be finite.
  int integer(std::string_view what);
  GlobalIndex size(std::string_view what);
  void sizes(std::span<GlobalIndex> values, std::string_view what);
  double real(std::string_view what);

  /// A number that is text even in a binary file.
  int text_integer(std::string_view what);

  /// Passes over numbers that may be out of a double's range.
  void skip_reals(int count, std::string_view what);

  /// The number of some items, which must fit in the rest of the file.
  std::size_t count(std::string_view what, int numbers_per_item);

  /// The same, but as text on a line of its own.
  std::size_t text_count(std::string_view what, int numbers_per_item);

  /// The most numbers that the rest of the file can hold.
  [[nodiscard]] std::size_t numbers_left() const { return file_.left() / (binary_ ? 4 : 2); }

  /// The offset of the last thing read.
  [[nodiscard]] std::size_t place() const { return last_; }

  /// Throws an InputError that gives the file and the line, or the byte in a binary file.
  [[noreturn]] void fail(const std::string& message) const { fail_at(last_, message); }
  [[noreturn]] void fail_at(std::size_t place, const std::string& message) const;

  /// The error for a word that is not what should be there.
  [[noreturn]] void fail_on(std::string_view word, std::string_view what) const;

 private:
  GlobalIndex from_text(std::string_view what, GlobalIndex least, GlobalIndex most);
  template <class T>
  T from_bytes(std::string_view what);
  [[nodiscard]] std::size_t fitting(GlobalIndex count, std::string_view what, int numbers) const;
  [[noreturn]] void fail_at_end(std::string_view what) const;

  InputFile& file_;
  std::size_t last_ = 0;
  bool binary_ = false;
  bool swap_bytes_ = false;
  int size_bytes_ = 8;
};

}  // namespace cementite::detail
