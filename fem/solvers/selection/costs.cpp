// The rates are those of one core of a recent server, to within a factor of about two.

#include "cementite/fem/solvers/selection/costs.hpp"

#include <algorithm>

namespace cementite::detail {

double iteration_seconds(const Choice& choice, const Traits& traits) {
  const bool cycles = choice.preconditioner == Preconditioning::amg ||
                      choice.preconditioner == Preconditioning::block;
  const double per_entry = cycles ? 1.5e-9 : 5e-10;
  const double per_row = (cycles ? 2e-8 : 5e-9) + (choice.solver == Solver::gmres ? 3e-8 : 0);
  const double on_a_core = per_entry * static_cast<double>(*traits.n_entries) +
                           per_row * static_cast<double>(traits.n_rows);
  if (!traits.on_gpus) return on_a_core / traits.n_processors;
  const double launches = cycles ? 4e-4 : 5e-5;
  return launches + on_a_core / (100 * traits.n_processors);
}

bool is_worth_analysing(const Traits& traits, double max_seconds, double least_seconds) {
  return max_seconds >= std::max(2 * analysis_seconds(traits), least_seconds);
}

double analysis_seconds(const Traits& traits) {
  if (*traits.n_entries > 200'000'000) return std::numeric_limits<double>::infinity();
  return 0.05 + 6e-8 * static_cast<double>(*traits.n_entries) +
         2e-6 * static_cast<double>(traits.n_rows);
}

}  // namespace cementite::detail
