#pragma once

// Decides which path each copy takes. Which ranks can access each other's memory is probed once, by
// opening small buffers.

#include "cementite/parallel/fabric/detail/buffers.hpp"

namespace cementite::detail {

class Routes {
 public:
  /// The constructor is collective. Throws an InputError if a named transport cannot be used.
  Routes(const Communicator& ranks, Hardware& hardware, const FabricOptions& options,
         bool shared_gpu);

  /// [rank]: its node, which is identified by the lowest rank on it.
  [[nodiscard]] const std::vector<GlobalIndex>& nodes() const { return nodes_; }
  /// Why each better transport was not used.
  [[nodiscard]] const std::vector<std::string>& passed_over() const { return passed_over_; }

  /// Whether the copy's executor can access both buffers. If not, the copy is sent as messages.
  [[nodiscard]] bool is_direct(const FabricCopy& copy) const;
  /// Whether messages must be staged through host memory.
  [[nodiscard]] bool stages_messages() const { return stages_; }

  /// How the rank `owner` must share its buffer for this copy.
  [[nodiscard]] Sharing sharing(const FabricCopy& copy, int owner, FabricMemory memory) const;

  /// The value of CopyResult::path for this copy.
  [[nodiscard]] std::string path(const FabricCopy& copy) const;
  /// Returns why the copy cannot run, or an empty string if it can.
  [[nodiscard]] std::string why_unsupported(const FabricCopy& copy) const;

 private:
  void choose_sharing(const RunOptions& options);
  [[nodiscard]] std::string probe_pairs(Sharing sharing);
  [[nodiscard]] int representative(int rank, int peer) const;
  [[nodiscard]] bool have_mutual_access(int a, int b) const;
  [[nodiscard]] std::string probe(const BufferKind& kind) const;

  Communicator ranks_;
  Hardware& hardware_;
  std::vector<GlobalIndex> nodes_;
  Sharing sharing_ = Sharing::none;
  std::set<std::pair<int, int>> opened_;  // (rank, representative whose memory it can access)
  bool stages_ = true;
  std::vector<std::string> passed_over_;
  // Why each kind of memory is unavailable; empty if it is available.
  std::string no_egm_, no_multicast_, no_pool_;
};

}  // namespace cementite::detail
