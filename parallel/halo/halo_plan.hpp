#pragma once

// The communication pattern of a halo exchange: which entries go to which ranks. This header needs
// neither MPI nor Kokkos.

#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

struct Neighbour {
  int rank;
  GlobalIndex n_shared;  ///< the number of our entries that the neighbour holds as ghosts
  GlobalIndex n_ghosts;  ///< the number of our ghosts that the neighbour owns
};

struct HaloPlan {
  std::vector<Neighbour> neighbours;  ///< in ascending order of rank
  std::vector<Index> shared;          ///< local numbers of owned entries, grouped by neighbour
  std::vector<Index> ghosts;          ///< positions among the ghosts, grouped by owner
};

/// Finds the owner of each ghost, and tells each owner which entries to send. `ghosts` are global
/// numbers, of which the first `n_sorted` must ascend. This is a collective call, and all ranks
/// throw an InputError if the arguments are invalid on any.
HaloPlan plan_halo(const Communicator& ranks, Index n_owned, const std::vector<GlobalIndex>& ghosts,
                   std::size_t n_sorted);

}  // namespace cementite::detail
