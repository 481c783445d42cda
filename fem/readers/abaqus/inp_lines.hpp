#pragma once

// The lexer of Abaqus decks.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/readers/deck.hpp"

namespace cementite::detail {

using InpLocation = DeckLocation;
using InpKeyword = DeckKeyword;

/// Yields the keywords and data lines of a deck. It skips comments and expands *Include.
class InpLines {
 public:
  explicit InpLines(InputFile file);

  /// Skips any data lines and reads the next keyword. Returns false at the end of the deck.
  bool next_keyword(InpKeyword& keyword);

  /// Splits the next data line into fields(). Returns false at a keyword or the end of the deck.
  bool next_data();

  /// If the keyword has INPUT=, reads on in the file that it names, and returns at that file's end.
  void follow_input(const InpKeyword& keyword);

  /// The data line's fields, trimmed, and without trailing empty ones. The views are valid until
  /// the next line is read.
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  /// These parse a field as a finite real or as a non-negative integer, or throw. An empty or
  /// missing real is 0. `what` describes the expected integer in the error message.
  [[nodiscard]] double real(std::size_t field) const;
  [[nodiscard]] GlobalIndex label(std::size_t field, std::string_view what) const;

  [[nodiscard]] InpLocation location() const { return location_; }
  [[nodiscard]] const std::string& source() const { return names_[0]; }

  /// The names of all files opened so far, the main file first.
  [[nodiscard]] const std::vector<std::string>& files() const { return names_; }

  /// Formats a location as "part.inp, line 7".
  [[nodiscard]] std::string describe(InpLocation location) const;

  [[noreturn]] void fail(const std::string& message) const { fail_at(location_, message); }
  [[noreturn]] void fail_at(InpLocation location, const std::string& message) const;

 private:
  struct Open {
    InputFile file;
    std::filesystem::path identity;  ///< the canonical path, to detect cycles
    InpLocation location;
  };

  void open(InputFile file);
  bool next_line();
  void read_keyword();

  std::vector<Open> open_;  // the stack of nested includes
  std::vector<std::string> names_;
  std::map<std::filesystem::path, int> times_opened_;
  InpLocation location_;
  std::string_view line_;
  std::vector<std::string_view> fields_;
  InpKeyword keyword_;
  bool at_keyword_ = false;  // keyword_ is read, but not yet handed out
  bool seen_keyword_ = false;
};

/// Removes the double quotes round a name, or round each of its dot-separated components.
std::string unquoted(std::string_view name);

}  // namespace cementite::detail
