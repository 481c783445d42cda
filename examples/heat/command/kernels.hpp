#pragma once

// The calls that run element routines and integrands. They are compiled apart from main, in two
// halves.

#include <cementite.hpp>
#include <vector>

#include "command/sections.hpp"
#include "options.hpp"

namespace heat {

struct Problem {
  cementite::DofHandlerBase dofs;  ///< of one field, "temperature"
  cementite::Strategy strategy;
  cementite::CellData<double> conductivity;
  cementite::CellData<double> source;
  std::vector<Exchange> exchanges;
  command::Depths depths;
  Radiation radiation;

  [[nodiscard]] cementite::physics::Conduction conduction() const {
    return {conductivity, source, depths};
  }
  [[nodiscard]] double stefan_boltzmann() const {
    return radiation.stefan_boltzmann.value_or(cementite::physics::Radiation::si_constant);
  }
};

/// Overwrites K and f with conduction, sources and exchanges.
template <class T>
void assemble(const Problem& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// The cells' part of `assemble`, for the compiled elements. Returns false for others.
template <class T>
bool try_own_kernels(const Problem& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// Adds the capacity matrix.
template <class T>
void add_capacity(const Problem& problem, const cementite::CellData<double>& capacity,
                  cementite::CsrMatrix<T>& M);

/// Each dof's share of the area of a set. The values of `scratch` are lost: the kernel of
/// convection needs a matrix, and a kernel without one would lengthen the build.
template <class T>
cementite::Vector<T> nodal_areas(const Problem& problem, const std::string& set,
                                 cementite::CsrMatrix<T>& scratch);

/// Adds the heat that a set radiates at the temperature u to r, and its derivative to `tangent`.
void add_radiation(const Problem& problem, const Radiator& radiator,
                   const cementite::Vector<double>& u, cementite::CsrMatrix<double>& tangent,
                   cementite::Vector<double>& r);

double integral(const Problem& problem, const cementite::Vector<double>& u);

/// The error of u / `scale` in the energy norm of conduction, with conductivities in units of
/// `unit`. `regions` is null if neither the conductivity nor the depth jumps anywhere.
cementite::ErrorEstimate estimate_gradient(const Problem& problem,
                                           const cementite::Vector<double>& u, double scale,
                                           double unit,
                                           const cementite::CellData<cementite::Index>* regions);

/// The mean of -k grad u in each cell.
cementite::CellData<cementite::Vec<3>> heat_flux(const Problem& problem,
                                                 const cementite::Vector<double>& u);

}  // namespace heat
