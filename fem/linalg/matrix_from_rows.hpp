#pragma once

// Converts between a CsrMatrix and CSR arrays on the host, for matrices that come from or go to
// other programs.

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/host_rows.hpp"

namespace cementite {

/// Builds a matrix from each rank's rows. The matrix gets a new index map, whose ghosts are the
/// columns that other ranks own, so make its vectors from `K.map()`. Collective; any rank may have
/// no rows.
///
/// The columns of a row may come in any order, and duplicates are summed. With a `block_size` above
/// 1 the result is in block CSR, and partly given blocks are padded with zeros.
///
/// Throws an InputError on all ranks if the arrays are inconsistent, a column is out of range, the
/// ranks give different block sizes, or a rank's rows do not make whole blocks.
template <class T>
CsrMatrix<T> matrix_from_rows(const Context& context, const HostRows<T>& rows, int block_size = 1);

/// Returns a host copy of this rank's rows, with global column numbers ascending in each row.
/// Throws as `CsrMatrix::to_host` does.
template <class T>
HostRows<T> to_rows(const CsrMatrix<T>& K);

}  // namespace cementite
