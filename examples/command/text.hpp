#pragma once

// Joining and splitting strings, which g++ 12 has neither std::format nor ranges::to for.

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace command {

/// Concatenates the arguments, each formatted by operator<<.
template <class... Values>
std::string text(const Values&... values) {
  std::ostringstream out;
  (out << ... << values);
  return out.str();
}

/// Keeps empty words, so n separators give n + 1 of them.
inline std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> words;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(separator, start), list.size());
    words.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

}  // namespace command
