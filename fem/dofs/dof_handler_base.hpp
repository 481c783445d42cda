#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/grid/grid.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

struct SparsityPattern;

enum class DofOrder {
  local,        ///< unspecified, and chosen so that neighbours in space are near in number
  first_visit,  ///< Ferrite's: cell by cell, field by field, as each entity is first met
  by_field,     ///< all of the first field, then all of the second, and so on
};

/// A field as the code that is compiled once sees it.
struct FieldInfo {
  std::string name;
  Family family = Family::lagrange;
  int order = 1;
  int n_components = 1;
  std::optional<std::string> cell_set = std::nullopt;  ///< where it lives, if not on all cells

  int n_nodes = 0;     ///< the most that it has in a cell
  int first_node = 0;  ///< among a cell's nodes, which come field after field
  int first_dof = 0;   ///< among a cell's dofs, which come field after field
};

namespace detail {

struct DofHandlerAccess;

/// Cells of one kind that have the same fields. They stand at consecutive positions, zone
/// after zone. All parts have the same blocks, if some with no cells.
struct CellBlock {
  CellKind kind;
  std::vector<FieldInfo> fields;  ///< counted for these cells alone; an absent one has no nodes
  Index first = 0;
  Index count = 0;
  Index n_rim = 0;
  Index n_outer = 0;

  [[nodiscard]] Index n_interior() const { return count - n_rim - n_outer; }
};

/// Sets where each field starts, from the numbers of nodes.
void stack_fields(std::vector<FieldInfo>& fields);

inline int count_nodes(const std::vector<FieldInfo>& fields) {
  return fields.back().first_node + fields.back().n_nodes;
}

inline int count_dofs(const std::vector<FieldInfo>& fields) {
  return fields.back().first_dof + fields.back().n_nodes * fields.back().n_components;
}

/// The numbering, on the device. A *node* here is one field's interpolation node: its components
/// are consecutive dofs. Cells are stored in an order with locality, at a *position* that users
/// never see. A field's nodes in a cell start at its FieldInfo::first_node, in the order of its
/// Basis; where the cell has fewer than others, `no_node` fills the gap.
struct Numbering {
  Index n_nodes = 0;
  Index n_owned_nodes = 0;               ///< they come first
  std::vector<GlobalIndex> ghost_nodes;  ///< the global number of each other one's first dof
  int nodes_per_cell = 0;
  int dofs_per_cell = 0;
  DeviceArray<Index> cell_nodes;      ///< [position][local node]
  DeviceArray<Index> cell_ids;        ///< [position]: the grid's number of the cell
  DeviceArray<Index> cell_positions;  ///< [the grid's number of a cell]
  DeviceArray<Index> first_dofs;      ///< [node + 1]
  DeviceArray<double> coordinates;    ///< [node][dimension]
  DeviceArray<Index> first_places;    ///< [node]: grid cell * nodes per cell + local node

  std::vector<CellBlock> blocks;
  std::vector<Index> host_cell_blocks;  ///< [the grid's number of a cell]; empty for one block
  DeviceArray<Index> cell_blocks;       ///< the same

  [[nodiscard]] Index block_of(Index cell) const {
    return blocks.size() == 1 ? 0 : host_cell_blocks[cell];
  }
};

}  // namespace detail

/// All that a dof handler does without knowing its elements at compile time. Copies are cheap and
/// are the same handler.
class DofHandlerBase {
 public:
  [[nodiscard]] const GridBase& grid() const;
  [[nodiscard]] const Context& context() const { return grid().context(); }
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return map_; }

  /// Over all parts, constrained dofs included.
  [[nodiscard]] GlobalIndex ndofs() const { return map()->n_global(); }

  /// Room for each field at its largest.
  [[nodiscard]] int ndofs_per_cell() const;

  [[nodiscard]] const std::vector<FieldInfo>& fields() const;

  /// An unknown name is an error that lists the known ones.
  [[nodiscard]] const FieldInfo& field(const std::string& name) const;

  /// A host copy of all cells' dofs, [cell][local dof]: field after field, in the order of the
  /// shape functions, with a node's components adjacent. Each field starts at its `first_dof`; -1
  /// stands for the dofs that a cell lacks. The numbers are this part's; see IndexMap::global.
  [[nodiscard]] std::vector<Index> cell_dofs() const;

  /// A host copy of where each dof's node lies, [dof][dimension].
  [[nodiscard]] std::vector<double> dof_coordinates() const;

  friend bool operator==(const DofHandlerBase& a, const DofHandlerBase& b) {
    return a.state_ == b.state_;
  }

 protected:
  /// Takes each field but for its counts, and numbers the dofs.
  DofHandlerBase(const GridBase& grid, std::vector<FieldInfo> fields, DofOrder order);

  /// Makes this copy another handler, in which dof k has the number permutation[k].
  void renumber(const std::vector<Index>& permutation);

 private:
  struct State;
  explicit DofHandlerBase(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
  std::shared_ptr<const IndexMap> map_;  // the same object

  friend struct detail::DofHandlerAccess;
};

namespace detail {

struct DofHandlerAccess {
  /// With coordinates that follow the grid's, should its nodes have moved.
  static const Numbering& numbering(const DofHandlerBase& dofs);

  /// The handler whose map this is, if any. That is how a solver learns what K's rows mean.
  static std::optional<DofHandlerBase> handler_of(const std::shared_ptr<const IndexMap>& map);

  /// Whether two handlers give the same number to each dof, as twins on one grid do.
  static bool same_layout(const DofHandlerBase& a, const DofHandlerBase& b);

  /// Where the solvers keep whether facets join all of the grid's cells.
  static std::optional<bool>& in_one_piece(const DofHandlerBase& dofs);

  /// The patterns that the handler's matrices use, so that the next matrix can share one.
  static std::vector<std::weak_ptr<const SparsityPattern>>& patterns(const DofHandlerBase& dofs);
};

inline const Numbering& numbering(const DofHandlerBase& dofs) {
  return DofHandlerAccess::numbering(dofs);
}

}  // namespace detail
}  // namespace cementite
