#pragma once

// A deck's sections and materials: how they are read, and what they mean for a cell.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/model_data.hpp"
#include "cementite/fem/readers/abaqus/inp_features.hpp"
#include "cementite/fem/readers/abaqus/inp_types.hpp"

namespace cementite::detail {

struct InpSection {
  std::string elements;  ///< the name of a set
  InpPlace place;
  std::string material = {};
  double thickness = 1;
  std::optional<InpFeature> unsupported = {};  ///< such as the layers of a composite
};

struct InpMaterial {
  std::map<std::string, std::vector<DeckSection::Property>> properties = {};  ///< by keyword
  std::optional<InpFeature> inelastic = {};
};

/// Nothing unless the keyword is a section of solids, shells, membranes or beams.
std::optional<InpSection> read_section(InpLines& lines, const InpKeyword& keyword);

/// Does nothing unless the keyword is a property of a material.
void read_property(InpLines& lines, const InpKeyword& keyword, InpMaterial& material);

/// Fills in the properties, or why they are missing. `material` is null if the deck lacks it.
void take_material(const std::string& name, const InpMaterial* material, const InpLines& lines,
                   const ReadOptions& options, DeckSection& section);

/// What keeps cells of this type from being taken as plain, fully integrated ones.
std::optional<InpFeature> feature_of_cells(const InpType& type, InpPlace place);

}  // namespace cementite::detail
