#pragma once

// Which entries go to which ranks. This header needs neither MPI nor Kokkos.

#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// A neighbour, and its run of a list.
struct Neighbour {
  int rank;
  GlobalIndex first;
  GlobalIndex count;
};

struct HaloPlan {
  std::vector<Neighbour> owners;   ///< of our ghosts, ascending, with their runs of the ghosts
  std::vector<Neighbour> readers;  ///< of our entries, ascending, with their runs of `shared`
  std::vector<Index> shared;       ///< owned entries, ascending for each reader
};

/// All ranks call it together, and throw together if the arguments are wrong on any.
HaloPlan plan_halo(const Communicator& ranks, Index n_owned,
                   const std::vector<GlobalIndex>& ghosts);

}  // namespace cementite::detail
