#pragma once

// The buffers of the fabric test. Every rank derives the same keys from the list of copies, so only
// the descriptors with which peers open a buffer are communicated.

#include <map>
#include <set>
#include <tuple>

#include "cementite/parallel/fabric/detail/hardware.hpp"

namespace cementite::detail {

/// Identifies a buffer on all ranks.
struct BufferKey {
  int rank;  ///< the owner; 0 for multicast memory
  FabricMemory memory;
  Sharing sharing;
  std::size_t bytes;
  int number;  ///< tells apart the buffers of a measurement whose keys are otherwise equal

  bool operator<(const BufferKey& other) const {
    return std::tie(rank, memory, sharing, bytes, number) <
           std::tie(other.rank, other.memory, other.sharing, other.bytes, other.number);
  }
};

/// Owns this rank's buffers and its mappings of other ranks' buffers. `provide` and `release` are
/// collective.
class Buffers {
 public:
  /// `nodes[rank]` is the node of each rank.
  Buffers(Communicator ranks, Hardware& hardware, std::vector<GlobalIndex> nodes, bool pooled)
      : ranks_(std::move(ranks)), hardware_(hardware), nodes_(std::move(nodes)), pooled_(pooled) {}

  /// Allocates the buffers in `all` that do not exist yet, and opens those in `used_here`.
  void provide(const std::set<BufferKey>& all, const std::set<BufferKey>& used_here);

  /// Maps another rank's buffer, which must have been provided, into this rank's address space.
  void open(const BufferKey& key);

  /// The address that copies use. For multicast memory, it is the multicast address.
  [[nodiscard]] char* address(const BufferKey& key) const;

  /// The address at which to fill or verify a buffer. For multicast memory, it is the local
  /// replica.
  [[nodiscard]] char* contents(const BufferKey& key) const;

  void release();

 private:
  [[nodiscard]] BufferKind kind_of(const BufferKey& key) const {
    return {key.memory, key.sharing, pooled_};
  }
  BufferDescriptor allocate(const BufferKey& key);

  Communicator ranks_;
  Hardware& hardware_;
  std::vector<GlobalIndex> nodes_;
  bool pooled_;
  std::map<BufferKey, BufferDescriptor> descriptors_;
  std::map<BufferKey, Replicas> replicas_;
  std::map<BufferKey, Memory> own_;
  std::map<BufferKey, Memory> pages_,
      opened_;  // other ranks' shared host pages, and mapped buffers
};

}  // namespace cementite::detail
