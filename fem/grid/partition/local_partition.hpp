#pragma once

// One part of a partitioned mesh, with its ghost cells. This header needs no Kokkos.
//
// A node belongs to the lowest part that touches it. A part computes its owned cells and the cells
// of higher parts that touch them, so it can sum its matrix rows without communication. It also
// holds every cell that touches a computed cell, for the interfaces and the columns of those rows.

#include <cstdint>
#include <vector>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/partition.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// The role of a cell in the part that holds it.
enum class Zone : std::uint8_t {
  interior,            ///< computed, and has no ghost nodes
  partition_boundary,  ///< computed, and may have ghost nodes
  outer,               ///< a ghost cell that is held but not computed
};

/// The cells of one part: first the owned cells, then the ghost cells grouped by owner. Each of
/// these groups ascends in `ids`.
struct LocalPartition {
  Index n_owned = 0;
  std::vector<GlobalIndex> ids;  ///< [cell]: its number in the whole mesh
  std::vector<Zone> zones;       ///< [cell]
  std::vector<int> owners;       ///< [cell - n_owned]
};

/// One part of a mesh that has passed its checks. `partition` is empty if the mesh is whole.
struct MeshPart {
  MeshData mesh;
  LocalPartition partition = {};
};

/// Extracts parts from a mesh, each in time proportional to its size and that of the sets.
class PartExtractor {
 public:
  /// `owners` gives each cell's part. It and the mesh must outlive the extractor.
  PartExtractor(const MeshData& mesh, const std::vector<int>& owners, int n_parts);

  /// The part's owned and ghost cells, with nodes and sets in local numbers.
  [[nodiscard]] MeshPart extract(int part);

 private:
  std::vector<Index> find_cells(int part, LocalPartition& partition);

  const MeshData& mesh_;
  const std::vector<int>& owners_;
  CellTable table_;
  CellsByNode around_;
  std::vector<std::vector<Index>> cells_by_part_;
  std::vector<Index> cell_numbers_, node_numbers_;  // local numbers during extract; else -1
};

/// Rank 0 partitions its mesh and sends each other rank its part. The other ranks' `mesh` is
/// ignored. The call is collective.
MeshPart distribute_mesh(const Communicator& ranks, MeshData mesh, const PartitionOptions& options);

/// The number of each ghost cell in the contiguous numbering of an IndexMap, which counts the owned
/// cells part after part. The call is collective.
std::vector<GlobalIndex> find_ghost_cells(const Communicator& ranks,
                                          const LocalPartition& partition);

}  // namespace cementite::detail
