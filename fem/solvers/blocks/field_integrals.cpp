// Tabulates integrals on the reference shapes, and gathers them at each node from its cells.

#include "cementite/fem/solvers/blocks/field_integrals.hpp"

#include <algorithm>
#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

// Returns the field's basis in a block of cells, or null if the field is absent there.
const Basis* basis_in(const CellBlock& block, const FieldInfo& field) {
  const auto here = std::ranges::find(block.fields, field.name, &FieldInfo::name);
  if (here == block.fields.end() || here->n_nodes == 0) return nullptr;
  return &Basis::of(block.kind.shape, field.family, field.order);
}

// [cell block][node][node]: the field's mass matrix on a cell of unit volume.
std::vector<double> reference_masses(const Numbering& numbers, const FieldInfo& field) {
  const std::size_t n = field.n_nodes;
  std::vector<double> masses(numbers.blocks.size() * n * n);
  for (std::size_t k = 0; k < numbers.blocks.size(); ++k) {
    const Basis* basis = basis_in(numbers.blocks[k], field);
    if (basis == nullptr) continue;
    const auto points = collapsed_gauss_points(numbers.blocks[k].kind.shape, basis->degree() + 2);
    double volume = 0;
    for (const QuadraturePoint& point : points) volume += point.weight;
    for (const auto& [x, weight] : points) {
      const std::vector<double> values = basis->evaluate({x[0], x[1], x[2]}).values;
      for (std::size_t a = 0; a < values.size(); ++a) {
        for (std::size_t b = 0; b < values.size(); ++b) {
          masses[(k * n + a) * n + b] += weight / volume * values[a] * values[b];
        }
      }
    }
  }
  return masses;
}

// The shape functions add up to 1, so the row sums of the mass matrices are their integrals.
std::vector<double> row_sums(const std::vector<double>& masses, std::size_t n) {
  std::vector<double> sums(masses.size() / n);
  for (std::size_t at = 0; at < masses.size(); ++at) sums[at / n] += masses[at];
  return sums;
}

// [position]: each cell's volume, by the midpoint rule.
DeviceArray<double> cell_volumes(const DofHandlerBase& dofs) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::Schur::volumes";
  const Numbering& numbers = numbering(dofs);
  auto volumes = allocate<double>(space, label, static_cast<GlobalIndex>(numbers.cell_ids.size()));
  const GridView grid = dofs.grid().view();
  for (const CellBlock& block : numbers.blocks) {
    const QuadraturePoint middle = quadrature_points(block.kind.shape, 1).front();
    const double* x = middle.coordinates;
    std::vector<double> table;
    for (const ReferencePoint& gradient :
         Basis::of(block.kind).evaluate({x[0], x[1], x[2]}).gradients) {
      table.insert(table.end(), gradient.begin(), gradient.end());
    }
    const auto gradients = to_device(space, label, table);
    const int n_nodes = static_cast<int>(table.size() / 3);
    const int dim = reference_shape(block.kind.shape).dim;
    const Index first = block.first;
    const Index* cells = numbers.cell_ids.data() + first;
    const double weight = middle.weight;
    for_each(
        space, label, block.count, KOKKOS_LAMBDA(Index k) {
          double g[3][3] = {};  // the metric tensor, padded with the identity
          for (int d = dim; d < 3; ++d) g[d][d] = 1;
          for (int axis = 0; axis < grid.dimension; ++axis) {
            double row[3] = {};
            for (int a = 0; a < n_nodes; ++a) {
              const GlobalIndex node = grid.nodes(cells[k])[a];
              for (int d = 0; d < dim; ++d) {
                row[d] += grid.coordinates[node * grid.dimension + axis] * gradients(3 * a + d);
              }
            }
            for (int at = 0; at < 9; ++at) g[at / 3][at % 3] += row[at / 3] * row[at % 3];
          }
          double determinant = 0;
          for (int d = 0; d < 3; ++d) {
            determinant += g[0][d] * (g[1][(d + 1) % 3] * g[2][(d + 2) % 3] -
                                      g[1][(d + 2) % 3] * g[2][(d + 1) % 3]);
          }
          volumes(first + k) = weight * sqrt(abs(determinant));
        });
  }
  return volumes;
}

// Relates the nodes and cells of the numbering to the nodes of one field's subsystem.
struct FieldNodesView {
  const Index *cell_nodes, *first_dofs, *positions, *cell_ids, *cell_blocks;
  int nodes_per_cell, first_node, n_nodes, width;

  explicit FieldNodesView(const Unknowns& field) {
    const Numbering& numbers = numbering(field.dofs.value());
    cell_nodes = numbers.cell_nodes.data();
    first_dofs = numbers.first_dofs.data();
    positions = field.subsystem.positions.data();
    cell_ids = numbers.cell_ids.data();
    cell_blocks = numbers.blocks.size() > 1 ? numbers.cell_blocks.data() : nullptr;
    nodes_per_cell = numbers.nodes_per_cell;
    first_node = field.field.first_node;
    n_nodes = field.field.n_nodes;
    width = field.subsystem.width;
  }

  // Returns the subsystem's node for a node of the numbering, or -1.
  [[nodiscard]] CEMENTITE_INLINE Index own(Index node) const {
    const Index position = node < 0 ? -1 : positions[first_dofs[node]];
    return position < 0 ? -1 : position / width;
  }

  // The same for the field's node `a` in the cell at `position`.
  [[nodiscard]] CEMENTITE_INLINE Index in_cell(Index position, int a) const {
    return own(cell_nodes[GlobalIndex{position} * nodes_per_cell + first_node + a]);
  }

  // Returns the row of a table [cell block][node] for the local node `local` of a cell.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex table_row(Index position, int local) const {
    const GlobalIndex block = cell_blocks != nullptr ? cell_blocks[cell_ids[position]] : 0;
    return block * n_nodes + local - first_node;
  }
};

// [local node]: the sum over the node's cells of their volume times `table`, [cell block][node].
DeviceArray<double> sum_over_cells(const Unknowns& field, const Incidence& around,
                                   const DeviceArray<double>& volumes,
                                   const std::vector<double>& table) {
  const IndexMap& nodes = *field.subsystem.nodes;
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Schur::integrals";
  auto sums = allocate<double>(space, label, nodes.n_local());
  const auto weights = to_device(space, label, table);
  const FieldNodesView view(field);
  for_each(
      space, label, numbering(field.dofs.value()).n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        if (view.own(node) < 0) return;
        double sum = 0;
        for (Index k = around.offsets(node); k < around.offsets(node + 1); ++k) {
          const Index cell = around.entries(k) / view.nodes_per_cell;
          sum += volumes(cell) *
                 weights(view.table_row(cell, around.entries(k) % view.nodes_per_cell));
        }
        sums(view.own(node)) = sum;
      });
  nodes.update_ghosts(sums);
  return sums;
}

BlockMatrix gather_mass(const Unknowns& field, const Incidence& around,
                        const DeviceArray<double>& volumes, const Graph& graph) {
  const Numbering& numbers = numbering(field.dofs.value());
  const ExecutionSpace& space = field.subsystem.nodes->context().space();
  const char* label = "Cementite::Schur::mass";
  const auto masses = to_device(space, label, reference_masses(numbers, field.field));
  BlockMatrix M{graph};
  M.make_zeros(space);
  double* values = M.values.data();
  const GraphView rows = graph.view();
  const FieldNodesView view(field);
  for_each(
      space, label, numbers.n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        const Index i = view.own(node);
        for (Index k = around.offsets(node); i >= 0 && k < around.offsets(node + 1); ++k) {
          const Index cell = around.entries(k) / view.nodes_per_cell;
          const GlobalIndex row = view.table_row(cell, around.entries(k) % view.nodes_per_cell);
          for (int b = 0; b < view.n_nodes; ++b) {
            const GlobalIndex at = rows.find(i, view.in_cell(cell, b));
            if (at >= 0) values[at] += volumes(cell) * masses(row * view.n_nodes + b);
          }
        }
      });
  return M;
}

// The shape functions of `from` that do not vanish at a node of `to`, in the node's first cell.
// Also the column source for the interpolation's pattern.
struct ShapesAtNode {
  FieldNodesView to, from;
  const Index* incidences;      // [owned node of `to`]: see Numbering::first_entries
  const Index* cell_positions;  // [grid cell]
  const double* table;          // [cell block][node of `to`][node of `from`]

  template <class Visit>
  CEMENTITE_INLINE void for_each(Index node, int lane, int n_lanes, const Visit& visit) const {
    const Index cell = cell_positions[incidences[node] / to.nodes_per_cell];
    const double* row =
        table + to.table_row(cell, incidences[node] % to.nodes_per_cell) * from.n_nodes;
    for (int b = lane; b < from.n_nodes; b += n_lanes) {
      if (abs(row[b]) > 1e-10) visit(from.in_cell(cell, b), row[b]);
    }
  }

  CEMENTITE_INLINE void operator()(Index node, int lane, int n_lanes, const ColumnSet& take) const {
    for_each(node, lane, n_lanes, [&](Index column, double) { take(column); });
  }
};

// Tabulates ShapesAtNode::table.
std::vector<double> shapes_at_nodes(const Numbering& numbers, const FieldInfo& to,
                                    const FieldInfo& from) {
  std::vector<double> table(numbers.blocks.size() * to.n_nodes * from.n_nodes);
  for (std::size_t k = 0; k < numbers.blocks.size(); ++k) {
    const Basis* points = basis_in(numbers.blocks[k], to);
    const Basis* shapes = basis_in(numbers.blocks[k], from);
    for (int a = 0; points != nullptr && shapes != nullptr && a < points->size(); ++a) {
      std::ranges::copy(shapes->evaluate(points->nodes()[a].point).values,
                        &table[(k * to.n_nodes + a) * from.n_nodes]);
    }
  }
  return table;
}

}  // namespace

FieldIntegrals::FieldIntegrals(const DofHandlerBase& dofs)
    : dofs_(dofs),
      cells_around_(make_incidence(dofs.context().space(), numbering(dofs).cell_nodes,
                                   numbering(dofs).n_nodes)),
      volumes_(cell_volumes(dofs)) {}

DeviceArray<double> FieldIntegrals::integrals(const Unknowns& field) const {
  return sum_over_cells(
      field, cells_around_, volumes_,
      row_sums(reference_masses(numbering(dofs_), field.field), field.field.n_nodes));
}

// The load of the function 1 is the vector of integrals b, and b^T M^-1 b is the volume. The
// diagonal is scaled so that it gives the same.
DeviceArray<double> FieldIntegrals::lumped_mass(const Unknowns& field) const {
  const std::size_t n = field.field.n_nodes;
  const std::vector<double> masses = reference_masses(numbering(dofs_), field.field);
  const std::vector<double> sums = row_sums(masses, n);
  std::vector<double> table(sums.size());
  for (std::size_t first = 0; first < sums.size(); first += n) {
    double scale = 0;
    for (std::size_t a = first; a < first + n; ++a) {
      table[a] = masses[a * n + a - first];
      if (table[a] > 0) scale += sums[a] * sums[a] / table[a];
    }
    for (std::size_t a = first; a < first + n; ++a) table[a] *= scale;
  }
  return sum_over_cells(field, cells_around_, volumes_, table);
}

BlockMatrix FieldIntegrals::mass(const Unknowns& field, const Graph& graph) const {
  return gather_mass(field, cells_around_, volumes_, graph);
}

BlockMatrix field_interpolation(const Unknowns& to, const Unknowns& from) {
  const ExecutionSpace& space = to.subsystem.nodes->context().space();
  const char* label = "Cementite::Schur::interpolation";
  const Numbering& numbers = numbering(to.dofs.value());
  const Index n = to.subsystem.nodes->n_owned();
  const auto table = to_device(space, label, shapes_at_nodes(numbers, to.field, from.field));
  const auto incidences = allocate<Index>(space, label, n);
  const ShapesAtNode shapes{FieldNodesView(to), FieldNodesView(from), incidences.data(),
                            numbers.cell_positions.data(), table.data()};
  const Index* first_entries = numbers.first_entries.data();
  for_each(
      space, label, numbers.n_owned_nodes, KOKKOS_LAMBDA(Index node) {
        if (shapes.to.own(node) >= 0) incidences(shapes.to.own(node)) = first_entries[node];
      });
  BlockMatrix P{collect_graph(space, n, shapes)};
  P.make_zeros(space);
  const GraphView graph = P.graph.view();
  double* values = P.values.data();
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index node) {
        shapes.for_each(node, 0, 1, [&](Index column, double weight) {
          values[graph.find(node, column)] = weight;
        });
      });
  return P;
}

}  // namespace cementite::detail
