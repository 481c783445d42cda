#pragma once

// The context of dense products: the processor that runs them, their options, and the buffers that
// they keep between calls. This header needs no Kokkos.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "cementite/core/index.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite {

class Context;

namespace detail {
class GemmWorkspace;
}

enum class Processor { host, gpu };

/// How the tiles of a distributed product travel.
enum class GemmPath {
  automatic,  ///< the ring for a block-cyclic matrix that has a large enough tile for most ranks
  ring,       ///< from neighbour to neighbour, while the next product runs
  reduce,     ///< one all-reduce or broadcast for each tile, through host memory
  local,      ///< only in a report: no communication was needed
};

/// Returns the enumerator's name, but "auto" for `automatic`.
std::string_view name(GemmPath path);

/// All ranks of a distributed product must agree on the processor, `path`, `tile` and `least_tile`.
struct GemmOptions {
  /// Allocates `bytes` bytes, aligned to 16, which are freed with the last copy of the pointer.
  using Allocator = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  GemmPath path = GemmPath::automatic;

  /// The tile edge to aim at. 0 selects 2048 on the host and 4096 on a GPU.
  GlobalIndex tile = 0;

  /// The smallest tile edge for which `automatic` chooses the ring. 0 selects 150 on the host and
  /// 375 on a GPU.
  GlobalIndex least_tile = 0;

  /// The limit on the GPU memory through which one product streams its host operands.
  std::size_t staging_bytes = std::size_t{4} << 30;

  /// In a GPU context, a `gemm` of host operands with fewer operations runs on the host.
  double least_gpu_flops = 2e6;

  /// Optional allocators for the context's buffers; existing buffers are not reallocated. In a GPU
  /// context, the host allocator should return pinned memory, which transfers faster.
  Allocator host_allocator = {};
  Allocator device_allocator = {};
};

/// How the last product ran.
struct GemmReport {
  GemmPath path = GemmPath::local;
  GlobalIndex tiles = 0;  ///< the number of tiles of the distributed matrix

  /// The transport that carried tiles from this GPU to the next one on the ring.
  std::optional<HaloTransport> transport = std::nullopt;
};

/// The size of the context's buffers, apart from the mailboxes between GPUs.
struct GemmMemory {
  std::size_t host_bytes = 0;
  std::size_t device_bytes = 0;
  GlobalIndex allocations = 0;  ///< since the context was made
};

/// Runs dense products, one call at a time. The context's buffers only grow, so a repeated call
/// allocates none.
class GemmContext {
 public:
  /// Makes a context for the host or for the current GPU. On a GPU, each product first waits for
  /// the default stream. Throws an InputError for invalid options, or for a GPU in a build without
  /// one.
  explicit GemmContext(Processor processor, GemmOptions options = {});

  /// Uses the device and the transports of `context`. Each product first waits for the work that is
  /// queued there.
  explicit GemmContext(const Context& context, GemmOptions options = {});

  GemmContext(GemmContext&&) noexcept;
  GemmContext& operator=(GemmContext&&) noexcept;
  ~GemmContext();

  [[nodiscard]] Processor processor() const;

  /// Returns the options, with the defaults filled in.
  [[nodiscard]] const GemmOptions& options() const;
  /// Throws an InputError for the path `local`, a tile edge outside 0 to 2^30, or `staging_bytes`
  /// below 1024.
  void set_options(GemmOptions options);

  /// Describes the last product.
  [[nodiscard]] const GemmReport& report() const;
  [[nodiscard]] const GemmMemory& memory() const;

  /// For the library's own use.
  explicit GemmContext(std::unique_ptr<detail::GemmWorkspace> workspace);
  [[nodiscard]] detail::GemmWorkspace& workspace() const { return *workspace_; }

 private:
  std::unique_ptr<detail::GemmWorkspace> workspace_;
};

}  // namespace cementite
