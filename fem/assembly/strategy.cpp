// Converts assembly strategies to and from their names.

#include "cementite/fem/assembly/strategy.hpp"

#include "cementite/core/error.hpp"

namespace cementite {

std::string_view name(Strategy strategy) {
  constexpr std::string_view names[] = {"auto", "patches", "colored", "atomic"};
  return names[static_cast<int>(strategy)];
}

Strategy parse_strategy(const std::string& text) {
  std::string known;
  for (const auto strategy :
       {Strategy::automatic, Strategy::patches, Strategy::colored, Strategy::atomic}) {
    if (name(strategy) == text) return strategy;
    known += detail::text(known.empty() ? "" : ", ", name(strategy));
  }
  throw InputError(detail::text("there is no assembly strategy '", text, "'; use one of ", known));
}

}  // namespace cementite
