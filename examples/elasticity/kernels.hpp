#pragma once

// The calls that run element routines and integrands. They are compiled apart from main, in two
// halves.

#include <string>
#include <variant>
#include <vector>

#include "command/dispatch.hpp"
#include "command/sections.hpp"

namespace elasticity {

template <int Dim>
struct FacetLoad {
  std::string set;
  std::variant<cementite::physics::Traction<Dim>, cementite::physics::Pressure> routine;
};

template <int Dim>
struct Problem {
  command::AnyDofs<Dim, Dim> dofs;  ///< of one field, the displacement
  cementite::Strategy strategy;
  cementite::CellData<cementite::physics::Hooke> materials;
  command::Depths depths;
  cementite::Vec<Dim> body_force;
  std::vector<FacetLoad<Dim>> facet_loads;

  [[nodiscard]] cementite::physics::Elasticity<Dim> stiffness() const {
    cementite::physics::Elasticity<Dim> routine{materials, body_force};
    if constexpr (Dim == 2) routine.depth = depths;
    return routine;
  }
};

/// Overwrites K and f with the stiffness and all loads.
template <int Dim, class T>
void assemble(const Problem<Dim>& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// The cells' part of `assemble`, for the compiled elements. Returns false for others.
bool try_own_kernels(const Problem<3>& problem, cementite::CsrMatrix<double>& K,
                     cementite::Vector<double>& f);

/// Adds "stress" and "von_mises", for the cells, and for the nodes with a jump between regions.
template <int Dim>
void add_stresses(const Problem<Dim>& problem, const cementite::CellData<cementite::Index>& regions,
                  const cementite::Vector<double>& u, cementite::VtuFile& file);

}  // namespace elasticity
