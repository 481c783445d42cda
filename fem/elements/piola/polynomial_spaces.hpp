#pragma once

// The definitions of the edge and face elements: their spaces of vector polynomials, and the spaces
// against which their dofs take moments. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {

struct VectorTerm {
  int component;
  Monomial monomial;
  double coefficient = 1;
};

using VectorPolynomial = std::vector<VectorTerm>;

/// Polynomials that span a space, by ascending degree. They need not be independent.
using PolynomialSpace = std::vector<VectorPolynomial>;

/// The shape functions' space on a simplex, or else on a square or a cube, of `dim` dimensions.
PolynomialSpace function_space(Family family, int order, int dim, bool simplex);

/// The weights of the moments on an edge, a face or the inside of such a cell, in the coordinates
/// of that entity. They have one component on a facet of a face element, for the normal, and
/// otherwise one for each coordinate.
PolynomialSpace moment_space(Family family, int order, int cell_dim, int entity_dim, bool simplex);

}  // namespace cementite::detail
