#pragma once

// The mass matrix of a displacement, which is also the capacity matrix of a temperature.

#include <type_traits>

#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/physics/coefficient.hpp"
#include "cementite/fem/physics/depth.hpp"

namespace cementite::detail {

template <class T>
struct AddValues {
  const T* from;
  T* to;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const { to[k] += from[k]; }
};

}  // namespace cementite::detail

namespace cementite::physics {

/// The routine for cells or facets, and for a scalar or a vector field: Me = ∫ ρ v·u dV.
struct Mass {
  static constexpr bool symmetric = true;
  Coefficient<> density = 1;  ///< for a temperature, the heat capacity per volume
  Coefficient<Depth> depth = {};

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Me) const {
    using T = typename Cell::Scalar;
    const auto rho = static_cast<T>(density[cell.id()]);
    const Depth d = depth[cell.id()];
    for (const auto& qp : cell.quadrature_points()) {
      const T dV = d.dV(cell, qp);
      for (auto i : cell.test_functions()) {
        const auto v = qp.shape_value(i);
        for (auto j : cell.trial_functions()) {
          if constexpr (std::is_arithmetic_v<decltype(v)>) {
            Me(i, j) += rho * v * dV * qp.shape_value(j);
          } else {
            Me(i, j) += rho * dV * dot(v, qp.shape_value(j));
          }
        }
      }
    }
  }
};

/// The routine that assembles a lumped mass as a vector. It scales the diagonal of each cell's mass
/// matrix to the cell's mass (Hinton, Rock and Zienkiewicz), so the masses of any element are
/// positive.
struct LumpedMass {
  Coefficient<> density = 1;
  Coefficient<Depth> depth = {};

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& me) const {
    static_assert(Cell::Element::template Field<0>::piola == detail::Piola::none,
                  "the mass of an edge or a face element cannot be lumped");
    using T = typename Cell::Scalar;
    const Depth d = depth[cell.id()];
    T volume = 0, diagonal = 0;
    for (const auto& qp : cell.quadrature_points()) {
      volume += d.dV(cell, qp);
      for (auto i : cell.test_functions()) {
        if (i.component() == 0) diagonal += squared(qp.shape_value(i)) * d.dV(cell, qp);
      }
    }
    const T factor = static_cast<T>(density[cell.id()]) * volume / diagonal;
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions())
        me(i) += factor * squared(qp.shape_value(i)) * d.dV(cell, qp);
    }
  }

 private:
  template <class Value>
  CEMENTITE_INLINE static auto squared(const Value& v) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return v * v;
    } else {
      return dot(v, v);
    }
  }
};

/// Adds the row sums of M to the diagonal of K, as for a convection that must not undershoot.
/// Throws an InputError if `lump_mass(M)` does, or unless M was made from `K.pattern()`.
/// Collective.
template <class T>
void add_lumped(CsrMatrix<T> M, CsrMatrix<T>& K) {
  if (M.pattern() != K.pattern()) {
    throw InputError("the matrix to lump has another sparsity pattern; make it from K.pattern()");
  }
  lump_mass(M);
  detail::MatrixAccess::mark(K).added_to = true;
  detail::for_each(K.context().space(), "Cementite::add_lumped", K.pattern()->nnz(),
                   detail::AddValues<T>{M.view().values, K.view().values});
}

}  // namespace cementite::physics
