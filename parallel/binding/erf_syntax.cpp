// A recursive-descent parser for Explicit Resource Files. Each line is an app, a setting or a
// resource line.

#include "cementite/parallel/binding/erf_syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <set>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"

namespace cementite::detail {
namespace {

constexpr int largest_index = (1 << 24) - 1;
constexpr int largest_memory = std::numeric_limits<int>::max();

class LineParser {
 public:
  LineParser(std::string_view content, const std::string& name, std::size_t line)
      : rest_(content), name_(name), line_(line) {}

  void parse(ErfFile& file) {
    if (at_end()) return;
    if (at_digit()) {
      ResourceLine resources;
      resources.count = number(max_ranks_per_host);
      if (resources.count == 0) fail("a count of ranks must be 1 or more");
      return parse_resources(std::move(resources), file);
    }
    const std::string key = keyword();
    if (key == "app") return parse_app(file);
    expect(':');
    if (key != "rank") return parse_setting(key, file);
    ResourceLine resources;
    resources.ranks = list(largest_index);
    parse_resources(std::move(resources), file);
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { reject_line(name_, line_, why); }

  [[noreturn]] void expected(const std::string& what) {
    if (!at_end() && static_cast<unsigned char>(rest_[0]) > 127) {
      fail(text("expected ", what,
                ", but found a character that is not ASCII, such as a dash or a space from a word "
                "processor"));
    }
    fail(text("expected ", what, at_end() ? ", but the line ends" : " before " + in_quotes(rest_)));
  }

  // Skips blanks and returns the next character. The end of the line reads as a comment's '#'.
  char peek() {
    rest_ = trimmed(rest_);
    return rest_.empty() ? '#' : rest_[0];
  }

  bool at_end() { return peek() == '#'; }
  bool at_digit() { return std::isdigit(static_cast<unsigned char>(peek())) != 0; }

  bool accept(char c) {
    if (peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char c) {
    if (!accept(c)) expected(text('\'', c, '\''));
  }

  void expect_end() {
    if (!at_end()) expected("the end of the line");
  }

  std::string word(bool with_digits) {
    peek();
    const auto fits = [&](unsigned char c) {
      return std::isalpha(c) != 0 || c == '_' || c == '-' ||
             (with_digits && (std::isdigit(c) != 0 || c == '.'));
    };
    std::string found(rest_.begin(), std::ranges::find_if_not(rest_, fits));
    if (found.empty()) expected("a name");
    rest_.remove_prefix(found.size());
    return found;
  }

  std::string keyword() {
    std::string key = lower_case(word(false));
    std::ranges::replace(key, '-', '_');
    return key;
  }

  int number(int largest) {
    if (!at_digit()) expected("a number");
    int value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const std::string_view digits(rest_.data(), end);
    if (error != std::errc{} || value > largest)
      fail(text(in_quotes(digits), " is too large; the most is ", largest));
    rest_.remove_prefix(digits.size());
    return value;
  }

  // Parses "N", the range "A-B", or "A:N" for N numbers starting at A.
  NumberList::Run item(int largest) {
    const int first = number(largest);
    if (accept('-')) {
      const int last = number(largest);
      if (last < first) fail(text("the range ", first, '-', last, " runs downwards"));
      return {first, last};
    }
    const std::string_view before = rest_;
    if (!accept(':') || !at_digit()) {  // a colon without a count ends a line's ranks
      rest_ = before;
      return {first, first};
    }
    const int count = number(largest - first + (first > 0 ? 1 : 0));
    if (count == 0) fail(text(first, ":0 holds no index"));
    return {first, first + (count - 1)};
  }

  NumberList list(int largest) {
    NumberList numbers;
    const bool braces = accept('{');
    do numbers.runs.push_back(item(largest));
    while (accept(','));
    if (braces) expect('}');
    return numbers;
  }

  NumberList list_or_all(int largest) {
    return accept('*') ? NumberList{.all = true} : list(largest);
  }

  std::vector<NumberList> cpu_sets() {
    if (accept('*')) return {{.all = true}};
    std::vector<NumberList> sets;
    do sets.push_back(peek() == '{' ? list(largest_index) : NumberList{{item(largest_index)}});
    while (accept(','));
    return sets;
  }

  // A host name may begin with a digit, so the value is a list only if it has nothing but numbers.
  void parse_host(ResourceLine& resources) {
    const bool starts_as_number = at_digit();
    const std::string_view value = rest_.substr(0, rest_.find_first_of(";}#"));
    const bool numbers =
        starts_as_number && value.find_first_not_of("0123456789,-: \t") == std::string_view::npos;
    if (numbers || peek() == '{' || peek() == '*') {
      resources.hosts = list_or_all(largest_index);
    } else {
      resources.host_name = word(true);
    }
  }

  void parse_pair(ResourceLine& resources, std::set<std::string>& seen) {
    const std::string key = keyword();
    const std::string kind = key == "hostname" ? "host" : key == "memory" ? "mem" : key;
    if (kind != "host" && kind != "cpu" && kind != "gpu" && kind != "mem") {
      fail(text("there is no resource ", in_quotes(key), "; use host, hostname, cpu, gpu or mem"));
    }
    if (!seen.insert(kind).second) fail(text(kind, " is given twice"));
    expect(':');
    if (key == "hostname") resources.host_name = word(true);
    if (key == "host") parse_host(resources);
    if (kind == "cpu") resources.cpus = cpu_sets();
    if (kind == "gpu") resources.gpus = list_or_all(largest_index);
    if (kind == "mem") resources.memory = list_or_all(largest_memory);
  }

  void parse_resources(ResourceLine resources, ErfFile& file) {
    resources.line = line_;
    expect(':');
    expect('{');
    std::set<std::string> seen;
    do parse_pair(resources, seen);
    while (accept(';') && peek() != '}');
    if (!accept('}')) expected("';' or '}'");
    if (accept(':')) {
      if (keyword() != "app") fail("expected 'app N' after the resources");
      resources.app = number(largest_index);
    }
    expect_end();
    for (const char* needed : {"host", "cpu"}) {
      if (!seen.contains(needed)) fail(text("the resources have no ", needed));
    }
    if (!file.lines.empty() && (file.lines[0].count == 0) != (resources.count == 0)) {
      fail(text("lines with 'rank:' and lines with a count cannot mix, and line ",
                file.lines[0].line, " has the other form"));
    }
    file.lines.push_back(std::move(resources));
  }

  void parse_app(ErfFile& file) {
    const int app = number(largest_index);
    expect(':');
    if (trimmed(rest_).empty()) fail(text("app ", app, " has no command"));
    if (!file.apps.emplace(app, trimmed(rest_)).second) fail(text("app ", app, " is given twice"));
  }

  int choice(const std::string& key, const std::vector<std::string>& values) {
    const std::string value = keyword();
    const auto found = std::ranges::find(values, value);
    if (found != values.end()) return static_cast<int>(found - values.begin());
    std::string known;
    for (const std::string& one : values) known += (known.empty() ? "" : ", ") + one;
    fail(text(key, " cannot be ", in_quotes(value), "; use one of ", known));
  }

  void parse_setting(const std::string& key, ErfFile& file) {
    if (key == "cpu_index_using") {
      file.physical = choice(key, {"logical", "physical"}) == 1;
    } else if (key == "launch_distribution") {
      file.plane = choice(key, {"packed", "cyclic", "plane"});
      if (file.plane == 2) {
        expect(':');
        file.plane = number(largest_index);
        if (file.plane == 0) fail("a plane must have 1 rank or more");
      }
    } else if (file.policies.contains(key)) {
      file.policies[key] = static_cast<Policy>(choice(key, {"allow", "warn", "error"}));
    } else {
      fail(text("there is no setting ", in_quotes(key)));
    }
    expect_end();
    if (!file.lines.empty())
      fail(text("the setting ", key, " must come before all resource lines"));
  }

  std::string_view rest_;
  const std::string& name_;
  std::size_t line_;
};

}  // namespace

ErfFile parse_erf_syntax(std::string_view content, const std::string& name) {
  ErfFile file;
  const std::vector<std::string> lines = split_at(plain_text(content, name), '\n');
  for (std::size_t k = 0; k < lines.size(); ++k) LineParser(lines[k], name, k + 1).parse(file);
  if (file.lines.empty())
    reject_line(name, 1,
                "the file has no resource line, such as 'rank: 0: { host: 1; cpu: {0-3} }'");
  return file;
}

}  // namespace cementite::detail
