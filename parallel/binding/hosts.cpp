// Parses lists of host names with Slurm's range syntax.

#include <charconv>

#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/binding/node.hpp"

namespace cementite {
namespace {

constexpr std::size_t max_hosts = 1 << 20;

// Appends to `hosts` each name that `pattern` expands to, with `prefix` in front.
void expand(const std::string& prefix, std::string_view pattern, std::vector<std::string>& hosts) {
  const std::size_t open = pattern.find('[');
  if (open == std::string_view::npos) {
    if (hosts.size() == max_hosts)
      throw InputError(detail::text("the list has more than ", max_hosts, " hosts"));
    hosts.push_back(prefix + std::string(pattern));
    return;
  }
  const auto reject = [&] {
    throw InputError(detail::in_quotes(pattern) +
                     " is no list of hosts; write ranges as in node[01-03,07]");
  };
  const auto number = [&](std::string_view digits) {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || end != digits.data() + digits.size()) reject();
    return value;
  };
  const std::size_t close = pattern.find(']', open);
  if (close == std::string_view::npos || close == open + 1) reject();
  for (const std::string& entry :
       detail::split_at(pattern.substr(open + 1, close - open - 1), ',')) {
    const std::string_view range = detail::trimmed(entry);
    const std::string_view first = range.substr(0, range.find('-'));
    const std::size_t last = number(range.substr(range.find('-') + 1));
    if (last < number(first)) reject();
    for (std::size_t k = number(first); k <= last; ++k) {
      std::string digits = std::to_string(k);
      if (digits.size() < first.size()) digits.insert(0, first.size() - digits.size(), '0');
      expand(detail::text(prefix, pattern.substr(0, open), digits), pattern.substr(close + 1),
             hosts);
    }
  }
}

}  // namespace

std::vector<std::string> parse_hosts(std::string_view list) {
  std::vector<std::string> hosts;
  bool in_range = false;
  for (std::size_t start = 0, end = 0; end <= list.size(); ++end) {
    const char c = end < list.size() ? list[end] : ',';
    in_range = end < list.size() && (c == '[' || (in_range && c != ']'));
    if (in_range || (c != ',' && !detail::is_space(c))) continue;
    if (end > start) expand("", list.substr(start, end - start), hosts);
    start = end + 1;
  }
  return hosts;
}

}  // namespace cementite
