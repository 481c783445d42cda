#pragma once

// Reads boundary conditions and loads, and carries them from step to step.

#include <set>
#include <tuple>
#include <unordered_map>

#include "deck/input/card.hpp"

namespace deck {

class ConditionReader {
 public:
  /// Reads the amplitudes. `step` is the one that is being read, and holds what comes before the
  /// first.
  ConditionReader(Model& model, const Cards& cards, Step& step);

  /// Returns false if the card is no condition.
  bool read(const Card& card);

  /// Makes the values at the end of the step those at the start of the next.
  void carry_over();

  /// Lets the next card of each kind replace the earlier conditions.
  void begin_step() { begun_.clear(); }

  /// Removes the concentrated loads and the temperatures, as a perturbation step of CalculiX does.
  void drop_nodal_loads();

  /// Removes the mechanical loads of earlier steps, as a buckling step does.
  void drop_earlier_loads();

 private:
  void read_amplitude(const Card& card);
  [[nodiscard]] Condition timing(const Card& card, const std::string& prefix = "") const;
  void remove(Load load);
  void renew(const Card& card, std::initializer_list<Load> loads);
  void put(const Card& card, Load load, GlobalIndex target, const Condition& given);
  void read_boundary(const Card& card);
  void hold(const Card& card, Index node, int number, const Condition& given);
  void read_point_loads(const Card& card);
  void read_temperatures(const Card& card);
  void read_distributed(const Card& card, Load on_facets);
  void read_body_force(const Card& card, const DeckLine& line, Condition given);
  void read_exchange(const Card& card, Load coefficient, Load temperature,
                     const std::string& prefix);

  Model& model_;
  Step& step_;
  std::map<std::string, int> amplitudes_;
  std::array<std::unordered_map<GlobalIndex, std::size_t>, n_loads> positions_;  // by target
  std::set<Load> begun_;  // the kinds of which this step has had a card
  std::map<std::tuple<std::string, std::string, std::vector<double>>, int> body_loads_;
  std::vector<bool> in_use_;  // [node]: whether a load on it can reach the body
};

}  // namespace deck
