#pragma once

// The assembly strategies, which decide how cells add to the same rows in parallel without a race.

#include <string>
#include <string_view>

namespace cementite {

/// How element matrices are added into a sparse matrix. All strategies agree to within rounding.
enum class Strategy {
  automatic,  ///< the fastest repeatable strategy, which is `patches`
  patches,    ///< each patch of rows has one owner, which writes it once; repeatable bit for bit
  colored,    ///< one sweep for each set of cells that share no node; repeatable bit for bit
  atomic,     ///< one sweep with atomic additions, whose order may change the last bits
};

/// Returns "auto", "patches", "colored" or "atomic".
std::string_view name(Strategy strategy);

/// The inverse of name(). Throws an InputError that lists the known names if `text` is none of
/// them.
Strategy parse_strategy(const std::string& text);

}  // namespace cementite
