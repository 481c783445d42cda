// Reads traffic files: matches the header's titles to columns, and parses the copies.

#include "cementite/parallel/fabric/traffic.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <map>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/fabric/detail/csv.hpp"
#include "cementite/parallel/halo/traffic_columns.hpp"

namespace cementite {
namespace {

using detail::CsvRecord;
using detail::in_quotes;
using detail::lower_case;
using detail::text;
using namespace detail::traffic_columns;

// Removes the apostrophe that the writer puts before a formula.
std::string unescape_formula(std::string field) {
  if (field.starts_with('\'') && looks_like_formula(field)) field.erase(0, 1);
  return field;
}

// Normalizes a column title, so that "Destination rank" and "dst" compare equal.
std::string normalized_title(const std::string& title) {
  std::string letters = lower_case(title.substr(0, title.find('(')));
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  for (const auto& [from, to] :
       {std::pair<std::string_view, std::string_view>("destination", "dst"),
        {"dest", "dst"},
        {"target", "dst"},
        {"source", "src"},
        {"memory", "mem"},
        {"rank", ""},
        {"gpu", ""}}) {
    if (const std::size_t at = letters.find(from); at != std::string::npos)
      letters.replace(at, from.size(), to);
  }
  return letters;
}

// Returns the index of the field that holds each Column. Known titles are matched by name, and the
// remaining columns take the remaining fields in order.
std::vector<std::size_t> find_columns(const CsvRecord& header) {
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  std::vector<std::size_t> fields(titles.size(), none);
  for (std::size_t k = 0; k < header.fields.size(); ++k) {
    std::string word = normalized_title(header.fields[k]);
    // "From" and "to" mean the ranks in the first four fields, and the kinds of memory after them.
    if (word == "from") word = k < iterations ? "src" : "srcmem";
    if (word == "to") word = k < iterations ? "dst" : "dstmem";
    const auto* title = std::ranges::find(titles, word, normalized_title);
    if (title == titles.end()) continue;
    std::size_t& field = fields[title - titles.begin()];
    if (field == none) field = k;
  }
  for (std::size_t k = 0; std::ranges::count(fields, none) > 0; ++k) {
    if (std::ranges::count(fields, k) == 0) *std::ranges::find(fields, none) = k;
  }
  return fields;
}

void reorder(const std::vector<std::size_t>& columns, CsvRecord& record) {
  const CsvRecord old = record;
  record.fields.clear();
  for (const std::size_t k : columns)
    record.fields.push_back(k < old.fields.size() ? old.fields[k] : "");
}

// Reads one copy from a record whose fields are in the default order.
class RecordReader {
 public:
  explicit RecordReader(const CsvRecord& record) : record_(record) {}

  [[nodiscard]] TrafficLine read(const TrafficDefaults& defaults, bool has_results) const {
    if (record_.fields[0].find_first_of(";\t") != std::string::npos) {
      throw InputError("the fields have another separator than the titles; use one throughout");
    }
    TrafficLine line{count(id), {}, read_comment(has_results)};
    FabricCopy& copy = line.copy;
    const bool latency = choice(test, std::array{"bandwidth", "latency"}) == 1;
    copy.source = count(source);
    copy.destination = count(destination);
    copy.iterations = word(iterations) != "default" ? count(iterations)
                      : latency                     ? defaults.latency_iterations
                                                    : defaults.iterations;
    copy.source_memory = static_cast<FabricMemory>(choice(source_memory, memories));
    if (latency) {
      copy.method = CopyMethod::latency;
      copy.write = false;
      return line;
    }
    copy.destination_memory = static_cast<FabricMemory>(choice(destination_memory, memories));
    copy.write = choice(direction, std::array{"write", "read"}) == 0;
    copy.method = static_cast<CopyMethod>(
        std::min(choice(method, std::array{"ce", "sm", "multicast", "mc"}), 2));
    copy.bytes = word(size) == "default" ? defaults.bytes : bytes();
    return line;
  }

 private:
  [[nodiscard]] std::string word(Column column) const {
    if (column >= std::ssize(record_.fields) || record_.fields[column].empty()) {
      throw InputError(text("field ", column + 1, ", the ", titles[column], ", is missing"));
    }
    return lower_case(detail::trimmed(record_.fields[column]));
  }

  [[noreturn]] void reject(Column column, const std::string& why) const {
    throw InputError(
        text("the ", titles[column], ' ', in_quotes(record_.fields[column]), ' ', why));
  }

  [[nodiscard]] std::size_t number(Column column, std::string_view digits, std::size_t most) const {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::result_out_of_range || value > most) reject(column, "is too large");
    if (digits.find("e+") != std::string_view::npos)
      reject(column, "has been rounded by a spreadsheet; write all its digits, or as in 512m");
    if (error != std::errc{} || end != digits.data() + digits.size())
      reject(column, "is no whole number from 0 on");
    return value;
  }

  [[nodiscard]] int count(Column column) const {
    return static_cast<int>(number(column, word(column), std::numeric_limits<int>::max()));
  }

  [[nodiscard]] std::size_t bytes() const {
    std::string digits = word(size);
    const std::size_t suffix =
        digits.empty() ? std::string::npos : std::string_view("kmg").find(digits.back());
    const std::size_t shift = suffix == std::string::npos ? 0 : 10 * (suffix + 1);
    if (shift > 0) digits.pop_back();
    return number(size, detail::trimmed(digits), std::size_t{1} << (40 - shift)) << shift;
  }

  template <std::size_t N>
  [[nodiscard]] int choice(Column column, const std::array<const char*, N>& names) const {
    const auto found = std::ranges::find(names, word(column));
    if (found != names.end()) return static_cast<int>(found - names.begin());
    reject(column, "is none of " + detail::join_with(names, ", "));
  }

  // If no result column follows, a comment may contain commas without being quoted.
  [[nodiscard]] std::string read_comment(bool has_results) const {
    const auto n_fields = std::ssize(record_.fields);
    if (n_fields <= comment) return {};
    if (has_results && n_fields > result + 1)
      throw InputError("there are more fields than titles; put a comment with commas in quotes");
    if (has_results || n_fields == comment + 1) return unescape_formula(record_.fields[comment]);
    std::string words = record_.raw_fields[comment];
    for (int k = result; k < n_fields; ++k) words += record_.raw_fields[k];
    words.pop_back();
    return unescape_formula(std::string(detail::trimmed(words)));
  }

  const CsvRecord& record_;
};

}  // namespace

TrafficPattern parse_traffic(std::string_view text, const std::string& name, int n_ranks,
                             const TrafficDefaults& defaults) {
  std::vector<CsvRecord> records = detail::parse_csv(text, name);
  bool has_results = false;
  // The first record is the header, unless it starts with a digit and follows blank lines. In that
  // case the blank first line counts as the header.
  if (!records.empty() &&
      (records[0].line == 1 || records[0].fields[0].find_first_of("0123456789") != 0)) {
    const std::vector<std::string>& header = records[0].fields;
    if (header.size() > test &&
        (lower_case(header[test]) == "bandwidth" || lower_case(header[test]) == "latency")) {
      detail::reject_line(
          name, records[0].line,
          "the first line must be a header, but is a copy; put a line of titles above it");
    }
    has_results = header.size() > result;
    if (const auto columns = find_columns(records[0]); !std::ranges::is_sorted(columns)) {
      for (CsvRecord& record : records) reorder(columns, record);
      has_results = true;  // a comment can then no longer extend over several fields
    }
    records.erase(records.begin());
  }
  if (records.empty()) detail::reject_line(name, 1, "the file has no copy below its header");
  TrafficPattern traffic;
  std::map<int, FabricCopy> kernels;  // [executor]: the kernel copy among the current id's lines
  for (const CsvRecord& record : records) {
    try {
      const TrafficLine line = RecordReader(record).read(defaults, has_results);
      const int last = traffic.empty() ? -1 : traffic.back().id;
      if (line.id != last && line.id != last + 1) {
        throw InputError(detail::text("the id is ", line.id, " where ", last + 1,
                                      " comes next; ids count up from 0 without gaps"));
      }
      if (line.id != last) kernels.clear();
      std::vector<FabricCopy> together{line.copy};
      if (line.copy.method != CopyMethod::ce &&
          !kernels.emplace(line.copy.executor(), line.copy).second) {
        together.push_back(kernels[line.copy.executor()]);
      }
      check_copies(together, n_ranks);
      traffic.push_back(line);
    } catch (const InputError& error) {
      detail::reject_line(name, record.line, error.what());
    }
  }
  return traffic;
}

TrafficPattern read_traffic(const std::filesystem::path& path, int n_ranks,
                            const TrafficDefaults& defaults) {
  return parse_traffic(detail::read_text_file(path), path.string(), n_ranks, defaults);
}

}  // namespace cementite
