#pragma once

// Reads a mesh file into a grid on the context's parts.

#include <exception>
#include <filesystem>
#include <functional>
#include <optional>

#include "cementite/fem/grid/grid.hpp"
#include "cementite/fem/readers/read_mesh.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {

/// Reads a mesh file of any dimension and cell type; see read_mesh for the formats and errors.
/// Collective: part 0 reads the file, partitions the mesh as `options` say, and distributes it.
inline GridBase read_grid(const Context& context, const std::filesystem::path& path,
                          const ReadOptions& reading, const PartitionOptions& options = {}) {
  const Communicator& ranks = context.communicator();
  MeshData mesh;
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) mesh = read_mesh(path, reading);
  });
  return {context, detail::distribute_mesh(ranks, std::move(mesh), options)};
}

/// The same, with the default ReadOptions.
inline GridBase read_grid(const Context& context, const std::filesystem::path& path,
                          const PartitionOptions& options = {}) {
  return read_grid(context, path, ReadOptions{}, options);
}

/// Reads a grid of dimension `Dim`. A mesh of another dimension is an InputError.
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

/// Reads a grid whose cells are all of type `Cell`. Any other mesh is an InputError.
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

/// Calls `work` while another thread starts the GPUs that `run` would use with these options. Call
/// it before there is a Context, for work on the host such as reading a Deck.
void while_gpus_start(const std::function<void()>& work,
                      const RunOptions& options = RunOptions::from_environment());

/// A mesh file that is read before there is a Context, in the time that a GPU takes to start.
class PreloadedMesh {
 public:
  /// Reads the file on the first of the launched ranks, while another thread starts the GPUs that
  /// `run` would use with these options. An error in the file waits for `take`.
  PreloadedMesh(const std::filesystem::path& path, const ReadOptions& reading = {},
                const RunOptions& options = RunOptions::from_environment());

  /// Returns what read_grid would, or throws its error. Collective, on the context that `run` has
  /// made. It gives the mesh away, so a second call throws an InputError.
  [[nodiscard]] GridBase take(const Context& context, const PartitionOptions& options = {});

 private:
  std::optional<MeshData> mesh_;
  std::exception_ptr error_;
};

}  // namespace cementite
