#pragma once

// Saves a run's state, and takes it up again on any number of parts. All parts make each call.

#include <filesystem>
#include <map>
#include <string>
#include <type_traits>

#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/io/checkpoint/record_file.hpp"

namespace cementite {

/// Collects copies of a state on the host, under names that must differ, and writes them.
class Checkpoint {
 public:
  explicit Checkpoint(const Context& context) : context_(context) {}

  /// All fields of a solution.
  template <class T>
  void add(const std::string& name, const DofHandlerBase& dofs, const Vector<T>& u);

  /// The committed values, byte for byte.
  template <class Value>
  void add(const std::string& name, const PointData<Value>& data) {
    static_assert(std::is_trivially_copyable_v<Value>);
    add_points(name, data.layout(), sizeof(Value), data.committed().data());
  }

  /// Such as the time, or the number of a step. It is taken from part 0.
  void add(const std::string& name, double number);

  /// Replaces the file only once the new one is whole and on the disk.
  void write(const std::filesystem::path& path) const;

 private:
  void add_points(const std::string& name, const detail::PointLayout& layout,
                  std::size_t value_bytes, const void* values);
  void insert(const std::string& name, detail::Records records, const GridBase* grid = nullptr);

  Context context_;
  std::map<std::string, detail::Records> tables_;
  std::vector<std::string> inputs_;  // the files of its grids
};

struct RestartOptions {
  /// The run had moved its nodes when it wrote the checkpoint, so coordinates are not compared.
  bool moved_nodes = false;
};

/// Reads a checkpoint into a problem with the same mesh and fields. A read that is refused changes
/// nothing.
class Restart {
 public:
  /// A file that is damaged anywhere is an InputError.
  Restart(const Context& context, const std::filesystem::path& path,
          const RestartOptions& options = {})
      : file_(context.communicator(), path), options_(options) {
    detail::has_restarted(context) = true;
  }

  [[nodiscard]] bool has(const std::string& name) const { return file_.has(name); }

  /// The order of the dofs and the precision need not be those that were written.
  template <class T>
  void read(const std::string& name, const DofHandlerBase& dofs, Vector<T>& u) const;

  /// The values are committed. Data with the default 14 points in a tetrahedron take on Keast's 11
  /// if the file has those; their quadrature() then says so, and views stay good.
  template <class Value>
  void read(const std::string& name, PointData<Value>& data) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    data.values_.set_layout(std::make_shared<const detail::PointLayout>(
        read_points(name, data.layout(), sizeof(Value), data.stored().data())));
    data.commit();
  }

  [[nodiscard]] double number(const std::string& name) const;

 private:
  /// Returns the layout that the values now have.
  detail::PointLayout read_points(const std::string& name, const detail::PointLayout& own,
                                  std::size_t value_bytes, void* values) const;

  void read_on(const GridBase& grid, const std::string& name, detail::Records& records) const;

  detail::RecordFile file_;
  RestartOptions options_;
};

}  // namespace cementite
