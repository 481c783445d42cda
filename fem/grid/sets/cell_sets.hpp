#pragma once

// A grid's cell sets. They may be as large as the mesh, so each stays on the host or on the device,
// where it was made, until it is needed on the other.

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The functions that return a set require that it exists.
class CellSets {
 public:
  /// Adds a sorted list under a new name.
  void add(const std::string& name, std::vector<Index> cells);
  void add(const std::string& name, const DeviceArray<Index>& cells);

  [[nodiscard]] bool contains(const std::string& name) const { return host_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] GlobalIndex size(const std::string& name);

  const std::vector<Index>& on_host(const ExecutionSpace& space, const std::string& name);
  const std::map<std::string, std::vector<Index>>& all_on_host(const ExecutionSpace& space);
  DeviceArray<Index> on_device(const ExecutionSpace& space, const std::string& name);

  /// Queues a copy of a set, from wherever it is, to an array of its size.
  void copy_to(const ExecutionSpace& space, const std::string& name, const DeviceArray<Index>& to);

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<Index>> host_;  ///< all names; empty until a set is copied here
  std::map<std::string, DeviceArray<Index>> device_;
  bool all_on_host_ = true;
};

}  // namespace cementite::detail
