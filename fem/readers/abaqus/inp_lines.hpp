#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/files/input_file.hpp"

namespace cementite::detail {

struct InpPlace {
  int file = 0;
  unsigned line = 0;
};

struct InpKeyword {
  std::string name;     ///< in lower case and without blanks, as are the parameters' names
  std::string written;  ///< for messages
  std::map<std::string, std::string> parameters;
  InpPlace place;
};

/// The keywords and data lines of an Abaqus file and of those that it includes, without comments.
class InpLines {
 public:
  explicit InpLines(InputFile file);

  /// Passes over data lines to the next keyword. False at the end.
  bool next_keyword(InpKeyword& keyword);

  /// Splits the next data line into fields(). False at a keyword or the end.
  bool next_data();

  /// Goes on in the file that the keyword names by INPUT=, if it does, and then comes back.
  void follow_input(const InpKeyword& keyword);

  /// Trimmed, and without the empty ones at the end. They last until the next line is read.
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  /// A field as a number. An empty or missing real is 0.
  [[nodiscard]] double real(std::size_t field) const;
  [[nodiscard]] GlobalIndex label(std::size_t field, std::string_view what) const;

  [[nodiscard]] InpPlace place() const { return place_; }
  [[nodiscard]] const std::string& source() const { return names_[0]; }

  /// All that have been opened.
  [[nodiscard]] const std::vector<std::string>& files() const { return names_; }

  /// "part.inp, line 7"
  [[nodiscard]] std::string describe(InpPlace place) const;

  [[noreturn]] void fail(const std::string& message) const { fail_at(place_, message); }
  [[noreturn]] void fail_at(InpPlace place, const std::string& message) const;

 private:
  struct Open {
    InputFile file;
    std::filesystem::path identity;
    InpPlace place;
  };

  void open(InputFile file);
  bool next_line();
  void read_keyword();

  std::vector<Open> open_;
  std::vector<std::string> names_;
  std::map<std::filesystem::path, int> times_opened_;
  InpPlace place_;
  std::string_view line_;
  std::vector<std::string_view> fields_;
  InpKeyword keyword_;
  bool at_keyword_ = false;  // keyword_ is read, but not yet handed out
  bool seen_keyword_ = false;
};

/// Without the double quotes round a name, or round its parts between dots.
std::string unquoted(std::string_view name);

}  // namespace cementite::detail
