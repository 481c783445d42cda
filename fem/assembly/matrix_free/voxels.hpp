#pragma once

// *Voxels* are hexahedra that are all the same box, with edges along the axes. They share one
// diagonal Jacobian, so a product reads no coordinates and does half the arithmetic.

#include <optional>

#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// The lengths of the edges if the plan's cells, which are trilinear hexahedra, are voxels up to
/// the rounding of their coordinates. It waits for the device.
std::optional<Vec<3>> voxel_size(const AssemblyPlan& plan);

template <class T>
struct VoxelMapping {
  Vec<3, T> inverse_size;
  T det;
};

/// Stands in for the Geometry of a voxel.
template <class T>
struct VoxelGeometry {
  VoxelMapping<T> shared;
  Vec<3, T> size;
  const double* origin = nullptr;

  explicit VoxelGeometry(const Vec<3>& edges)
      : shared{precision_cast<T>(Vec<3>{1 / edges[0], 1 / edges[1], 1 / edges[2]}),
               static_cast<T>(edges[0] * edges[1] * edges[2])},
        size(precision_cast<T>(edges)) {}

  template <class E>
  [[nodiscard]] CEMENTITE_INLINE VoxelGeometry geometry(const ItemsView& items,
                                                        const CellContext<E>& context) const {
    VoxelGeometry own = *this;
    own.origin = items.coordinates + GlobalIndex{context.nodes[0]} * 3;
    return own;
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<3, T> position(const Vec<3, T>& t) const {
    Vec<3, T> x{};
    CEMENTITE_UNROLL
    for (int d = 0; d < 3; ++d) x[d] = static_cast<T>(origin[d]) + t[d] * size[d];
    return x;
  }
  [[nodiscard]] CEMENTITE_INLINE VoxelMapping<T> mapping(const Vec<3, T>&) const { return shared; }
};

/// The counterpart of VoxelGeometry::geometry for all other cells.
struct GeometryFromNodes {
  template <class E>
  [[nodiscard]] CEMENTITE_INLINE auto geometry(const ItemsView& items,
                                               const CellContext<E>& context) const {
    return items.geometry(context);
  }
};

/// Takes a gradient from unit coordinates to space.
template <int Dim, class T>
CEMENTITE_INLINE Vec<Dim, T> to_space(const Mapping<Dim, T>& mapping, const Vec<Dim, T>& unit) {
  return dot(unit, mapping.to_reference);
}
template <class T>
CEMENTITE_INLINE Vec<3, T> to_space(const VoxelMapping<T>& mapping, const Vec<3, T>& unit) {
  const Vec<3, T>& scale = mapping.inverse_size;
  return {unit[0] * scale[0], unit[1] * scale[1], unit[2] * scale[2]};
}

/// The transpose of to_space, times `measure`.
template <int Dim, class T>
CEMENTITE_INLINE Vec<Dim, T> to_unit(const Mapping<Dim, T>& mapping, T measure,
                                     const Vec<Dim, T>& flux) {
  return measure * dot(mapping.to_reference, flux);
}
template <class T>
CEMENTITE_INLINE Vec<3, T> to_unit(const VoxelMapping<T>& mapping, T measure,
                                   const Vec<3, T>& flux) {
  return to_space(VoxelMapping<T>{measure * mapping.inverse_size, mapping.det}, flux);
}

}  // namespace cementite::detail
