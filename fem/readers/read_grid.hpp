#pragma once

#include <filesystem>

#include "cementite/fem/grid/grid.hpp"
#include "cementite/fem/readers/read_mesh.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

/// Reads a mesh file, whatever its dimension and cell type. See read_mesh. On several parts, the
/// first reads it and deals it out.
inline GridBase read_grid(const Context& context, const std::filesystem::path& path,
                          const ReadOptions& reading, const PartitionOptions& options = {}) {
  const Communicator& ranks = context.communicator();
  MeshData mesh;
  detail::agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) mesh = read_mesh(path, reading);
  });
  return {context, detail::distribute_mesh(ranks, std::move(mesh), options)};
}

inline GridBase read_grid(const Context& context, const std::filesystem::path& path,
                          const PartitionOptions& options = {}) {
  return read_grid(context, path, ReadOptions{}, options);
}

/// A mesh of another dimension is an error.
template <int Dim>
AnyGrid<Dim> read_grid(const Context& context, const std::filesystem::path& path,
                       const ReadOptions& reading, const PartitionOptions& options = {}) {
  return AnyGrid<Dim>(read_grid(context, path, reading, options));
}

template <int Dim>
AnyGrid<Dim> read_grid(const Context& context, const std::filesystem::path& path,
                       const PartitionOptions& options = {}) {
  return AnyGrid<Dim>(read_grid(context, path, options));
}

/// A mesh of another cell type is an error.
template <class Cell>
Grid<Cell> read_grid(const Context& context, const std::filesystem::path& path,
                     const ReadOptions& reading, const PartitionOptions& options = {}) {
  return Grid<Cell>(read_grid(context, path, reading, options));
}

template <class Cell>
Grid<Cell> read_grid(const Context& context, const std::filesystem::path& path,
                     const PartitionOptions& options = {}) {
  return Grid<Cell>(read_grid(context, path, options));
}

}  // namespace cementite
