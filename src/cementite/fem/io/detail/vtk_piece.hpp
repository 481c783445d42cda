#pragma once

// The contents of a VTU file as host arrays, and their XML form. This header needs no Kokkos.

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

class OutputFile;

struct VtkArray {
  std::string name;
  int n_components = 1;
  std::variant<std::vector<double>, std::vector<float>, std::vector<std::uint8_t>> values;
};

struct VtkPiece {
  std::vector<double> points;  ///< [point][3]
  std::uint8_t cell_type = 0;
  std::size_t points_per_cell = 1;
  std::vector<Index> connectivity;  ///< [cell][local point]
  std::vector<VtkArray> point_data;
  std::vector<VtkArray> cell_data;

  [[nodiscard]] std::size_t n_points() const { return points.size() / 3; }
  [[nodiscard]] std::size_t n_cells() const { return connectivity.size() / points_per_cell; }
};

void write_vtk_piece(OutputFile& file, const VtkPiece& piece);

}  // namespace cementite::detail
