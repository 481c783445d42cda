// Parses the banner, the size line and the entries of a Matrix Market file.

#include "cementite/fem/io/matrix_market/mtx_file.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite::detail {

MtxFile::MtxFile(const std::filesystem::path& path) : file_(path) {
  read_banner();
  read_sizes();
}

void MtxFile::fail(const std::string& why) const {
  throw InputError(
      text(file_.name(), ", line ", std::max<GlobalIndex>(line_number_, 1), ": ", why));
}

void MtxFile::split(std::string_view line) {
  line_ = line;
  for (n_words_ = 0; !line.empty(); ++n_words_) {
    const auto size = static_cast<std::size_t>(std::ranges::find_if(line, is_space) - line.begin());
    if (n_words_ < words_.size()) words_[n_words_] = line.substr(0, size);
    line = trimmed(line.substr(size));
  }
}

bool MtxFile::next_line() {
  while (file_.left() > 0) {
    ++line_number_;
    const std::string_view line = file_.line();
    split(trimmed(line.substr(0, line.find('%'))));
    if (n_words_ > 0) return true;
  }
  return false;
}

void MtxFile::require_words(std::size_t count, const char* what) const {
  if (n_words_ != count) fail(text("expected ", what, ", but found '", printable(line_), "'"));
}

void MtxFile::read_banner() {
  for (; n_words_ == 0 && file_.left() > 0; ++line_number_) split(file_.line());
  const std::string tag = lower_case(words_[0]);
  // Accept a single percent sign too, which is what printf makes of "%%".
  if ((tag != "%%matrixmarket" && tag != "%matrixmarket") || n_words_ != 5 ||
      lower_case(words_[1]) != "matrix") {
    fail(text("expected a banner such as '%%MatrixMarket matrix coordinate real general', but ",
              "found '", printable(line_), "'",
              line_.starts_with("\x1f\x8b") ? "; unpack the file with gunzip" : ""));
  }
  const auto one_of = [&](std::string_view word, std::initializer_list<std::string_view> known) {
    std::string lower = lower_case(word);
    if (lower == "complex" || lower == "hermitian") {
      fail(text("the matrix is ", lower, ", but only real ones can be read"));
    }
    if (std::ranges::find(known, lower) != known.end()) return lower;
    fail(text("the banner has '", printable(word), "' where it needs one of ",
              join_with(known, ", ")));
  };
  dense_ = one_of(words_[2], {"coordinate", "array"}) == "array";
  pattern_ = one_of(words_[3], {"real", "double", "integer", "pattern"}) == "pattern";
  const std::string symmetry = one_of(words_[4], {"general", "symmetric", "skew-symmetric"});
  if (symmetry != "general") {
    symmetry_ = symmetry == "symmetric" ? Symmetry::symmetric : Symmetry::skew;
  }
  if (dense_ && pattern_) fail("an array cannot be a pattern; make it real, or coordinate");
}

void MtxFile::read_sizes() {
  if (!next_line()) fail("the file ends before its sizes; copy or write it again");
  require_words(dense_ ? 2 : 3, dense_ ? "the numbers of rows and columns"
                                       : "the numbers of rows, columns and entries");
  const auto count = [&](std::string_view word) {
    const auto number = to_integer(word);
    if (!number || *number < 0) fail(text("the size '", printable(word), "' is not a count"));
    return *number;
  };
  n_rows_ = count(words_[0]);
  n_columns_ = count(words_[1]);
  if (symmetry_ != Symmetry::general && n_rows_ != n_columns_) {
    fail(text("a matrix of ", n_rows_, " by ", n_columns_,
              " is not square, so it has no symmetry; call it general"));
  }
  if (!dense_) {
    n_entries_ = count(words_[2]);
    return;
  }
  if (n_rows_ > 0 && n_columns_ > std::numeric_limits<GlobalIndex>::max() / 2 / n_rows_) {
    fail(text("no file holds an array of ", n_rows_, " by ", n_columns_, "; check the sizes"));
  }
  n_entries_ = n_rows_ * n_columns_;
  if (symmetry_ == Symmetry::symmetric) n_entries_ = (n_entries_ + n_rows_) / 2;
  if (symmetry_ == Symmetry::skew) n_entries_ = (n_entries_ - n_rows_) / 2;
}

void MtxFile::read_entries(const Visitor& visit) {
  if (dense_) {
    read_array(visit);
  } else {
    read_coordinates(visit);
  }
  if (next_line()) {
    fail(text("the file goes on after the ", n_entries_, " entries that its sizes call for"));
  }
}

// The array format is column-major, and lists only the lower triangle if there is a symmetry.
void MtxFile::read_array(const Visitor& visit) {
  GlobalIndex done = 0;
  for (GlobalIndex column = 0; done < n_entries_; ++column) {
    GlobalIndex row = symmetry_ == Symmetry::general ? 0 : column;
    if (symmetry_ == Symmetry::skew) ++row;
    for (; row < n_rows_; ++row) {
      next_entry(done++);
      require_words(1, "one value");
      visit_entry(visit, row, column, value(words_[0]));
    }
  }
}

void MtxFile::read_coordinates(const Visitor& visit) {
  bool below = false;
  bool above = false;
  for (GlobalIndex done = 0; done < n_entries_; ++done) {
    next_entry(done);
    require_words(pattern_ ? 2 : 3,
                  pattern_ ? "a row and a column" : "a row, a column and a value");
    const GlobalIndex row = index(words_[0], n_rows_, "row");
    const GlobalIndex column = index(words_[1], n_columns_, "column");
    const double entry = pattern_ ? 1 : value(words_[2]);
    below = below || row > column;
    above = above || row < column;
    // Mirroring a file that holds both triangles would double the matrix's off-diagonal part.
    if (symmetry_ != Symmetry::general && below && above) {
      fail(
          "there are entries on both sides of the diagonal, though the banner names a symmetry; "
          "give one triangle, or call the matrix general");
    }
    if (symmetry_ == Symmetry::skew && row == column && entry != 0) {
      fail("a skew-symmetric matrix has only zeros on its diagonal; call this one general");
    }
    visit_entry(visit, row, column, entry);
  }
}

void MtxFile::next_entry(GlobalIndex done) {
  if (next_line()) return;
  fail(text("the file ends after ", done, " of its ", n_entries_,
            " entries; it was cut short, or its sizes are wrong"));
}

void MtxFile::visit_entry(const Visitor& visit, GlobalIndex row, GlobalIndex column,
                          double value) const {
  visit(row, column, value);
  if (symmetry_ == Symmetry::general || row == column) return;
  visit(column, row, symmetry_ == Symmetry::skew ? -value : value);
}

GlobalIndex MtxFile::index(std::string_view word, GlobalIndex size, const char* what) const {
  const auto number = to_integer(word);
  if (number && *number >= 1 && *number <= size) return *number - 1;
  fail(text("the ", what, " is '", printable(word), "', but must be a whole number from 1 to ",
            size));
}

double MtxFile::value(std::string_view word) const {
  if (const auto number = to_real(word)) return *number;
  fail(
      text("the value '", printable(word), "' is not a number in the range of double",
           word.find(',') != std::string_view::npos ? "; write a decimal point, not a comma" : ""));
}

}  // namespace cementite::detail
