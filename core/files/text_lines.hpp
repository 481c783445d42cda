#pragma once

// Small text files as editors and spreadsheets save them. This header needs no Kokkos.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cementite::detail {

std::string read_text_file(const std::filesystem::path& path);

/// Without a byte-order mark, and with '\n' for each kind of line end. What is no UTF-8 or plain
/// 8-bit text is an error in the file `name`.
std::string plain_text(std::string_view text, const std::string& name);

[[noreturn]] void reject_line(const std::string& name, std::size_t line, const std::string& why);

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view trimmed(std::string_view text);

std::string lower_case(std::string_view text);

/// The start of a word, made safe for a terminal.
std::string printable(std::string_view word, std::size_t longest = 80);

/// The same in quotes.
std::string in_quotes(std::string_view word);

std::vector<std::string> split_at(std::string_view text, char separator);

}  // namespace cementite::detail
