#pragma once

// The work that runs the weak form. It is compiled apart from main, in two halves.

#include <cementite.hpp>
#include <vector>

#include "command/depth.hpp"
#include "options.hpp"

namespace heat {

struct Problem {
  cementite::DofHandlerBase dofs;  ///< of one field, "temperature"
  cementite::Strategy strategy;
  cementite::CellData<double> conductivity;
  cementite::CellData<double> source;
  std::vector<Exchange> exchanges;
  command::Depths depths;
};

/// Overwrites K and f with conduction, sources and exchanges.
template <class T>
void assemble(const Problem& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// The cells' part of `assemble`, for the common elements. Returns false for others.
template <class T>
bool try_own_kernels(const Problem& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// Adds the capacity matrix.
template <class T>
void add_storage(const Problem& problem, const cementite::CellData<double>& capacity,
                 cementite::CsrMatrix<T>& M);

double integral(const Problem& problem, const cementite::Vector<double>& u);

/// The mean of -k grad u in each cell, [cell][3].
std::vector<double> heat_flux(const Problem& problem, const cementite::Vector<double>& u);

}  // namespace heat
