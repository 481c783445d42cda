#pragma once

// The flag with which Newton's method asks assemblers to check that an energy is finite.

namespace cementite::detail {

/// Set while Newton's method assembles. The residual then gets NaN wherever the energy is not
/// finite. The derivatives alone need not show that: the derivative of log(J) is finite in an
/// inverted cell.
inline thread_local bool tests_energies = false;

}  // namespace cementite::detail
