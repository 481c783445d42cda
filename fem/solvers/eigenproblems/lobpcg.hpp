#pragma once

#include <cstdint>
#include <functional>

#include "cementite/fem/solvers/modes.hpp"

namespace cementite::detail {

/// Both matrices are symmetric positive definite.
struct Pencil {
  const CsrMatrix<double>& K;
  const CsrMatrix<double>& M;
  std::function<void(const Vector<double>& r, Vector<double>& z)> precondition;
  const std::uint8_t* constrained;  ///< [dof]: 1 where all vectors are 0; may be null
  GlobalIndex n_free;
  double typical;  ///< of the ratios of their diagonal entries
  double shift;    ///< of M, that K holds beyond the user's

  /// Makes `precondition` a direct solve, if it may and that takes no more multiplications.
  std::function<void(double most_work)> factorise;
};

/// The search starts from the guesses and from noise.
Modes lobpcg(const Pencil& pencil, const std::vector<Vector<double>>& guesses, int count,
             const ModeOptions& options);

}  // namespace cementite::detail
