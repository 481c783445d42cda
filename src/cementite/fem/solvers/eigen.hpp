#pragma once

// Hands a system to Eigen on the host, and takes its solution back. cementite.hpp leaves this
// header out; a program that includes it must find Eigen itself.

#include <Eigen/SparseCore>
#include <algorithm>
#include <limits>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

/// A host copy of a matrix, stored zeros included.
template <class StorageIndex = int, class T>
Eigen::SparseMatrix<T, Eigen::ColMajor, StorageIndex> to_eigen(const CsrMatrix<T>& matrix) {
  const GlobalIndex nnz = matrix.pattern()->nnz();
  const Index n = matrix.map()->n_owned();
  if (!std::in_range<StorageIndex>(std::max<GlobalIndex>(nnz, n))) {
    throw InputError(detail::text("a matrix of ", nnz,
                                  " entries is too large for Eigen indices of ",
                                  8 * sizeof(StorageIndex), " bits; call to_eigen<std::int64_t>"));
  }
  const HostCsr<T> host = matrix.to_host();
  const std::vector<StorageIndex> offsets(host.offsets.begin(), host.offsets.end());
  const std::vector<StorageIndex> columns(host.columns.begin(), host.columns.end());
  return Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, StorageIndex>>(
      n, n, nnz, offsets.data(), columns.data(), host.values.data());
}

/// A host copy of a vector.
template <class T>
Eigen::VectorX<T> to_eigen(const Vector<T>& vector) {
  const std::vector<T> host = vector.to_host();
  return Eigen::Map<const Eigen::VectorX<T>>(host.data(), vector.size());
}

/// A vector on the device from an Eigen vector or expression, such as `factors.solve(f)`.
template <class Derived>
Vector<typename Derived::Scalar> from_eigen(std::shared_ptr<const IndexMap> map,
                                            const Eigen::MatrixBase<Derived>& values) {
  using T = typename Derived::Scalar;
  const Eigen::VectorX<T> host = values;
  return {std::move(map), std::span<const T>(host.data(), static_cast<std::size_t>(host.size()))};
}

}  // namespace cementite
