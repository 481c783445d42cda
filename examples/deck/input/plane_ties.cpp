// Ties between plane elements. The faces of their expansions are bound by equations already, so
// each dependent node of the plane follows its nearest point on the other surface.

#include <algorithm>
#include <set>

#include "deck/input/card.hpp"

namespace deck {
namespace {

/// The two ends of a side, and then its middle if it has one.
std::vector<Index> side_nodes(const cementite::DeckMesh& mesh, FacetIndex side) {
  const Index* nodes = &mesh.nodes[mesh.first_nodes[side.cell]];
  const int n = reference_shape(mesh.kinds[side.cell].shape).n_vertices;
  std::vector<Index> found{nodes[side.facet], nodes[(side.facet + 1) % n]};
  if (n_nodes(mesh.kinds[side.cell]) > n) found.push_back(nodes[n + side.facet]);
  return found;
}

struct NearestPoint {
  double distance = 0;

  std::vector<Index> nodes;
  Triple weights = {};
};

NearestPoint nearest_point(const Model& model, const std::vector<Index>& nodes, const Triple& x) {
  const Triple a = model.position(nodes[0]), b = model.position(nodes[1]);
  const Triple middle = nodes.size() == 3 ? model.position(nodes[2]) : 0.5 * (a + b);
  const Triple along = 0.5 * (b - a), bulge = 0.5 * (a + b) - middle;
  const auto gap = [&](double s) { return x - (middle + s * along + s * s * bulge); };
  double s = 0;
  for (int iteration = 0; iteration < 8; ++iteration) {
    const Triple tangent = along + 2 * s * bulge;
    s = std::clamp(s + dot(gap(s), tangent) / dot(tangent, tangent), -1.0, 1.0);
  }
  const double square = nodes.size() == 3 ? s * s : 1;
  return {norm(gap(s)), nodes, {(square - s) / 2, (square + s) / 2, 1 - square}};
}

void follow(Model& model, Index node, const NearestPoint& point, DeckLocation location) {
  for (int component = 0; component < 3; ++component) {
    const Field field = component < 2 ? Field::displacement : Field::temperature;
    const auto dof = [&](Index of) { return component < 2 ? 3 * of + component : of; };
    Equation equation{{{dof(node), 1}}, location};
    for (std::size_t k = 0; k < point.nodes.size(); ++k) {
      equation.terms.push_back({dof(point.nodes[k]), -point.weights[k]});
    }
    model.equations[static_cast<int>(field)].push_back(std::move(equation));
  }
}

}  // namespace

void add_plane_tie(Model& model, const Card& card, const DeckLine& line) {
  std::set<Index> dependent;
  if (const auto sides = model.deck.surface(line.fields[0], card.keyword())) {
    for (const FacetIndex side : *sides) {
      for (const Index node : side_nodes(*model.written, side)) dependent.insert(node);
    }
  } else {
    for (const Index node : card.nodes(line.fields[0], line.location)) dependent.insert(node);
  }
  std::vector<std::vector<Index>> masters;
  const auto sides = model.deck.surface(line.fields[1], card.keyword());
  for (const FacetIndex side : *sides) masters.push_back(side_nodes(*model.written, side));
  const double tolerance = card.real("positiontolerance", 0);
  bool ties_some = false;
  for (const Index node : dependent) {
    const Triple x = model.position(node);
    std::optional<NearestPoint> best;
    for (const std::vector<Index>& nodes : masters) {
      const double length = norm(model.position(nodes[1]) - model.position(nodes[0]));
      const double reach = tolerance > 0 ? tolerance : 0.1 * length;
      if (norm(x - model.position(nodes[0])) > 2 * length + reach) continue;
      NearestPoint point = nearest_point(model, nodes, x);
      if (point.distance <= reach && (!best || point.distance < best->distance))
        best = std::move(point);
    }
    if (best) follow(model, node, *best, line.location);
    ties_some = ties_some || best;
  }
  if (!ties_some)
    card.fail(line.location, "the surfaces are too far apart to be tied; raise POSITION TOLERANCE");
}

}  // namespace deck
