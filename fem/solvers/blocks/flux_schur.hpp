#pragma once

// An approximate inverse of the pressure's Schur complement in mixed Darcy flow; see
// pressure_operators.hpp for the blocks. F is the mass matrix of a face element, and so is
// equivalent to its diagonal D on any mesh. One multigrid cycle inverts C - B D^-1 G, which is a
// Laplacian with the permeability of each cell.

#include <optional>

#include "cementite/fem/solvers/blocks/pressure_operators.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

namespace cementite::detail {

template <class T>
class FluxSchur {
 public:
  /// Takes the patterns of the blocks.
  FluxSchur(const Unknowns& flux, const Unknowns& pressure, const SaddlePointBlocks& blocks,
            const AmgOptions& options);

  /// Computes the values, for a Schur complement of this sign.
  void update(const SaddlePointBlocks& blocks, int sign);

  /// Returns |S|^-1 r, both indexed by position. The next call overwrites the result.
  [[nodiscard]] const T* apply(const T* r) const { return hierarchy_.value().apply(r); }

 private:
  NodeMap flux_;
  Graph G_;  // with ghost rows
  NodeMap G_entries_;
  DeviceArray<Index> C_columns_;  // as the Laplacian numbers them
  Graph laplacian_;
  std::optional<Hierarchy<T>> hierarchy_;
};

}  // namespace cementite::detail
