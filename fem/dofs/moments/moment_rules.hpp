#pragma once

// The dofs of an edge or a face field as quadrature rules in space, on the device. Projected
// boundary values, interpolation, periodic conditions and the auxiliary-space preconditioners all
// take their moments from these.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/piola/piola_map.hpp"
#include "cementite/fem/grid/detail/points.hpp"

namespace cementite::detail {

/// A dof of a field v is the sum of weight . v(position) over its points.
struct MomentPoint {
  Vec<3> position;
  Vec<3> weight;
  double flux;           ///< on a facet, weight . n for the normal n that points out of the cell
  const double* linear;  ///< [vertex of the cell]: the linear shape functions
};

/// The rule of one local node in one kind of cell.
struct MomentRule {
  OrientedNode oriented = {};
  int entity = 0;  ///< in VectorBasis::entities
  int place = 0;   ///< among the nodes of the entity
  int first_point = 0, n_points = 0;
  int first_weight = 0;                          ///< of [orientation][point]
  ShapeEntity vertices[most_orientations] = {};  ///< in the order of the entity's frame
  Vec<3> outward = {};                           ///< the reference normal of a facet
};

/// MomentRules as kernels see them. A node is seen from the first cell that has it.
struct MomentRulesView {
  GridView grid;
  const Index* first_entries;
  const Orientations* orientations;
  int nodes_per_cell, first_node, n_nodes;
  bool covariant;
  const MomentRule* rules;  ///< [kind][node of the field]
  const Vec<3>* weights;
  const Vec<4>* geometry;  ///< [point][grid.nodes_per_cell]: a gradient and a value
  const double* linear;    ///< [point][8]

  [[nodiscard]] CEMENTITE_INLINE Index cell(Index node) const {
    return first_entries[node] / nodes_per_cell;
  }
  [[nodiscard]] CEMENTITE_INLINE const MomentRule& rule(Index node) const {
    return rules[grid.kind_number(cell(node)) * n_nodes + first_entries[node] % nodes_per_cell -
                 first_node];
  }
  [[nodiscard]] CEMENTITE_INLINE int orientation(Index node) const {
    return orientation_of(rule(node).oriented, orientations[cell(node)]);
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<3> position(Index grid_node) const {
    Vec<3> x{};
    CEMENTITE_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d < grid.dimension) x[d] = grid.coordinates[GlobalIndex{grid_node} * grid.dimension + d];
    }
    return x;
  }

  /// Point q of a node's rule. Its weight is the reference weight, pulled back by the Piola map.
  [[nodiscard]] CEMENTITE_INLINE MomentPoint point(Index node, int q) const {
    const MomentRule& own = rule(node);
    const Index* nodes = grid.nodes(cell(node));
    const GlobalIndex at = own.first_point + q;
    const Vec<3> origin = position(nodes[0]);
    Vec<3> offset{};
    Tensor<3> tangents{};
    for (int n = 1; n < grid.nodes_per_cell && nodes[n] != no_node; ++n) {
      const Vec<4> function = geometry[at * grid.nodes_per_cell + n];
      const Vec<3> x = position(nodes[n]) - origin;
      offset += function[3] * x;
      tangents += outer(Vec<3>{function[0], function[1], function[2]}, x);
    }
    if (grid.dimension == 2) tangents[2][2] = 1;
    const Vec<3> reference = weights[own.first_weight + orientation(node) * own.n_points + q];
    const Vec<3> weight = covariant ? dot(reference, tangents) : dot(adjugate(tangents), reference);
    return {origin + offset, weight, dot(reference, own.outward) < 0 ? -norm(weight) : norm(weight),
            linear + 8 * at};
  }
};

/// The rules of some nodes, on the host.
struct Moments {
  std::vector<Index> offsets = {0};  ///< [listed node + 1], into the others
  std::vector<HostPoint> points = {};
  std::vector<HostPoint> weights = {};
  std::vector<double> fluxes = {};

  /// Returns [listed node]: the dofs of a field that has these `values`, [point][size]. A size of
  /// 1 stands for the outward normal component.
  [[nodiscard]] std::vector<double> of(const std::vector<double>& values, int size) const;
};

/// The edge or face of a node, on the host.
struct NodeFrame {
  Index entity_key;  ///< the same for the nodes of one edge or face
  int kind, entity, place;
  int n_vertices;
  Vec<3> vertices[4];  ///< in the order of the frame
};

class MomentRules {
 public:
  MomentRules(const DofHandlerBase& dofs, const FieldInfo& field);

  [[nodiscard]] const MomentRulesView& view() const { return view_; }

  /// These take nodes of the field.
  [[nodiscard]] Moments moments(const DeviceArray<Index>& nodes) const;
  [[nodiscard]] std::vector<NodeFrame> frames(const DeviceArray<Index>& nodes) const;

 private:
  DofHandlerBase dofs_;  // declared first, to keep Kokkos alive for the arrays
  DeviceArray<MomentRule> rules_;
  DeviceArray<Vec<3>> weights_;
  DeviceArray<Vec<4>> geometry_;
  DeviceArray<double> linear_;
  MomentRulesView view_;
};

}  // namespace cementite::detail
