#pragma once

// Maps Abaqus's element types and side labels to our cells and facets.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/fem/elements/shape.hpp"
#include "cementite/fem/grid/model_data.hpp"

namespace cementite::detail {

/// One of Abaqus's element types.
struct InpType {
  CellKind kind;
  std::vector<int> order;        ///< [our node]: its position in the file
  bool shell = false;            ///< its edges are E1, E2, ..., and not S1, S2, ...
  bool beam = false;             ///< one more node may follow, which only orients the cross-section
  std::string written = {};      ///< its name as the deck spells it
  std::string_view family = {};  ///< the prefix of its name, in lower case
  std::string letters = {};      ///< the suffix after the node count: the formulation

  [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  [[nodiscard]] bool rigid() const { return family == "r3d" || family == "r2d"; }
  [[nodiscard]] DeckSection::Idealization idealization() const;
};

/// Looks up a type by its name in lower case. Returns nothing for types that give no cells, such as
/// springs, masses and connectors.
std::optional<InpType> find_inp_type(std::string_view name);

/// The vertices of a side such as "s1", as positions in the file's node list. Returns nothing if
/// the type has no such side.
std::optional<ShapeEntity> find_inp_side(const InpType& type, std::string_view side);

}  // namespace cementite::detail
