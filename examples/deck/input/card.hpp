#pragma once

// A keyword with its data lines, and the readers that turn such cards into a model.

#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/error.hpp"
#include "command/text.hpp"
#include "deck/model.hpp"

namespace deck {

using cementite::DeckLine;
using cementite::DeckLocation;
using cementite::FacetIndex;
using command::text;

/// In lower case and without blanks, as the format compares words.
std::string folded(std::string_view word);
std::string upper_case(std::string_view word);

/// A user's word for a message: in quotes, shortened, and with only printable characters.
std::string shown(std::string_view word);

class Card {
 public:
  Card(Model& model, const cementite::DeckKeyword& keyword) : model_(&model), keyword_(&keyword) {}

  [[nodiscard]] const cementite::DeckKeyword& keyword() const { return *keyword_; }
  [[nodiscard]] const std::string& name() const { return keyword_->name; }
  [[nodiscard]] const std::vector<DeckLine>& lines() const { return keyword_->lines; }
  [[nodiscard]] DeckLocation location() const { return keyword_->location; }

  /// The first data line, which must exist.
  [[nodiscard]] const DeckLine& line() const;

  [[nodiscard]] bool has(const std::string& parameter) const {
    return keyword_->parameters.contains(parameter);
  }
  /// A parameter's value as written, which must exist; and folded, or else empty.
  [[nodiscard]] const std::string& value(const std::string& parameter) const;
  [[nodiscard]] std::string word(const std::string& parameter) const;
  [[nodiscard]] double real(const std::string& parameter, double otherwise) const;
  [[nodiscard]] int count(const std::string& parameter, int otherwise) const;

  /// A field of a line. An empty or missing number is `otherwise`.
  [[nodiscard]] double real(const DeckLine& line, std::size_t field, double otherwise = 0) const;
  [[nodiscard]] int count(const DeckLine& line, std::size_t field) const;
  [[nodiscard]] Triple triple(const DeckLine& line, std::size_t first) const;
  [[nodiscard]] static bool gives(const DeckLine& line, std::size_t field) {
    return field < line.fields.size() && !line.fields[field].empty();
  }

  /// Refuses a line with more fields, whose meaning would be lost.
  void limit(const DeckLine& line, std::size_t n_fields) const;

  /// All numbers of all lines.
  [[nodiscard]] std::vector<double> reals() const;

  [[nodiscard]] std::vector<Index> nodes(const std::string& name, DeckLocation at) const {
    return model_->deck.nodes(name, *keyword_, at);
  }
  [[nodiscard]] Index node(const std::string& name, DeckLocation at) const;
  [[nodiscard]] std::vector<Index> cells(const std::string& name, DeckLocation at) const {
    return model_->deck.elements(name, *keyword_, at);
  }

  /// The facets of the model's cells that are a surface, or one side of some elements.
  [[nodiscard]] std::optional<std::vector<FacetIndex>> surface(const std::string& name) const;
  [[nodiscard]] std::vector<FacetIndex> sides(const std::string& elements, int side,
                                              DeckLocation at) const;

  /// The axes that the first line defines by two points.
  [[nodiscard]] Frame frame(bool cylindrical) const;

  [[noreturn]] void fail(const std::string& message) const { fail(location(), message); }
  [[noreturn]] void fail(DeckLocation at, const std::string& message) const {
    model_->deck.fail(at, message);
  }

 private:
  [[nodiscard]] int checked_count(std::string_view word, DeckLocation at) const;
  [[nodiscard]] FacetIndex expanded(FacetIndex side) const;

  Model* model_;
  const cementite::DeckKeyword* keyword_;
};

using Cards = std::vector<Card>;

/// What an element type's name says.
struct ElementType {
  enum Space { solid, plane_stress, plane_strain, axisymmetric };

  Space space = solid;
  Formulation formulation = Formulation::plain;
  bool conducts_only = false;
};

/// Nothing for a type that is not supported.
std::optional<ElementType> find_element_type(std::string_view name);

/// The model's dof for one of the deck's dofs 1 to 6 at a node, if the node has that dof.
std::optional<Index> find_dof(const Model& model, Index node, int number);

inline bool is_temperature_dof(int number) { return number == 0 || number == 11; }

/// Adds the equations for a line of *Tie whose second surface is of plane elements.
void add_plane_tie(Model& model, const Card& card, const DeckLine& line);

// The stages of reading, in their order.

/// Throws one InputError that lists all that is unsupported. Notes what is skipped.
void check_keywords(Model& model, const Cards& cards);

/// Returns the thickness of each section.
std::vector<double> read_sections(Model& model, const Cards& cards);
void make_cells(Model& model, const std::vector<double>& thicknesses);
void read_constraints(Model& model, const Cards& cards);
void read_initial_state(Model& model, const Cards& cards);
void read_steps(Model& model, const Cards& cards);

}  // namespace deck
