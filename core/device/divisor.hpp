#pragma once

// Fast integer division in kernels, by a divisor that is known only at run time.

#include <bit>
#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// Division by an invariant positive integer, as a multiplication and a shift (Granlund and
/// Montgomery, 1994), since a GPU has no instruction for integer division. The quotient is exact
/// for all dividends from 0 to 2^31 - 1.
class Divisor {
 public:
  Divisor() : Divisor(1) {}
  explicit Divisor(int divisor)
      : value_(divisor),
        shift_(31 + static_cast<int>(std::bit_width(static_cast<unsigned>(divisor - 1)))),
        factor_(static_cast<std::uint32_t>(
            ceil_div<std::uint64_t>(std::uint64_t{1} << shift_, divisor))) {}

  CEMENTITE_INLINE operator int() const { return value_; }

  CEMENTITE_INLINE friend int operator/(int dividend, const Divisor& d) {
    return static_cast<int>(std::uint64_t{static_cast<unsigned>(dividend)} * d.factor_ >> d.shift_);
  }
  CEMENTITE_INLINE friend int operator%(int dividend, const Divisor& d) {
    return dividend - dividend / d * d.value_;
  }

 private:
  int value_;
  int shift_;
  std::uint32_t factor_;
};

}  // namespace cementite::detail
