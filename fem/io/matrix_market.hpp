#pragma once

// Square matrices and vectors in Matrix Market files. On several ranks, all call these together.

#include <filesystem>
#include <memory>

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

/// Writes every stored entry, zeros too, with digits enough to read back the same bits. The file
/// appears whole or not at all.
template <class T>
void write_matrix_market(const std::filesystem::path& path, const CsrMatrix<T>& K);

/// The same for a vector, as an array of one column.
template <class T>
void write_matrix_market(const std::filesystem::path& path, const Vector<T>& f);

/// A matrix with an index map of its own; make its vectors from K.map(). Repeated entries are
/// summed, and the ranks take even shares of the rows. With a `block_size` it is in block CSR.
template <class T = double>
CsrMatrix<T> read_matrix(const Context& context, const std::filesystem::path& path,
                         int block_size = 1);

/// A vector from a file of one column or one row, which must have the map's size.
template <class T = double>
Vector<T> read_vector(std::shared_ptr<const IndexMap> map, const std::filesystem::path& path);

}  // namespace cementite
