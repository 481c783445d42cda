#pragma once

// The results that a deck can ask for, and their names in each file. This header needs no Kokkos.

#include <string_view>

#include "deck/section.hpp"

namespace deck {

enum class Field { displacement, temperature };

constexpr int n_components(Field field) { return field == Field::displacement ? 3 : 1; }

/// The columns of the record that each integration point keeps. Tensors are in the order 11, 22,
/// 33, 12, 13, 23, and in global axes.
struct Record {
  static constexpr int volume = 0, position = 1;
  static constexpr int flux = 4, heating = 7;
  static constexpr int stress = 4, strain = 10, mechanical_strain = 16, kappa = 22, energy = 23;

  DECK_ANYWHERE static constexpr int width(Field field) {
    return field == Field::displacement ? 24 : 8;
  }
};

struct Variable {
  enum Source {
    solution,  ///< at nodes
    reaction,  ///< at nodes
    points,    ///< a column of the records
    integral,  ///< of such a column, over each element
  };

  std::string_view key;
  Field field;
  Source source;
  int column;
  int size;
  std::string_view heading;  ///< in the .dat file, up to "for set"
  std::string_view total;    ///< the same for its sum, or empty
  std::string_view block;    ///< in the .frd file, or empty
  std::string_view prefix;   ///< of its components there
  std::string_view array;    ///< for ParaView

  [[nodiscard]] constexpr bool is_nodal() const { return source == solution || source == reaction; }
  [[nodiscard]] constexpr bool is_geometric() const {
    return !is_nodal() && column <= Record::position;
  }
};

// clang-format off
inline constexpr Variable variables[] = {
    {"u", Field::displacement, Variable::solution, 0, 3,
     "displacements (vx,vy,vz) ", "", "DISP", "D", "displacement"},
    {"nt", Field::temperature, Variable::solution, 0, 1,
     "temperatures ", "", "NDTEMP", "T", "temperature"},
    {"s", Field::displacement, Variable::points, Record::stress, 6,
     "stresses (elem, integ.pnt.,sxx,syy,szz,sxy,sxz,syz) ", "", "STRESS", "S", "stress"},
    {"e", Field::displacement, Variable::points, Record::strain, 6,
     "strains (elem, integ.pnt.,exx,eyy,ezz,exy,exz,eyz) ", "", "TOSTRAIN", "E", "strain"},
    {"me", Field::displacement, Variable::points, Record::mechanical_strain, 6,
     "mechanical strains (elem, integ.pnt.,exx,eyy,ezz,exy,exz,eyz) ", "", "MESTRAIN", "ME",
     "mechanical_strain"},
    {"rf", Field::displacement, Variable::reaction, 0, 3,
     "forces (fx,fy,fz) ", "total force (fx,fy,fz) ", "FORC", "F", "force"},
    {"peeq", Field::displacement, Variable::points, Record::kappa, 1,
     "equivalent plastic strain (elem, integ.pnt.,pe)", "", "PE", "PE", "plastic_strain"},
    {"ener", Field::displacement, Variable::points, Record::energy, 1,
     "internal energy density (elem, integ.pnt.,energy) ", "", "ENER", "ENER", "energy_density"},
    {"hfl", Field::temperature, Variable::points, Record::flux, 3,
     "heat flux (elem, integ.pnt.,qx,qy,qz) ", "", "FLUX", "F", "heat_flux"},
    {"rfl", Field::temperature, Variable::reaction, 0, 1,
     "heat generation ", "total heat generation ", "RFL", "RFL", "heat_flow"},
    {"else", Field::displacement, Variable::integral, Record::energy, 1,
     "internal energy (element, energy) ", "total internal energy ", "", "", ""},
    {"ebhe", Field::temperature, Variable::integral, Record::heating, 1,
     "body heating (element, volume) ", "total body heating ", "", "", ""},
    {"evol", Field::displacement, Variable::integral, Record::volume, 1,
     "volume (element, volume) ", "total volume ", "", "", ""},
    {"coord", Field::displacement, Variable::points, Record::position, 3,
     "global coordinates (elem, integ.pnt.,x,y,z) ", "", "", "", ""},
};
// clang-format on

/// By its key in lower case, or null.
constexpr const Variable* find_variable(std::string_view key) {
  for (const Variable& variable : variables) {
    if (variable.key == key) return &variable;
  }
  return nullptr;
}

}  // namespace deck
