#pragma once

// The buffers of all ranks. Each rank keeps the same list of them, so only tickets travel.

#include <map>
#include <set>
#include <tuple>

#include "cementite/parallel/fabric/detail/hardware.hpp"

namespace cementite::detail {

struct BufferKey {
  int rank;
  FabricMemory memory;
  Sharing sharing;
  std::size_t bytes;
  int number;  ///< among those of a measurement that are alike

  bool operator<(const BufferKey& other) const {
    return std::tie(rank, memory, sharing, bytes, number) <
           std::tie(other.rank, other.memory, other.sharing, other.bytes, other.number);
  }
};

/// All ranks make each call together, but for `open` and the two that give addresses.
class Buffers {
 public:
  /// `nodes` has each rank's.
  Buffers(Communicator ranks, Hardware& hardware, std::vector<GlobalIndex> nodes, bool pooled)
      : ranks_(std::move(ranks)), hardware_(hardware), nodes_(std::move(nodes)), pooled_(pooled) {}

  /// Makes those of `all` that are new, and opens those that this rank uses.
  void provide(const std::set<BufferKey>& all, const std::set<BufferKey>& used_here);

  /// One more of those that were provided.
  void open(const BufferKey& key);

  /// For multicast memory, the address of all replicas.
  [[nodiscard]] char* address(const BufferKey& key) const;

  /// For multicast memory, this rank's replica.
  [[nodiscard]] char* contents(const BufferKey& key) const;

  void release();

 private:
  [[nodiscard]] BufferKind kind_of(const BufferKey& key) const {
    return {key.memory, key.sharing, pooled_};
  }
  Ticket allocate(const BufferKey& key);

  Communicator ranks_;
  Hardware& hardware_;
  std::vector<GlobalIndex> nodes_;
  bool pooled_;
  std::map<BufferKey, Ticket> tickets_;
  std::map<BufferKey, Replicas> replicas_;
  std::map<BufferKey, Memory> own_;
  std::map<BufferKey, Memory> pages_, opened_;  // of others
};

}  // namespace cementite::detail
