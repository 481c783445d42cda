#pragma once

// What a mesh file says beside its nodes, cells and sets. This header needs no Kokkos.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cementite {

/// What a deck says of some cells, through their element type, their section and its material.
struct DeckSection {
  /// The solid that a mesh in the x-y plane stands for.
  enum class Idealization : std::uint8_t {
    none,
    plane_stress,
    plane_strain,
    axisymmetric,  ///< x is the radius, and y the axis
    ambiguous,     ///< CAX4P with no section, which meshio writes for any quadrilateral
  };

  /// Both members are empty if the deck has no materials.
  struct Property {
    std::optional<double> value = {};
    std::string why_not = {};  ///< such as "the material 'steel' has no *Density"
  };

  Idealization idealization = Idealization::none;
  double thickness = 1;  ///< of a line, the area of its cross-section
  Property conductivity = {};
  Property capacity = {};  ///< density times specific heat
  Property young = {};
  Property poisson = {};
  Property density = {};
};

struct ModelData {
  std::vector<std::string> files = {};  ///< all that were read, as absolute paths
  std::vector<std::string> notes = {};  ///< what the reader has mended or skipped, in words
  std::vector<DeckSection> sections = {};
};

}  // namespace cementite
