#pragma once

// Reads and writes CSV in the dialects that spreadsheets use.

#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

struct CsvRecord {
  std::size_t line;                     ///< the line on which the record starts
  std::vector<std::string> fields;      ///< without quotes or surrounding blanks
  std::vector<std::string> raw_fields;  ///< verbatim, each with its separator or line end
};

/// Splits a file into records, and skips those whose fields are all empty. The separator is a
/// comma, a semicolon or a tab. Throws an InputError, which calls the file `name`, for wrong
/// quoting.
std::vector<CsvRecord> parse_csv(std::string_view content, const std::string& name);

/// Formats text as a field, in quotes if necessary. A spreadsheet would take a field that starts
/// with =, +, - or @ for a formula, so such a field gets an apostrophe in front.
std::string csv_field(const std::string& words);
/// Removes the apostrophe that `csv_field` adds.
std::string unescape_formula(std::string field);

}  // namespace cementite::detail
