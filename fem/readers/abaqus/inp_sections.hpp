#pragma once

// Parses a deck's sections and materials, and derives the properties of a DeckSection from them.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/model_data.hpp"
#include "cementite/fem/readers/abaqus/inp_features.hpp"
#include "cementite/fem/readers/abaqus/inp_types.hpp"

namespace cementite::detail {

struct InpSection {
  std::string elements;  ///< the name of an element set
  InpLocation location;
  std::string material = {};
  double thickness = 1;
  std::optional<InpFeature> unsupported = {};  ///< such as the layers of a composite
};

struct InpMaterial {
  std::map<std::string, std::vector<DeckSection::Property>> properties = {};  ///< by keyword
  std::optional<InpFeature> inelastic = {};
};

/// Parses a section of solids, shells, membranes or beams. Returns nothing for other keywords.
std::optional<InpSection> read_section(InpLines& lines, const InpKeyword& keyword);

/// Adds a material property to `material`. Does nothing for other keywords.
void read_property(InpLines& lines, const InpKeyword& keyword, InpMaterial& material);

/// Fills in the material properties of `section`, or for each the reason why it is missing.
/// `material` is null if the deck does not define `name`.
void take_material(const std::string& name, const InpMaterial* material, const InpLines& lines,
                   const ReadOptions& options, DeckSection& section);

/// The unsupported feature, if any, of a type that gives cells but has a special formulation, such
/// as shell, hybrid or incompatible-mode elements.
std::optional<InpFeature> feature_of_cells(const InpType& type, InpLocation location);

}  // namespace cementite::detail
