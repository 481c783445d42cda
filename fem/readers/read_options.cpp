// Matches names against ReadOptions::ignore, and words the advice that refers to that option.

#include "cementite/fem/readers/read_options.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"

namespace cementite {

bool ReadOptions::ignores(const std::string& name) const {
  const auto plain = [](const std::string& words) {
    std::string letters = detail::lower_case(words);
    std::erase_if(letters, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    return letters;
  };
  return std::ranges::find(ignore, plain(name), plain) != ignore.end();
}

std::string detail::how_to_ignore(const std::vector<std::string>& names) {
  return text("give --ignore ", join_with(names, ","), " (in a driver, ReadOptions::ignore)");
}

}  // namespace cementite
