#pragma once

// The few operations on an HDF5 file that VTKHDF needs. This header needs neither HDF5 nor Kokkos.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

/// A table that can grow by rows, and is stored in chunks of whole rows.
struct Hdf5Table {
  VtkType type = VtkType::int64;
  int width = 0;  ///< 0 for a table of one dimension
  std::size_t rows = 0;
  std::size_t chunk_rows = 1;
  bool deflated = false;

  [[nodiscard]] std::size_t row_size() const { return (width > 0 ? width : 1) * size_of(type); }
  [[nodiscard]] std::size_t chunk_size() const { return chunk_rows * row_size(); }
};

/// An open file, which takes no lock. Its structure on the disk changes only in `flush` and
/// `close`. Objects are named by their paths from the root. All calls of all files take turns, and
/// throw an Error if they fail.
class Hdf5File {
 public:
  /// Whether HDF5 allows the driver, or netCDF, to use it while another thread does.
  static bool is_thread_safe();

  /// The bytes of a file without objects. `unique` is a path that HDF5 does not have open.
  static std::string empty_image(const std::filesystem::path& unique);

  /// Errors call the file `shown`.
  Hdf5File(const std::filesystem::path& path, std::filesystem::path shown, bool writable);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  void flush();
  void close();

  void make_group(const std::string& group);
  [[nodiscard]] std::vector<std::string> list(const std::string& group) const;

  /// One number makes a scalar. An attribute of numbers may be set again, with as many.
  void set_attribute(const std::string& object, const char* name, const std::string& value);
  void set_attribute(const std::string& object, const char* name,
                     std::span<const std::int64_t> values);
  [[nodiscard]] std::optional<std::int64_t> attribute(const std::string& object,
                                                      const char* name) const;

  void make_table(const std::string& name, const Hdf5Table& table);
  [[nodiscard]] Hdf5Table table(const std::string& name);
  void resize(const std::string& name, std::size_t rows);

  /// Writes a whole chunk straight to the disk. `skips_filter` is for plain bytes in a deflated
  /// table.
  void write_chunk(const std::string& name, std::size_t first_row, std::span<const std::byte> bytes,
                   bool skips_filter);

  /// Makes `row` the last row of a table, and gives it these values, of the table's type.
  void write_last_row(const std::string& name, std::size_t row, const void* values);

  /// A whole table of one dimension.
  [[nodiscard]] std::vector<double> read(const std::string& name);

 private:
  class Call;

  std::int64_t dataset(const Call& call, const std::string& name);

  std::filesystem::path shown_;
  std::int64_t file_ = -1;
  std::map<std::string, std::int64_t> datasets_;
};

}  // namespace cementite::detail
