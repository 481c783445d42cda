#pragma once

// Reads CSV in the dialects that spreadsheets use.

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
/// quoting, and in a build without libcsv.
std::vector<CsvRecord> parse_csv(std::string_view content, const std::string& name);

}  // namespace cementite::detail
