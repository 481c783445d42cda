#pragma once

// All that a deck asks for, with its names resolved. Every part holds the whole model on the host.
// This header needs no Kokkos.

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/readers/deck.hpp"
#include "deck/rules.hpp"
#include "deck/section.hpp"
#include "deck/step.hpp"
#include "deck/triple.hpp"

namespace deck {

/// A dof of the model is `node * n_components(field) + component`.
struct Term {
  Index dof = 0;
  double weight = 0;
};

/// The terms add up to 0. The first is the one that the deck means to be dependent.
struct Equation {
  std::vector<Term> terms;
  cementite::DeckLocation location = {};
};

/// Nodes that follow the translation of one node, and turn by the displacement of another.
struct RigidBody {
  std::vector<Index> nodes;
  Index reference = 0;
  Index rotation = 0;
  std::array<bool, 3> components = {true, true, true};
  cementite::DeckLocation location = {};
};

/// Nodes whose weighted mean motion a node follows. The equations are in Model::equations.
struct Distribution {
  std::vector<Index> nodes;
  Index reference = 0;
  std::optional<Index> rotation;
  bool has_lever = false;  ///< whether the reference node lies off the centre, and turns about it
  cementite::DeckLocation location = {};
};

struct TiedSurfaces {
  std::vector<cementite::FacetIndex> dependent_facets = {};
  std::vector<Index> dependent_nodes = {};  ///< if there are no such facets
  std::vector<cementite::FacetIndex> master_facets = {};
  std::optional<double> tolerance = {};
  cementite::DeckLocation location;
};

/// An acceleration `constant + spin x`, for a magnitude of 1.
struct BodyLoad {
  std::vector<Index> cells;
  Triple constant = {};
  std::array<Triple, 3> spin = {};
};

/// The stress, or the strain that causes none, at one integration point before the first step.
struct InitialTensor {
  Index cell = 0;
  int point = 0;
  bool is_strain = false;
  std::array<double, 6> values = {};
};

/// The deck's nodes come first. After them come nodes that stand for rotations, and the nodes of
/// the solid cells into which plane elements are expanded. Cell k is the deck's element k.
struct Model {
  explicit Model(cementite::Deck&& read) : deck(std::move(read)) {}

  cementite::Deck deck;
  const cementite::DeckMesh* written = nullptr;  ///< the deck's own mesh
  std::vector<std::string> notes;

  std::vector<double> coordinates;  ///< [node][3]
  std::vector<Index> first_nodes;   ///< [cell + 1]
  std::vector<Index> cell_nodes;
  std::vector<Index> n_cells_around;  ///< [node]
  std::vector<Index> originals;       ///< [node]: the plane node that it expands, or itself
  bool plane = false;
  double sectors = 1;  ///< a body of revolution is modelled by one of this many sectors

  std::vector<Rule> rules;
  std::vector<int> cell_rules;
  std::vector<Section> sections;
  std::vector<std::string> orientation_names;  ///< [section]
  std::vector<std::string> material_names;
  std::vector<int> section_materials;
  std::vector<int> cell_sections;
  std::vector<double> numbers;  ///< of all tables

  std::vector<Frame> transforms = {Frame{}};
  std::vector<int> node_transforms;                ///< [deck's node]
  std::array<std::vector<Equation>, 2> equations;  ///< [Field]
  std::vector<RigidBody> rigid_bodies;
  std::vector<Distribution> distributions;
  std::map<Index, Index> rotations;    ///< from a reference node to the node of its dofs 4 to 6
  std::map<Index, double> lever_arms;  ///< by rotation node: the size of what it turns
  std::vector<TiedSurfaces> ties;

  std::vector<double> initial_temperatures;  ///< [node], with NaN for none; or empty
  std::vector<InitialTensor> initial_tensors;
  std::optional<double> absolute_zero;
  std::optional<double> stefan_boltzmann;

  std::vector<Amplitude> amplitudes;
  std::vector<BodyLoad> body_loads;
  std::vector<Step> steps;

  [[nodiscard]] Index n_nodes() const { return static_cast<Index>(coordinates.size() / 3); }
  [[nodiscard]] Index n_deck_nodes() const { return std::ssize(written->node_numbers); }
  [[nodiscard]] Index n_cells() const { return std::ssize(cell_rules); }
  [[nodiscard]] const Rule& rule(Index cell) const { return rules[cell_rules[cell]]; }
  [[nodiscard]] Triple position(Index node) const { return triple_at(coordinates, node); }
  [[nodiscard]] std::span<const Index> nodes_of(Index cell) const {
    return {cell_nodes.data() + first_nodes[cell], cell_nodes.data() + first_nodes[cell + 1]};
  }

  /// The axes in which the deck gives a node's conditions, as rows.
  [[nodiscard]] std::array<Triple, 3> axes(Index node) const;
  [[nodiscard]] bool is_transformed(Index node) const {
    return node < std::ssize(node_transforms) && node_transforms[node] != 0;
  }

  /// Appends the global components of a dof that the deck gives in its node's axes.
  void add_terms(Field field, Index dof, double weight, std::vector<Term>& terms) const;

  /// A condition's value at a time within its step. `start` is the value at the time 0.
  [[nodiscard]] double value(const Step& step, const Condition& condition, double time,
                             double start) const;
  [[nodiscard]] double value(const Step& step, const Condition& condition, double time) const {
    return value(step, condition, time, condition.start);
  }

  [[nodiscard]] bool is_plastic() const;
  [[nodiscard]] bool is_hyperelastic() const;

  /// The cells, for a grid.
  [[nodiscard]] cementite::MeshData mesh() const;

  /// Adds a node that belongs to no cell yet.
  Index add_node(const Triple& x, std::optional<Index> original = std::nullopt);
};

/// Throws an InputError for a deck that is faulty, or that has anything unsupported.
Model read_model(const std::filesystem::path& path);

}  // namespace deck
