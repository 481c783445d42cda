#pragma once

// The work that runs the weak form. It is compiled apart from main, in two halves.

#include <string>
#include <utility>
#include <vector>

#include "command/dispatch.hpp"
#include "weak_form.hpp"

namespace elasticity {

template <int Dim>
struct Problem {
  command::AnyDofs<Dim, Dim> dofs;  ///< of one field, the displacement
  cementite::Strategy strategy;
  cementite::CellData<Material> materials;
  command::Depths depths;
  cementite::Vec<Dim> body_force;
  std::vector<std::pair<std::string, Traction<Dim>>> tractions;  ///< by facet set
};

/// Overwrites K and f with the stiffness and all loads.
template <int Dim, class T>
void assemble(const Problem<Dim>& problem, cementite::CsrMatrix<T>& K, cementite::Vector<T>& f);

/// The cells' part of `assemble`, for the most common elements. Returns false for others.
bool try_own_kernels(const Problem<3>& problem, cementite::CsrMatrix<double>& K,
                     cementite::Vector<double>& f);

/// Adds "stress" and "von_mises", as cell arrays and as point arrays that jump between regions.
template <int Dim>
void add_stresses(const Problem<Dim>& problem, const cementite::CellData<cementite::Index>& regions,
                  const cementite::Vector<double>& u, cementite::VtuFile& file);

}  // namespace elasticity
