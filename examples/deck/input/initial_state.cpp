// Reads the initial conditions and the physical constants.

#include <limits>

#include "deck/input/card.hpp"

namespace deck {
namespace {

void read_initial_temperatures(Model& model, const Card& card) {
  model.initial_temperatures.resize(model.n_nodes(), std::numeric_limits<double>::quiet_NaN());
  for (const DeckLine& line : card.lines()) {
    card.limit(line, 2);
    const double value = card.real(line, 1);
    for (const Index node : card.nodes(line.fields[0], line.location)) {
      model.initial_temperatures[node] = value;
    }
  }
}

void read_initial_tensors(Model& model, const Card& card, bool is_strain) {
  for (const DeckLine& line : card.lines()) {
    if (line.fields.size() != 8) {
      card.fail(line.location, "expected an element, an integration point and six components");
    }
    InitialTensor tensor{0, card.count(line, 1) - 1, is_strain};
    for (std::size_t k = 0; k < 6; ++k) tensor.values[k] = card.real(line, 2 + k);
    for (const Index cell : card.cells(line.fields[0], line.location)) {
      const Section& section = model.sections[model.cell_sections[cell]];
      if (tensor.point < 0 || tensor.point >= model.rule(cell).n_points) {
        card.fail(line.location, "the element has no such integration point; mend it");
      }
      if (!is_strain && section.isotropic_hardening.rows > 0) {
        card.fail(line.location, "an initial stress in a plastic material is not supported");
      }
      tensor.cell = cell;
      model.initial_tensors.push_back(tensor);
    }
  }
}

}  // namespace

void read_initial_state(Model& model, const Cards& cards) {
  for (const Card& card : cards) {
    if (card.name() == "physicalconstants") {
      if (card.has("absolutezero")) model.absolute_zero = card.real("absolutezero", 0);
      if (card.has("stefanboltzmann")) model.stefan_boltzmann = card.real("stefanboltzmann", 0);
    } else if (card.name() == "initialconditions") {
      const std::string type = folded(card.value("type"));
      if (type == "temperature") {
        read_initial_temperatures(model, card);
      } else {
        read_initial_tensors(model, card, type == "plasticstrain");
      }
    }
  }
  for (Index node = 0; node < std::ssize(model.initial_temperatures); ++node) {
    model.initial_temperatures[node] = model.initial_temperatures[model.originals[node]];
  }
}

}  // namespace deck
