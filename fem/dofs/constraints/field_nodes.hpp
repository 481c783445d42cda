#pragma once

// Selects the nodes of a field on sets or in cells, and evaluates prescribed values at them.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/prescribed_value.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/dofs/moments/moment_rules.hpp"
#include "cementite/fem/grid/detail/points.hpp"

namespace cementite::detail {

/// Throws an InputError unless the global number of every dof fits in an Index.
void require_dofs_fit_index(const IndexMap& map);

inline Index global_dof(const IndexMap& map, Index local) {
  return static_cast<Index>(map.global(local));
}

/// Queries on the nodes of one field. Lists of nodes are ascending, and hold only owned nodes. Call
/// the functions on all parts together.
class FieldNodes {
 public:
  /// `request` starts every error message, as in "the Dirichlet condition on". Throws an InputError
  /// if the field is unknown.
  FieldNodes(const DofHandlerBase& dofs, const std::string& field, const char* request);

  [[nodiscard]] const DofHandlerBase& dofs() const { return dofs_; }
  [[nodiscard]] const FieldInfo& field() const { return dofs_.fields()[number_]; }
  [[nodiscard]] const Communicator& ranks() const { return dofs_.context().communicator(); }

  /// Throws an InputError with the message "<request> '<field>' <why>".
  [[noreturn]] void refuse(const std::string& why) const;

  /// Refuses an edge or a face field, whose dofs are not values at points.
  void require_nodal() const;

  /// Returns `components`, or all of the field's components if the list is empty. Throws if one is
  /// out of range or listed twice.
  [[nodiscard]] std::vector<int> checked_components(std::vector<int> components) const;

  /// Throws unless `value` suits that many components and the grid's dimension, and is finite if it
  /// is a constant. An edge or a face field takes a vector in space, or the number 0.
  void check_value(const PrescribedValue& value, int n_components) const;

  /// The same for a Dirichlet value on these nodes. On the boundary of a face field, it may also be
  /// a number, which is the outward normal component.
  void check_boundary_value(const PrescribedValue& value, int n_components,
                            const DeviceArray<Index>& nodes) const;

  /// Whether the dofs that `value` gives are moments that have to be computed.
  [[nodiscard]] bool projects(const PrescribedValue& value) const;

  /// Which hanging nodes on_sets replaces by their masters.
  enum class Replace {
    all_hanging,
    coincident,  ///< only those that lie at their one master, so that no two nodes share a point
  };

  /// Returns the nodes on the named facet sets and node sets. Throws if a set is unknown, empty, or
  /// reaches none of the field's nodes.
  [[nodiscard]] DeviceArray<Index> on_sets(const std::vector<std::string>& sets,
                                           Replace replace = Replace::all_hanging) const;

  /// Returns the nodes of the listed cells, or of all cells if `cells` is null.
  [[nodiscard]] DeviceArray<Index> in_cells(const std::vector<Index>* cells) const;

  /// Returns, for each grid node, the global first dof of a node of the field that lies there, or
  /// -1.
  [[nodiscard]] std::vector<Index> dofs_by_grid_node() const;

  /// Return host copies of the nodes' coordinates, and of their first dofs in local numbers.
  [[nodiscard]] std::vector<HostPoint> points(const DeviceArray<Index>& nodes) const;
  [[nodiscard]] std::vector<Index> first_dofs(const DeviceArray<Index>& nodes) const;

  /// Returns the first dofs of the nodes in global numbers.
  [[nodiscard]] std::vector<Index> global_first_dofs(const DeviceArray<Index>& nodes) const;

  /// Evaluates `value` on the host, as [point][value.size]. If a value is not finite on any part,
  /// throws on all parts.
  [[nodiscard]] std::vector<double> evaluate(const PrescribedValue& value,
                                             const std::vector<HostPoint>& points,
                                             double time) const;

  /// Returns the moments of `value` at time 0, [listed node]. Throws as `evaluate` does.
  [[nodiscard]] std::vector<double> project(const PrescribedValue& value,
                                            const DeviceArray<Index>& nodes) const;

 private:
  void check_size(const PrescribedValue& value, int n_components) const;
  [[nodiscard]] std::vector<double> evaluate_here(const PrescribedValue& value,
                                                  const std::vector<HostPoint>& points,
                                                  double time) const;

  DofHandlerBase dofs_;
  int number_;
  const char* request_;
};

/// The values of some components of a field at a list of nodes.
struct NodalValues {
  DeviceArray<Index> nodes;
  std::vector<int> components;
  PrescribedValue value;
  DeviceArray<double> table = {};  ///< [node][value.size], if the value is a function
  bool projected = false;          ///< whether `table` is [node] instead, and holds moments

  /// Writes the values into the device array `values`, [dof]. Also sets `flags` to 1 at the same
  /// dofs, unless `flags` is null.
  template <class T>
  void write(const DofHandlerBase& dofs, T* values, std::uint8_t* flags) const;
};

/// A Dirichlet condition, evaluated on the nodes that this part owns.
struct PrescribedDofs {
  FieldNodes field;
  NodalValues values;

  /// Where the value is evaluated; a nodal field has only the points. They are kept only for a
  /// function of time.
  Moments samples = {};
};

}  // namespace cementite::detail
