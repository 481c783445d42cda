#pragma once

// Values can change through any view or pointer, so only the values themselves tell that they have.
// All parts call these together, and get the same number.

#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

template <class T>
GlobalIndex checksum(const Vector<T>& x);

/// Of a matrix's entries or, for any other operator, of its product with a fixed vector.
template <class T>
GlobalIndex checksum(const LinearOperator<T>& A);

/// Origin::lifted, for this part alone: whether it still holds, and to make it so.
template <class T>
bool is_lifted_here(const Vector<T>& x);
template <class T>
void mark_lifted(Vector<T>& x);

/// Whether a load with prescribed values has gone into x.
template <class T>
bool is_lifted(const Vector<T>& x) {
  return x.map()->communicator().min(is_lifted_here(x) ? 1 : 0) != 0;
}

/// Numbers in [-1, 1) that depend on the seed and the global dof.
template <class T>
void fill_with_noise(int seed, Vector<T>& x);

}  // namespace cementite::detail
