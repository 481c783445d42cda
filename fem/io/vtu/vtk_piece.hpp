#pragma once

// One part's mesh and arrays in VTK's terms. A .vtu file and a grid in memory are both made from
// these types. This header needs neither VTK nor Kokkos.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"
#include "cementite/fem/io/vtu/bulk_vector.hpp"

namespace cementite::detail {

struct VtkArray {
  enum class Type { float64, float32, uint8, int32 };

  std::string name;  ///< in UTF-8
  Type type = Type::float64;
  int n_components = 1;
  BulkVector<double> values;  ///< [tuple][component], still to be converted to `type`
};

/// A VtkArray whose values are computed on demand, so that a file never needs all arrays in memory.
struct LazyVtkArray {
  std::string name;
  VtkArray::Type type = VtkArray::Type::float64;
  int n_components = 1;
  std::size_t n_tuples = 0;
  std::function<BulkVector<double>()> values;  ///< holds only host data, so any thread may call it

  [[nodiscard]] VtkArray evaluate() const { return {name, type, n_components, values()}; }
};

struct VtkCells {
  BulkVector<Index> connectivity;
  BulkVector<std::int64_t> ends;  ///< [cell]: where its points end in `connectivity`
  BulkVector<std::uint8_t> types;
};

/// The arrays at the points, or at the cells.
struct VtkAttributes {
  std::map<std::string, std::string> active;  ///< the array for "Scalars", "Vectors" and "Tensors"
  std::vector<VtkArray> arrays;
};

struct VtkPiece {
  VtkArray points;
  VtkCells cells;
  VtkAttributes point_data;
  VtkAttributes cell_data;
  std::vector<VtkArray> field_data;
};

}  // namespace cementite::detail
