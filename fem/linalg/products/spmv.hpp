#pragma once

// The sparse matrix-vector product (SpMV) behind CsrMatrix::apply.

#include "cementite/fem/linalg/products/block_product.hpp"

namespace cementite::detail {

/// Multiplies one matrix by vectors, with bitwise reproducible results. The pattern and the values
/// must outlive this object. The values may change between products.
template <class T>
class Spmv {
 public:
  Spmv(const SparsityPattern& pattern, const T* values);

  /// Computes y = A input. The halo exchange of `input` overlaps with the product. Collective.
  void multiply(const DeviceArray<T>& input, T* y);

  [[nodiscard]] const T* values() const { return values_; }

 private:
  const SparsityPattern* pattern_;
  const T* values_;
  PartitionBoundaryRows boundary_rows_;
  DeviceArray<T> wider_x_;  // a copy of the input, if the pattern has a `wider_map`
};

}  // namespace cementite::detail
