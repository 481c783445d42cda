#include "cementite/fem/readers/abaqus/inp_ties.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "cementite/fem/readers/abaqus/inp_model.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {
namespace {

const InpModel::Set* find_tied_set(const InpModel& model, InpSet::Kind kind,
                                   const std::string& name) {
  for (const InpModel::Scope& scope : model.scopes) {
    for (const auto& entry : scope.sets[kind]) {
      if (lower_case(entry.second.name) == lower_case(name)) return &entry.second;
    }
  }
  return nullptr;
}

double mean_diameter(const std::vector<FileSide>& sides, const std::vector<double>& coordinates) {
  const auto point = [&](std::size_t node) {
    return Triple{coordinates[3 * node], coordinates[3 * node + 1], coordinates[3 * node + 2]};
  };
  double mean = 0;
  for (const FileSide& side : sides) {
    double most = 0;
    for (int a = 1; a < 4 && side.key[a] >= 0; ++a) {
      for (int b = 0; b < a; ++b) {
        most = std::max(most, length(difference(point(side.key[a]), point(side.key[b]))));
      }
    }
    mean += most / static_cast<double>(sides.size());
  }
  return mean;
}

}  // namespace

bool read_tie(InpLines& lines, const InpKeyword& keyword, std::vector<InpTie>& ties) {
  if (keyword.name != "tie") return false;
  constexpr std::string_view plain[] = {"name", "positiontolerance", "adjust",
                                        "type", "norotation",        "nothickness"};
  std::optional<double> tolerance;
  for (const auto& [name, value] : keyword.parameters) {
    if (std::ranges::count(plain, name) == 0) return false;
    if (name != "positiontolerance") continue;
    tolerance = to_real(value);
    if (!tolerance || !(*tolerance >= 0) || !std::isfinite(*tolerance)) {
      lines.fail_at(keyword.location, text("the position tolerance is '", printable(value),
                                           "'; give a length, 0 or more"));
    }
    if (*tolerance == 0) tolerance.reset();  // which asks for the default
  }
  const std::size_t before = ties.size();
  while (lines.next_data()) {
    const auto& fields = lines.fields();
    if (fields.size() != 2) lines.fail("a line of *Tie takes the names of two surfaces; mend it");
    ties.push_back({unquoted(fields[0]), unquoted(fields[1]), tolerance, lines.location()});
  }
  if (ties.size() == before) lines.fail_at(keyword.location, "*Tie names no surfaces; add them");
  return true;
}

void add_tie_sets(const std::vector<InpTie>& ties, const InpModel& model, const InpLines& lines,
                  FileMesh& file) {
  const auto sides_of = [&](const std::string& name) {
    const InpModel::Set* set = find_tied_set(model, InpSet::surface, name);
    return set != nullptr ? file.surfaces[set->name] : std::vector<FileSide>();
  };
  int number = 0;
  for (const InpTie& tie : ties) {
    std::vector<FileSide> secondary = sides_of(tie.secondary), primary = sides_of(tie.primary);
    const InpModel::Set* nodes = find_tied_set(model, InpSet::nodes, tie.secondary);
    if (primary.empty() || (secondary.empty() && (nodes == nullptr || nodes->members.empty()))) {
      lines.fail_at(tie.location,
                    text("*Tie names '", printable(primary.empty() ? tie.primary : tie.secondary),
                         "', which is no surface of ", primary.empty() ? "" : "nodes or of ",
                         "the cells' sides; mend it, or ", how_to_ignore({"tie"})));
    }
    const TieNames names =
        tie_names(++number, tie.tolerance.value_or(mean_diameter(primary, file.coordinates) / 20));
    file.model.notes.push_back(text("tied '", printable(tie.secondary), "' to '",
                                    printable(tie.primary), "', as tie ", number));
    file.surfaces[names.primary] = std::move(primary);
    if (secondary.empty()) {
      file.node_sets[names.secondary] = nodes->members;
    } else {
      file.surfaces[names.secondary] = std::move(secondary);
    }
  }
}

}  // namespace cementite::detail
