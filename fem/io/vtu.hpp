#pragma once

// Output for ParaView, as a VTK unstructured grid in a binary .vtu file or in a .vtkhdf file.

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/post/projected.hpp"

namespace cementite {

enum class Compression { none, zlib };

/// Whether this build can write Compression::zlib.
bool has_zlib();

/// Whether this build can write .vtkhdf files.
bool has_hdf5();

class VtuFile;

namespace detail {

struct VtkPiece;
struct VtuArray;

using VtuArrays = std::vector<std::shared_ptr<const VtuArray>>;

/// The arrays that have been added to a file.
const VtuArrays& arrays_of(const VtuFile& file);

/// Appends `extension` if the path lacks it. Throws an InputError if the path names no file.
std::filesystem::path with_extension(std::filesystem::path path, const std::string& extension);

/// Throws an InputError if this build cannot write with `compression`.
void require_available(Compression compression);

/// This part's cells and arrays on the host, for a VTK grid in memory. Collective.
VtkPiece vtk_piece(const VtuFile& file);

/// The kernel that copies values into an array of shape [value][component].
template <class T>
struct FlattenValues {
  const T* values;
  double* flat;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    constexpr int count = Components<T>::count;
    for (int c = 0; c < count; ++c) flat[k * count + c] = Components<T>::get(values[k], c);
  }
};

}  // namespace detail

/// Collects device copies of data, and writes them with the mesh. Cells keep the grid's order, and
/// get as many points as the geometry and the fields need. Two-dimensional vectors and tensors are
/// padded to three dimensions, so that ParaView recognizes them. Adding an array whose name is
/// empty or already taken, or whose size is wrong, throws an InputError.
///
/// On several parts, each part writes its own cells, with the array "part", and a .pvtu file lists
/// these pieces. A .vtkhdf file holds all parts.
class VtuFile {
 public:
  explicit VtuFile(const GridBase& grid) : grid_(grid) {}
  explicit VtuFile(const DofHandlerBase& dofs) : grid_(dofs.grid()), dofs_(dofs) {}

  /// Adds an array for each field of the dof handler that the file was constructed from. Each is
  /// named after its field, with `suffix` appended, and is point data, or cell data for a field of
  /// order 0.
  template <class T>
  void add_solution(const Vector<T>& u, const std::string& suffix = "") {
    add_solution(own_dofs(), u, suffix);
  }

  /// The same, for any dof handler on the file's grid.
  template <class T>
  void add_solution(const DofHandlerBase& dofs, const Vector<T>& u, const std::string& suffix = "");

  /// Adds the result of a projection under `name`.
  template <class T>
  void add_projection(const std::string& name, const Projected<T>& field) {
    add_field(name, field.dofs, field.values, detail::Components<T>::kind);
  }

  /// Adds values laid out as [grid node][component]. Within a cell they are interpolated with the
  /// shape functions of the geometry.
  void add_node_data(const std::string& name, std::span<const double> values, int n_components = 1,
                     ValueKind kind = ValueKind::plain);

  /// Adds values laid out as [cell][component].
  void add_cell_data(const std::string& name, std::span<const double> values, int n_components = 1,
                     ValueKind kind = ValueKind::plain);

  /// Adds a number, a Vec, a Tensor or a SymmetricTensor for each node, or for each cell.
  template <class T>
  void add_node_data(const std::string& name, const std::vector<T>& values) {
    using Parts = detail::Components<T>;
    add_node_data(name, detail::flatten(values), Parts::count, Parts::kind);
  }
  template <class T>
  void add_cell_data(const std::string& name, const std::vector<T>& values) {
    using Parts = detail::Components<T>;
    add_cell_data(name, detail::flatten(values), Parts::count, Parts::kind);
  }

  /// The same for cell data of the file's grid, which do not leave the device.
  template <class T>
  void add_cell_data(const std::string& name, const CellData<T>& values) {
    using Parts = detail::Components<T>;
    const GridBase& own = values.grid();
    const auto flat = detail::allocate<double>(own.context().space(), "Cementite::VtuFile::values",
                                               GlobalIndex{own.n_cells()} * Parts::count);
    detail::for_each(own.context().space(), "Cementite::VtuFile::flatten", own.n_cells(),
                     detail::FlattenValues<T>{values.view().values, flat.data()});
    add_cell_values(name, own, flat, Parts::count, Parts::kind);
  }

  /// Adds an array for each cell set, which is 1 inside the set and 0 outside. The array takes the
  /// set's name, with "_set" appended if other cell data has that name already. If there are more
  /// than 32 sets, they share the one integer array "cell_sets", and the field data list the values
  /// that make up each set. Collective.
  void add_cell_sets();

  [[nodiscard]] const GridBase& grid() const { return grid_; }

  /// Writes the file atomically, so an error leaves an existing file as it was. A path that ends
  /// in ".vtkhdf" selects that format. Otherwise appends ".vtu" if the path lacks that extension,
  /// or on several parts makes the extension ".pvtu". Returns the path written. Collective.
  std::filesystem::path write(const std::filesystem::path& path,
                              Compression compression = Compression::none) const;

 private:
  friend const detail::VtuArrays& detail::arrays_of(const VtuFile&);

  [[nodiscard]] const DofHandlerBase& own_dofs() const;
  void add_field(const std::string& name, const DofHandlerBase& dofs, const Vector<double>& u,
                 ValueKind kind);
  void add_cell_values(const std::string& name, const GridBase& grid,
                       const DeviceArray<double>& values, int n_components, ValueKind kind);
  void add(std::vector<detail::VtuArray> arrays);

  GridBase grid_;
  std::optional<DofHandlerBase> dofs_;
  detail::VtuArrays arrays_;
};

/// Throws what writing to `path` would throw, so that a driver can fail before a long solve. Leaves
/// no file behind.
void check_vtu_path(const std::filesystem::path& path);

/// The same for a grid on the context's parts. Collective. Returns the path that would be written.
std::filesystem::path check_vtu_path(const Context& context, const std::filesystem::path& path);

/// The same, and also throws if the output would replace a file that the grid was read from.
std::filesystem::path check_vtu_path(const GridBase& grid, const std::filesystem::path& path);

/// Writes the mesh and all fields of a solution, and returns the path written. See VtuFile::write.
template <class T>
std::filesystem::path write_vtu(const std::filesystem::path& path, const DofHandlerBase& dofs,
                                const Vector<T>& u, Compression compression = Compression::none) {
  VtuFile file(dofs);
  file.add_solution(u);
  return file.write(path, compression);
}

/// Writes a grid alone, with its cell sets.
std::filesystem::path write_vtu(const std::filesystem::path& path, const GridBase& grid,
                                Compression compression = Compression::none);

}  // namespace cementite
