#pragma once

// Output for ParaView, as a binary VTK unstructured grid.

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/post/projected.hpp"

namespace cementite {

enum class Compression { none, zlib };

/// Whether this build can write Compression::zlib.
bool has_zlib();

class VtuFile;

namespace detail {

struct VtuArray;
struct VtuMeshCache;

/// Appends the extension unless the path ends so. A path that names no file is an error.
std::filesystem::path with_extension(std::filesystem::path path, const std::string& extension);

void require_available(Compression compression);

/// This part's cells as the text of a file. All parts call it together.
std::string vtu_text(const VtuFile& file);

}  // namespace detail

/// Collects copies of data on the host, and writes them with the mesh. Cells keep the grid's
/// order, and get the points that the geometry and the fields need. Vectors and tensors of two
/// dimensions are padded to three, which ParaView needs to take them for such.
///
/// On several parts, each writes its own cells, with the array "part", and a .pvtu file lists them.
class VtuFile {
 public:
  explicit VtuFile(const GridBase& grid) : grid_(grid) {}
  explicit VtuFile(const DofHandlerBase& dofs) : grid_(dofs.grid()), dofs_(dofs) {}

  /// Adds an array for each field of the file's own handler, named as the field with `suffix`
  /// appended: point data, or cell data for a field of order 0.
  template <class T>
  void add_solution(const Vector<T>& u, const std::string& suffix = "") {
    add_solution(own_dofs(), u, suffix);
  }

  /// The same, for any handler on the file's grid.
  template <class T>
  void add_solution(const DofHandlerBase& dofs, const Vector<T>& u, const std::string& suffix = "");

  template <class T>
  void add_projection(const std::string& name, const Projected<T>& field) {
    add_field(name, field.dofs, field.values, detail::Components<T>::kind);
  }

  /// Adds values laid out as [grid node][component], which vary in a cell as its coordinates do.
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

  /// Adds an array for each cell set, 1 inside it and 0 outside. It takes the set's name, with
  /// "_set" appended if other cell data has that name already. More than 32 sets share the array
  /// "cell_sets", and the field data give each one's values in it. All parts call it together.
  void add_cell_sets();

  [[nodiscard]] const GridBase& grid() const { return grid_; }

  /// Writes the whole file or, on an error, leaves all as it was. Appends ".vtu" if the path does
  /// not end so, or makes it end in ".pvtu", and returns the path that it wrote.
  std::filesystem::path write(const std::filesystem::path& path,
                              Compression compression = Compression::none) const;

 private:
  friend class VtuSeries;
  friend std::string detail::vtu_text(const VtuFile&);

  [[nodiscard]] const DofHandlerBase& own_dofs() const;
  void add_field(const std::string& name, const DofHandlerBase& dofs, const Vector<double>& u,
                 ValueKind kind);
  void add(std::vector<detail::VtuArray> arrays);

  /// Takes the mesh from `cache` if it fits, and else leaves it there.
  std::filesystem::path write(const std::filesystem::path& path, Compression compression,
                              std::shared_ptr<const detail::VtuMeshCache>* cache) const;

  GridBase grid_;
  std::optional<DofHandlerBase> dofs_;
  std::vector<std::shared_ptr<const detail::VtuArray>> arrays_;
};

/// Throws now what writing to `path` would throw after a long solve. Leaves nothing behind.
void check_vtu_path(const std::filesystem::path& path);

/// The same for a grid on the context's parts. Returns the path that would be written.
std::filesystem::path check_vtu_path(const Context& context, const std::filesystem::path& path);

/// The same, and also that the file would replace none that the grid was read from.
std::filesystem::path check_vtu_path(const GridBase& grid, const std::filesystem::path& path);

/// Writes the mesh and all fields of a solution.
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
