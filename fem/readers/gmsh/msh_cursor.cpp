// Parses the numbers of a Gmsh file, with fast paths for short text integers and native binary.

#include "cementite/fem/readers/gmsh/msh_cursor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

constexpr GlobalIndex largest_size = std::numeric_limits<GlobalIndex>::max();

}  // namespace

bool MshCursor::at_end() {
  for (auto bytes = file_.ahead(1); !bytes.empty(); bytes = file_.ahead(1)) {
    if (!is_space(bytes[0])) return false;
    file_.advance(1);
  }
  return true;
}

std::string_view MshCursor::word(std::string_view what) {
  if (at_end()) fail_at_end(what);
  last_ = file_.offset();
  constexpr std::size_t longest = 1024;
  const std::string_view bytes = file_.ahead(longest).substr(0, longest);
  std::size_t size = 0;
  while (size < bytes.size() && !is_space(bytes[size])) ++size;
  file_.advance(size);
  if (size == longest) fail_on(bytes, what);
  return bytes.substr(0, size);
}

void MshCursor::skip_past(const std::string& marker) {
  while (file_.left() >= marker.size()) {
    const std::string_view bytes = file_.ahead(marker.size());
    const std::size_t found = bytes.find(marker);
    if (found != std::string_view::npos) return file_.advance(found + marker.size());
    file_.advance(bytes.size() - marker.size() + 1);
  }
  fail_at_end(printable(marker));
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

GlobalIndex MshCursor::from_text(std::string_view what, GlobalIndex least, GlobalIndex most) {
  // The fast path for most of a file: one or two blanks, and too few digits to overflow.
  constexpr std::size_t safe = 18;
  if (const auto bytes = file_.ahead(safe + 1); bytes.size() > safe && is_space(bytes[0])) {
    std::size_t end = is_space(bytes[1]) ? 2 : 1;
    const std::size_t start = end;
    GlobalIndex value = 0;
    while (end < safe && bytes[end] >= '0' && bytes[end] <= '9') {
      value = 10 * value + (bytes[end++] - '0');
    }
    if (end > start && is_space(bytes[end]) && value <= most) {
      last_ = file_.offset() + start;
      file_.advance(end);
      return value;
    }
  }
  const std::string_view digits = word(what);
  const auto value = to_integer(digits);
  if (!value || *value < least || *value > most || file_.left() == 0) fail_on(digits, what);
  return *value;
}

template <class T>
inline T MshCursor::from_bytes(std::string_view what) {
  const std::string_view next = file_.ahead(sizeof(T));
  if (next.size() < sizeof(T)) fail_at_end(what);
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), next.data(), sizeof(T));
  if (swap_bytes_) std::ranges::reverse(bytes);
  last_ = file_.offset();
  file_.advance(sizeof(T));
  return std::bit_cast<T>(bytes);
}

int MshCursor::text_integer(std::string_view what) {
  return static_cast<int>(
      from_text(what, std::numeric_limits<int>::min(), std::numeric_limits<int>::max()));
}

int MshCursor::integer(std::string_view what) {
  return binary_ ? from_bytes<std::int32_t>(what) : text_integer(what);
}

GlobalIndex MshCursor::size(std::string_view what) {
  if (!binary_) return from_text(what, 0, largest_size);
  if (size_bytes_ == 4) return from_bytes<std::uint32_t>(what);
  const auto value = from_bytes<GlobalIndex>(what);
  if (value < 0) fail_on(text(value), what);
  return value;
}

void MshCursor::sizes(std::span<GlobalIndex> values, std::string_view what) {
  if (binary_ && !swap_bytes_ && size_bytes_ == 8 && file_.left() >= values.size_bytes()) {
    std::memcpy(values.data(), file_.ahead(values.size_bytes()).data(), values.size_bytes());
    if (std::ranges::min(values) >= 0) {
      last_ = file_.offset();
      return file_.advance(values.size_bytes());
    }
  }
  if (binary_ && size_bytes_ == 4) {
    for (GlobalIndex& value : values) value = from_bytes<std::uint32_t>(what);
  } else {
    for (GlobalIndex& value : values) value = size(what);
  }
}

double MshCursor::real(std::string_view what) {
  double value = 0;
  if (binary_) {
    value = from_bytes<double>(what);
  } else {
    const std::string_view digits = word(what);
    const auto parsed = to_real(digits);
    if (!parsed) fail_on(digits, what);
    value = *parsed;
  }
  if (!std::isfinite(value)) fail_on(text(value), text(what, " that is finite"));
  return value;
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

std::size_t MshCursor::fitting(GlobalIndex count, std::string_view what, int numbers) const {
  if (static_cast<std::size_t>(count) > numbers_left() / numbers) {
    fail(text(what, " is ", count, ", but only ", file_.left(),
              " bytes follow; the file is truncated or damaged, so copy or export it again"));
  }
  return count;
}

std::size_t MshCursor::count(std::string_view what, int numbers_per_item) {
  return fitting(size(what), what, numbers_per_item);
}

std::size_t MshCursor::text_count(std::string_view what, int numbers_per_item) {
  const std::size_t count = fitting(from_text(what, 0, largest_size), what, numbers_per_item);
  if (binary_) rest_of_line();
  return count;
}

void MshCursor::fail_at(std::size_t offset, const std::string& message) const {
  throw InputError(binary_ ? text(file_.name(), ", byte ", offset, ": ", message)
                           : text(file_.name(), ", line ", file_.line_at(offset), ": ", message));
}

void MshCursor::fail_on(std::string_view word, std::string_view what) const {
  if (file_.left() == 0) fail_at_end(what);  // the word itself may be cut off
  fail(text("expected ", what, ", but found '", printable(word),
            "'; the file is damaged, so mend it or export it again"));
}

void MshCursor::fail_at_end(std::string_view what) const {
  fail_at(std::max<std::size_t>(file_.offset() + file_.left(), 1) - 1,
          text("the file ends where ", what,
               " should be; it is truncated, so copy or export it again"));
}

}  // namespace cementite::detail
