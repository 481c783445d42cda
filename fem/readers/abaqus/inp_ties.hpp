#pragma once

// A deck's *Tie, which becomes a tie of the grid.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/readers/abaqus/inp_lines.hpp"

namespace cementite::detail {

class InpModel;
struct FileMesh;

struct InpTie {
  std::string secondary, primary;
  std::optional<double> tolerance;
  InpLocation location;
};

/// Appends the pairs of surfaces of a *Tie. Returns false, and reads nothing, if the keyword is
/// another one, or has a parameter that makes it more than a plain tie.
bool read_tie(InpLines& lines, const InpKeyword& keyword, std::vector<InpTie>& ties);

/// Copies the ties' surfaces, which `file` must have already, to the sets that record a grid's
/// ties.
void add_tie_sets(const std::vector<InpTie>& ties, const InpModel& model, const InpLines& lines,
                  FileMesh& file);

}  // namespace cementite::detail
