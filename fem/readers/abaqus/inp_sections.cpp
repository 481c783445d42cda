// Reads constant, isotropic material properties and section thicknesses. An unusable property is
// stored with the reason, since that matters only to an analysis that needs the property.

#include "cementite/fem/readers/abaqus/inp_sections.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using Property = DeckSection::Property;

/// These change a material's static response, but not its small vibrations about the rest state.
constexpr std::string_view inelastic_keywords[] = {"plastic",
                                                   "creep",
                                                   "viscoelastic",
                                                   "deformationplasticity",
                                                   "druckerprager",
                                                   "mohrcoulomb",
                                                   "concrete",
                                                   "concretedamagedplasticity",
                                                   "castironplasticity",
                                                   "capplasticity",
                                                   "clayplasticity",
                                                   "crushablefoam",
                                                   "porousmetalplasticity",
                                                   "superelastic",
                                                   "nocompression",
                                                   "notension"};

std::string parameter(const InpKeyword& keyword, const std::string& name) {
  const auto found = keyword.parameters.find(name);
  return found == keyword.parameters.end() ? "" : found->second;
}

/// The first `count` columns of a property table. A column that differs between rows depends on the
/// temperature, and gives no value.
std::vector<Property> read_constants(InpLines& lines, const InpKeyword& keyword,
                                     std::size_t count) {
  const auto missing = [&](const std::string& why) {
    return std::vector<Property>(
        count, {{}, text(keyword.written, " (", lines.describe(keyword.location), ") ", why)});
  };
  if (const std::string type = lower_case(parameter(keyword, "type"));
      !type.empty() && type != "iso" && type != "isotropic") {
    return missing("is not isotropic");
  }
  if (keyword.parameters.contains("dependencies")) return missing("depends on field variables");
  std::vector<Property> values;
  for (lines.follow_input(keyword); lines.next_data();) {
    const bool first = values.empty();
    for (std::size_t k = 0; k < count; ++k) {
      const std::string_view field = k < lines.fields().size() ? lines.fields()[k] : "";
      const auto value = field.empty() ? 0.0 : to_real(field);
      if (!value || !std::isfinite(*value))
        return missing(text("has ", in_quotes(field), " for a number"));
      if (first) values.push_back({value});
      if (values[k].value != value) values[k] = missing("depends on the temperature")[0];
    }
  }
  return values.empty() ? missing("has no value") : values;
}

}  // namespace

std::optional<InpSection> read_section(InpLines& lines, const InpKeyword& keyword) {
  const std::string& name = keyword.name;
  const bool plain = name == "solidsection" || name == "shellsection" || name == "membranesection";
  if (!plain && name != "beamsection" && name != "beamgeneralsection" &&
      name != "shellgeneralsection")
    return std::nullopt;
  InpSection section{parameter(keyword, "elset"), keyword.location, parameter(keyword, "material")};
  const auto unsupported = [&](const std::string& what) {
    section.unsupported = {"section", keyword.written + what, keyword.location,
                           Analyses::heat | Analyses::mechanics};
    return section;
  };
  if (!plain) return unsupported("");
  for (const char* varying :
       {"composite", "nodalthickness", "shellthickness", "membranethickness"}) {
    if (keyword.parameters.contains(varying))
      return unsupported(" with layers, or a thickness that varies");
  }
  if (keyword.parameters.contains("density") && to_real(parameter(keyword, "density")) != 0.0) {
    section.unsupported = {"section", keyword.written + " with a density of its own",
                           keyword.location, Analyses::vibration};
  }
  if (keyword.parameters.contains("offset") && to_real(parameter(keyword, "offset")) != 0.0) {
    section.unsupported = {"section", keyword.written + " with an offset, which bends it",
                           keyword.location, Analyses::mechanics};
  }
  if (!lines.next_data() || lines.fields()[0].empty()) return section;
  const auto thickness = to_real(lines.fields()[0]);
  if (!thickness || !(*thickness >= 0) || std::isinf(*thickness)) {
    return unsupported(" with the thickness " + in_quotes(lines.fields()[0]));
  }
  if (*thickness > 0) section.thickness = *thickness;
  return section;
}

void read_property(InpLines& lines, const InpKeyword& keyword, InpMaterial& material) {
  const std::string& name = keyword.name;
  if (name == "elastic" || name == "density" || name == "conductivity" || name == "specificheat") {
    material.properties[name] = read_constants(lines, keyword, name == "elastic" ? 2 : 1);
  } else if (name == "latentheat") {
    material.properties[name] = {};
  } else if (std::ranges::count(inelastic_keywords, name) > 0) {
    material.inelastic = {name, keyword.written, keyword.location, Analyses::statics};
  }
}

void take_material(const std::string& name, const InpMaterial* material, const InpLines& lines,
                   const ReadOptions& options, DeckSection& section) {
  const std::string subject = "the material " + in_quotes(name);
  const auto property = [&](const char* keyword, const char* written, int k = 0) -> Property {
    if (name.empty()) return {{}, "no section gives it one of the deck's materials"};
    if (material == nullptr) return {{}, "the deck does not define " + subject};
    const auto found = material->properties.find(keyword);
    if (found == material->properties.end()) return {{}, text(subject, " has no ", written)};
    const Property& given = found->second[k];
    return given.value ? given : Property{{}, text("in ", subject, ", ", given.why_not)};
  };
  section.conductivity = property("conductivity", "*Conductivity");
  section.density = property("density", "*Density");
  section.young = property("elastic", "*Elastic");
  section.poisson = property("elastic", "*Elastic", 1);
  section.capacity =
      section.density.value ? property("specificheat", "*Specific Heat") : section.density;
  if (section.capacity.value && section.density.value)
    *section.capacity.value *= *section.density.value;
  if (material == nullptr) return;
  if (material->properties.contains("latentheat") && !options.ignores("latent-heat")) {
    section.capacity = {
        {},
        text(subject, " has *Latent Heat, which is not supported; to go on without it, ",
             how_to_ignore({"latent-heat"}))};
  }
  if (const auto& law = material->inelastic;
      law && (law->affects & Analyses::bit(options.analysis)) != 0 && !options.ignores(law->name)) {
    section.young = {
        {},
        text(subject, " has ", law->what, " (", lines.describe(law->location),
             "), which is not supported; to take it as elastic, ", how_to_ignore({law->name}))};
  }
}

std::optional<InpFeature> feature_of_cells(const InpType& type, InpLocation location) {
  const auto feature = [&](const std::string& name, const char* what, unsigned affects) {
    return InpFeature{name, text(what, " elements (", type.written, ")"), location, affects};
  };
  const std::string name = lower_case(type.written);
  const std::string_view family = type.family;
  // A flat shell under in-plane loads is in plane stress, but its lowest modes are bending modes.
  if (family == "s" || family == "stri") return feature("shell", "shell", Analyses::vibration);
  if (family == "sc" || family == "css")
    return feature("shell", "continuum shell", Analyses::mechanics);
  if (type.rigid()) return feature("rigid-body", "rigid", Analyses::mechanics);
  if (family == "cpeg") return feature(name, "generalized plane strain", Analyses::mechanics);
  if (type.has('i')) return feature(name, "incompatible-mode", Analyses::mechanics);
  if (type.has('h')) return feature(name, "hybrid", Analyses::mechanics);
  if (type.has('p')) return feature(name, "pore-pressure", Analyses::mechanics);
  if (type.has('e')) return feature(name, "piezoelectric", Analyses::mechanics);
  if (family == "cgax") return feature(name, "twisting axisymmetric", Analyses::vibration);
  return std::nullopt;
}

}  // namespace cementite::detail
