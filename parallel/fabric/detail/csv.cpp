// Collects the records that libcsv parses.

#include "cementite/parallel/fabric/detail/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "cementite/core/files/text_lines.hpp"

namespace cementite::detail {
namespace {

struct Sheet {
  std::vector<CsvRecord> records;
  std::size_t line = 1;
  CsvRecord record = {1, {}, {}};  // the one that is being read
  std::string raw_field;
};

void add_field(void* bytes, std::size_t size, void* data) {
  Sheet& sheet = *static_cast<Sheet*>(data);
  sheet.record.fields.emplace_back(static_cast<const char*>(bytes), size);
  sheet.record.raw_fields.push_back(std::exchange(sheet.raw_field, {}));
}

void end_record(int, void* data) {
  Sheet& sheet = *static_cast<Sheet*>(data);
  CsvRecord record = std::exchange(sheet.record, {sheet.line, {}, {}});
  while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
  if (!record.fields.empty()) sheet.records.push_back(std::move(record));
}

}  // namespace

std::vector<CsvRecord> parse_csv(std::string_view content, const std::string& name) {
  const std::string plain = plain_text(content, name) + '\n';
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  // The separator depends on the spreadsheet's locale, so take the most frequent one in the header.
  const std::string_view header = trimmed(plain).substr(0, trimmed(plain).find('\n'));
  csv_set_delim(&parser, std::ranges::max({',', ';', '\t'}, {},
                                          [&](char c) { return std::ranges::count(header, c); }));
  Sheet sheet;
  for (const char& c : plain) {  // one by one, since libcsv reports no positions
    sheet.raw_field += c;
    if (c == '\n') ++sheet.line;
    // People type quotes in plain fields. In a quoted field, a stray one would swallow later lines.
    csv_set_opts(&parser, CSV_REPALL_NL | (parser.quoted != 0 ? CSV_STRICT | CSV_STRICT_FINI : 0));
    if (csv_parse(&parser, &c, 1, add_field, end_record, &sheet) == 1) continue;
    reject_line(
        name, sheet.line,
        "text follows a closing quote; put the whole field in quotes, and double those within");
  }
  if (csv_fini(&parser, nullptr, nullptr, nullptr) != 0)
    reject_line(name, sheet.record.line, "a quote is never closed");
  return std::move(sheet.records);
}

}  // namespace cementite::detail
