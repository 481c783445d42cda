#pragma once

// The arrays of a VtuFile: device copies of the driver's data, and their values in the file.

#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/fem/io/vtu/vtk_mesh.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"
#include "cementite/fem/linalg/vector.hpp"
#include "cementite/fem/post/value_kind.hpp"

namespace cementite::detail {

/// Wraps a device array, and keeps it and its context alive.
template <class T>
VtkArray vtk_array(const Context& context, const std::string& name, const DeviceArray<T>& values,
                   int n_components = 1) {
  constexpr VtkType type = std::is_same_v<T, double>  ? VtkType::float64
                           : std::is_same_v<T, float> ? VtkType::float32
                           : sizeof(T) == 1           ? VtkType::uint8
                           : sizeof(T) == 4           ? VtkType::int32
                                                      : VtkType::int64;
  const auto owner = std::make_shared<std::pair<Context, DeviceArray<T>>>(context, values);
  return {name, type, n_components, values.size() / n_components,
          std::shared_ptr<const void>(owner, values.data())};
}

/// For each of the file's components, ours, or -1 for a zero that pads to three dimensions.
struct ComponentMap {
  int count = 1;
  Array<int, 9> first = {{0, 1, 2, 3, 4, 5, 6, 7, 8}};  ///< longer rows are never reordered

  CEMENTITE_INLINE int operator[](int c) const { return c < 9 ? first[c] : c; }
};

/// An array as it was added.
struct VtuArray {
  std::string name;
  bool on_cells = true;

  /// On cells, what the file holds. Otherwise doubles at the grid's nodes or at the dofs, which are
  /// evaluated at the file's points only when it is written.
  VtkArray values = {};

  ValueKind kind = ValueKind::plain;
  ComponentMap components = {};
  bool single = false;  ///< whether the file holds floats
  std::optional<DofHandlerBase> dofs = {};
  std::size_t field = 0;
  std::vector<VtkArray> legend = {};  ///< field data that explain the values
};

/// These take values of shape [cell or node][n_components], and keep the array. They throw an
/// InputError if no value of that kind has so many components.
VtuArray cell_array(const GridBase& grid, const std::string& name,
                    const DeviceArray<double>& values, int n_components, ValueKind kind);
VtuArray node_array(const GridBase& grid, const std::string& name,
                    const DeviceArray<double>& values, int n_components, ValueKind kind);

/// An array for each field of a copy of `u`, whose ghosts must be current, named as the field. With
/// a `name`, only the first field's array, under that name.
template <class T>
std::vector<VtuArray> field_arrays(const DofHandlerBase& dofs, const Vector<T>& u, ValueKind kind,
                                   const std::string* name);

/// The array that is 1 in the cells of a set, and 0 in the others.
VtuArray set_array(const GridBase& grid, const std::string& set, const std::string& name);

/// The values in the file, of an array on cells or at the mesh's points.
VtkArray evaluate_array(const VtuArray& array, VtkMesh& mesh);

/// The coordinates of the mesh's points, as [point][3].
VtkArray point_coordinates(VtkMesh& mesh);

}  // namespace cementite::detail
