#pragma once

// Where dense products run, and what they keep between calls. This header needs no Kokkos.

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
  local,      ///< only in a report: nothing had to travel
};

/// The enumerator's own name, but "auto" for `automatic`.
std::string_view name(GemmPath path);
/// Returns that many bytes, aligned to 16, which are freed with the last copy of the pointer.
using Allocator = std::function<std::shared_ptr<void>(std::size_t bytes)>;

/// All ranks of a product must agree on the processor, the path and the two sizes of tiles.
struct GemmOptions {
  GemmPath path = GemmPath::automatic;

  /// The edge of the tiles to aim at. 0 stands for 2048 on the host and 4096 on a GPU.
  GlobalIndex tile = 0;

  /// `automatic` takes the ring only for tiles of this edge or more. 0 stands for 150 and 375.
  GlobalIndex least_tile = 0;

  /// The most GPU memory through which host operands stream.
  std::size_t staging_bytes = std::size_t{4} << 30;

  /// In a GPU context, a `gemm` of host operands with fewer operations runs on the host.
  double least_gpu_flops = 2e6;

  /// For the buffers that are made from now on. On a GPU, host memory had best be pinned.
  Allocator host_allocator = {};
  Allocator device_allocator = {};
};

struct GemmReport {
  GemmPath path = GemmPath::local;
  GlobalIndex tiles = 0;

  /// How tiles went from this GPU to the next one on the ring.
  std::optional<HaloTransport> transport = std::nullopt;
};

/// The context's buffers, apart from the mailboxes between GPUs.
struct GemmMemory {
  std::size_t host_bytes = 0;
  std::size_t device_bytes = 0;
  GlobalIndex allocations = 0;  ///< so far
};

/// It serves one call at a time. Its buffers only grow, so a repeated call allocates none.
class GemmContext {
 public:
  /// On a GPU it takes the current one, and each call first waits for the default stream.
  explicit GemmContext(Processor processor, GemmOptions options = {});

  /// On the context's device and with its transports. Each call first waits for its queue.
  explicit GemmContext(const Context& context, GemmOptions options = {});

  GemmContext(GemmContext&&) noexcept;
  GemmContext& operator=(GemmContext&&) noexcept;
  ~GemmContext();

  [[nodiscard]] Processor processor() const;

  /// With the defaults filled in.
  [[nodiscard]] const GemmOptions& options() const;
  void set_options(GemmOptions options);

  /// Of the last call.
  [[nodiscard]] const GemmReport& report() const;
  [[nodiscard]] const GemmMemory& memory() const;

  /// For the library's own use.
  explicit GemmContext(std::unique_ptr<detail::GemmWorkspace> workspace);
  [[nodiscard]] detail::GemmWorkspace& workspace() const { return *workspace_; }

 private:
  std::unique_ptr<detail::GemmWorkspace> workspace_;
};

}  // namespace cementite
