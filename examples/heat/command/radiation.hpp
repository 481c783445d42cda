#pragma once

// Problems with radiation R(u), which Newton's method solves. K and f are the linear terms, with no
// constraints applied.

#include "command/run.hpp"
#include "kernels.hpp"

namespace heat {

/// Solves K u + R(u) = f.
void solve_radiating(command::Run& run, const Options& options, const Problem& problem,
                     const cementite::ConstraintHandler& constraints,
                     const cementite::CsrMatrix<double>& K, const cementite::Vector<double>& f,
                     cementite::Vector<double>& u);

/// Returns a function that advances u by one step of the theta method for M du/dt + K u + R(u) = f.
/// It refers to the arguments.
std::function<cementite::SolveResult()> radiating_stepper(
    const command::Run& run, const Stepping& stepping, const Problem& problem,
    const cementite::ConstraintHandler& constraints, const cementite::CsrMatrix<double>& M,
    const cementite::CsrMatrix<double>& K, const cementite::Vector<double>& f,
    cementite::Vector<double>& u);

}  // namespace heat
