#pragma once

// One part of a mesh, with its ghost cells. This header needs no Kokkos.
//
// A node belongs to the lowest part that touches it. A part computes its own cells, and those of
// higher parts that touch them, so it has all that its rows sum without asking anyone. It holds
// every cell that touches one of these too, for the interfaces and the columns of those rows.

#include <cstdint>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/partition.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

enum class Zone : std::uint8_t {
  interior,  ///< computed, and has no ghost nodes
  rim,       ///< computed, and may have some
  outer,     ///< not computed
};

/// A part's cells are its own, and then the ghosts by owner. Each run ascends in `ids`.
struct LocalPartition {
  Index n_owned = 0;
  std::vector<GlobalIndex> ids;  ///< [cell]: its number in the whole mesh
  std::vector<Zone> zones;       ///< [cell]
  std::vector<int> owners;       ///< [cell - n_owned]
};

/// A mesh that has passed its checks. The cut is empty if the mesh is whole.
struct MeshPart {
  MeshData mesh;
  LocalPartition cut = {};
};

/// Takes parts out of a mesh, each in time proportional to its size and that of the sets.
class Cutter {
 public:
  /// Both lists are by cell, and must outlive it, as must the mesh. Without `ids`, the mesh is
  /// whole.
  Cutter(const MeshData& mesh, const std::vector<int>& owners, int n_parts,
         const std::vector<GlobalIndex>& ids);

  [[nodiscard]] MeshPart take(int part);

 private:
  std::vector<Index> find_cells(int part, LocalPartition& cut);
  [[nodiscard]] GlobalIndex id(Index cell) const { return ids_.empty() ? cell : ids_[cell]; }

  const MeshData& mesh_;
  const std::vector<int>& owners_;
  const std::vector<GlobalIndex>& ids_;
  CellTable table_;
  CellsByNode around_;
  std::vector<std::vector<Index>> cells_by_part_;
  std::vector<Index> cell_numbers_, node_numbers_;  // in the part at hand; else -1
};

/// Rank 0 partitions its mesh, and sends each other rank its part. What those pass is ignored.
MeshPart distribute_mesh(const Communicator& ranks, MeshData mesh, const PartitionOptions& options);

/// Where each ghost cell stands if the parts' own cells are counted one part after the other.
std::vector<GlobalIndex> find_ghost_cells(const Communicator& ranks, const LocalPartition& cut);

}  // namespace cementite::detail
