#pragma once

// A streaming parser for Matrix Market files. This header needs no Kokkos.

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

class MtxFile {
 public:
  /// Reads the banner and the sizes.
  explicit MtxFile(const std::filesystem::path& path);

  [[nodiscard]] GlobalIndex n_rows() const { return n_rows_; }
  [[nodiscard]] GlobalIndex n_columns() const { return n_columns_; }

  /// Takes an entry's zero-based row and column, and its value.
  using Visitor = std::function<void(GlobalIndex, GlobalIndex, double)>;

  /// Reads the rest of the file and visits each entry, including those that a symmetry implies.
  void read_entries(const Visitor& visit);

  /// Whether the file has the array format, which lists zeros too.
  [[nodiscard]] bool dense() const { return dense_; }

  [[nodiscard]] std::size_t bytes_left() const { return file_.left(); }

  /// Throws an InputError that names the file and the line last read.
  [[noreturn]] void fail(const std::string& why) const;

 private:
  enum class Symmetry { general, symmetric, skew };

  void read_banner();
  void read_sizes();
  void read_array(const Visitor& visit);
  void read_coordinates(const Visitor& visit);

  /// Moves to the next line that is neither blank nor a comment; false at the end of the file.
  bool next_line();
  void split(std::string_view line);
  void require_words(std::size_t count, const char* what) const;
  void next_entry(GlobalIndex done);
  void visit_entry(const Visitor& visit, GlobalIndex row, GlobalIndex column, double value) const;

  [[nodiscard]] GlobalIndex index(std::string_view word, GlobalIndex size, const char* what) const;
  [[nodiscard]] double value(std::string_view word) const;

  InputFile file_;
  GlobalIndex line_number_ = 0;
  std::string_view line_;
  std::array<std::string_view, 5> words_;  // the first words of line_
  std::size_t n_words_ = 0;

  bool dense_ = false;
  bool pattern_ = false;
  Symmetry symmetry_ = Symmetry::general;
  GlobalIndex n_rows_ = 0;
  GlobalIndex n_columns_ = 0;
  GlobalIndex n_entries_ = 0;  // listed in the file, without those that a symmetry implies
};

}  // namespace cementite::detail
