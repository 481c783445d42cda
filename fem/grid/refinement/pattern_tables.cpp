// Flattens split patterns on the host, and copies them to the device.

#include "cementite/fem/grid/refinement/pattern_tables.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/detail/device_mesh.hpp"

namespace cementite::detail {
namespace {

/// The tables of PatternTables while they grow. Each `add` returns the entries that it appended.
struct HostPatternTables {
  using Slice = PatternTables::Slice;

  template <class T>
  static Slice appended(const std::vector<T>& table, std::size_t count) {
    return {static_cast<int>(table.size() - count), static_cast<int>(count)};
  }

  Slice add_points(const SplitPattern& pattern, int n_nodes) {
    for (int p = n_nodes; p < std::ssize(pattern.points); ++p) {
      const SplitPoint& point = pattern.points[p];
      for (const auto& [node, value] : point.shape_values) terms.push_back({node, value});
      auto entry = static_cast<int>(std::ranges::find(pattern.cells, p) - pattern.cells.begin());
      int child = 0;
      while (entry >= cementite::n_nodes(pattern.kinds[child]))
        entry -= cementite::n_nodes(pattern.kinds[child++]);
      points.push_back({appended(terms, point.shape_values.size()), point.support, child, entry});
    }
    return appended(points, pattern.points.size() - n_nodes);
  }

  Slice add_entities(const SplitPattern& pattern) {
    std::map<unsigned, std::vector<PatternTables::SharedPoint>> by_mask;
    for (int p = 0; p < std::ssize(pattern.points); ++p) {
      const auto& vertices = pattern.points[p].vertices;
      if (!pattern.points[p].on_cell_boundary || vertices.size() == 1) continue;
      unsigned mask = 0;
      std::uint64_t weights = 0;
      for (std::size_t k = 0; k < vertices.size(); ++k) {
        mask |= 1U << vertices[k].first;
        weights |= static_cast<std::uint64_t>(vertices[k].second) << 16 * k;
      }
      by_mask[mask].push_back({weights, p});
    }
    for (const auto& [mask, inside] : by_mask) {
      shared_points.insert(shared_points.end(), inside.begin(), inside.end());
      PatternTables::Entity entity{mask, 0, {}, appended(shared_points, inside.size())};
      for (const auto& vertex : pattern.points[inside[0].point].vertices)
        entity.vertices[entity.size++] = vertex.first;
      entities.push_back(entity);
    }
    return appended(entities, by_mask.size());
  }

  Slice add_children(const SplitPattern& pattern, const std::vector<CellKind>& kinds) {
    auto point = pattern.cells.begin();
    for (const CellKind kind : pattern.kinds) {
      PatternTables::Child child{};
      child.kind_number = static_cast<std::uint8_t>(std::ranges::find(kinds, kind) - kinds.begin());
      while (child.n_nodes < cementite::n_nodes(kind))
        child.points[child.n_nodes++] = static_cast<std::uint8_t>(*point++);
      children.push_back(child);
    }
    const Slice own = appended(children, pattern.kinds.size());
    for (std::size_t outer = 0; outer < pattern.facets.size(); ++outer) {
      for (const auto [child, facet] : pattern.facets[outer])
        children[own.first + child].outer_facets[facet] = static_cast<std::uint8_t>(1U << outer);
    }
    return own;
  }

  std::vector<PatternTables::NewPoint> points;
  std::vector<PatternTables::Term> terms;
  std::vector<PatternTables::Entity> entities;
  std::vector<PatternTables::SharedPoint> shared_points;
  std::vector<PatternTables::Child> children;
};

}  // namespace

std::vector<CellKind> kinds_of_children(const SplitPatterns& patterns) {
  std::vector<CellKind> all;
  for (const auto& variants : patterns)
    all.insert(all.end(), variants[0].kinds.begin(), variants[0].kinds.end());
  return distinct_kinds(all);
}

PatternTables::PatternTables(const ExecutionSpace& space, const SplitPatterns& all) {
  const std::vector<CellKind> kinds = kinds_of_children(all);
  HostPatternTables host;
  std::vector<Pattern> heads(all.size() * most_variants);
  for (std::size_t kind = 0; kind < all.size(); ++kind) {
    for (std::size_t variant = 0; variant < all[kind].size(); ++variant) {
      const SplitPattern& pattern = all[kind][variant];
      Pattern& head = heads[kind * most_variants + variant];
      head.n_nodes = static_cast<int>(std::ranges::count_if(
          pattern.points, [](const SplitPoint& point) { return point.shape_values.empty(); }));
      head.points = host.add_points(pattern, head.n_nodes);
      head.entities = host.add_entities(pattern);
      head.children = host.add_children(pattern, kinds);
      most_new_points = std::max(most_new_points, head.points.size);
    }
  }
  const char* label = "Cementite::PatternTables";
  patterns = to_device(space, label, heads);
  points = to_device(space, label, host.points);
  terms = to_device(space, label, host.terms);
  entities = to_device(space, label, host.entities);
  shared_points = to_device(space, label, host.shared_points);
  children = to_device(space, label, host.children);
}

}  // namespace cementite::detail
