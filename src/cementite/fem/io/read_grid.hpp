#pragma once

#include <filesystem>

#include "cementite/fem/grid/grid.hpp"
#include "cementite/fem/io/read_mesh.hpp"

namespace cementite {

/// Reads a mesh file, whatever its dimension and cell type. See read_mesh.
inline GridBase read_grid(const Context& context, const std::filesystem::path& path) {
  return {context, read_mesh(path)};
}

/// A mesh of another dimension is an error.
template <int Dim>
AnyGrid<Dim> read_grid(const Context& context, const std::filesystem::path& path) {
  return AnyGrid<Dim>(read_grid(context, path));
}

/// A mesh of another cell type is an error.
template <class Cell>
Grid<Cell> read_grid(const Context& context, const std::filesystem::path& path) {
  return Grid<Cell>(read_grid(context, path));
}

}  // namespace cementite
