#pragma once

// Grids with hanging nodes, and the weak forms that the tests solve on them.

#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {

/// Refines the cells whose centres pass the test.
GridBase refined_where(const GridBase& grid, const std::function<bool(const Vec<3>&)>& test);

/// Refines about one cell in `one_in`, chosen by its position, and repeats that.
GridBase refined_at_random(GridBase grid, int rounds, int one_in = 5);

/// [-1, 1] along each axis, with the cells turned at random, and the facet set "boundary".
GridBase scrambled_box(const Context& parts, Shape shape, Index n);

/// A mesh file with the facet set "boundary".
GridBase bounded_fixture(const Context& parts, const std::string& name,
                         const PartitionOptions& options = {});

/// K of -div grad u, and f of a uniform source.
void conduct(const DofHandlerBase& dofs, double source, CsrMatrix<double>& K, Vector<double>& f);

/// The weights of the terms that add_interfaces integrates.
struct InterfaceTerms {
  double jumps = 0;   ///< [u] [v]
  double fluxes = 0;  ///< [u] {dv/dn} + [v] {du/dn}
  double here = 0;    ///< v du/dn, both of the cell here
};

/// Adds them over the listed facets, or over all interfaces.
void add_interfaces(const DofHandlerBase& dofs, const InterfaceTerms& terms, CsrMatrix<double>& K,
                    const std::vector<FacetIndex>* facets = nullptr);

/// The projection of the function that is 1 where x > 0, and otherwise 0.
Projected<double> project_step(const L2Projector& projector, const ScalarDofs& dofs);

/// A harmonic polynomial of this degree, with no symmetry that the grids have.
std::function<double(const Vec<3>&)> harmonic(int degree, int dim);

Vector<double> interpolant(const DofHandlerBase& dofs, const detail::PrescribedValue& value);

/// x^T K y.
double form(const CsrMatrix<double>& K, const Vector<double>& x, const Vector<double>& y);

double largest_difference(Vector<double> a, const Vector<double>& b);

}  // namespace cementite::test
