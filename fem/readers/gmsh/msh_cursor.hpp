#pragma once

// The tokenizer of Gmsh files, for both text and binary.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

/// Reads the words and numbers of a Gmsh file. Each read takes `what`, a description of the
/// expected item for the InputError that is thrown if the item is not there. A returned word or
/// line is valid until the next read.
class MshCursor {
 public:
  explicit MshCursor(InputFile& file) : file_(file) {}

  /// Whether only white space is left.
  bool at_end();

  std::string_view word(std::string_view what);

  /// The rest of the current line, trimmed.
  std::string_view rest_of_line() { return file_.line(); }

  /// Moves past the next `marker`.
  void skip_past(const std::string& marker);

  /// Reads the binary 1 that shows the byte order, and switches to binary numbers. `size_bytes` is
  /// the width of the file's `size_t`, 4 or 8.
  void start_binary(int size_bytes);
  [[nodiscard]] bool binary() const { return binary_; }

  /// These read Gmsh's `int`, `size_t` and `double`. A `double` must be finite.
  int integer(std::string_view what);
  GlobalIndex size(std::string_view what);
  void sizes(std::span<GlobalIndex> values, std::string_view what);
  double real(std::string_view what);

  /// A number that is text even in a binary file.
  int text_integer(std::string_view what);

  /// Skips reals without parsing them, since they may be out of a double's range.
  void skip_reals(int count, std::string_view what);

  /// Reads a count of items, and checks that so many can fit in the rest of the file. A damaged
  /// count therefore cannot cause a huge allocation.
  std::size_t count(std::string_view what, int numbers_per_item);

  /// The same, for a count that is text on a line of its own even in a binary file.
  std::size_t text_count(std::string_view what, int numbers_per_item);

  /// An upper bound on how many numbers the rest of the file can hold.
  [[nodiscard]] std::size_t numbers_left() const { return file_.left() / (binary_ ? 4 : 2); }

  /// The byte offset of the last word or number read.
  [[nodiscard]] std::size_t offset() const { return last_; }

  /// Throws an InputError that gives the file and the line, or the byte in a binary file.
  [[noreturn]] void fail(const std::string& message) const { fail_at(last_, message); }
  [[noreturn]] void fail_at(std::size_t offset, const std::string& message) const;

  /// Throws an InputError which says that `word` was found where `what` was expected.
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
