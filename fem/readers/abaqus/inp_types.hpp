#pragma once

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
  std::vector<int> order;  ///< where each of our nodes stands in the file
  bool shell = false;      ///< its edges are E1, E2, ..., and not S1, S2, ...
  bool beam = false;       ///< one more node may follow, which only turns its section
  std::string written = {};
  std::string_view family = {};  ///< the start of its name, in lower case
  std::string letters = {};      ///< those after the number of nodes, which give the formulation

  [[nodiscard]] bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  [[nodiscard]] bool rigid() const { return family == "r3d" || family == "r2d"; }
  [[nodiscard]] DeckSection::Idealization idealization() const;
};

/// By its name in lower case. Nothing for springs, masses, connectors and the like.
std::optional<InpType> find_inp_type(std::string_view name);

/// The vertices, in the file's order, of a side such as "s1". Nothing if the type has no such side.
std::optional<Entity> find_inp_side(const InpType& type, std::string_view side);

}  // namespace cementite::detail
