#pragma once

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/linalg/host_rows.hpp"

namespace cementite {

/// A matrix with an index map of its own, whose ghosts are the columns that other ranks own. Make
/// its vectors from K.map(). All ranks call this together, and any of them may have no rows.
///
/// A row's columns may come in any order, and repeats are summed. With a `block_size`, each rank's
/// rows are whole blocks, and zeros fill the blocks that are given in part.
template <class T>
CsrMatrix<T> matrix_from_rows(const Context& context, const HostRows<T>& rows, int block_size = 1);

/// A host copy of this rank's rows, with their columns ascending.
template <class T>
HostRows<T> to_rows(const CsrMatrix<T>& K);

}  // namespace cementite
