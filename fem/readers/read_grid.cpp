// Reads a mesh file while the GPU starts.

#include "cementite/fem/readers/read_grid.hpp"

#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/warm_up.hpp"

namespace cementite {

void while_gpus_start(const std::function<void()>& work, const RunOptions& options) {
  const std::jthread starting = detail::warm_up_gpus(Communicator::launched(), options);
  work();
}

PreloadedMesh::PreloadedMesh(const std::filesystem::path& path, const ReadOptions& reading,
                             const RunOptions& options) {
  if (Communicator::launched().rank() > 0) return;
  try {
    while_gpus_start([&] { mesh_ = read_mesh(path, reading); }, options);
  } catch (...) {
    error_ = std::current_exception();
  }
}

GridBase PreloadedMesh::take(const Context& context, const PartitionOptions& options) {
  const Communicator& ranks = context.communicator();
  MeshData mesh;
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    if (error_) std::rethrow_exception(error_);
    if (!mesh_) {
      throw InputError(
          "this part has no preloaded mesh; take it once, on the context of `run`, and keep the "
          "grid");
    }
    mesh = std::move(*mesh_);
    mesh_.reset();
  });
  return {context, detail::distribute_mesh(ranks, std::move(mesh), options)};
}

}  // namespace cementite
