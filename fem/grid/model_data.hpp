#pragma once

// What a mesh file holds besides its nodes, cells and sets: sections, materials and the reader's
// notes. This header needs no Kokkos.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cementite {

/// The properties that a deck gives to a group of cells through their element type, their section
/// and its material.
struct DeckSection {
  /// The solid that a mesh in the x-y plane stands for.
  enum class Idealization : std::uint8_t {
    none,
    plane_stress,
    plane_strain,
    axisymmetric,  ///< x is the radius, and y the axis
    ambiguous,     ///< CAX4P with no section, which meshio writes for any quadrilateral
  };

  /// A material constant, or the reason why the deck gives none. Both members are empty if the deck
  /// has no materials.
  struct Property {
    std::optional<double> value = {};
    std::string why_not = {};  ///< such as "the material 'steel' has no *Density"
  };

  Idealization idealization = Idealization::none;
  double thickness = 1;  ///< for line cells, the area of the cross-section
  Property conductivity = {};
  Property capacity = {};  ///< density times specific heat
  Property young = {};     ///< Young's modulus
  Property poisson = {};   ///< Poisson's ratio
  Property density = {};
};

/// What a reader reports about a mesh, besides its geometry.
struct ModelData {
  std::vector<std::string> files = {};  ///< every file that was read, as an absolute path
  std::vector<std::string> notes = {};  ///< what the reader has mended or skipped, in words
  std::vector<DeckSection> sections = {};
};

}  // namespace cementite
