#include "deck/input/card.hpp"

#include <algorithm>
#include <limits>

namespace deck {

std::string folded(std::string_view word) {
  std::string result;
  for (const char c : word) {
    if (c != ' ' && c != '\t') result += c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  }
  return result;
}

std::string upper_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
  return result;
}

std::string shown(std::string_view word) {
  std::string result(word.substr(0, 80));
  std::ranges::replace_if(
      result, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text("'", result, "'");
}

const DeckLine& Card::line() const {
  if (lines().empty()) fail(keyword_->written + " needs a data line; add it");
  return lines()[0];
}

const std::string& Card::value(const std::string& parameter) const {
  if (word(parameter).empty()) {
    fail(text(keyword_->written, " needs a value for ", upper_case(parameter), "; add it"));
  }
  return keyword_->parameters.at(parameter);
}

std::string Card::word(const std::string& parameter) const {
  return has(parameter) ? folded(keyword_->parameters.at(parameter)) : "";
}

double Card::real(const std::string& parameter, double otherwise) const {
  return has(parameter) ? model_->deck.real(value(parameter), location()) : otherwise;
}

int Card::count(const std::string& parameter, int otherwise) const {
  return has(parameter) ? checked_count(value(parameter), location()) : otherwise;
}

double Card::real(const DeckLine& line, std::size_t field, double otherwise) const {
  return gives(line, field) ? model_->deck.real(line.fields[field], line.location) : otherwise;
}

int Card::count(const DeckLine& line, std::size_t field) const {
  return checked_count(gives(line, field) ? line.fields[field] : "", line.location);
}

int Card::checked_count(std::string_view word, DeckLocation at) const {
  const GlobalIndex number = model_->deck.integer(word, at);
  if (number < 0 || number > std::numeric_limits<int>::max()) {
    fail(at, text("the number ", number, " is out of range; mend it"));
  }
  return static_cast<int>(number);
}

Triple Card::triple(const DeckLine& line, std::size_t first) const {
  return {real(line, first), real(line, first + 1), real(line, first + 2)};
}

void Card::limit(const DeckLine& line, std::size_t n_fields) const {
  if (line.fields.size() <= n_fields) return;
  fail(line.location, text("this line of ", keyword_->written, " has ", line.fields.size(),
                           " fields, but only ", n_fields, " are supported; mend it"));
}

std::vector<double> Card::reals() const {
  std::vector<double> numbers;
  for (const DeckLine& one : lines()) {
    for (std::size_t k = 0; k < one.fields.size(); ++k) numbers.push_back(real(one, k));
  }
  return numbers;
}

Index Card::node(const std::string& name, DeckLocation at) const {
  const std::vector<Index> found = nodes(name, at);
  if (found.size() == 1) return found[0];
  fail(at, text(shown(name), " has ", found.size(), " nodes; give a single node here"));
}

FacetIndex Card::expanded(FacetIndex side) const {
  if (!model_->plane) return side;
  constexpr int of_wedge[] = {1, 3, 2};
  const bool wedge = model_->rule(side.cell).kind.shape == cementite::Shape::wedge;
  return {side.cell, wedge ? of_wedge[side.facet] : side.facet + 1};
}

std::optional<std::vector<FacetIndex>> Card::surface(const std::string& name) const {
  auto facets = model_->deck.surface(name, *keyword_);
  if (facets) {
    for (FacetIndex& facet : *facets) facet = expanded(facet);
  }
  return facets;
}

std::vector<FacetIndex> Card::sides(const std::string& elements, int side, DeckLocation at) const {
  std::vector<FacetIndex> facets;
  for (const Index cell : cells(elements, at)) {
    if (const auto facet = model_->deck.facet(cell, side, at)) {
      facets.push_back(expanded({cell, *facet}));
    }
  }
  return facets;
}

Frame Card::frame(bool cylindrical) const {
  limit(line(), cylindrical ? 6 : 9);
  const Triple origin = triple(line(), cylindrical ? 0 : 6);
  const auto direction = [&](const Triple& along) {
    if (!std::isnormal(norm(along))) fail(line().location, "these points give no axes; mend them");
    return 1 / norm(along) * along;
  };
  const Triple b = direction(triple(line(), 3) - origin);
  Triple x{}, z = b;
  if (cylindrical) {
    const int d = std::abs(z[0]) > 1e-10 ? 1 : std::abs(z[1]) > 1e-10 ? 2 : 0;
    x = direction(z[(d + 2) % 3] * unit_axis(d) - z[d] * unit_axis((d + 2) % 3));
    if (z[(d + 2) % 3] < 0) x = -1 * x;
  } else {
    x = direction(triple(line(), 0) - origin);
    z = direction(norm(cross(x, b)) > 1e-10 ? cross(x, b) : Triple{});
  }
  Frame result{cylindrical ? Frame::cylindrical : Frame::rectangular};
  std::ranges::copy(origin, result.origin);
  std::ranges::copy(x, result.axes[0]);
  std::ranges::copy(cross(z, x), result.axes[1]);
  std::ranges::copy(z, result.axes[2]);
  return result;
}

namespace {

// A distributing coupling is linear, so a force on its lever would add no geometric stiffness.
void check_levers(const Model& model) {
  const auto lever = std::ranges::find_if(model.distributions, &Distribution::has_lever);
  if (lever == model.distributions.end()) return;
  for (const Step& step : model.steps) {
    if (step.procedure != Procedure::buckle && !step.perturbation) continue;
    model.deck.fail(lever->location,
                    "the reference node lies off the centre of this distributing coupling, and a "
                    "buckling or perturbation step would miss the effect of that lever; move the "
                    "node to the centre, or use *Kinematic");
  }
}

}  // namespace

Model read_model(const std::filesystem::path& path) {
  Model model{cementite::Deck(path)};
  Cards cards;
  for (const cementite::DeckKeyword& keyword : model.deck.keywords())
    cards.emplace_back(model, keyword);
  check_keywords(model, cards);
  model.written = &model.deck.mesh();
  make_cells(model, read_sections(model, cards));
  read_constraints(model, cards);
  read_initial_state(model, cards);
  read_steps(model, cards);
  check_levers(model);
  return model;
}

}  // namespace deck
