#pragma once

// Checksums that detect changes to vectors and operators. Values can be written through any view or
// pointer, so a modification counter would miss changes.

#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

/// A checksum of the owned entries of all parts. Collective; all parts get the same number.
template <class T>
GlobalIndex checksum(const Vector<T>& x);

/// A checksum of a CsrMatrix's entries and the identity of its pattern. Any other operator, and the
/// dense constraints of a matrix, are covered by a product with a fixed random vector. Collective.
template <class T>
GlobalIndex checksum(const LinearOperator<T>& A);

/// A checksum of `size` bytes on the device of each of the map's parts. Collective.
GlobalIndex checksum_of_bytes(const IndexMap& map, const void* bytes, std::size_t size);

/// Whether this part's entries of x still match the hash in Origin::lifted. Not collective.
template <class T>
bool is_lifted_here(const Vector<T>& x);

/// Stores the hash of this part's entries in Origin::lifted. Not collective.
template <class T>
void mark_lifted(Vector<T>& x);

/// Whether x contains a lifted load, that is, one to which nonzero prescribed values have been
/// applied. Collective.
template <class T>
bool is_lifted(const Vector<T>& x) {
  return x.map()->communicator().min(is_lifted_here(x) ? 1 : 0) != 0;
}

/// Fills the owned entries with pseudo-random numbers in [-1, 1), which depend only on the seed and
/// the global dof number.
template <class T>
void fill_with_noise(int seed, Vector<T>& x);

}  // namespace cementite::detail
