#pragma once

#include <string>
#include <string_view>

namespace cementite {

/// How element matrices are added into a sparse matrix. All agree to rounding.
enum class Strategy {
  automatic,  ///< the fastest repeatable one: `patches`
  patches,    ///< each patch of rows has one owner, which writes it once; repeatable bit for bit
  colored,    ///< one sweep for each set of cells that share no node; repeatable bit for bit
  atomic,     ///< one sweep with atomic additions, whose order may change the last bits
};

/// "auto", "patches", "colored" or "atomic".
std::string_view name(Strategy strategy);

/// The inverse of name(). An unknown name is an error that lists the known ones.
Strategy parse_strategy(const std::string& text);

}  // namespace cementite
