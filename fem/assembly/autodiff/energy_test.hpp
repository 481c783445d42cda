#pragma once

namespace cementite::detail {

/// Set while Newton's method assembles. Where an energy is not finite, its residual then holds NaN,
/// which its derivatives alone need not: that of log(J) is finite in a cell that is inside out.
inline thread_local bool tests_energies = false;

}  // namespace cementite::detail
