#pragma once

// The results of benchmark_solve, as text and as JSON. This header needs no Kokkos.

#include <cementite/core/index.hpp>
#include <cementite/fem/solvers/options.hpp>
#include <iosfwd>
#include <string>
#include <vector>

namespace benchmark {

struct SolveRow {
  std::string name = {}, variant = {};
  cementite::GlobalIndex dofs = 0;
  bool ours = true;
  std::vector<cementite::SolveResult> runs = {};  ///< the table shows the one of median time
};

class SolveTable {
 public:
  /// `json` is a file, "-" for stdout, or empty.
  SolveTable(std::string json, std::string machine);

  void add(SolveRow row);
  [[nodiscard]] bool empty() const { return rows_.empty(); }

  /// Writes the JSON, and then throws if one of our solves has failed.
  void finish() const;

 private:
  [[nodiscard]] std::ostream& text() const;

  std::string json_, machine_;
  std::vector<SolveRow> rows_;
};

}  // namespace benchmark
