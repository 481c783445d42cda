#pragma once

// The part of the dof handler that is not a template, and the numbering that it keeps on the
// device.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/piola/orientation.hpp"
#include "cementite/fem/grid/grid.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

struct SparsityPattern;

/// The order in which a dof handler numbers its dofs.
enum class DofOrder {
  local,        ///< unspecified, but dofs that are close in space get close numbers
  first_visit,  ///< as in Ferrite.jl: cell by cell and field by field, when first visited
  by_field,     ///< all of the first field, then all of the second, and so on
};

/// The run-time description of a field. A cell's local nodes and dofs are ordered field by field.
struct FieldInfo {
  std::string name;
  Family family = Family::lagrange;
  int order = 1;
  int n_components = 1;
  std::optional<std::string> cell_set = std::nullopt;  ///< unset if the field is on all cells

  int n_nodes = 0;     ///< the largest number of the field's nodes in any cell
  int first_node = 0;  ///< the field's first local node in a cell
  int first_dof = 0;   ///< the field's first local dof in a cell
};

namespace detail {

struct DofHandlerAccess;
struct HangingNodes;
class VectorBasis;

/// Whether the field is an edge or a face element.
inline bool is_piola(const FieldInfo& field) { return piola_of(field.family) != Piola::none; }

/// The cells of one kind that have the same fields. They occupy consecutive positions in the
/// Numbering, sorted by Zone. All parts have the same list of blocks, though a block may be empty
/// on some parts.
struct CellBlock {
  CellKind kind;
  std::vector<FieldInfo> fields;  ///< counted for this block; an absent field has no nodes
  Index first = 0;                ///< the position of the first cell
  Index count = 0;
  Index n_partition_boundary = 0;  ///< cells on the partition boundary
  Index n_outer = 0;               ///< ghost cells that this part does not compute

  [[nodiscard]] Index n_interior() const { return count - n_partition_boundary - n_outer; }
};

/// Sets `first_node` and `first_dof` of each field from the sizes of the fields before it.
void stack_fields(std::vector<FieldInfo>& fields);

/// The numbers of local nodes and dofs in a cell, after stack_fields.
inline int count_nodes(const std::vector<FieldInfo>& fields) {
  return fields.back().first_node + fields.back().n_nodes;
}

inline int count_dofs(const std::vector<FieldInfo>& fields) {
  return fields.back().first_dof + fields.back().n_nodes * fields.back().n_components;
}

/// The numbering of nodes and dofs, on the device.
///
/// A *node* here is an interpolation node of one field, and its components are consecutive dofs.
/// Cells are stored in an order with spatial locality; a cell's index in that order is its
/// *position*, which users never see. In a cell, a field's nodes start at FieldInfo::first_node and
/// are in the order of its Basis. Cells with fewer nodes than others are padded with `no_node`.
struct Numbering {
  Index n_nodes = 0;
  Index n_owned_nodes = 0;               ///< the owned nodes come before the ghosts
  std::vector<GlobalIndex> ghost_nodes;  ///< [ghost node]: the global number of its first dof
  int nodes_per_cell = 0;
  int dofs_per_cell = 0;
  DeviceArray<Index> cell_nodes;      ///< [position][local node]
  DeviceArray<Index> cell_ids;        ///< [position]: the grid's number of the cell
  DeviceArray<Index> cell_positions;  ///< [grid cell]: the inverse of `cell_ids`
  DeviceArray<Index> first_dofs;      ///< [node + 1]: the local number of its first dof
  DeviceArray<double> coordinates;    ///< [node][dimension]

  /// [node]: its first incidence entry, grid cell * nodes_per_cell + local node.
  DeviceArray<Index> first_entries;

  /// [grid cell]; empty unless a field is an edge or a face element.
  DeviceArray<Orientations> orientations;

  std::shared_ptr<const HangingNodes> hanging;  ///< null unless a node hangs on some part

  std::vector<CellBlock> blocks;
  std::vector<Index> host_cell_blocks;  ///< [grid cell]: its block; empty if there is one block
  DeviceArray<Index> cell_blocks;       ///< the device's copy of `host_cell_blocks`

  [[nodiscard]] Index block_of(Index cell) const {
    return blocks.size() == 1 ? 0 : host_cell_blocks[cell];
  }
};

}  // namespace detail

/// The interface of a dof handler that does not depend on its element types. A copy is cheap and
/// refers to the same handler.
class DofHandlerBase {
 public:
  [[nodiscard]] const GridBase& grid() const;
  [[nodiscard]] const Context& context() const { return grid().context(); }

  /// The index map of the dofs, which the handler's vectors and matrices share.
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return map_; }

  /// The number of dofs on all parts, including constrained dofs.
  [[nodiscard]] GlobalIndex ndofs() const { return map()->n_global(); }

  /// The width of a row of cell_dofs(): the sum over the fields of their most dofs in any cell.
  [[nodiscard]] int ndofs_per_cell() const;

  [[nodiscard]] const std::vector<FieldInfo>& fields() const;

  /// Looks up a field. Throws an InputError that lists the known names if there is no such field.
  [[nodiscard]] const FieldInfo& field(const std::string& name) const;

  /// Returns a host copy of the dofs of this part's cells, [cell][local dof]. Each field starts at
  /// its `first_dof` and is in the order of its shape functions, with a node's components adjacent.
  /// Dofs that a cell lacks are -1. The numbers are local; IndexMap::global converts them.
  [[nodiscard]] std::vector<Index> cell_dofs() const;

  /// Returns a host copy of the coordinates of each local dof's node, [dof][dimension].
  [[nodiscard]] std::vector<double> dof_coordinates() const;

  /// Whether a and b are copies of the same handler.
  friend bool operator==(const DofHandlerBase& a, const DofHandlerBase& b) {
    return a.state_ == b.state_;
  }

 protected:
  /// Numbers the dofs. Computes `n_nodes`, `first_node` and `first_dof` of the fields.
  DofHandlerBase(const GridBase& grid, std::vector<FieldInfo> fields, DofOrder order);

  /// Detaches this copy and makes it a new handler, in which the old dof k is permutation[k].
  void renumber(const std::vector<Index>& permutation);

 private:
  struct State;
  explicit DofHandlerBase(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
  std::shared_ptr<const IndexMap> map_;  // points to `state_`, which derives from IndexMap

  friend struct detail::DofHandlerAccess;
};

namespace detail {

/// Gives the library access to the private state of a dof handler.
struct DofHandlerAccess {
  /// Returns the numbering, after updating its coordinates if the grid's nodes have moved.
  static const Numbering& numbering(const DofHandlerBase& dofs);

  /// Returns the handler that owns an index map, if any. Solvers use this to learn the fields and
  /// coordinates behind the rows of K.
  static std::optional<DofHandlerBase> handler_of(const std::shared_ptr<const IndexMap>& map);

  /// Whether two handlers are known to number the dofs identically: they are copies, or were built
  /// from the same grid, fields and order.
  static bool same_layout(const DofHandlerBase& a, const DofHandlerBase& b);

  /// For a handler of one field, the handler that the same field would get with `n_components`.
  /// Both share their nodes, so this needs no new numbering. Collective.
  static DofHandlerBase with_components(const DofHandlerBase& dofs, int n_components);

  /// A new handler with the fields of `first`, and then those of `second`. Collective. Throws an
  /// InputError if their grids differ.
  static DofHandlerBase joined(const DofHandlerBase& first, const DofHandlerBase& second);

  /// A handler with one field of this interpolation, on the cells of `field`. It is built once for
  /// `dofs`, since the solvers of edge and face elements work in such spaces. Collective.
  static DofHandlerBase auxiliary(const DofHandlerBase& dofs, const FieldInfo& field, Family family,
                                  int order);

  /// The solvers' cache of whether all of the grid's cells are connected through facets.
  static std::optional<bool>& facet_connected(const DofHandlerBase& dofs);

  /// The cache of the sparsity patterns that the handler's matrices use.
  static std::vector<std::weak_ptr<const SparsityPattern>>& patterns(const DofHandlerBase& dofs);
};

/// Whether any cell of this kind has the field. If none has, the shape may lack the interpolation.
bool lives_on(const DofHandlerBase& dofs, const FieldInfo& field, CellKind kind);

/// The basis of an edge or a face field on such cells, or null unless it lives on them.
const VectorBasis* vector_basis_on(const DofHandlerBase& dofs, const FieldInfo& field,
                                   CellKind kind);

inline const Numbering& numbering(const DofHandlerBase& dofs) {
  return DofHandlerAccess::numbering(dofs);
}

}  // namespace detail
}  // namespace cementite
