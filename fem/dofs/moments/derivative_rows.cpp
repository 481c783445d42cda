// Takes the moments of the source's derivatives on the reference cell, in every orientation.

#include "cementite/fem/dofs/moments/derivative_rows.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"

namespace cementite::detail {
namespace {

// A scalar basis is numbered from 1, like the functions of a VectorBasis.
std::vector<OrientedNode> source_nodes_on(Shape shape, const FieldInfo& source) {
  if (is_piola(source)) return VectorBasis::of(shape, source.family, source.order).nodes();
  std::vector<OrientedNode> nodes(Basis::of(shape, source.family, source.order).size());
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    nodes[n].functions[0] = static_cast<std::int16_t>(n + 1);
  }
  return nodes;
}

// [function]: the source's gradients or curls at a point.
std::vector<ReferencePoint> source_derivatives(Shape shape, const FieldInfo& source, bool curl,
                                               const ReferencePoint& point) {
  std::vector<ReferencePoint> result;
  if (is_piola(source)) {
    for (const auto& jet : VectorBasis::of(shape, source.family, source.order).evaluate(point)) {
      result.push_back(jet.derivative);
    }
    return result;
  }
  result.emplace_back();
  for (const auto& g : Basis::of(shape, source.family, source.order).evaluate(point).gradients) {
    result.push_back(curl ? ReferencePoint{g[1], -g[0]} : g);
  }
  return result;
}

// Writes [node][orientation][function], with rows of `width`.
void tabulate_derivatives(Shape shape, const VectorBasis& target, const FieldInfo& source,
                          bool curl, std::size_t width, double* table) {
  for (const VectorBasis::Entity& entity : target.entities()) {
    for (std::size_t q = 0; q < entity.points.size(); ++q) {
      const auto derivatives = source_derivatives(shape, source, curl, entity.points[q]);
      for (std::size_t o = 0; o < entity.weights.size(); ++o) {
        for (std::size_t k = 0; k < entity.weights[o].size(); ++k) {
          const ReferencePoint& w = entity.weights[o][k][q];
          double* row = table + ((entity.first_node + k) * most_orientations + o) * width;
          for (const ReferencePoint& g : derivatives) {
            *row++ += w[0] * g[0] + w[1] * g[1] + w[2] * g[2];
          }
        }
      }
    }
  }
}

}  // namespace

FieldInfo potential_of(const FieldInfo& field, int dim) {
  const bool of_edges = field.family != Family::nedelec && dim == 3;
  return {"potential", of_edges ? Family::nedelec : Family::lagrange,
          field.order + (field.family == Family::brezzi_douglas_marini ? 1 : 0)};
}

DerivativeRows::DerivativeRows(const DofHandlerBase& target_dofs, const FieldInfo& target,
                               const DofHandlerBase& source_dofs, const FieldInfo& source)
    : target_dofs_(target_dofs), source_dofs_(source_dofs) {
  const std::vector<CellKind>& kinds = target_dofs.grid().kinds();
  const bool curl = target.family != Family::nedelec;
  std::size_t width = 0;
  for (const CellKind kind : kinds) {
    if (!lives_on(target_dofs, target, kind)) continue;
    width = std::max(width, source_derivatives(kind.shape, source, curl, {}).size());
  }
  const std::size_t per_kind = width * most_orientations * target.n_nodes;
  std::vector<double> table(kinds.size() * per_kind);
  std::vector<OrientedNode> targets(kinds.size() * target.n_nodes);
  std::vector<OrientedNode> sources(kinds.size() * source.n_nodes);
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const VectorBasis* basis = vector_basis_on(target_dofs, target, kinds[k]);
    if (basis == nullptr) continue;
    std::ranges::copy(basis->nodes(), &targets[k * target.n_nodes]);
    std::ranges::copy(source_nodes_on(kinds[k].shape, source), &sources[k * source.n_nodes]);
    tabulate_derivatives(kinds[k].shape, *basis, source, curl, width, &table[k * per_kind]);
  }
  std::ranges::transform(table, table.begin(), snapped);

  const ExecutionSpace& space = target_dofs.context().space();
  const char* label = "Cementite::DerivativeRows";
  target_nodes_ = to_device(space, label, targets);
  source_nodes_ = to_device(space, label, sources);
  table_ = to_device(space, label, table);
  const Numbering &to = numbering(target_dofs), &from = numbering(source_dofs);
  view_ = {target_dofs.grid().view(),
           {to.nodes_per_cell, target.first_node, target.n_nodes, to.orientations.data(),
            target_nodes_.data()},
           {from.nodes_per_cell, source.first_node, source.n_nodes,
            is_piola(source) ? from.orientations.data() : nullptr, source_nodes_.data()},
           to.first_entries.data(),
           from.cell_positions.data(),
           from.cell_nodes.data(),
           static_cast<int>(width),
           table_.data()};
}

}  // namespace cementite::detail
