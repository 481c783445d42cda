#pragma once

// The weak forms of these tests, compiled once for any cells in 3D.

#include <cementite.hpp>
#include <memory>

#include "support/any.hpp"

namespace cementite::test {

using ScalarDofs = AnyDofs<3, 1>;
using VectorDofs = AnyDofs<3, 3>;
using MixedDofs = AnyDofs<3, 3, 1>;

/// K of -div grad u + mass u, and f of a unit source plus the field `source`.
void diffuse(const ScalarDofs& dofs, double mass, const Vector<double>& source,
             CsrMatrix<double>& K, Vector<double>& f, Strategy strategy = Strategy::automatic);

/// The same K with a unit mass, as element matrices and matrix-free.
std::unique_ptr<LinearOperator<double>> stored_diffusion(const ScalarDofs& dofs);
std::unique_ptr<LinearOperator<double>> free_diffusion(const ScalarDofs& dofs);

/// Adds a penalty on jumps of the value and of the normal gradient. Returns the interfaces.
GlobalIndex penalize_jumps(const ScalarDofs& dofs, CsrMatrix<double>& K);

/// Adds a unit flux.
void add_flux(const ScalarDofs& dofs, const std::string& set, Vector<double>& f);

/// Elasticity under a body force; with a pressure, where there is one.
void deform(const VectorDofs& dofs, CsrMatrix<double>& K, Vector<double>& f);
void deform(const MixedDofs& dofs, CsrMatrix<double>& K, Vector<double>& f);

double integral(const ScalarDofs& dofs, const Vector<double>& u);
double integral(const ScalarDofs& dofs, const std::string& facets, const Vector<double>& u);
std::vector<double> averages(const ScalarDofs& dofs, const Vector<double>& u);

/// Adds u to the state at each point, and commits it. Returns the load of the new state.
Vector<double> accumulate_state(const ScalarDofs& dofs, const Vector<double>& u,
                                PointData<double>& state);

}  // namespace cementite::test
