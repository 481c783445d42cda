// Collects the rows of DerivativeRows and MomentRules into multigrid's block matrices.

#include "cementite/fem/solvers/multigrid/auxiliary/transfers.hpp"

#include "cementite/fem/dofs/moments/derivative_rows.hpp"
#include "cementite/fem/dofs/moments/moment_rules.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

constexpr const char* transfer_label = "Cementite::Amg::auxiliary_transfer";

// [owned position]: the dof handler's node.
DeviceArray<Index> nodes_by_position(const Unknowns& fine) {
  const DofHandlerBase& dofs = fine.dofs.value();
  const auto nodes = allocate<Index>(dofs.context().space(), transfer_label, fine.subsystem.size());
  const Index* first_dofs = numbering(dofs).first_dofs.data();
  const Index* positions = fine.subsystem.positions.data();
  for_each(
      dofs.context().space(), transfer_label, numbering(dofs).n_owned_nodes,
      KOKKOS_LAMBDA(Index node) {
        if (positions[first_dofs[node]] >= 0) nodes(positions[first_dofs[node]]) = node;
      });
  return nodes;
}

struct DerivativeColumns {
  DerivativeRowsView rows;
  const Index* nodes;

  CEMENTITE_INLINE void operator()(Index row, int lane, int, const ColumnSet& take) const {
    if (lane == 0) rows.for_each(nodes[row], [&](Index column, double) { take(column); });
  }
};

// The vertices of the edge, face or cell of each row.
struct VertexColumns {
  MomentRulesView rules;
  const Index* nodes;
  const Index* cell_positions;  // of the vertices' handler
  const Index* cell_nodes;
  int nodes_per_cell;

  // Calls `visit(vertex of the cell, column)`.
  template <class Visit>
  CEMENTITE_INLINE void for_each(Index row, const Visit& visit) const {
    const double* linear = rules.linear + GlobalIndex{8} * rules.rule(nodes[row]).first_point;
    const Index* own =
        cell_nodes + GlobalIndex{cell_positions[rules.cell(nodes[row])]} * nodes_per_cell;
    for (int v = 0; v < nodes_per_cell; ++v) {
      if (linear[v] != 0) visit(v, own[v]);
    }
  }

  CEMENTITE_INLINE void operator()(Index row, int lane, int, const ColumnSet& take) const {
    if (lane == 0) for_each(row, [&](int, Index column) { take(column); });
  }
};

// P's columns are the nodes of `coarse`, a handler of one scalar field.
AuxiliaryTransfer planned(const Unknowns& fine, const Graph& A, const DofHandlerBase& coarse,
                          const BlockMatrix& P, bool keeps_field) {
  const ExecutionSpace& space = coarse.context().space();
  Subsystem subsystem = select_all(*coarse.map(), 1);
  const GalerkinPlan plan =
      plan_galerkin(fine.subsystem.nodes, &A, P.graph, subsystem.nodes, {subsystem.positions});
  subsystem.nodes = plan.coarse_nodes;
  subsystem.width = P.width;
  AuxiliaryTransfer transfer{plan, plain_unknowns<double>(subsystem), {plan.P, 1, P.width}};
  if (keeps_field) {
    transfer.coarse.dofs = coarse;
    transfer.coarse.field = coarse.fields()[0];
  }
  transfer.P.make_zeros(space);
  copy_array(space, subarray(transfer.P.values, 0, P.graph.n_entries * P.width), P.values);
  space.fence();  // the kernels before this read the caller's tables
  return transfer;
}

}  // namespace

DofHandlerBase potentials_of(const DofHandlerBase& dofs, const FieldInfo& field) {
  const FieldInfo potential = potential_of(field, dofs.grid().dimension());
  return DofHandlerAccess::auxiliary(dofs, field, potential.family, potential.order);
}

AuxiliaryTransfer derivative_transfer(const Unknowns& fine, const Graph& A) {
  const DofHandlerBase& dofs = fine.dofs.value();
  const ExecutionSpace& space = dofs.context().space();
  const DofHandlerBase potentials = potentials_of(dofs, fine.field);
  const DerivativeRows derivative(dofs, fine.field, potentials, potentials.fields()[0]);
  const DerivativeRowsView rows = derivative.view();
  const DeviceArray<Index> nodes = nodes_by_position(fine);
  BlockMatrix P{collect_graph(space, fine.subsystem.size(), DerivativeColumns{rows, nodes.data()})};
  P.make_zeros(space);
  const GraphView graph = P.graph.view();
  double* values = P.values.data();
  for_each(
      space, transfer_label, P.graph.n_rows, KOKKOS_LAMBDA(Index row) {
        rows.for_each(nodes(row),
                      [&](Index column, double value) { values[graph.find(row, column)] = value; });
      });
  return planned(fine, A, potentials, P, true);
}

AuxiliaryTransfer vertex_transfer(const Unknowns& fine, const Graph& A) {
  const DofHandlerBase& dofs = fine.dofs.value();
  const ExecutionSpace& space = dofs.context().space();
  const DofHandlerBase vertices =
      DofHandlerAccess::auxiliary(dofs, fine.field, Family::lagrange, 1);
  const MomentRules moments(dofs, fine.field);
  const DeviceArray<Index> nodes = nodes_by_position(fine);
  const Numbering& numbers = numbering(vertices);
  const VertexColumns columns{moments.view(), nodes.data(), numbers.cell_positions.data(),
                              numbers.cell_nodes.data(), numbers.nodes_per_cell};
  const int dim = dofs.grid().dimension();
  BlockMatrix P{collect_graph(space, fine.subsystem.size(), columns), 1, dim};
  P.make_zeros(space);
  const GraphView graph = P.graph.view();
  double* values = P.values.data();
  for_each(
      space, transfer_label, P.graph.n_rows, KOKKOS_LAMBDA(Index row) {
        for (int q = 0; q < columns.rules.rule(nodes(row)).n_points; ++q) {
          const MomentPoint point = columns.rules.point(nodes(row), q);
          columns.for_each(row, [&](int v, Index column) {
            double* block = values + graph.find(row, column) * dim;
            for (int d = 0; d < dim; ++d) block[d] += point.linear[v] * point.weight[d];
          });
        }
      });
  return planned(fine, A, vertices, P, false);
}

BlockMatrix masked(const ExecutionSpace& space, const BlockMatrix& P, const std::uint8_t* rows,
                   const std::uint8_t* columns) {
  BlockMatrix result = P;
  result.values = clone(space, P.values);
  const GraphView graph = P.graph.view();
  double* values = result.values.data();
  const int width = P.width;
  for_each(
      space, transfer_label, P.graph.n_rows, KOKKOS_LAMBDA(Index row) {
        const bool kept = rows == nullptr || rows[row] != 0;
        for (GlobalIndex at = graph.begin(row); at < graph.end(row); ++at) {
          if (kept && (columns == nullptr || columns[graph.columns[at]] != 0)) continue;
          for (int d = 0; d < width; ++d) values[at * width + d] = 0;
        }
      });
  return result;
}

}  // namespace cementite::detail
