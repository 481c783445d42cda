#pragma once

// Equilibration of a matrix whose fields have very different units.

#include <optional>

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::detail {

/// Diagonal scalings R and C that turn K u = f into (R K C) (C^-1 u) = R f, in which all fields
/// have similar magnitudes. The factors are powers of two, so they add no rounding error, and a
/// symmetric K stays symmetric.
template <class T>
struct Equilibration {
  Vector<T> rows;     ///< the diagonal of R
  Vector<T> columns;  ///< the diagonal of C

  /// Returns the scalings for K, or nothing if K has one field, is not finite, or is well enough
  /// scaled already.
  static std::optional<Equilibration> of(const CsrMatrix<T>& K);

  /// Overwrites K with R K C.
  void apply(CsrMatrix<T>& K) const;
};

}  // namespace cementite::detail
