#pragma once

// A grid records each of its ties as two sets, such as "tie 1 secondary" and "tie 1 primary within
// 0.01". As sets, they follow it through refinement and partitioning. This header needs no Kokkos.

#include <charconv>
#include <map>
#include <string>
#include <vector>

namespace cementite::detail {

struct TieNames {
  std::string secondary;  ///< a facet set or a node set
  std::string primary;    ///< a facet set
  double tolerance = 0;
};

inline constexpr std::string_view tie_prefix = "tie ", tie_infix = " primary within ";

/// The names for a grid's tie with this number, from 1.
inline TieNames tie_names(int number, double tolerance) {
  char digits[32];
  char* end = std::to_chars(digits, digits + 32, tolerance, std::chars_format::general, 6).ptr;
  const std::string stem = std::string(tie_prefix) + std::to_string(number);
  return {stem + " secondary", stem + std::string(tie_infix) + std::string(digits, end), tolerance};
}

/// The ties that a grid with these facet sets has, in the order of their numbers.
template <class Set>
std::vector<TieNames> find_tie_names(const std::map<std::string, Set>& sets) {
  std::map<int, TieNames> found;
  for (const auto& [name, facets] : sets) {
    const std::size_t infix = name.find(tie_infix);
    if (!name.starts_with(tie_prefix) || infix == std::string::npos) continue;
    int number = 0;
    double tolerance = 0;
    std::from_chars(name.data() + tie_prefix.size(), name.data() + name.size(), number);
    std::from_chars(name.data() + infix + tie_infix.size(), name.data() + name.size(), tolerance);
    if (TieNames names = tie_names(number, tolerance); names.primary == name) found[number] = names;
  }
  std::vector<TieNames> list;
  list.reserve(found.size());
  for (const auto& entry : found) list.push_back(entry.second);
  return list;
}

}  // namespace cementite::detail
