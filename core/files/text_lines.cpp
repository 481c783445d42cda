// Decoding with iconv, reading of small text files, and string helpers that are independent of the
// locale.

#include "cementite/core/files/text_lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>

#include "cementite/core/error.hpp"

namespace cementite::detail {

std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(text("the C library cannot decode ", encoding, "; install its gconv modules"));
  }
  std::string utf8(2 * bytes.size(), '\0');  // Latin-1 grows most, to twice its size
  char* from = const_cast<char*>(bytes.data());
  char* to = utf8.data();
  std::size_t unread = bytes.size();
  std::size_t room = utf8.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) return std::nullopt;
  utf8.resize(utf8.size() - room);
  return utf8;
}

std::unique_ptr<std::istream> decoded(std::unique_ptr<std::istream> bytes,
                                      const std::string& name) {
  std::string mark(3, '\0');
  bytes->read(mark.data(), std::ssize(mark));
  bytes->clear();  // a shorter file is no error
  if (mark != "\xEF\xBB\xBF") bytes->seekg(0);
  if (!mark.starts_with("\xFF\xFE") && !mark.starts_with("\xFE\xFF")) return bytes;
  auto utf8 = to_utf8(std::string(std::istreambuf_iterator<char>(*bytes), {}), "UTF-16");
  if (!utf8) reject_line(name, 1, "the file's UTF-16 is truncated or damaged; save it again");
  return std::make_unique<std::istringstream>(std::move(*utf8));
}

std::string read_text_file(const std::filesystem::path& path) {
  constexpr std::size_t most = 256 << 20;
  std::ifstream in(path, std::ios::binary);
  std::string all;
  std::array<char, 1 << 16> piece{};
  while (in && all.size() <= most) {
    all.append(piece.data(), in.read(piece.data(), piece.size()).gcount());
  }
  if (in.eof()) return all;
  throw InputError(text("cannot read '", path.string(), "': ",
                        in ? "it is larger than 256 MiB" : std::generic_category().message(errno)));
}

std::string plain_text(std::string_view bytes, const std::string& name) {
  const auto in = decoded(std::make_unique<std::istringstream>(std::string(bytes)), name);
  std::string plain;
  for (char c = 0; in->get(c);) {
    if (c == '\0') {
      reject_line(name, 1 + std::ranges::count(plain, '\n'),
                  "there is a zero byte, as in a workbook or an archive; save the file as text in "
                  "UTF-8");
    }
    if (c != '\r' || in->peek() != '\n') plain += c == '\r' ? '\n' : c;
  }
  return plain;
}

void reject_line(const std::string& name, std::size_t line, const std::string& why) {
  throw InputError(text(name, ':', line, ": ", why));
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string printable(std::string_view word, std::size_t longest) {
  std::string shown(word.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return word.size() > longest ? shown + "..." : shown;
}

std::string in_quotes(std::string_view word) { return text('\'', printable(word), '\''); }

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t end = std::min(text.find(separator, first), text.size());
    parts.emplace_back(text.substr(first, end - first));
    first = end + 1;
  }
  return parts;
}

}  // namespace cementite::detail
