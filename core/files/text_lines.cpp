// Reading of small text files, and string helpers that are independent of the locale.

#include "cementite/core/files/text_lines.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "cementite/core/error.hpp"

namespace cementite::detail {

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

std::string plain_text(std::string_view text, const std::string& name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    reject_line(name, 1, "the file is in UTF-16; save it as UTF-8");
  if (text.starts_with("PK\3\4"))
    reject_line(name, 1, "the file is a workbook or an archive; save it as plain text");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string plain;
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text[k] == '\0') {
      reject_line(name, 1 + std::ranges::count(plain, '\n'),
                  "there is a zero byte; save the file as text in UTF-8");
    }
    if (text.substr(k, 2) != "\r\n") plain += text[k] == '\r' ? '\n' : text[k];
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
