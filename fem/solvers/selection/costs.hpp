#pragma once

// Predicts what iterating and factorising cost. All times are nominal: they follow from counts, for
// a core of fixed speed, and never from a clock, so that every run decides alike. This header needs
// no Kokkos.

#include "cementite/fem/solvers/selection/choice.hpp"

namespace cementite::detail {

/// The time that `automatic` may spend on a factorisation once all iterative methods have failed.
inline constexpr double last_resort_seconds = 600;

/// Up to this many rows, K is analysed on a mere hint that its factors will pay. For a larger one,
/// the analysis would too often be wasted.
inline constexpr GlobalIndex few_rows_to_analyse = 150'000;

/// Returns the time of one iteration on a CsrMatrix.
double iteration_seconds(const Choice& choice, const Traits& traits);

/// Returns whether a factorisation within `max_seconds` is worth an analysis, which is wasted if it
/// shows that the factors cost more. `least_seconds` is what an earlier analysis has found.
bool is_worth_analysing(const Traits& traits, double max_seconds, double least_seconds);

/// Returns the time to bring a CsrMatrix to the host, order it and count its factors. It is
/// infinite if the matrix is too large to gather.
double analysis_seconds(const Traits& traits);

}  // namespace cementite::detail
