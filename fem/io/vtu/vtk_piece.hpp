#pragma once

// One part's mesh and arrays in VTK's terms. A .vtu file and a grid in memory are both made from
// these types. This header needs neither VTK nor Kokkos.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

struct VtkArray {
  enum class Type { float64, float32, uint8, int32 };

  std::string name;  ///< in UTF-8
  Type type = Type::float64;
  int n_components = 1;
  std::vector<double> values;  ///< [tuple][component], still to be converted to `type`
};

struct VtkCells {
  std::vector<Index> connectivity;
  std::vector<std::int64_t> ends;  ///< [cell]: where its points end in `connectivity`
  std::vector<std::uint8_t> types;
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
