#pragma once

// Evaluates the results that a step asks for, and writes them to all files. The calls are
// collective, and part 0 writes the text files.

#include "deck/equilibrium.hpp"
#include "deck/output/files.hpp"

namespace deck {

/// What there is to write. A field that the step does not solve is null.
struct States {
  const Equilibrium* solid = nullptr;
  const Equilibrium* heat = nullptr;
  const std::vector<double>* temperatures = nullptr;  ///< that load a solid; may be empty
};

class Results {
 public:
  /// Throws at once if a file cannot be written, or would replace one of the deck's.
  Results(const Part& part, const std::string& job, bool paraview);

  /// Calls `write` with the .dat file, on part 0.
  void to_dat(const std::function<void(DatFile&)>& write);

  /// Writes the tables and the .frd blocks, and adds the arrays to ParaView's next step.
  void write(const Moment& moment, const States& states);

  /// Ends ParaView's step.
  void end_frame(double time);

  /// Puts the files in their places.
  void commit();

 private:
  void on_first_part(const std::function<void()>& work) const;
  void write_prints(const Moment& moment, const States& states);
  void write_fields(const Moment& moment, const States& states);
  void add_array(const Variable& variable, const Moment& moment, const std::vector<double>& values);

  /// [model's node][component], or nothing if the step has no such result.
  [[nodiscard]] std::vector<double> at_nodes(const Variable& variable, const States& states) const;
  [[nodiscard]] std::vector<double> average(const Variable& variable, const Physics& physics) const;

  const Part& part_;
  const Model& model_;
  std::optional<DatFile> dat_;
  std::optional<FrdFile> frd_;
  std::optional<VtuSeries> series_;
  std::optional<VtuFile> frame_;
};

}  // namespace deck
