#pragma once

// Binomial checkpointing (Griewank, 1992), which visits steps backwards with few stored states and
// the fewest repeated steps. This header needs no Kokkos.

#include <functional>

namespace cementite::detail {

/// What a reversal does with the present state, and with a stack of stored ones.
struct Reversal {
  std::function<void(int step)> advance;  ///< from the state before that step to the one after
  std::function<void(int step)> reverse;  ///< from the state before it; leaves any state
  std::function<void()> push, pop;
  std::function<void()> restore;  ///< the state on top of the stack
};

/// Reverses the steps from `n_steps` down to 1, starting from the state before step 1. The stack
/// holds at most `n_states` states, which is at least 1.
void reverse_steps(int n_steps, int n_states, const Reversal& actions);

}  // namespace cementite::detail
