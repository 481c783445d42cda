#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"
#include "cementite/parallel/index_map.hpp"

namespace cementite {

struct SparsityPattern;

enum class DofOrder {
  local,        ///< unspecified, and chosen so that neighbours in space are near in number
  first_visit,  ///< Ferrite's: cell by cell, field by field, as each entity is first met
};

/// A field as the code that is compiled once sees it.
struct FieldInfo {
  std::string name;
  int order = 1;
  int n_components = 1;
  int n_nodes = 0;     ///< per cell
  int first_node = 0;  ///< among a cell's nodes, which come field after field
  int first_dof = 0;   ///< among a cell's dofs, which come field after field
};

namespace detail {

struct DofHandlerAccess;

/// The numbering, on the device. A *node* here is one field's interpolation node: its components
/// are consecutive dofs. Cells are stored in an order with locality, at a *position* that users
/// never see. A cell's first nodes are its vertices.
struct Numbering {
  Index n_nodes = 0;
  int nodes_per_cell = 0;
  int dofs_per_cell = 0;
  DeviceArray<Index> cell_nodes;      ///< [position][local node]
  DeviceArray<Index> cell_ids;        ///< [position]: the grid's number of the cell
  DeviceArray<Index> cell_positions;  ///< [the grid's number of a cell]
  DeviceArray<Index> first_dofs;      ///< [node + 1]
  DeviceArray<double> coordinates;    ///< [node][dimension]
  DeviceArray<Index> first_places;    ///< [node]: grid cell * nodes per cell + local node
};

}  // namespace detail

/// All that a dof handler does without knowing its elements at compile time. Copies are cheap and
/// are the same handler.
class DofHandlerBase {
 public:
  [[nodiscard]] const GridBase& grid() const;
  [[nodiscard]] const Context& context() const { return grid().context(); }
  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const;

  /// Over all parts, constrained dofs included.
  [[nodiscard]] GlobalIndex ndofs() const { return map()->n_global(); }
  [[nodiscard]] int ndofs_per_cell() const;

  [[nodiscard]] const std::vector<FieldInfo>& fields() const;

  /// An unknown name is an error that lists the known ones.
  [[nodiscard]] const FieldInfo& field(const std::string& name) const;

  /// A host copy of all cells' dofs, [cell][local dof]: field after field, in the order of the
  /// shape functions, with a node's components adjacent.
  [[nodiscard]] std::vector<Index> cell_dofs() const;

  /// A host copy of where each dof's node lies, [dof][dimension].
  [[nodiscard]] std::vector<double> dof_coordinates() const;

  friend bool operator==(const DofHandlerBase& a, const DofHandlerBase& b) {
    return a.state_ == b.state_;
  }

 protected:
  /// Takes the name, order and components of each field, and numbers the dofs.
  DofHandlerBase(const GridBase& grid, std::vector<FieldInfo> fields, DofOrder order);

 private:
  struct State;
  std::shared_ptr<State> state_;

  friend struct detail::DofHandlerAccess;
};

namespace detail {

struct DofHandlerAccess {
  /// With coordinates that follow the grid's, should its nodes have moved.
  static const Numbering& numbering(const DofHandlerBase& dofs);

  /// The patterns that the handler's matrices use, so that the next matrix can share one.
  static std::vector<std::weak_ptr<const SparsityPattern>>& patterns(const DofHandlerBase& dofs);
};

inline const Numbering& numbering(const DofHandlerBase& dofs) {
  return DofHandlerAccess::numbering(dofs);
}

}  // namespace detail
}  // namespace cementite
