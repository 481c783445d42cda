// Makes the solid cells. As in CalculiX, a plane element is expanded into one layer of them, or
// into a sector of 2 degrees, and equations make the new nodes follow the plane one.

#include <algorithm>
#include <numbers>
#include <numeric>

#include "deck/input/card.hpp"

namespace deck {
namespace {

using cementite::CellGeometry;
using cementite::CellKind;
using cementite::Shape;

constexpr double n_sectors = 180;

class Expansion {
 public:
  explicit Expansion(Model& model) : model_(model), made_(model.n_nodes()) {}

  void add_cell(Index element, ElementType::Space space, double thickness) {
    const Index* nodes = &model_.written->nodes[model_.written->first_nodes[element]];
    const CellKind kind = model_.rule(element).kind;
    const cementite::ReferenceShape shape = reference_shape(kind.shape);
    const int n = shape.n_vertices / 2;
    const auto add = [&](int local, int side) {
      model_.cell_nodes.push_back(node_at(nodes[local], {space, thickness, side, 0}));
    };
    for (int v = 0; v < 2 * n; ++v) add(v % n, v < n ? -1 : 1);
    for (int e = 0; e < shape.n_edges && kind.geometry != CellGeometry::linear; ++e) {
      const int a = shape.edges[e].vertices[0], b = shape.edges[e].vertices[1];
      if (a % n == b % n) {
        add(a % n, 0);
      } else {
        add(n + ((a + 1) % n == b % n ? a : b) % n, a < n ? -1 : 1);
      }
    }
  }

 private:
  struct Made {
    ElementType::Space space;
    double thickness;
    int side;  // -1 behind the plane, 0 in it, and 1 in front
    Index node;
  };

  [[nodiscard]] std::optional<Index> find(Index original, const Made& wanted) const {
    for (const Made& one : made_[original]) {
      if (one.space == wanted.space && one.thickness == wanted.thickness &&
          one.side == wanted.side) {
        return one.node;
      }
    }
    return std::nullopt;
  }

  Index node_at(Index original, Made made) {
    if (const auto found = find(original, made)) return *found;
    const Triple x = model_.position(original);
    const bool revolved = made.space == ElementType::axisymmetric;
    const double angle = revolved ? made.side * std::numbers::pi / n_sectors : 0;
    const double z = revolved ? x[0] * std::sin(angle) : made.side * made.thickness / 2;
    const Index node = model_.add_node({x[0] * std::cos(angle), x[1], z}, original);
    auto& [motion, heat] = model_.equations;
    if (made_[original].empty()) motion.push_back({{{3 * original + 2, 1}}});
    motion.push_back({{{3 * node, 1}, {3 * original, -std::cos(angle)}}});
    motion.push_back({{{3 * node + 1, 1}, {3 * original + 1, -1}}});
    heat.push_back({{{node, 1}, {original, -1}}});
    if (made.space != ElementType::plane_stress || made.side == 0) {
      motion.push_back({{{3 * node + 2, 1}, {3 * original, -std::sin(angle)}}});
    } else if (const auto mirror = find(original, {made.space, made.thickness, -made.side, 0})) {
      motion.push_back({{{3 * node + 2, 1}, {3 * *mirror + 2, 1}}});
    }
    made.node = node;
    made_[original].push_back(made);
    return node;
  }

  Model& model_;
  std::vector<std::vector<Made>> made_;  // [plane node]
};

[[noreturn]] void refuse_element(Model& model, Index element, const std::string& why) {
  throw cementite::InputError(model.deck.describe_element(element) + why);
}

int rule_number(Model& model, CellKind kind, Formulation formulation) {
  if (model.plane) {
    const Shape solid = kind.shape == Shape::triangle ? Shape::wedge : Shape::hexahedron;
    const bool linear = kind.geometry == CellGeometry::linear;
    kind = CellKind(solid, linear ? CellGeometry::linear : CellGeometry::serendipity);
  }
  if (kind.shape != Shape::hexahedron) formulation = Formulation::plain;
  const auto found = std::ranges::find_if(model.rules, [&](const Rule& rule) {
    return rule.kind == kind && rule.formulation == formulation;
  });
  const auto number = static_cast<int>(found - model.rules.begin());
  if (found == model.rules.end()) model.rules.emplace_back(kind, formulation);
  return number;
}

void choose_rules(Model& model, const std::vector<ElementType>& types) {
  const cementite::DeckMesh& written = *model.written;
  const auto is_linear = [&](Index k) { return written.kinds[k].geometry == CellGeometry::linear; };
  for (Index k = 0; k < std::ssize(written.types); ++k) {
    const ElementType& type = types[written.types[k]];
    if ((type.space != ElementType::solid) != model.plane || is_linear(k) != is_linear(0)) {
      refuse_element(model, k,
                     text(" differs in its dimension or its order from ",
                          model.deck.describe_element(0), "; such a mix is not supported"));
    }
    if (written.kinds[k].shape == Shape::pyramid) {
      refuse_element(model, k, " has collapsed to a pyramid, which is not supported");
    }
    model.cell_rules.push_back(rule_number(model, written.kinds[k], type.formulation));
  }
}

/// Refuses a plane element that lies outside the plane z = 0 or, if revolved, at x < 0.
void check_plane(Model& model, Index element, bool revolved) {
  const cementite::DeckMesh& written = *model.written;
  const Index* nodes = &written.nodes[written.first_nodes[element]];
  const double slack = 1e-4 * norm(model.position(nodes[1]) - model.position(nodes[0]));
  for (int n = 0; n < n_nodes(written.kinds[element]); ++n) {
    const Triple x = model.position(nodes[n]);
    if (std::abs(x[2]) > slack) refuse_element(model, element, " must lie in the plane z = 0");
    if (revolved && x[0] < -slack) refuse_element(model, element, " must lie at x >= 0");
    if (revolved && x[0] <= slack) {
      model.coordinates[3 * nodes[n]] = std::max(x[0], 0.0);
    }
  }
}

void expand(Model& model, const std::vector<ElementType>& types,
            const std::vector<double>& thicknesses) {
  if (std::ranges::count(types, ElementType::axisymmetric, &ElementType::space) > 0) {
    model.sectors = n_sectors;
  }
  Expansion expansion(model);
  model.first_nodes = {0};
  for (Index k = 0; k < model.n_cells(); ++k) {
    const ElementType::Space space = types[model.written->types[k]].space;
    const bool revolved = space == ElementType::axisymmetric;
    check_plane(model, k, revolved);
    expansion.add_cell(k, space,
                       revolved ? 0 : thicknesses[model.cell_sections[k]] / model.sectors);
    model.first_nodes.push_back(static_cast<Index>(model.cell_nodes.size()));
  }
}

}  // namespace

void make_cells(Model& model, const std::vector<double>& thicknesses) {
  const cementite::DeckMesh& written = *model.written;
  std::vector<ElementType> types;
  types.reserve(written.type_names.size());
  for (const std::string& name : written.type_names) types.push_back(*find_element_type(name));
  model.plane = types[0].space != ElementType::solid;
  model.coordinates = written.coordinates;
  model.n_cells_around.resize(model.n_nodes());
  model.originals.resize(model.n_nodes());
  std::iota(model.originals.begin(), model.originals.end(), 0);
  choose_rules(model, types);
  if (model.plane) {
    expand(model, types, thicknesses);
  } else {
    model.first_nodes = written.first_nodes;
    model.cell_nodes = written.nodes;
  }
  for (const Index node : model.cell_nodes) ++model.n_cells_around[node];
}

}  // namespace deck
