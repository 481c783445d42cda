#include "cementite/fem/assembly/detail/routine_reads.hpp"

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite::detail {

void add_hidden_reads(const Plans& plans, const AnyRoutine& routine, Reads& reads) {
  if (plans.empty()) return;
  const IndexMap& map = *plans[0]->dofs().map();
  const Communicator& ranks = map.communicator();
  if (ranks.size() == 1 || !on_any_rank(ranks, holds_other_pointers(routine))) return;
  const std::vector<const Lease*> leases = viewed_vectors(&map);
  if (on_any_rank(ranks, ranks.sum(std::ssize(leases)) != ranks.size() * std::ssize(leases))) {
    throw InputError(
        "a routine holds a pointer or a reference, and the parts have views of different vectors, "
        "so it is unknown whose ghosts it reads; let it hold its views by value");
  }
  for (const Lease* lease : leases) reads.push_back({&map, lease->data(), lease->entry_bytes()});
}

}  // namespace cementite::detail
