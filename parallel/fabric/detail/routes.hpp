#pragma once

// Which path a copy takes. It is found by trial, once, for each pair.

#include "cementite/parallel/fabric/detail/buffers.hpp"

namespace cementite::detail {

class Routes {
 public:
  /// All ranks make it together. It throws if the transport that is named cannot be used.
  Routes(const Communicator& ranks, Hardware& hardware, const FabricOptions& options,
         bool shared_gpu);

  [[nodiscard]] const std::vector<GlobalIndex>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<std::string>& passed_over() const { return passed_over_; }

  /// Whether its executor reaches both buffers. If not, messages carry it.
  [[nodiscard]] bool is_direct(const FabricCopy& copy) const;
  [[nodiscard]] bool stages_messages() const { return stages_; }

  /// How the buffer of `owner` is to be made for a copy.
  [[nodiscard]] Sharing sharing(const FabricCopy& copy, int owner, FabricMemory memory) const;

  [[nodiscard]] std::string path(const FabricCopy& copy) const;
  [[nodiscard]] std::string objection(const FabricCopy& copy) const;

 private:
  void choose_sharing(const RunOptions& options);
  [[nodiscard]] std::string try_pairs(Sharing sharing);
  [[nodiscard]] int stand_in(int rank, int peer) const;
  [[nodiscard]] bool are_joined(int a, int b) const;
  [[nodiscard]] std::string try_out(const BufferKind& kind) const;

  Communicator ranks_;
  Hardware& hardware_;
  std::vector<GlobalIndex> nodes_;
  Sharing sharing_ = Sharing::none;
  std::set<std::pair<int, int>> opened_;  // a rank, and the stand-in whose memory it reaches
  bool stages_ = true;
  std::vector<std::string> passed_over_;
  std::string no_egm_, no_multicast_, no_pool_;
};

}  // namespace cementite::detail
