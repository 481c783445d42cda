#pragma once

// Finds some nodes of a field, and gives them values.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/points.hpp"
#include "cementite/fem/dofs/constraints/prescribed_value.hpp"
#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Throws unless an Index holds the global number of every dof.
void require_numbered_dofs(const IndexMap& map);

inline Index global_dof(const IndexMap& map, Index local) {
  return static_cast<Index>(map.global(local));
}

/// A field, and the request that its errors name. Lists of nodes are ascending, and hold owned
/// nodes only. All parts call its functions together.
class FieldNodes {
 public:
  /// `request` reads as in "the Dirichlet condition on".
  FieldNodes(const DofHandlerBase& dofs, const std::string& field, const char* request);

  [[nodiscard]] const FieldInfo& field() const { return dofs_.fields()[number_]; }
  [[nodiscard]] const Communicator& ranks() const { return dofs_.context().communicator(); }

  [[noreturn]] void refuse(const std::string& why) const;

  /// These, or all if there are none.
  [[nodiscard]] std::vector<int> checked_components(std::vector<int> components) const;
  void check_value(const PrescribedValue& value, int n_components) const;

  /// On facet sets and node sets.
  [[nodiscard]] DeviceArray<Index> on_sets(const std::vector<std::string>& sets) const;

  /// In some cells, or in all if `cells` is null.
  [[nodiscard]] DeviceArray<Index> in_cells(const std::vector<Index>* cells) const;

  /// For each of the grid's nodes, the global first dof of one of the field's nodes there, or -1.
  [[nodiscard]] std::vector<Index> dofs_by_grid_node() const;

  [[nodiscard]] std::vector<HostPoint> points(const DeviceArray<Index>& nodes) const;
  [[nodiscard]] std::vector<Index> first_dofs(const DeviceArray<Index>& nodes) const;

  /// The same of all parts' lists, in global numbers.
  [[nodiscard]] std::vector<Index> all_first_dofs(const DeviceArray<Index>& nodes) const;

  /// [point][value.size]
  [[nodiscard]] std::vector<double> evaluate(const PrescribedValue& value,
                                             const std::vector<HostPoint>& points,
                                             double time) const;

 private:
  [[nodiscard]] std::vector<double> evaluate_here(const PrescribedValue& value,
                                                  const std::vector<HostPoint>& points,
                                                  double time) const;

  DofHandlerBase dofs_;
  int number_;
  const char* request_;
};

/// Values for some components at some nodes.
struct NodalValues {
  DeviceArray<Index> nodes;
  std::vector<int> components;
  PrescribedValue value;
  DeviceArray<double> table = {};  ///< [node][value.size], if the value is a function

  /// Also sets `flags` to 1 at those dofs, unless it is null.
  template <class T>
  void write(const DofHandlerBase& dofs, T* values, std::uint8_t* flags) const;
};

}  // namespace cementite::detail
