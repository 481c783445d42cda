#pragma once

// Which groups and tables a VTKHDF file has, and where a step's rows go in them. This header needs
// neither HDF5 nor Kokkos.
//
// All parts form one piece of the file. VTK chooses the type of its output once for all steps, by
// the number of pieces, and a restart may change the number of parts.
//
// A step only adds chunks, and the tables under Steps say where they start. No byte of an earlier
// step is written again, and a step counts only once the attribute NSteps includes it.

#include <cstdint>
#include <string>
#include <vector>

#include "cementite/fem/io/vtkhdf/hdf5_file.hpp"

namespace cementite::detail {

/// An array of all parts, and its table.
struct VtkhdfColumn {
  const VtkArray* array;
  std::string group;  ///< "PointData", "CellData" or "FieldData"; empty for the mesh
  std::string name;
  std::size_t rows = 0;  ///< of all parts together
  bool fresh = true;     ///< false if the file holds these rows already
  std::size_t first_row = 0;
  Hdf5Table table = {};

  [[nodiscard]] std::string path() const {
    return "/VTKHDF/" + (group.empty() ? name : group + '/' + name);
  }
};

class VtkhdfLayout {
 public:
  /// Lists the columns, with this part's rows. The piece must outlive the layout.
  VtkhdfLayout(const VtkPiece& piece, bool series);

  /// The times in a series that this library has written. They are empty for any other HDF5 file.
  static std::vector<double> times_in(Hdf5File& file);

  /// Chooses the tables of a new file, which `create` then makes.
  void place_in_new_file(bool compress);
  void create(Hdf5File& file) const;

  /// Puts the fresh columns behind all that a series has. Throws an InputError unless the series
  /// has the same arrays.
  void place_in_series(Hdf5File& file, const std::filesystem::path& path);

  /// An upper bound of the bytes by which the file will grow.
  [[nodiscard]] std::uint64_t growth() const;

  /// Records the mesh's sizes, if it is fresh.
  void list_mesh(Hdf5File& file) const;

  /// Makes these columns the series' last step.
  void list_step(Hdf5File& file, std::size_t step, double time) const;

  std::vector<VtkhdfColumn> columns;  ///< the mesh's first

 private:
  bool series_;
};

}  // namespace cementite::detail
