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

  [[nodiscard]] cementite::physics::Conduction conduction() const {
    return {conductivity, source, depths};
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

double integral(const Problem& problem, const cementite::Vector<double>& u);

/// The mean of -k grad u in each cell, [cell][3].
std::vector<double> heat_flux(const Problem& problem, const cementite::Vector<double>& u);

}  // namespace heat
