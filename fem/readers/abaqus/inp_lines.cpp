// Splits a deck into keywords and comma-separated fields, and follows its includes.

#include "cementite/fem/readers/abaqus/inp_lines.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

constexpr std::size_t longest_quote = 1024;
constexpr std::size_t deepest_include = 32;
constexpr int most_includes_of_a_file = 1000;  // stops exponential growth of nested includes

/// The position of the quote that closes the one at `at`, or npos. Only quotes round a whole name
/// count, so a name may contain others. Both names in `Instance.Set` may be quoted separately.
std::size_t closing_quote(std::string_view line, std::size_t at) {
  constexpr std::size_t none = std::string_view::npos;
  const std::string_view before = trimmed(line.substr(0, at));
  if (!before.empty() && std::string_view(",=.").find(before.back()) == none) return none;
  const std::size_t reach = std::min(line.size(), at + longest_quote);
  for (std::size_t end = at + 1; end < reach; ++end) {
    if (line[end] != '"') continue;
    const std::size_t next = line.find_first_not_of(" \t", end + 1);
    if (next == none || line[next] == ',' || line[next] == '.') return end;
  }
  return none;
}

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
    if (end == line.size() || line[end] == ',') {
      fields.push_back(trimmed(line.substr(start, end - start)));
      start = end + 1;
    } else if (line[end] == '"') {
      if (const auto close = closing_quote(line, end); close < line.size()) end = close;
    }
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::string normalized(std::string_view word) {
  std::string name = lower_case(word);
  std::erase_if(name, is_space);
  return name;
}

/// Whether the next line holds more parameters of a keyword. A trailing comma should mean so, but
/// some writers end every line with one.
bool continues_keyword(std::string_view next_bytes) {
  const std::string line = normalized(next_bytes.substr(0, next_bytes.find_first_of("\r\n")));
  const std::string first = line.substr(0, line.find(','));
  return !line.starts_with('*') && (first.find('=') != std::string::npos || first == "generate" ||
                                    first == "internal" || first == "unsorted");
}

}  // namespace

std::string unquoted(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::size_t close = name[at] == '"' ? closing_quote(name, at) : name.size();
    if (close < name.size()) {
      plain += name.substr(at + 1, close - at - 1);
      at = close;
    } else {
      plain += name[at];
    }
  }
  return plain;
}

InpLines::InpLines(InputFile file) { open(std::move(file)); }

void InpLines::open(InputFile file) {
  std::error_code error;
  std::filesystem::path identity = std::filesystem::canonical(file.name(), error);
  if (std::ranges::find(open_, identity, &Open::identity) != open_.end()) {
    fail(text("the includes form a cycle, since '", file.name(),
              "' is being read already; take this one out"));
  }
  if (open_.size() > deepest_include) {
    fail(text("includes nest more than ", deepest_include, " deep; join some of the files"));
  }
  if (++times_opened_[identity] > most_includes_of_a_file) {
    fail(text("'", file.name(), "' is included more than ", most_includes_of_a_file,
              " times; make it a part, and place instances of that"));
  }
  names_.push_back(file.name());
  open_.push_back({std::move(file), std::move(identity), {static_cast<int>(names_.size()) - 1, 0}});
}

void InpLines::follow_input(const InpKeyword& keyword) {
  const auto input = keyword.parameters.find("input");
  if (input == keyword.parameters.end()) return;
  location_ = keyword.location;
  std::string name = input->second;
  std::ranges::replace(name, '\\', '/');
  const auto beside = [&](int file) {
    return std::filesystem::path(names_[file]).parent_path() / name;
  };
  std::error_code error;
  const bool at_top = !exists(beside(location_.file), error) && exists(beside(0), error);
  std::optional<InputFile> file;
  try {
    file.emplace(beside(at_top ? 0 : location_.file));
  } catch (const InputError& why) {
    fail(why.what());
  }
  open(std::move(*file));
}

void InpLines::read_keyword() {
  std::string whole(line_.substr(1));
  Open& top = open_.back();
  while (whole.ends_with(',') && continues_keyword(top.file.ahead(256).substr(0, 256))) {
    whole += top.file.line();
    ++top.location.line;
  }
  std::vector<std::string_view> words;
  split_fields(whole, words);
  if (words.empty()) words.emplace_back();
  keyword_ = {normalized(words[0]), text("*", printable(words[0])), {}, location_};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].empty()) continue;
    const std::size_t equals = words[i].find('=');
    keyword_.parameters[normalized(words[i].substr(0, equals))] =
        equals == std::string_view::npos ? "" : unquoted(trimmed(words[i].substr(equals + 1)));
  }
  seen_keyword_ = true;
}

/// Advances to the next data line and returns true, or to a keyword or the end and returns false.
bool InpLines::next_line() {
  while (!at_keyword_ && !open_.empty()) {
    Open& top = open_.back();
    if (top.file.left() == 0) {
      open_.pop_back();
      continue;
    }
    line_ = top.file.line();
    ++top.location.line;
    location_ = top.location;
    // The data lines of unused keywords are skipped, so these would hide the keywords after them.
    if (line_.starts_with("\xEF\xBB\xBF")) line_ = trimmed(line_.substr(3));  // of a joined file
    if (line_.find('\0') != std::string_view::npos)
      fail("there is a zero byte, as in UTF-16 without its mark; save the file as UTF-8");
    if (line_.empty() || line_.starts_with("**") || line_ == "\x1A") continue;
    if (line_[0] != '*') return true;
    read_keyword();
    at_keyword_ = keyword_.name != "include";
    if (at_keyword_) break;
    if (!keyword_.parameters.contains("input")) fail("*Include names no file; add INPUT=");
    follow_input(keyword_);
  }
  return false;
}

bool InpLines::next_keyword(InpKeyword& keyword) {
  while (next_line()) {
    if (seen_keyword_) continue;
    fail("this is not an Abaqus file, which starts with a keyword such as *Heading or *Node");
  }
  keyword = std::move(keyword_);
  keyword_ = {};
  return std::exchange(at_keyword_, false);
}

bool InpLines::next_data() {
  while (next_line()) {
    split_fields(line_, fields_);
    if (!fields_.empty()) return true;
  }
  return false;
}

double InpLines::real(std::size_t field) const {
  if (field >= fields_.size() || fields_[field].empty()) return 0;
  const auto value = to_real(fields_[field]);
  if (!value || !std::isfinite(*value)) {
    fail(text("expected a finite number, but found '", printable(fields_[field]), "'; mend it"));
  }
  return *value;
}

GlobalIndex InpLines::label(std::size_t field, std::string_view what) const {
  const std::string_view word = field < fields_.size() ? fields_[field] : "";
  const auto value = to_integer(word);
  if (!value || *value < 0) {
    fail(text("expected ", what, ", but found '", printable(word), "'; mend it"));
  }
  return *value;
}

std::string InpLines::describe(InpLocation location) const {
  return text(names_[location.file], ", line ", location.line);
}

void InpLines::fail_at(InpLocation location, const std::string& message) const {
  throw InputError(text(describe(location), ": ", message));
}

}  // namespace cementite::detail
