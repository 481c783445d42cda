#pragma once

// A step of the job, with all the conditions and requests that hold in it. This header needs no
// Kokkos.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/readers/deck.hpp"
#include "deck/output/variables.hpp"
#include "deck/section.hpp"

namespace deck {

/// A piecewise linear function of time, which is constant beyond its ends.
struct Amplitude {
  std::vector<double> times;
  std::vector<double> values;
  bool total_time = false;

  [[nodiscard]] double at(double time) const;
};

/// The kinds of condition, each with what its Condition::target is.
enum class Load {
  displacement,       ///< a dof
  force,              ///< a dof
  pressure,           ///< facets_per_cell * cell + facet
  body_force,         ///< an index into Model::body_loads
  temperature,        ///< a node, as a load on a solid
  fixed_temperature,  ///< a node
  point_flux,         ///< a node
  body_flux,          ///< a cell
  flux,               ///< a facet, as are the rest
  film,
  sink,
  emissivity,
  ambient,
};
inline constexpr int n_loads = static_cast<int>(Load::ambient) + 1;
inline constexpr int facets_per_cell = 6;

struct Condition {
  GlobalIndex target = 0;
  double start = 0;  ///< at the end of the step before
  double value = 0;
  int amplitude = -1;
  double delay = 0;
  bool fresh = false;   ///< given in this step, and not carried over
  bool frozen = false;  ///< a boundary that stays where the step finds it
  cementite::DeckLocation location = {};
};

/// A table of the .dat file.
struct Print {
  const Variable* variable = nullptr;
  std::string set;
  /// Nodes or cells. -1 - n stands for a node number n that a range names but the deck does not
  /// define, which CalculiX lists with zeros.
  std::shared_ptr<const std::vector<GlobalIndex>> members;
  bool global = false;
  bool entries = true;
  bool totals = false;
};

enum class Procedure { none, statics, frequency, buckle, heat, heat_frequency, coupled };

struct Step {
  Procedure procedure = Procedure::none;
  cementite::DeckLocation location = {};
  bool nlgeom = false;
  bool perturbation = false;
  bool transient = false;
  bool ramps = true;  ///< whether conditions with no amplitude change linearly, or at once

  bool incremental = false;  ///< whether it is taken in increments
  bool direct = false;       ///< whether they are all equal
  int most_increments = 100;
  double start_time = 0;  ///< in total time
  double period = 1;
  double first_increment = 1;
  double least_increment = 1e-6;
  double largest_increment = 1e30;
  double largest_warming = 1e30;  ///< in one increment

  int n_modes = 0;
  double lowest_frequency = 0;
  double highest_frequency = 1e300;

  std::array<std::vector<Condition>, n_loads> conditions = {};

  std::vector<Print> prints = {};
  std::vector<const Variable*> filed = {};
  int output_every = 1;
  std::vector<double> output_times = {};  ///< in step time; if given, they replace `output_every`

  [[nodiscard]] const std::vector<Condition>& operator[](Load load) const {
    return conditions[static_cast<int>(load)];
  }
  [[nodiscard]] std::vector<Condition>& operator[](Load load) {
    return conditions[static_cast<int>(load)];
  }

  [[nodiscard]] bool solves(Field field) const {
    const bool thermal = procedure == Procedure::heat || procedure == Procedure::heat_frequency;
    return procedure == Procedure::coupled || thermal == (field == Field::temperature);
  }

  /// Whether the step leaves the body's state as it was.
  [[nodiscard]] bool is_aside() const { return perturbation || n_modes > 0; }
};

}  // namespace deck
