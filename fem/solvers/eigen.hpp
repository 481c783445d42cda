#pragma once

// Passes matrices and vectors to Eigen on the host, as copies or as maps, and takes solutions back.
// cementite.hpp does not include this header; a program that does must find Eigen itself.

#include <Eigen/SparseCore>
#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"

namespace cementite {
namespace detail {

/// An Eigen view of CSR arrays that it does not own. It is read-only if T is const.
template <class T, class StorageIndex>
using EigenCsrMap = Eigen::Map<std::conditional_t<
    std::is_const_v<T>,
    const Eigen::SparseMatrix<std::remove_const_t<T>, Eigen::RowMajor, StorageIndex>,
    Eigen::SparseMatrix<T, Eigen::RowMajor, StorageIndex>>>;

inline void require_whole_matrix(const IndexMap& map) {
  if (map.communicator().size() == 1) return;
  throw InputError(text("the matrix is split over ", map.communicator().size(),
                        " ranks; for this rank's rows, keep to_rows(K) and map that"));
}

template <class T, class Rows>
EigenCsrMap<T, GlobalIndex> map_rows(Rows& rows, std::optional<GlobalIndex> n_columns) {
  const GlobalIndex n = std::ssize(rows.offsets) - 1;
  const GlobalIndex nnz = std::ssize(rows.values);
  const GlobalIndex width = n_columns.value_or(n);
  if (n < 0 || rows.offsets[n] != nnz || std::ssize(rows.columns) != nnz) {
    throw InputError("the rows' offsets must end with the number of their columns and values");
  }
  for (const GlobalIndex column : rows.columns) {
    if (column >= 0 && column < width) continue;
    throw InputError(text("the rows name column ", column, " of a matrix of ", width,
                          " columns; give eigen_map the number of columns over all ranks"));
  }
  return {n, width, nnz, rows.offsets.data(), rows.columns.data(), rows.values.data()};
}

template <class T>
T* host_data(const DeviceArray<T>& array) {
  static_assert(!on_gpu || sizeof(T) == 0,
                "Eigen cannot read a GPU's memory; map a copy from to_host() or to_rows()");
  return array.data();
}

template <class T>
EigenCsrMap<T, Index> map_matrix(const CsrMatrix<std::remove_const_t<T>>& K) {
  const SparsityPattern& pattern = *K.pattern();
  require_whole_matrix(*K.map());
  require_all_stored(K);
  if (pattern.block_size != 1 || pattern.wide()) {
    throw InputError(text("Eigen cannot map a matrix with ",
                          pattern.wide() ? "64-bit offsets" : "blocks",
                          " in place; keep to_rows(K) and map that"));
  }
  K.context().fence();  // the caller reads the values on return
  const Index n = K.map()->n_owned();
  return {n,
          n,
          pattern.nnz(),
          pattern.narrow_offsets.data(),
          pattern.columns.data(),
          host_data(K.values())};
}

}  // namespace detail

/// Maps a host vector. No `eigen_map` copies anything: the map reads and writes its argument, which
/// must outlive it.
template <class T>
Eigen::Map<Eigen::VectorX<T>> eigen_map(std::vector<T>& values) {
  return {values.data(), std::ssize(values)};
}
template <class T>
Eigen::Map<const Eigen::VectorX<T>> eigen_map(const std::vector<T>& values) {
  return {values.data(), std::ssize(values)};
}

/// Maps rows whose columns ascend, as those from `to_rows` do. The matrix is square unless
/// `n_columns` is given, as it must be for one rank's rows of a distributed matrix. Throws an
/// InputError if the offsets or a column are out of range.
template <class T>
detail::EigenCsrMap<T, GlobalIndex> eigen_map(HostRows<T>& rows,
                                              std::optional<GlobalIndex> n_columns = std::nullopt) {
  return detail::map_rows<T>(rows, n_columns);
}
template <class T>
detail::EigenCsrMap<const T, GlobalIndex> eigen_map(
    const HostRows<T>& rows, std::optional<GlobalIndex> n_columns = std::nullopt) {
  return detail::map_rows<const T>(rows, n_columns);
}

/// Maps the owned entries of a vector. It compiles only in a build for the CPU.
template <class T>
Eigen::Map<Eigen::VectorX<T>> eigen_map(Vector<T>& vector) {
  static_cast<void>(vector.view());  // tells the vector that it may be overwritten
  vector.context().fence();          // the caller reads the values on return
  return {detail::host_data(vector.values()), vector.size()};
}
template <class T>
Eigen::Map<const Eigen::VectorX<T>> eigen_map(const Vector<T>& vector) {
  vector.context().fence();
  return {detail::host_data(vector.values()), vector.size()};
}

/// Maps a matrix in place. It compiles only in a build for the CPU, and throws an InputError unless
/// the matrix is on one rank and in scalar CSR format with 32-bit offsets.
template <class T>
detail::EigenCsrMap<T, Index> eigen_map(CsrMatrix<T>& K) {
  return detail::map_matrix<T>(K);
}
template <class T>
detail::EigenCsrMap<const T, Index> eigen_map(const CsrMatrix<T>& K) {
  return detail::map_matrix<const T>(K);
}

/// A map of a temporary would dangle; store the argument in a variable first.
template <class T>
void eigen_map(const std::vector<T>&&) = delete;
template <class T>
void eigen_map(const HostRows<T>&&, std::optional<GlobalIndex> = std::nullopt) = delete;
template <class T>
void eigen_map(const Vector<T>&&) = delete;
template <class T>
void eigen_map(const CsrMatrix<T>&&) = delete;

/// Returns a host copy of a matrix, including its stored zeros. Throws an InputError if the matrix
/// is distributed over several ranks, or is too large for StorageIndex.
template <class StorageIndex = int, class T>
Eigen::SparseMatrix<T, Eigen::ColMajor, StorageIndex> to_eigen(const CsrMatrix<T>& matrix) {
  detail::require_whole_matrix(*matrix.map());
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
  return detail::EigenCsrMap<const T, StorageIndex>(n, n, nnz, offsets.data(), columns.data(),
                                                    host.values.data());
}

/// Returns a host copy of a vector's owned entries.
template <class..., class T>  // the pack keeps to_eigen<StorageIndex>(K) from naming a Vector type
Eigen::VectorX<T> to_eigen(const Vector<T>& vector) {
  const std::vector<T> host = vector.to_host();
  return eigen_map(host);
}

/// Copies an Eigen vector or expression, such as `factors.solve(f)`, into a vector on the device.
template <class Derived>
Vector<typename Derived::Scalar> from_eigen(std::shared_ptr<const IndexMap> map,
                                            const Eigen::MatrixBase<Derived>& values) {
  using T = typename Derived::Scalar;
  const Eigen::VectorX<T> host = values;
  return {std::move(map), std::span<const T>(host.data(), static_cast<std::size_t>(host.size()))};
}

}  // namespace cementite
