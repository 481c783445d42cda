// The CSV parser, and the quoting of fields on output.

#include "cementite/parallel/fabric/detail/csv.hpp"

#include <algorithm>

#include "cementite/core/files/text_lines.hpp"

namespace cementite::detail {
namespace {

bool looks_like_formula(std::string_view words) {
  const std::size_t first = words.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(words[first]) != std::string_view::npos;
}

// Reads one field, and leaves `rest` at the separator or line end after it. `rest` must end in a
// line end.
std::string take_field(std::string_view& rest, char separator, const std::string& name,
                       std::size_t& line) {
  const auto skip_blanks = [&] {
    rest.remove_prefix(rest.find_first_not_of(separator == '\t' ? " " : " \t"));
  };
  skip_blanks();
  if (rest[0] != '"') {
    const std::string_view field = rest.substr(0, rest.find_first_of(std::string{separator, '\n'}));
    rest.remove_prefix(field.size());
    return std::string(trimmed(field));
  }
  std::string field;
  for (;; field += '"') {
    const std::size_t close = rest.find('"', 1);
    if (close == std::string_view::npos) reject_line(name, line, "a quote is never closed");
    field += rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    if (rest[0] != '"') break;
  }
  line += std::ranges::count(field, '\n');
  skip_blanks();
  if (rest[0] != separator && rest[0] != '\n')
    reject_line(
        name, line,
        "text follows a closing quote; put the whole field in quotes, and double those within");
  return field;
}

}  // namespace

std::vector<CsvRecord> parse_csv(std::string_view content, const std::string& name) {
  const std::string plain = plain_text(content, name) + '\n';
  std::string_view rest = plain;
  // The separator depends on the spreadsheet's locale, so take the most frequent one in the header.
  const std::string_view header = trimmed(rest).substr(0, trimmed(rest).find('\n'));
  const char separator =
      std::ranges::max({',', ';', '\t'}, {}, [&](char c) { return std::ranges::count(header, c); });
  std::vector<CsvRecord> records;
  for (std::size_t line = 1; !rest.empty(); ++line) {
    CsvRecord record{line, {}, {}};
    for (char end = separator; end == separator; rest.remove_prefix(1)) {
      const char* start = rest.data();
      record.fields.push_back(take_field(rest, separator, name, line));
      record.raw_fields.emplace_back(start, rest.data() + 1);
      end = rest[0];
    }
    while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
    if (!record.fields.empty()) records.push_back(std::move(record));
  }
  return records;
}

std::string csv_field(const std::string& words) {
  std::string field = looks_like_formula(words) ? '\'' + words : words;
  if (field.find_first_of(",;\"\t\r\n") == std::string::npos && trimmed(field) == field)
    return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string unescape_formula(std::string field) {
  if (field.starts_with('\'') && looks_like_formula(field)) field.erase(0, 1);
  return field;
}

}  // namespace cementite::detail
