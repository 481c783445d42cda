#pragma once

// Checkpoint and restart: saves the state of a run, and restores it on any number of parts. All
// calls are collective.

#include <filesystem>
#include <map>
#include <string>
#include <type_traits>

#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/grid/refine.hpp"
#include "cementite/fem/io/checkpoint/record_file.hpp"

namespace cementite {

/// Collects host copies of grids, solutions, point data and numbers, and writes them to one file.
/// Each item needs its own name; a repeated name is an InputError.
class Checkpoint {
 public:
  explicit Checkpoint(const Context& context) : context_(context) {}

  /// Adds all fields of the solution `u`, in double precision. `u` must have the index map of
  /// `dofs`.
  template <class T>
  void add(const std::string& name, const DofHandlerBase& dofs, const Vector<T>& u);

  /// Adds the committed values of `data`, byte for byte.
  template <class Value>
  void add(const std::string& name, const PointData<Value>& data) {
    static_assert(std::is_trivially_copyable_v<Value>);
    add_points(name, data.layout(), sizeof(Value), data.committed().data());
  }

  /// Adds how `adapt` has refined the grid, but not the initial mesh or its sets. Throws an
  /// InputError if refine, with_geometry, embed or moving its nodes made a new initial grid of an
  /// adapted one.
  void add(const std::string& name, const GridBase& grid);

  /// Adds a number, such as the time or a step count. The value of part 0 is stored.
  void add(const std::string& name, double number);

  /// Writes the checkpoint. An existing file is replaced only once the new one is complete and
  /// synced to disk. Throws an InputError if `path` is a file that a grid was read from.
  void write(const std::filesystem::path& path) const;

 private:
  void add_points(const std::string& name, const detail::PointLayout& layout,
                  std::size_t value_bytes, const void* values);
  void insert(const std::string& name, detail::Records records, const GridBase* grid = nullptr);

  Context context_;
  std::map<std::string, detail::Records> tables_;
  std::vector<std::string> inputs_;  // the mesh files of the items' grids
  detail::FingerprintCache fingerprint_;
};

struct RestartOptions {
  /// Set this if the run had moved its nodes before it wrote the checkpoint. The coordinates are
  /// then not compared.
  bool moved_nodes = false;
};

/// Reads a checkpoint into a problem with the same mesh and fields. A read throws an InputError,
/// and leaves its target unchanged, if the name is missing or the item was written for another mesh
/// or other fields.
class Restart {
 public:
  /// Opens the file and verifies all checksums. Damage anywhere in the file is an InputError.
  Restart(const Context& context, const std::filesystem::path& path,
          const RestartOptions& options = {})
      : file_(context.communicator(), path), options_(options) {
    detail::has_restarted(context) = true;
  }

  /// Whether the checkpoint has an item of this name.
  [[nodiscard]] bool has(const std::string& name) const { return file_.has(name); }

  /// Reads a solution into `u`. The dof order and the precision may differ from those of the run
  /// that wrote it.
  template <class T>
  void read(const std::string& name, const DofHandlerBase& dofs, Vector<T>& u) const;

  /// Reads point data, and commits them. If `data` use the default 14-point rule in tetrahedra and
  /// the file holds Keast's 11 points, `data` adopt the file's rule, as their quadrature() then
  /// shows. Existing views remain valid.
  template <class Value>
  void read(const std::string& name, PointData<Value>& data) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    data.values_.set_layout(std::make_shared<const detail::PointLayout>(
        read_points(name, data.layout(), sizeof(Value), data.stored().data())));
    data.commit();
  }

  /// Returns the adapted grid that the checkpoint describes, grown from `initial`, which is the
  /// grid as it was before it was first adapted. Solutions and point data are read on the result.
  template <class GridType>
  [[nodiscard]] typename detail::Refined<GridType>::type grid(const std::string& name,
                                                              const GridType& initial) const {
    return typename detail::Refined<GridType>::type(read_grid(name, initial));
  }

  /// Reads a number.
  [[nodiscard]] double number(const std::string& name) const;

 private:
  [[nodiscard]] GridBase read_grid(const std::string& name, const GridBase& initial) const;

  /// Fills the device array `values`, and returns the layout in which they were stored.
  detail::PointLayout read_points(const std::string& name, const detail::PointLayout& own,
                                  std::size_t value_bytes, void* values) const;

  /// Reads `records`, and checks the fingerprint of `grid` unless the nodes have moved.
  void read_on(const GridBase& grid, const std::string& name, detail::Records& records) const;

  detail::RecordFile file_;
  RestartOptions options_;
  mutable detail::FingerprintCache fingerprint_;
};

}  // namespace cementite
