#pragma once

// CSV as spreadsheets write and read it.

#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

struct CsvRecord {
  std::size_t line;                 ///< on which it starts
  std::vector<std::string> fields;  ///< without quotes, or the blanks round them
  std::vector<std::string> typed;   ///< as they stand in the file, each with what ends it
};

/// Commas, semicolons or tabs separate the fields. It leaves out records whose fields are all
/// empty.
std::vector<CsvRecord> parse_csv(std::string_view content, const std::string& name);

/// A spreadsheet takes a field that starts with =, +, - or @ for a formula, so it gets an
/// apostrophe in front. `without_guard` takes that off again.
std::string csv_text(const std::string& words);
std::string without_guard(std::string field);

}  // namespace cementite::detail
