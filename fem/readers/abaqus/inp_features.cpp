// Tables of the unsupported keywords and element types, with the analyses that each affects.

#include "cementite/fem/readers/abaqus/inp_features.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

/// The analyses affected by a feature that couples all dofs of some nodes, or only displacements.
constexpr unsigned couples_all = Analyses::any | Analyses::heat | Analyses::mechanics;
constexpr unsigned couples_displacements = Analyses::any | Analyses::mechanics;

/// Abaqus's number for the temperature among a node's degrees of freedom. CalculiX also takes 0.
constexpr GlobalIndex temperature_dof = 11;

struct Entry {
  std::string_view name;
  unsigned affects;
};

constexpr Entry keywords[] = {{"tie", couples_all},
                              {"contact-pair", couples_all},
                              {"contact", couples_all},
                              {"embedded-element", couples_all},
                              {"cyclic-symmetry-model", couples_all},
                              {"equation", couples_displacements},
                              {"mpc", couples_displacements},
                              {"rigid-body", couples_displacements},
                              {"coupling", couples_displacements},
                              {"kinematic-coupling", couples_displacements},
                              {"distributing-coupling", couples_displacements},
                              {"shell-to-solid-coupling", couples_displacements},
                              {"fastener", couples_displacements},
                              {"pre-tension-section", Analyses::mechanics},
                              {"foundation", Analyses::mechanics},
                              {"enrichment", Analyses::mechanics},
                              {"nonstructural-mass", Analyses::vibration},
                              {"display-body", Analyses::heat | Analyses::mechanics},
                              {"nodal-thickness", Analyses::heat | Analyses::mechanics},
                              {"rebar", Analyses::heat | Analyses::mechanics},
                              {"rebar-layer", Analyses::heat | Analyses::mechanics}};

/// Matched by the prefix of an element type's name. The first match wins.
constexpr Entry element_families[] = {{"mass", Analyses::vibration},
                                      {"rotaryi", Analyses::vibration},
                                      {"heatcap", Analyses::transient_heat},
                                      {"dashpot", 0},
                                      {"spring", Analyses::mechanics},
                                      {"joint", Analyses::mechanics},
                                      {"conn", Analyses::mechanics},
                                      {"dcoup", Analyses::mechanics},
                                      {"gapunit", couples_all},
                                      {"gap", Analyses::mechanics},
                                      {"", couples_all}};

/// The types of *MPC that leave the temperature free.
constexpr std::string_view mechanical_mpcs[] = {"beam",     "link",      "pin",  "plane",
                                                "straight", "meanrot",   "dist", "slider",
                                                "revolute", "universal", "elbow"};

/// Whether a constraint keyword also constrains the temperature. This consumes its data lines.
bool constrains_temperature(InpLines& lines, const InpKeyword& keyword) {
  const auto isothermal = keyword.parameters.find("isothermal");
  bool found = isothermal != keyword.parameters.end() && lower_case(isothermal->second) != "no";
  lines.follow_input(keyword);
  while (!found && lines.next_data()) {
    const auto& fields = lines.fields();
    const auto dof = [&](std::size_t k) {
      return k < fields.size() ? to_integer(fields[k]).value_or(0) : 0;
    };
    if (keyword.name == "equation") {  // terms of a node, a dof and a coefficient
      for (std::size_t k = 1; k + 1 < fields.size(); k += 3)
        found = found || dof(k) >= temperature_dof || fields[k] == "0";
    } else if (keyword.name == "mpc") {  // a continuation line starts with a node, not a type
      found = !fields[0].empty() && !to_integer(fields[0]) &&
              std::ranges::count(mechanical_mpcs, lower_case(fields[0])) == 0;
    } else if (keyword.name == "kinematiccoupling") {
      found = std::max(dof(1), dof(2)) >= temperature_dof;
    } else if (keyword.name == "kinematic" || keyword.name == "distributing") {
      found = std::max(dof(0), dof(1)) >= temperature_dof;
    }
  }
  return found;
}

}  // namespace

void add_feature(InpLines& lines, const InpKeyword& keyword, std::vector<InpFeature>& features) {
  if ((keyword.name == "kinematic" || keyword.name == "distributing") && !features.empty()) {
    if (constrains_temperature(lines, keyword))
      features.back().affects = couples_all;  // of the *Coupling
    return;
  }
  std::string written = keyword.name;
  std::erase(written, '-');
  for (const auto& [name, affects] : keywords) {
    std::string letters(name);
    std::erase(letters, '-');
    if (letters != written) continue;
    const bool thermal = affects == couples_displacements && constrains_temperature(lines, keyword);
    features.push_back(
        {std::string(name), keyword.written, keyword.location, thermal ? couples_all : affects});
  }
}

InpFeature feature_of_elements(const std::string& type, InpLocation location) {
  const std::string name = lower_case(type);
  const Entry* family = std::ranges::find_if(
      element_families, [&](const Entry& one) { return name.starts_with(one.name); });
  return {printable(name), "elements of type " + printable(type), location,
          Analyses::any | family->affects};
}

void refuse_features(const std::vector<InpFeature>& features, const InpLines& lines,
                     const ReadOptions& options) {
  std::vector<std::string> names;
  std::string list;
  InpLocation first;
  for (const InpFeature& feature : features) {
    if ((feature.affects & Analyses::bit(options.analysis)) == 0 || options.ignores(feature.name) ||
        std::ranges::count(names, feature.name) > 0) {
      continue;
    }
    if (names.empty()) first = feature.location;
    list += names.empty()
                ? feature.what
                : text(", and ", feature.what, " (", lines.describe(feature.location), ")");
    names.push_back(feature.name);
  }
  if (names.empty()) return;
  lines.fail_at(first,
                text("the deck has ", list,
                     "; that is not supported, and would change the answer; to go on without it, ",
                     how_to_ignore(names)));
}

}  // namespace cementite::detail
