#pragma once

#include <optional>

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::detail {

/// K u = f becomes (R K C) (u / C) = R f, in which no field's units dwarf another's. The factors
/// are powers of two, which round nothing, and a symmetric K stays symmetric.
template <class T>
struct Equilibration {
  Vector<T> rows;     ///< R
  Vector<T> columns;  ///< C

  /// Nothing if K is balanced well enough as it is.
  static std::optional<Equilibration> of(const CsrMatrix<T>& K);

  void apply(CsrMatrix<T>& K) const;
};

}  // namespace cementite::detail
