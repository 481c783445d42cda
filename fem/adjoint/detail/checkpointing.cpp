// The schedule of binomial checkpointing.

#include "cementite/fem/adjoint/detail/checkpointing.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cementite::detail {
namespace {

// How far to advance before storing a state. With s states and at most r advances of each step,
// b(s, r) = (s + r)! / (s! r!) steps can be reversed. For the least r that suffices, a split is
// optimal if it leaves at least b(s, r - 2) steps behind and at most b(s - 1, r) ahead.
int steps_to_next_state(int n_steps, int n_states) {
  std::int64_t two_back = 0, one_back = 0, reach = 1;
  for (std::int64_t r = 1; reach < n_steps; ++r) {
    two_back = one_back;
    one_back = reach;
    reach = reach * (n_states + r) / r;
  }
  return static_cast<int>(std::max<std::int64_t>({1, two_back, n_steps - (reach - one_back)}));
}

}  // namespace

void reverse_steps(int n_steps, int n_states, const Reversal& actions) {
  std::vector<int> stored = {0};  // the steps that the states on the stack follow
  actions.push();
  for (int last = n_steps; last > 0; --last) {
    int at = stored.back();
    if (last < n_steps) actions.restore();
    while (at < last - 1) {
      const int free = n_states - static_cast<int>(stored.size());
      const int target = free > 0 ? at + steps_to_next_state(last - at, free + 1) : last - 1;
      while (at < target) actions.advance(++at);
      if (at == last - 1) break;
      actions.push();
      stored.push_back(at);
    }
    actions.reverse(last);
    if (stored.back() < last - 1) continue;
    actions.pop();
    stored.pop_back();
  }
}

}  // namespace cementite::detail
