// Reads transforms, equations, rigid bodies, couplings and ties.

#include <algorithm>

#include "cementite/fem/elements/basis.hpp"
#include "deck/input/card.hpp"

namespace deck {
namespace {

using Weights = std::map<Index, double>;  // by node

/// Adds the integral of each shape function over a facet to the weight of its node in the deck.
void add_areas(const Model& model, FacetIndex facet, Weights& weights) {
  const Rule& rule = model.rule(facet.cell);
  const cementite::ReferenceShape shape = reference_shape(rule.kind.shape);
  const cementite::ShapeEntity& face = shape.facets[facet.facet];
  const auto vertex = [&](int v) {
    const int* x = shape.vertices[face.vertices[v]];
    return Triple{1.0 * x[0], 1.0 * x[1], 1.0 * x[2]};
  };
  const bool triangle = face.size == 3;
  const double scale = triangle ? 1 : 0.5;
  const Triple a = scale * (vertex(1) - vertex(0)), b = scale * (vertex(face.size - 1) - vertex(0));
  const Triple origin = triangle ? vertex(0) : vertex(0) + a + b;
  const auto nodes = model.nodes_of(facet.cell);
  const cementite::Basis& basis = cementite::Basis::of(rule.kind);
  for (const auto& [at, weight] :
       rule.on_facets.at(triangle ? cementite::Shape::triangle : cementite::Shape::quadrilateral)) {
    const auto [values, gradients] = basis.evaluate(origin + at[0] * a + at[1] * b);
    Triple along_a{}, along_b{};
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      along_a = along_a + dot(Triple{gradients[n]}, a) * model.position(nodes[n]);
      along_b = along_b + dot(Triple{gradients[n]}, b) * model.position(nodes[n]);
    }
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      if (!basis.nodes()[n].lies_on(face)) continue;
      weights[model.originals[nodes[n]]] += weight * values[n] * norm(cross(along_a, along_b));
    }
  }
}

std::vector<Index> nodes_in(const Weights& weights) {
  std::vector<Index> nodes;
  for (const auto& [node, weight] : weights) nodes.push_back(node);
  return nodes;
}

class ConstraintReader {
 public:
  ConstraintReader(Model& model, const Cards& cards) : model_(model), cards_(cards) {}

  void read_transform(const Card& card) {
    model_.node_transforms.resize(model_.n_deck_nodes());
    for (const Index node : card.nodes(card.value("nset"), card.location())) {
      model_.node_transforms[node] = static_cast<int>(model_.transforms.size());
    }
    model_.transforms.push_back(card.frame(card.word("type") == "c"));
  }

  void read_rigid_body(const Card& card) {
    Weights members;
    for (const char* parameter : {"nset", "pinnset", "tienset"}) {
      if (!card.has(parameter)) continue;
      for (const Index node : card.nodes(card.value(parameter), card.location())) members[node] = 1;
    }
    if (card.has("elset")) {
      for (const Index cell : card.cells(card.value("elset"), card.location())) {
        for (const Index node : model_.nodes_of(cell)) members[model_.originals[node]] = 1;
      }
    }
    const auto given = [&](const std::string& parameter) {
      return card.has(parameter) ? card.node(card.value(parameter), card.location())
                                 : model_.add_node({});
    };
    const Index reference = given("refnode");
    add_rigid_body(card, members, reference, given("rotnode"), {true, true, true});
  }

  void read_coupling(const Card& card, const Card* kind) {
    if (kind == nullptr || (kind->name() != "kinematic" && kind->name() != "distributing")) {
      card.fail("*Coupling needs *Kinematic or *Distributing after it");
    }
    const Index reference = card.node(card.value("refnode"), card.location());
    Weights weights;
    if (const auto facets = card.surface(card.value("surface"))) {
      for (const FacetIndex facet : *facets) add_areas(model_, facet, weights);
    } else {
      for (const Index node : card.nodes(card.value("surface"), card.location())) weights[node] = 1;
    }
    std::array<bool, 3> components = {};
    for (const DeckLine& line : kind->lines()) {
      const int first = kind->count(line, 0),
                last = Card::gives(line, 1) ? kind->count(line, 1) : first;
      if (first < 1 || last < first || last > 6) kind->fail(line.location, "give dofs from 1 to 6");
      for (int dof = first; dof <= std::min(last, 3); ++dof) components[dof - 1] = true;
    }
    if (kind->lines().empty()) components.fill(true);
    const auto known = model_.rotations.find(reference);
    const Index rotation =
        known != model_.rotations.end() ? known->second : add_rotation(reference);
    if (kind->name() == "kinematic")
      return add_rigid_body(card, weights, reference, rotation, components);
    note_rotation(card, weights, reference, rotation);
    distribute(card, weights, reference, rotation);
  }

  void read_distributing_coupling(const Card& card) {
    const auto element = std::ranges::find_if(cards_, [&](const Card& other) {
      return other.name() == "element" && other.word("type") == "dcoup3d" &&
             other.word("elset") == folded(card.value("elset"));
    });
    if (element == cards_.end() || element->lines().size() != 1 ||
        !Card::gives(element->line(), 1)) {
      card.fail("ELSET must be that of an *Element with one element of type DCOUP3D");
    }
    Weights weights;
    for (const DeckLine& line : card.lines()) {
      for (const Index node : card.nodes(line.fields[0], line.location))
        weights[node] += card.real(line, 1);
    }
    distribute(card, weights, element->node(element->line().fields[1], element->line().location),
               std::nullopt);
  }

  void read_equations(const Card& card) {
    for (auto line = card.lines().begin(); line != card.lines().end();) {
      card.limit(*line, 1);
      const DeckLocation location = line->location;
      const std::size_t n_terms = card.count(*line++, 0);
      std::vector<WrittenTerm> terms;
      for (; terms.size() < n_terms && line != card.lines().end(); ++line) {
        for (std::size_t k = 0; k < line->fields.size(); k += 3) {
          terms.push_back({card.nodes(line->fields[k], line->location), card.count(*line, k + 1),
                           card.real(*line, k + 2)});
        }
      }
      if (terms.size() != n_terms || n_terms == 0) {
        card.fail(location, text("the equation does not have its ", n_terms, " terms; mend it"));
      }
      for (std::size_t k = 0; k < terms[0].nodes.size(); ++k)
        add_equation(card, terms, k, location);
    }
  }

  void read_tie(const Card& card) {
    (void)card.line();
    for (const DeckLine& line : card.lines()) {
      if (line.fields.size() != 2) card.fail(line.location, "a tie takes two surfaces; mend it");
      TiedSurfaces tie{.location = line.location};
      if (auto facets = card.surface(line.fields[0])) {
        tie.dependent_facets = std::move(*facets);
      } else {
        tie.dependent_nodes = card.nodes(line.fields[0], line.location);
      }
      auto masters = card.surface(line.fields[1]);
      if (!masters) {
        card.fail(line.location, text("there is no surface of elements ", shown(line.fields[1]),
                                      "; mend the name"));
      }
      if (model_.plane) {
        add_plane_tie(model_, card, line);
        continue;
      }
      tie.master_facets = std::move(*masters);
      if (card.real("positiontolerance", 0) > 0) tie.tolerance = card.real("positiontolerance", 0);
      model_.ties.push_back(std::move(tie));
    }
  }

 private:
  struct WrittenTerm {
    std::vector<Index> nodes;
    int dof;
    double weight;
  };

  /// A term may name a set, whose k-th node then goes with that of the first term.
  void add_equation(const Card& card, const std::vector<WrittenTerm>& terms, std::size_t k,
                    DeckLocation location) {
    const Field field = is_temperature_dof(terms[0].dof) ? Field::temperature : Field::displacement;
    Equation equation{{}, location};
    for (const auto& [nodes, number, weight] : terms) {
      if (nodes.size() != 1 && nodes.size() != terms[0].nodes.size()) {
        card.fail(location, "the sets of the equation differ in size; mend them");
      }
      const Index node = nodes[nodes.size() == 1 ? 0 : k];
      const std::optional<Index> dof = field == Field::displacement ? find_dof(model_, node, number)
                                       : is_temperature_dof(number) ? std::optional(node)
                                                                    : std::nullopt;
      if (!dof) {
        card.fail(location, text("node ", model_.written->node_numbers[node], " has no dof ",
                                 number, " that this equation can hold; mend it"));
      }
      model_.add_terms(field, *dof, weight, equation.terms);
    }
    model_.equations[static_cast<int>(field)].push_back(std::move(equation));
  }

  Index add_rotation(Index reference) {
    const Index node = model_.add_node(model_.position(reference));
    if (model_.is_transformed(reference)) {
      model_.node_transforms.resize(node + 1);
      model_.node_transforms[node] = model_.node_transforms[reference];
    }
    return node;
  }

  void note_rotation(const Card& card, const Weights& members, Index reference, Index rotation) {
    if (members.empty()) card.fail(card.keyword().written + " has no nodes; give it some");
    if (model_.n_cells_around[rotation] > 0 || rotation == reference ||
        members.contains(rotation)) {
      card.fail("the ROT NODE stands for a rotation, so it must be a node of its own");
    }
    double size = 0;
    for (const auto& [node, weight] : members) {
      size = std::max(size, norm(model_.position(node) - model_.position(members.begin()->first)));
    }
    model_.rotations[reference] = rotation;
    model_.lever_arms[rotation] = size > 0 ? size : 1;
  }

  void add_rigid_body(const Card& card, Weights members, Index reference, Index rotation,
                      std::array<bool, 3> components) {
    members.erase(reference);
    members.erase(rotation);
    note_rotation(card, members, reference, rotation);
    model_.rigid_bodies.push_back(
        {nodes_in(members), reference, rotation, components, card.location()});
  }

  /// The reference node follows the rigid motion that fits the nodes best. Its loads then spread as
  /// over a group of bolts.
  void distribute(const Card& card, Weights weights, Index reference,
                  std::optional<Index> rotation) {
    double total = 0;
    for (const auto& [node, weight] : weights) total += weight;
    if (!std::isnormal(total)) card.fail("the weights of the coupling add up to 0; mend them");
    Triple centre{};
    for (auto& [node, weight] : weights)
      centre = centre + (weight /= total) * model_.position(node);
    auto& equations = model_.equations[static_cast<int>(Field::displacement)];
    for (int d = 0; d < 3; ++d) {
      Equation mean{{{3 * reference + d, 1}}, card.location()};
      for (const auto& [node, weight] : weights) mean.terms.push_back({3 * node + d, -weight});
      if (rotation) {
        const Triple lever = cross(model_.position(reference) - centre, unit_axis(d));
        for (int k = 0; k < 3; ++k) mean.terms.push_back({3 * *rotation + k, -lever[k]});
        equations.push_back(mean_rotation(weights, centre, *rotation, d));
        equations.back().location = card.location();
      }
      equations.push_back(std::move(mean));
    }
    const bool has_lever = rotation && norm(model_.position(reference) - centre) >
                                           0.05 * model_.lever_arms.at(*rotation);
    model_.distributions.push_back(
        {nodes_in(weights), reference, rotation, has_lever, card.location()});
  }

  /// Component d of Σ w r × (θ × r - u) = 0.
  [[nodiscard]] Equation mean_rotation(const Weights& weights, const Triple& centre, Index rotation,
                                       int d) const {
    Equation equation{{{3 * rotation, 0}, {3 * rotation + 1, 0}, {3 * rotation + 2, 0}}};
    for (const auto& [node, weight] : weights) {
      const Triple arm = model_.position(node) - centre, swing = cross(unit_axis(d), arm);
      for (int k = 0; k < 3; ++k) {
        equation.terms[k].weight += weight * dot(swing, cross(unit_axis(k), arm));
        equation.terms.push_back({3 * node + k, -weight * swing[k]});
      }
    }
    return equation;
  }

  Model& model_;
  const Cards& cards_;
};

}  // namespace

std::optional<Index> find_dof(const Model& model, Index node, int number) {
  if (number >= 1 && number <= 3) return 3 * node + number - 1;
  const auto rotation = model.rotations.find(node);
  if (number < 4 || number > 6 || rotation == model.rotations.end()) return std::nullopt;
  return 3 * rotation->second + number - 4;
}

void read_constraints(Model& model, const Cards& cards) {
  ConstraintReader reader(model, cards);
  for (const Card& card : cards) {
    if (card.name() == "transform") reader.read_transform(card);
  }
  for (std::size_t k = 0; k < cards.size(); ++k) {
    const std::string& name = cards[k].name();
    if (name == "rigidbody") reader.read_rigid_body(cards[k]);
    if (name == "coupling")
      reader.read_coupling(cards[k], k + 1 < cards.size() ? &cards[k + 1] : nullptr);
    if (name == "distributingcoupling") reader.read_distributing_coupling(cards[k]);
    if (name == "tie") reader.read_tie(cards[k]);
    if ((name == "kinematic" || name == "distributing") &&
        (k == 0 || cards[k - 1].name() != "coupling")) {
      cards[k].fail(cards[k].keyword().written + " needs a *Coupling before it");
    }
  }
  for (const Card& card : cards) {
    if (card.name() == "equation") reader.read_equations(card);
  }
}

}  // namespace deck
