#pragma once

// Turns files, as editors and spreadsheets save them, into text, and quotes their contents in error
// messages. This header needs no Kokkos.

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cementite::detail {

/// Converts from an encoding that iconv knows. Returns nothing if `bytes` are not valid in it.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding);

/// The way in for all text. Returns a stream that stands behind the byte order mark, if there is
/// one, and that gives UTF-16 as UTF-8. Unmarked bytes pass unchanged, so they may be binary.
/// Errors call the file `name`.
std::unique_ptr<std::istream> decoded(std::unique_ptr<std::istream> bytes, const std::string& name);

/// The bytes of a small file or of a pipe, for `plain_text`.
std::string read_text_file(const std::filesystem::path& path);

/// `bytes` decoded, and with '\n' for each kind of line end. Binary data are an error in the file
/// `name`.
std::string plain_text(std::string_view bytes, const std::string& name);

/// Throws an InputError of the form "name:line: why".
[[noreturn]] void reject_line(const std::string& name, std::size_t line, const std::string& why);

/// Like std::isspace, but independent of the locale.
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trimmed(std::string_view text);

/// Converts ASCII letters only.
std::string lower_case(std::string_view text);

/// The first `longest` bytes of `word`, with '?' for each byte that is not printable ASCII, so that
/// an error message can show them safely.
std::string printable(std::string_view word, std::size_t longest = 80);

/// `printable(word)` in single quotes.
std::string in_quotes(std::string_view word);

/// Keeps empty fields, so n separators give n + 1 strings.
std::vector<std::string> split_at(std::string_view text, char separator);

/// Lists the strings in `parts`, with `separator` between them.
template <class Strings>
std::string join_with(const Strings& parts, std::string_view separator) {
  std::string list;
  std::string_view before;
  for (const auto& part : parts) list.append(std::exchange(before, separator)).append(part);
  return list;
}

}  // namespace cementite::detail
