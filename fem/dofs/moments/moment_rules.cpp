// Tabulates the moments of a VectorBasis with the geometry at their points, and copies those of
// chosen nodes to the host.

#include "cementite/fem/dofs/moments/moment_rules.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/elements/piola/vector_basis.hpp"
#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {
namespace {

constexpr const char* moments_label = "Cementite::MomentRules";

Vec<3> as_vec3(const ReferencePoint& x) { return {x[0], x[1], x[2]}; }

struct HostRules {
  std::vector<MomentRule> rules;
  std::vector<Vec<3>> weights;
  std::vector<Vec<4>> geometry;
  std::vector<double> linear;

  void add_points(CellKind kind, const std::vector<ReferencePoint>& points, int width) {
    for (const ReferencePoint& point : points) {
      auto [values, gradients] = Basis::of(kind).evaluate(point);
      values.resize(width);
      gradients.resize(width);
      for (int n = 0; n < width; ++n) {
        geometry.push_back({gradients[n][0], gradients[n][1], gradients[n][2], values[n]});
      }
      values = Basis::of(kind.shape).evaluate(point).values;
      values.resize(8);
      for (const double value : values) linear.push_back(snapped(value));
    }
  }

  void add_kind(CellKind kind, const VectorBasis& basis, int width, MomentRule* to) {
    for (int e = 0; e < std::ssize(basis.entities()); ++e) {
      const VectorBasis::Entity& entity = basis.entities()[e];
      MomentRule rule{.entity = e,
                      .first_point = static_cast<int>(linear.size() / 8),
                      .n_points = static_cast<int>(entity.points.size())};
      add_points(kind, entity.points, width);
      if (entity.dim == reference_shape(kind.shape).dim - 1) {
        rule.outward = as_vec3(side_normal(kind.shape, entity.vertices));
      }
      for (rule.place = 0; rule.place < entity.n_nodes; ++rule.place) {
        rule.oriented = basis.nodes()[entity.first_node + rule.place];
        rule.first_weight = static_cast<int>(weights.size());
        for (int o = 0; o < std::ssize(entity.weights); ++o) {
          rule.vertices[o] = oriented(entity.vertices, o);
          for (const ReferencePoint& w : entity.weights[o][rule.place])
            weights.push_back(as_vec3(w));
        }
        *to++ = rule;
      }
    }
  }
};

}  // namespace

std::vector<double> Moments::of(const std::vector<double>& values, int size) const {
  std::vector<double> dofs(offsets.size() - 1);
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    for (std::ptrdiff_t q = offsets[k]; q < offsets[k + 1]; ++q) {
      for (int d = 0; d < size; ++d) {
        dofs[k] += (size == 1 ? fluxes[q] : weights[q][d]) * values[q * size + d];
      }
    }
  }
  return dofs;
}

MomentRules::MomentRules(const DofHandlerBase& dofs, const FieldInfo& field) : dofs_(dofs) {
  const GridBase& grid = dofs.grid();
  HostRules host;
  host.rules.resize(grid.kinds().size() * field.n_nodes);
  for (std::size_t k = 0; k < grid.kinds().size(); ++k) {
    const CellKind kind = grid.kinds()[k];
    if (const VectorBasis* basis = vector_basis_on(dofs, field, kind)) {
      host.add_kind(kind, *basis, grid.nodes_per_cell(), &host.rules[k * field.n_nodes]);
    }
  }
  const ExecutionSpace& space = dofs.context().space();
  rules_ = to_device(space, moments_label, host.rules);
  weights_ = to_device(space, moments_label, host.weights);
  geometry_ = to_device(space, moments_label, host.geometry);
  linear_ = to_device(space, moments_label, host.linear);
  const Numbering& nodes = numbering(dofs);
  view_ = {grid.view(),
           nodes.first_entries.data(),
           nodes.orientations.data(),
           nodes.nodes_per_cell,
           field.first_node,
           field.n_nodes,
           field.family == Family::nedelec,
           rules_.data(),
           weights_.data(),
           geometry_.data(),
           linear_.data()};
}

Moments MomentRules::moments(const DeviceArray<Index>& nodes) const {
  const ExecutionSpace& space = dofs_.context().space();
  const MomentRulesView rules = view_;
  const auto n = static_cast<Index>(nodes.size());
  const auto offsets = allocate<Index>(space, moments_label, n + 1);
  for_each(
      space, moments_label, n + 1,
      KOKKOS_LAMBDA(Index k) { offsets(k) = k < n ? rules.rule(nodes(k)).n_points : 0; });
  const Index size = checked_index(exclusive_scan(space, offsets), "points of moments");
  const auto points = allocate<MomentPoint>(space, moments_label, size);
  for_each(
      space, moments_label, n, KOKKOS_LAMBDA(Index k) {
        for (Index q = offsets(k); q < offsets(k + 1); ++q) {
          points(q) = rules.point(nodes(k), q - offsets(k));
        }
      });
  Moments result{to_host(space, offsets)};
  for (const auto& [x, weight, flux, linear] : to_host(space, points)) {
    result.points.push_back({x[0], x[1], x[2]});
    result.weights.push_back({weight[0], weight[1], weight[2]});
    result.fluxes.push_back(flux);
  }
  return result;
}

std::vector<NodeFrame> MomentRules::frames(const DeviceArray<Index>& nodes) const {
  const ExecutionSpace& space = dofs_.context().space();
  const MomentRulesView rules = view_;
  const auto n = static_cast<Index>(nodes.size());
  const auto frames = allocate<NodeFrame>(space, moments_label, n);
  for_each(
      space, moments_label, n, KOKKOS_LAMBDA(Index k) {
        const Index cell = rules.cell(nodes(k));
        const MomentRule& rule = rules.rule(nodes(k));
        const ShapeEntity& entity = rule.vertices[rules.orientation(nodes(k))];
        frames(k) = {rules.first_entries[nodes(k)] - rule.place,
                     rules.grid.kind_number(cell),
                     rule.entity,
                     rule.place,
                     entity.size,
                     {}};
        for (int v = 0; v < entity.size; ++v) {
          frames(k).vertices[v] = rules.position(rules.grid.nodes(cell)[entity.vertices[v]]);
        }
      });
  return to_host(space, frames);
}

}  // namespace cementite::detail
