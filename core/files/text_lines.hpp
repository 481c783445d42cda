#pragma once

// Helpers for small text files, as editors and spreadsheets save them, and for quoting their
// contents in error messages. This header needs no Kokkos.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

std::string read_text_file(const std::filesystem::path& path);

/// Without a byte-order mark, and with '\n' for each kind of line end. What is no UTF-8 or plain
/// 8-bit text is an error in the file `name`.
std::string plain_text(std::string_view text, const std::string& name);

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

}  // namespace cementite::detail
