// Constructs an assembly plan: the nodes of its items, its quadrature points, and the tables of
// shape functions at those points.

#include <cmath>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/assembly/plan/plan.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"

namespace cementite::detail {
namespace {

// The table [item][local node] for items whose cells are `ids` and, on interfaces, `neighbors`.
DeviceArray<Index> item_nodes(const DofHandlerBase& dofs, const std::vector<CellBlock>& blocks,
                              const DeviceArray<Index>& ids, const DeviceArray<Index>& neighbors) {
  std::vector<int> list;  // 2 * (column of the dof handler's node table) + (cell 0 or 1)
  for (std::size_t f = 0; f < dofs.fields().size(); ++f) {
    for (int cell = 0; cell < std::ssize(blocks); ++cell) {
      for (int n = 0; n < blocks[cell].fields[f].n_nodes; ++n) {
        list.push_back(2 * (dofs.fields()[f].first_node + n) + cell);
      }
    }
  }
  const auto& space = dofs.context().space();
  const auto columns = to_device(space, "Cementite::AssemblyPlan::columns", list);
  const auto n = static_cast<Index>(list.size());
  const Index size = checked_index(static_cast<GlobalIndex>(ids.size()) * n, "item-node pairs");
  const auto nodes = allocate<Index>(space, "Cementite::AssemblyPlan::nodes", size);
  const Index* positions = numbering(dofs).cell_positions.data();
  const Index* all = numbering(dofs).cell_nodes.data();
  const GlobalIndex stride = numbering(dofs).nodes_per_cell;
  for_each(
      space, "Cementite::AssemblyPlan::nodes", size, KOKKOS_LAMBDA(Index k) {
        const int column = columns(k % n);
        nodes(k) =
            all[positions[column % 2 == 0 ? ids(k / n) : neighbors(k / n)] * stride + column / 2];
      });
  return nodes;
}

// The quadrature points for the highest degree among the fields and the geometry. A facet with one
// vertex is a single point.
std::vector<QuadraturePoint> points_of(const std::vector<CellBlock>& blocks, int facet_size,
                                       const RulePoints& rule) {
  if (facet_size == 1) return {{{}, 1}};
  int degree = 0;
  for (const CellBlock& block : blocks) {
    for (const FieldInfo& field : block.fields) {
      // Rannacher-Turek functions are continuous only at a facet's centre, and a rule with more
      // points would lower the element's rate of convergence.
      const bool one_point = facet_size > 0 && field.family == Family::rannacher_turek;
      if (field.n_nodes == 0 || one_point) continue;
      degree = max(degree, Basis::of(block.kind.shape, field.family, field.order).degree());
    }
    degree = max(degree, Basis::of(block.kind).degree() == 2 ? 2 : 0);
  }
  return rule(facet_size > 0 ? shape_of_facet(facet_size) : blocks[0].kind.shape, degree);
}

// Whether every edge node of these quadratic simplices is its edge's midpoint, to within the
// rounding of the coordinates.
bool are_straight(const GridBase& grid, Shape shape, const DeviceArray<Index>& cells) {
  const auto& space = grid.context().space();
  const GridView view = grid.view();
  const ReferenceShape reference = reference_shape(shape);
  const auto curved = allocate_filled<Index>(space, "Cementite::AssemblyPlan::curved", 1);
  for_each(
      space, "Cementite::AssemblyPlan::curved",
      static_cast<GlobalIndex>(cells.size()) * reference.n_edges, KOKKOS_LAMBDA(GlobalIndex k) {
        if (curved(0) != 0) return;
        const Index* nodes = view.nodes(cells(k / reference.n_edges));
        const auto edge = static_cast<int>(k % reference.n_edges);
        const auto x = [&](int n, int d) {
          return view.coordinates[GlobalIndex{nodes[n]} * view.dimension + d];
        };
        const auto& ends = reference.edges[edge].vertices;
        double length = 0;
        for (int d = 0; d < view.dimension; ++d) {
          length = max(length, abs(x(ends[0], d) - x(ends[1], d)));
        }
        for (int d = 0; d < view.dimension; ++d) {
          const double middle = (x(ends[0], d) + x(ends[1], d)) / 2;
          const double gap = abs(x(reference.n_vertices + edge, d) - middle);
          if (gap > 2e-15 * (abs(middle) + length)) {
            Kokkos::atomic_fetch_max(curved.data(), 1);
          }
        }
      });
  return read(space, curved, 0) == 0;
}

}  // namespace

RulePoints rule_points(DefaultQuadrature) { return default_points; }

RulePoints rule_points(const CustomQuadrature& rule) {
  return [rule](Shape shape, int) {
    const auto found = rule.find(shape);
    if (found == rule.end() || found->second.empty()) {
      throw InputError(text("the quadrature has no points for a ", name(shape),
                            "; give some for each shape that is integrated over"));
    }
    for (const auto& [x, weight] : found->second) {
      if (std::isfinite(x[0] + x[1] + x[2] + weight)) continue;
      throw InputError(text("a point of the quadrature for a ", name(shape), " is not finite"));
    }
    return found->second;
  };
}

Plans make_plans(const DofHandlerBase& dofs, const std::vector<Selection>& selections,
                 const RulePoints& rule) {
  Plans plans;
  for (const Selection& one : selections)
    plans.push_back(std::make_shared<AssemblyPlan>(dofs, one, rule));
  return plans;
}

Index count_origins(const Plans& plans) {
  Index count = 0;
  for (const auto& plan : plans) {
    if (plan->n_items() > 0) count = max(count, largest(plan->space(), plan->origins()) + 1);
  }
  return count;
}

AssemblyPlan::AssemblyPlan(const DofHandlerBase& dofs, const Selection& selection,
                           const RulePoints& rule)
    : dofs_(dofs),
      on_partition_boundary_(selection.on_partition_boundary),
      on_facets_(selection.facet_size > 0),
      on_pieces_(selection.piece >= 0),
      n_counted_(selection.whole_block && on_partition_boundary_ ? 0 : selection.n_global),
      blocks_{numbering(dofs).blocks[selection.block]},
      fields_(blocks_[0].fields),
      failure_(allocate_filled<Index>(space(), "Cementite::AssemblyPlan::failure",
                                      FailureView::n_kinds, FailureView::none)) {
  const Numbering& all = numbering(dofs);
  if (selection.neighbor_block >= 0) {
    blocks_.push_back(all.blocks[selection.neighbor_block]);
    for (std::size_t f = 0; f < fields_.size(); ++f)
      fields_[f].n_nodes += block(1).fields[f].n_nodes;
    stack_fields(fields_);
    reference_sides_[1] = selection.neighbor_reference_sides;
    neighbors_ = to_device(space(), "Cementite::AssemblyPlan::neighbors", selection.neighbors);
    neighbor_sides_ =
        to_device(space(), "Cementite::AssemblyPlan::sides", selection.neighbor_sides);
  }
  const ReferenceShape shape = reference_shape(block().kind.shape);
  for (int f = 0; f < (selection.facet_size > 0 ? shape.n_facets : 1); ++f) {
    const ShapeEntity& facet = shape.facets[f];
    reference_sides_[0].push_back(facet.size != selection.facet_size ? Side{}
                                  : on_pieces_ ? piece_of_facet(facet, selection.piece)
                                               : Side(facet));
  }
  table_ = {all.cell_nodes, all.cell_ids, count_nodes(fields_), all.n_nodes};
  if (selection.whole_block) {
    const GlobalIndex first = block().first + (on_partition_boundary_ ? block().n_interior() : 0);
    const GlobalIndex end =
        first + (on_partition_boundary_ ? block().n_partition_boundary : block().n_interior());
    table_.ids = subarray(all.cell_ids, first, end);
    table_.nodes = subarray(all.cell_nodes, first * all.nodes_per_cell, end * all.nodes_per_cell);
    origins_ = table_.ids;
  } else {
    table_.ids = to_device(space(), "Cementite::AssemblyPlan::ids", selection.cells);
    origins_ = to_device(space(), "Cementite::AssemblyPlan::origins", selection.origins);
    sides_ = to_device(space(), "Cementite::AssemblyPlan::sides", selection.sides);
  }
  if (!selection.whole_block || all.blocks.size() > 1) {
    table_.nodes = item_nodes(dofs, blocks_, table_.ids, neighbors_);
  }
  if (n_items() > 0 || selection.n_global > 0)
    points_ = points_of(blocks_, selection.facet_size, rule);
  if (n_items() > 0) derivatives_ = make_derivative_tables(*this);
}

CellKind AssemblyPlan::geometry(int cell) {
  const CellKind kind = block(cell).kind;
  const bool simplex = kind.shape == Shape::triangle || kind.shape == Shape::tetrahedron;
  if (!simplex || kind.geometry == CellGeometry::linear || on_interface()) return kind;
  if (const int version = dofs_.grid().coordinates_version(); version != straight_version_) {
    straight_ = are_straight(dofs_.grid(), kind.shape, table_.ids);
    straight_version_ = version;
  }
  return straight_ ? CellKind(kind.shape) : kind;
}

bool AssemblyPlan::is_isoparametric() {
  const CellKind kind = geometry();
  return dofs_.grid().cell_dimension() == dofs_.grid().dimension() &&
         &Basis::of(kind.shape, fields_[0].family, fields_[0].order) == &Basis::of(kind);
}

std::vector<double> tabulate_functions(const AssemblyPlan& plan, int cell) {
  const Shape shape = plan.block(cell).kind.shape;
  const std::size_t n_points = plan.points().size();
  const std::size_t n_rows = plan.sides(cell).size() * n_points;
  std::vector<double> table((plan.table().nodes_per_item + table_padding) * table_width * n_rows);
  for (std::size_t side = 0; side * n_points < n_rows; ++side) {
    const auto points = points_on_side(shape, plan.sides(cell)[side], plan.points());
    for (std::size_t f = 0; f < plan.fields().size(); ++f) {
      const FieldInfo& field = plan.block(cell).fields[f];
      if (field.n_nodes == 0 || is_piola(field)) continue;
      const std::size_t first = plan.fields()[f].first_node + cell * plan.block().fields[f].n_nodes;
      tabulate(Basis::of(shape, field.family, field.order), points, n_rows,
               &table[first * table_width * n_rows + 2 * side * n_points]);
    }
  }
  return table;
}

// The fields' functions follow each other, after one that is zero.
std::vector<double> tabulate_vectors(const AssemblyPlan& plan, int cell) {
  const Shape shape = plan.block(cell).kind.shape;
  const std::size_t n_points = plan.points().size();
  const std::size_t n_rows = plan.sides(cell).size() * n_points;
  std::vector<double> table(vector_table_width * n_rows);
  for (const FieldInfo& field : plan.block(cell).fields) {
    if (field.n_nodes == 0 || !is_piola(field)) continue;
    const VectorBasis& basis = VectorBasis::of(shape, field.family, field.order);
    const std::size_t first = table.size();
    table.resize(first + n_rows * vector_table_width * basis.n_functions());
    for (std::size_t side = 0; side * n_points < n_rows; ++side) {
      basis.tabulate(points_on_side(shape, plan.sides(cell)[side], plan.points()), n_rows,
                     &table[first + 2 * side * n_points]);
    }
  }
  return table;
}

std::vector<OrientedNode> oriented_nodes(const AssemblyPlan& plan, int cell) {
  std::vector<OrientedNode> nodes(plan.table().nodes_per_item + table_padding);
  int first_function = 1;
  for (std::size_t f = 0; f < plan.fields().size(); ++f) {
    const FieldInfo& field = plan.block(cell).fields[f];
    if (field.n_nodes == 0 || !is_piola(field)) continue;
    const auto& basis = VectorBasis::of(plan.block(cell).kind.shape, field.family, field.order);
    int next = plan.fields()[f].first_node + cell * plan.block().fields[f].n_nodes;
    for (OrientedNode node : basis.nodes()) {
      for (std::int16_t& k : node.functions) {
        k = static_cast<std::int16_t>(k < 0 ? k - first_function : k + first_function);
      }
      nodes[next++] = node;
    }
    first_function += basis.n_functions();
  }
  return nodes;
}

std::vector<double> tabulate_geometry(const AssemblyPlan& plan, int cell, CellKind kind) {
  const std::size_t n_points = plan.points().size();
  const std::size_t n_rows = plan.sides(cell).size() * n_points;
  std::vector<double> table(n_rows * (n_nodes(kind) + table_padding) * table_width);
  for (std::size_t side = 0; side * n_points < n_rows; ++side) {
    tabulate(Basis::of(kind), points_on_side(kind.shape, plan.sides(cell)[side], plan.points()),
             n_rows, &table[2 * side * n_points]);
  }
  return table;
}

std::vector<double> tabulate_rule(const AssemblyPlan& plan, int cell) {
  std::vector<double> table;
  for (const QuadraturePoint& point : plan.points()) table.push_back(point.weight);
  for (const Side& side : plan.sides(cell)) {
    for (const double x : side_normal(plan.block(cell).kind.shape, side)) table.push_back(x);
  }
  return table;
}

}  // namespace cementite::detail
