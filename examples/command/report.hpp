#pragma once

// What a run found, for people and for programs. This header needs no Kokkos.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cementite/parallel/transport.hpp"

namespace command {

struct Figure {
  std::string key;    ///< in JSON
  std::string label;  ///< in the summary
  double value = 0;
  std::vector<double> list = {};   ///< if it has entries, in place of the value
  std::vector<double> place = {};  ///< if it has entries, the point at which the value occurs
  bool is_count = false;           ///< whether JSON has the value as an integer
};

/// A number or a vector for each of some sets, such as the force of each support.
struct SetTotals {
  std::string key;    ///< in JSON
  std::string label;  ///< in the summary
  std::vector<std::pair<std::string, std::vector<double>>> rows = {};

  /// Adds to the set's row, so a set that several options name has one.
  void add(const std::string& set, const std::vector<double>& values) {
    auto row = std::ranges::find_if(rows, [&](const auto& one) { return one.first == set; });
    if (row == rows.end()) row = rows.emplace(row, set, std::vector<double>(values.size()));
    for (std::size_t k = 0; k < values.size(); ++k) row->second[k] += values[k];
  }
};

struct Report {
  std::string device;
  int ranks = 1;
  std::string binding;
  std::vector<cementite::PairReport> transports;
  std::string elements;            ///< such as "hexahedron, order 1"
  std::vector<std::string> notes;  ///< how the model was mended, or taken
  std::int64_t cells = 0;
  std::int64_t ndofs = 0;
  std::int64_t nnz = 0;
  std::string solver;           ///< the method, in words; empty if nothing was solved
  std::string reason;           ///< why that one, if it was chosen automatically
  std::int64_t iterations = 0;  ///< of all solves
  double residual = 0;          ///< the largest
  std::string subject;          ///< of the figures, such as "temperature"
  std::vector<Figure> figures;
  std::optional<SetTotals> totals;
  std::optional<double> estimated_error;
  std::optional<int> adaptations;                       ///< if the mesh was to be adapted
  std::string output;                                   ///< empty if no file was written
  std::string picture;                                  ///< likewise
  std::string checkpoint;                               ///< likewise
  std::vector<std::pair<std::string, double>> seconds;  ///< by phase, in order
  double solver_setup_seconds = 0;                      ///< a part of the phase "solve"
};

std::string to_summary(const Report& report);
std::string to_json(const Report& report);

}  // namespace command
