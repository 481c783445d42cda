#include "cementite/fem/io/detail/msh_cursor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// The start of a word, made safe for a terminal.
std::string printable(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return word.size() > longest ? shown + "..." : shown;
}

}  // namespace

MshCursor::MshCursor(std::string_view content, std::string source)
    : content_(content), source_(std::move(source)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (content_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
}

bool MshCursor::at_end() {
  while (next_ < content_.size() && is_space(content_[next_])) ++next_;
  return next_ == content_.size();
}

std::string_view MshCursor::word(std::string_view what) {
  if (at_end()) fail_at_end(what);
  last_ = next_;
  while (next_ < content_.size() && !is_space(content_[next_])) ++next_;
  return content_.substr(last_, next_ - last_);
}

std::string_view MshCursor::rest_of_line() {
  const std::size_t end = std::min(content_.find('\n', next_), content_.size());
  std::string_view line = content_.substr(next_, end - next_);
  next_ = std::min(end + 1, content_.size());
  while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
  return line;
}

void MshCursor::skip_past(const std::string& marker) {
  const std::size_t found = content_.find(marker, next_);
  if (found == std::string_view::npos) fail_at_end(printable(marker));
  next_ = found + marker.size();
}

void MshCursor::start_binary(int size_bytes) {
  binary_ = true;
  swap_bytes_ = false;
  size_bytes_ = size_bytes;
  const auto one = from_bytes<std::int32_t>("the number 1 in binary");
  swap_bytes_ = one == 1 << 24;
  if (one != 1 && !swap_bytes_) {
    fail("the header says binary, but no binary 1 follows it; export the mesh again");
  }
}

template <class T>
T MshCursor::from_text(std::string_view what) {
  const std::string_view digits = word(what);
  const char* end = digits.data() + digits.size();
  T value{};
  const auto result = std::from_chars(digits.data() + (digits[0] == '+' ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end) fail_on(digits, what);
  return value;
}

template <class T>
T MshCursor::from_bytes(std::string_view what) {
  if (content_.size() - next_ < sizeof(T)) fail_at_end(what);
  std::array<char, sizeof(T)> bytes{};
  content_.copy(bytes.data(), sizeof(T), next_);
  if (swap_bytes_) std::ranges::reverse(bytes);
  last_ = std::exchange(next_, next_ + sizeof(T));
  return std::bit_cast<T>(bytes);
}

int MshCursor::text_integer(std::string_view what) { return from_text<int>(what); }

int MshCursor::integer(std::string_view what) {
  return binary_ ? from_bytes<std::int32_t>(what) : from_text<int>(what);
}

GlobalIndex MshCursor::size(std::string_view what) {
  const GlobalIndex value = !binary_           ? from_text<GlobalIndex>(what)
                            : size_bytes_ == 8 ? from_bytes<GlobalIndex>(what)
                                               : from_bytes<std::uint32_t>(what);
  if (value < 0) fail_on(text(value), what);
  return value;
}

double MshCursor::real(std::string_view what) {
  return binary_ ? from_bytes<double>(what) : from_text<double>(what);
}

void MshCursor::skip_reals(int count, std::string_view what) {
  for (int i = 0; i < count; ++i) {
    if (binary_) {
      from_bytes<double>(what);
    } else if (const auto digits = word(what); digits[0] == '$') {
      fail_on(digits, what);
    }
  }
}

std::size_t MshCursor::count(std::string_view what, int numbers_per_item) {
  const auto count = static_cast<std::size_t>(size(what));
  const std::size_t least_bytes = static_cast<std::size_t>(numbers_per_item) * (binary_ ? 4 : 2);
  const std::size_t left = content_.size() - next_;
  if (count > left / least_bytes) {
    fail(text(what, " is ", count, ", but only ", left,
              " bytes follow; the file is truncated or damaged, so copy or export it again"));
  }
  return count;
}

void MshCursor::fail_at(std::size_t place, const std::string& message) const {
  if (binary_) throw InputError(text(source_, ", byte ", place, ": ", message));
  const auto line = std::ranges::count(content_.substr(0, place), '\n') + 1;
  throw InputError(text(source_, ", line ", line, ": ", message));
}

void MshCursor::fail_on(std::string_view word, std::string_view what) const {
  if (next_ == content_.size()) fail_at_end(what);  // the word itself may be cut off
  fail(text("expected ", what, ", but found '", printable(word),
            "'; the file is damaged, so mend it or export it again"));
}

void MshCursor::fail_at_end(std::string_view what) const {
  fail_at(content_.empty() ? 0 : content_.size() - 1,
          text("the file ends where ", what,
               " should be; it is truncated, so copy or export it again"));
}

}  // namespace cementite::detail
