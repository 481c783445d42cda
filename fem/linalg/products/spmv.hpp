#pragma once

#include <memory>

#include "cementite/fem/linalg/products/block_product.hpp"

namespace cementite::detail {

/// The product of one matrix with vectors, with the same bits on every run. The pattern and the
/// values must outlive it; the values may change between products.
template <class T>
class Spmv {
 public:
  Spmv(const SparsityPattern& pattern, const T* values);
  Spmv(const Spmv&) = delete;
  Spmv& operator=(const Spmv&) = delete;
  ~Spmv();

  /// y = A given. The latter's ghosts travel meanwhile.
  void multiply(const DeviceArray<T>& given, T* y);

  [[nodiscard]] const T* values() const { return values_; }

 private:
  class Cusparse;

  const SparsityPattern* pattern_;
  const T* values_;
  std::unique_ptr<Cusparse> cusparse_;  // null where our own kernel serves
  RimRows rim_;
  DeviceArray<T> wider_x_;  // if the columns have a map of their own
};

}  // namespace cementite::detail
