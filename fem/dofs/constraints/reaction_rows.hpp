#pragma once

// The rows of a matrix from which reactions are computed, saved before `apply` changes them.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"

namespace cementite::detail {

/// The assembled values of the rows of the prescribed, dependent and master dofs. Their columns are
/// those of the matrix's pattern, which copies of the matrix share.
template <class T>
struct ReactionRows {
  DeviceArray<Index> rows;
  DeviceArray<GlobalIndex> offsets;  ///< [saved row + 1]
  DeviceArray<T> values;
  std::uint64_t hash = 0;  ///< of what these rows of the matrix held after it was constrained
};

/// Copies the rows from K, which must not be constrained yet.
template <class T>
ReactionRows<T> copy_reaction_rows(const ConstraintView& c, const CsrMatrix<T>& K);

/// Hashes what K now holds in the saved rows. Not collective.
template <class T>
std::uint64_t hash_of_rows(const ReactionRows<T>& saved, const CsrMatrix<T>& K);

/// Returns the saved rows times u, minus f, in those rows, and 0 in the others. Collective.
template <class T>
Vector<T> residual_in_rows(const ReactionRows<T>& saved, const SparsityPattern& pattern,
                           const Vector<T>& u, const Vector<T>& f);

/// Whether one of the `constrained` rows of K holds its diagonal entry and otherwise zeros, as it
/// does in a multiple of a constrained matrix. Collective.
template <class T>
bool has_cleared_row(const std::uint8_t* constrained, const CsrMatrix<T>& K);

}  // namespace cementite::detail
