#pragma once

// The exchanges of an index map: kernels that pack and unpack, and links that carry.

#include <vector>

#include "cementite/parallel/context.hpp"
#include "cementite/parallel/halo/halo_plan.hpp"

namespace cementite::detail {

class Link;

class Halo {
 public:
  /// All ranks make it together.
  Halo(Context context, const HaloPlan& plan);

  void begin_update(const void* owned, std::size_t entry_bytes);
  void end_update(const void* owned, void* ghosts, std::size_t entry_bytes);

  void begin_accumulate(const void* ghosts, std::size_t entry_bytes);
  template <class T>
  void end_accumulate(T* owned, T* ghosts, int width);

 private:
  // What pairs an end with its beginning.
  struct Call {
    const void* source;
    std::size_t entry_bytes;
    bool update;
    bool operator==(const Call&) const = default;
  };

  // The shared entries or the ghosts, neighbour after neighbour.
  struct Side {
    DeviceArray<Index> places;
    std::vector<GlobalIndex> offsets = {0};

    [[nodiscard]] std::size_t count(std::size_t k) const { return offsets[k + 1] - offsets[k]; }
  };

  void begin(const Call& call);
  /// Leaves the messages in `buffers_`.
  void end(const Call& call);
  void copy(const ExecutionSpace& space, const Side& side, void* values, std::size_t entry_bytes,
            bool pack) const;

  Context context_;  // first: it keeps Kokkos and the links alive
  std::vector<Link*> links_;
  Side shared_, ghosts_;
  std::vector<char*> buffers_;               // [neighbour]
  std::vector<std::pair<Call, int>> lanes_;  // of the exchanges under way
};

}  // namespace cementite::detail
