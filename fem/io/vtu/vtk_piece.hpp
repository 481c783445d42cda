#pragma once

// One part's mesh and arrays in VTK's terms, packed as the bytes of a file. Both formats of file,
// and a grid in memory, are made from these types. This header needs neither VTK nor Kokkos.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

struct DeflatedOnce;

enum class VtkType { float64, float32, uint8, int32, int64 };

constexpr std::size_t size_of(VtkType type) {
  constexpr std::size_t sizes[] = {8, 4, 1, 4, 8};
  return sizes[static_cast<int>(type)];
}

/// An array that never changes. Copies share the values, and since those may be on the device, only
/// the driver's thread may destroy a copy.
struct VtkArray {
  std::string name;  ///< in UTF-8
  VtkType type = VtkType::float64;
  int n_components = 1;
  std::size_t n_tuples = 0;
  std::shared_ptr<const void> values = {};  ///< [tuple][component]; read them through a Download
  std::string role = {};  ///< "Scalars", "Vectors" or "Tensors" if ParaView is to show it as that
  bool mimics_tensor = false;  ///< whether it is no tensor, but has as many components as one
  std::shared_ptr<DeflatedOnce> deflated = {};  ///< set if many files hold the array

  [[nodiscard]] std::size_t tuple_size() const { return n_components * size_of(type); }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(values.get()), n_tuples * tuple_size()};
  }
};

struct VtkPiece {
  CellGeometry geometry = CellGeometry::linear;  ///< the lowest that represents the grid's cells
  VtkArray points;
  VtkArray connectivity;
  VtkArray offsets;  ///< [cell]: where its points end in `connectivity`
  VtkArray types;
  std::optional<VtkArray> point_ids;  ///< see VtkMesh
  std::vector<VtkArray> point_data;
  std::vector<VtkArray> cell_data;
  std::vector<VtkArray> field_data;  ///< on the host, and the same on all parts
};

}  // namespace cementite::detail
