#pragma once

// Which entries go to which ranks. This header needs neither MPI nor Kokkos.

#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

struct Neighbour {
  int rank;
  GlobalIndex n_shared;  ///< our entries that it holds as ghosts
  GlobalIndex n_ghosts;  ///< our ghosts that it owns
};

struct HaloPlan {
  std::vector<Neighbour> neighbours;  ///< ascending
  std::vector<Index> shared;          ///< owned entries, neighbour after neighbour
  std::vector<Index> ghosts;          ///< places among the ghosts, likewise
};

/// The first `n_sorted` ghosts must ascend. All ranks call it together, and throw together if the
/// arguments are wrong on any.
HaloPlan plan_halo(const Communicator& ranks, Index n_owned, const std::vector<GlobalIndex>& ghosts,
                   std::size_t n_sorted);

}  // namespace cementite::detail
