#pragma once

// Reads and writes square matrices and vectors as Matrix Market files. All calls are collective. A
// malformed file is an InputError that gives the line.

#include <filesystem>
#include <memory>

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

/// Writes every stored entry of K, zeros included, with enough digits to read back the same bits.
/// The file is replaced atomically.
template <class T>
void write_matrix_market(const std::filesystem::path& path, const CsrMatrix<T>& K);

/// Writes a vector in the same way, as a dense array of one column.
template <class T>
void write_matrix_market(const std::filesystem::path& path, const Vector<T>& f);

/// Reads a real square matrix, and distributes its rows evenly among the ranks. Repeated entries
/// are summed. The matrix has a new index map, so make its vectors from K.map(). A `block_size`
/// above 1, which must divide the number of rows, gives block CSR.
template <class T = double>
CsrMatrix<T> read_matrix(const Context& context, const std::filesystem::path& path,
                         int block_size = 1);

/// Reads a vector on `map` from a file of one column or one row, whose length must be the map's
/// global size.
template <class T = double>
Vector<T> read_vector(std::shared_ptr<const IndexMap> map, const std::filesystem::path& path);

}  // namespace cementite
