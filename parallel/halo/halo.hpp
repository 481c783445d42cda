#pragma once

// The halo exchanges of an index map. A Halo packs and unpacks the entries on the device, and links
// carry the messages.

#include <vector>

#include "cementite/parallel/context.hpp"
#include "cementite/parallel/halo/halo_plan.hpp"

namespace cementite::detail {

class Link;

/// Implements IndexMap's updates (owners to ghosts) and accumulations (ghosts to owners). Several
/// exchanges may be in flight at once, each on a channel of its own; see link.hpp.
class Halo {
 public:
  /// A collective call. It sets up a link to each neighbour that has none yet.
  Halo(Context context, const HaloPlan& plan);

  void begin_update(const void* owned, std::size_t entry_bytes);
  void end_update(const void* owned, void* ghosts, std::size_t entry_bytes);

  void begin_accumulate(const void* ghosts, std::size_t entry_bytes);
  template <class T>
  void end_accumulate(T* owned, T* ghosts, int width);

 private:
  // Identifies an exchange, so that its end can be matched with its beginning.
  struct Call {
    const void* source;
    std::size_t entry_bytes;
    bool update;  // false for an accumulation
    bool operator==(const Call&) const = default;
  };

  // The shared entries or the ghosts, grouped by neighbour in CSR form.
  struct Side {
    DeviceArray<Index> positions;            // among the owned entries, or among the ghosts
    std::vector<GlobalIndex> offsets = {0};  // [neighbour + 1]

    [[nodiscard]] std::size_t count(std::size_t k) const { return offsets[k + 1] - offsets[k]; }
  };

  // Takes a free channel, packs on the halo queue, and starts the messages.
  void begin(const Call& call);
  // Waits for the messages, frees the channel, and points `buffers_` at the received data.
  void end(const Call& call);
  // Packs one side's entries of `values` into `buffers_`, or unpacks them from there.
  void copy(const ExecutionSpace& space, const Side& side, void* values, std::size_t entry_bytes,
            bool pack) const;

  Context context_;  // declared first, to keep Kokkos and the links alive
  std::vector<Link*> links_;
  Side shared_, ghosts_;
  std::vector<char*> buffers_;                 // [neighbour]
  std::vector<std::pair<Call, int>> pending_;  // the exchanges in flight, with their channels
};

}  // namespace cementite::detail
