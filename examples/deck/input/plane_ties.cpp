// Ties between plane elements. The faces of their expansions are bound by equations already, which
// leaves the library's tie no dofs, so these ties are equations between the nodes of the plane.

#include <algorithm>
#include <set>

#include "deck/input/card.hpp"

namespace deck {
namespace {

/// A side of a plane element, as a curve over -1 <= s <= 1.
class Side {
 public:
  Side(const Model& model, FacetIndex side) {
    const cementite::DeckMesh& mesh = *model.written;
    const Index* all = &mesh.nodes[mesh.first_nodes[side.cell]];
    const int n = reference_shape(mesh.kinds[side.cell].shape).n_vertices;
    nodes = {all[side.facet], all[(side.facet + 1) % n]};
    if (n_nodes(mesh.kinds[side.cell]) > n) nodes.push_back(all[n + side.facet]);
    const Triple a = model.position(nodes[0]), b = model.position(nodes[1]);
    middle_ = nodes.size() == 3 ? model.position(nodes[2]) : 0.5 * (a + b);
    along_ = 0.5 * (b - a);
    bulge_ = 0.5 * (a + b) - middle_;
    revolved = find_element_type(mesh.type_names[mesh.types[side.cell]])->space ==
               ElementType::axisymmetric;
  }

  [[nodiscard]] Triple at(double s) const { return middle_ + s * along_ + s * s * bulge_; }
  [[nodiscard]] Triple tangent(double s) const { return along_ + 2 * s * bulge_; }
  [[nodiscard]] double length() const { return 2 * norm(along_); }

  [[nodiscard]] Triple functions(double s) const {
    const double square = nodes.size() == 3 ? s * s : 1;
    return {(square - s) / 2, (square + s) / 2, 1 - square};
  }

  [[nodiscard]] double nearest(const Triple& x) const {
    double s = 0;
    for (int iteration = 0; iteration < 8; ++iteration) {
      s = std::clamp(s + dot(x - at(s), tangent(s)) / dot(tangent(s), tangent(s)), -1.0, 1.0);
    }
    return s;
  }

  std::vector<Index> nodes;  ///< the two ends, and then the middle if there is one
  bool revolved;

 private:
  Triple middle_ = {}, along_ = {}, bulge_ = {};
};

class PlaneTie {
 public:
  PlaneTie(std::vector<Side> masters, double tolerance)
      : masters_(std::move(masters)), tolerance_(tolerance) {}

  /// The node follows its nearest point.
  void add_node(Index node, const Triple& x) {
    const auto [master, s] = find(x, near(x, 0));
    if (master == nullptr) return;
    rows[node][node] += 1;
    add_functions(rows[node], *master, s, -1);
  }

  /// The mortar method: the gap is orthogonal to the side's shape functions, which passes the patch
  /// test. A side counts if half of it faces the other surface.
  void add_side(const Side& side) {
    const std::vector<const Side*> facing = near(side.at(0), side.length());
    std::set<double> cuts{-1, 1};
    for (const Side* master : facing)
      cuts.insert({side.nearest(master->at(-1)), side.nearest(master->at(1))});
    std::vector<Row> own(side.nodes.size());
    double covered = 0;
    const auto rule = quadrature_points(cementite::Shape::line, 4);
    for (auto cut = cuts.begin(); std::next(cut) != cuts.end(); ++cut) {
      const double half = (*std::next(cut) - *cut) / 2;
      for (const auto& [place, weight] : rule) {
        const double s = *cut + half * (1 + place[0]);
        const auto [master, t] = find(side.at(s), facing);
        if (master == nullptr || (std::abs(t) == 1 && half > 1e-6)) continue;
        covered += weight * half / 2;
        const double measure =
            weight * half * norm(side.tangent(s)) * (side.revolved ? side.at(s)[0] : 1);
        for (std::size_t k = 0; k < own.size(); ++k) {
          add_functions(own[k], side, s, measure * side.functions(s)[k]);
          add_functions(own[k], *master, t, -measure * side.functions(s)[k]);
        }
      }
    }
    for (std::size_t k = 0; k < own.size() && covered >= 0.499; ++k) {
      for (const auto& [node, weight] : own[k]) rows[side.nodes[k]][node] += weight;
    }
  }

  using Row = std::map<Index, double>;  ///< weights by node
  std::map<Index, Row> rows;            ///< by dependent node

 private:
  static void add_functions(Row& row, const Side& side, double s, double factor) {
    for (std::size_t k = 0; k < side.nodes.size(); ++k)
      row[side.nodes[k]] += factor * side.functions(s)[k];
  }

  [[nodiscard]] std::vector<const Side*> near(const Triple& x, double radius) const {
    std::vector<const Side*> found;
    for (const Side& master : masters_) {
      if (norm(x - master.at(0)) <= radius + master.length() + tolerance_) found.push_back(&master);
    }
    return found;
  }

  /// The nearest point within the tolerance, or null.
  [[nodiscard]] std::pair<const Side*, double> find(const Triple& x,
                                                    const std::vector<const Side*>& sides) const {
    std::pair<const Side*, double> best{nullptr, 0};
    for (const Side* side : sides) {
      const double s = side->nearest(x), distance = norm(x - side->at(s));
      if (distance > (tolerance_ > 0 ? tolerance_ : 0.1 * side->length())) continue;
      if (best.first == nullptr || distance < norm(x - best.first->at(best.second)))
        best = {side, s};
    }
    return best;
  }

  std::vector<Side> masters_;
  double tolerance_;  // or 0 for a tenth of each side's length
};

void add_tie_equations(Model& model, Index node, const PlaneTie::Row& row, DeckLocation location) {
  for (int component = 0; component < 3; ++component) {
    const Field field = component < 2 ? Field::displacement : Field::temperature;
    const auto dof = [&](Index of) { return component < 2 ? 3 * of + component : of; };
    Equation equation{{{dof(node), 1}}, location};
    for (const auto& [other, weight] : row) {
      if (other != node) equation.terms.push_back({dof(other), weight / row.at(node)});
    }
    model.equations[static_cast<int>(field)].push_back(std::move(equation));
  }
}

}  // namespace

void add_plane_tie(Model& model, const Card& card, const DeckLine& line) {
  std::vector<Side> masters;
  const auto master_sides = model.deck.surface(line.fields[1], card.keyword());
  for (const FacetIndex side : *master_sides) masters.emplace_back(model, side);
  std::set<Index> shared;
  for (const Side& side : masters) shared.insert(side.nodes.begin(), side.nodes.end());
  PlaneTie tie(std::move(masters), std::max(card.real("positiontolerance", 0), 0.0));
  if (const auto sides = model.deck.surface(line.fields[0], card.keyword())) {
    for (const FacetIndex side : *sides) tie.add_side({model, side});
  } else {
    for (const Index node : card.nodes(line.fields[0], line.location))
      tie.add_node(node, model.position(node));
  }
  std::erase_if(tie.rows, [&](const auto& row) { return shared.contains(row.first); });
  if (tie.rows.empty())
    card.fail(line.location, "the surfaces are too far apart to be tied; raise POSITION TOLERANCE");
  for (const auto& [node, row] : tie.rows) add_tie_equations(model, node, row, line.location);
}

}  // namespace deck
