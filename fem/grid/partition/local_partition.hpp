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

class Packet;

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

  /// The part's owned and ghost cells, with nodes and sets in local numbers. With `hold_all`, the
  /// remaining cells are outer ghosts too.
  [[nodiscard]] MeshPart extract(int part, bool hold_all = false);

  /// The listed cells, in that order, with their nodes and sets.
  [[nodiscard]] MeshData copy_cells(const std::vector<Index>& cells);

  /// [node of the latest result]: its number in the mesh.
  [[nodiscard]] const std::vector<Index>& copied_nodes() const { return nodes_; }

 private:
  std::vector<Index> find_cells(int part, bool hold_all, LocalPartition& partition);

  const MeshData& mesh_;
  const std::vector<int>& owners_;
  CellTable table_;
  CellsByNode around_;
  std::vector<std::vector<Index>> cells_by_part_;
  std::vector<Index> cell_numbers_, node_numbers_;  // local numbers during extract; else -1
  std::vector<Index> nodes_;
};

/// Writes a part into a message, and reads it back.
void put_part(Packet& packet, MeshPart part);
MeshPart take_part(Packet& packet);

/// Rank 0 partitions its mesh and sends each other rank its part. The other ranks' `mesh` is
/// ignored. The call is collective.
MeshPart distribute_mesh(const Communicator& ranks, MeshData mesh, const PartitionOptions& options);

/// The number of each ghost cell in the contiguous numbering of an IndexMap, which counts the owned
/// cells part after part. The call is collective.
std::vector<GlobalIndex> find_ghost_cells(const Communicator& ranks,
                                          const LocalPartition& partition);

/// [cell]: the sum of the values of all cells that precede it in the whole mesh, given those of the
/// owned cells. Zeros cost no messages. The call is collective.
std::vector<GlobalIndex> sum_over_earlier_cells(const Communicator& ranks,
                                                const LocalPartition& partition,
                                                const std::vector<Index>& values);

}  // namespace cementite::detail
