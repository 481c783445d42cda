// Copies cell sets between the host and the device on demand.

#include "cementite/fem/grid/sets/cell_sets.hpp"

#include <utility>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

void CellSets::add(const std::string& name, std::vector<Index> cells) {
  const std::scoped_lock lock(mutex_);
  host_[name] = std::move(cells);
}

void CellSets::add(const std::string& name, const DeviceArray<Index>& cells) {
  const std::scoped_lock lock(mutex_);
  host_[name] = {};
  device_[name] = cells;
  all_on_host_ = false;
}

std::vector<std::string> CellSets::names() const {
  std::vector<std::string> names;
  names.reserve(host_.size());
  for (const auto& set : host_) names.push_back(set.first);
  return names;
}

GlobalIndex CellSets::size(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = device_.find(name);
  return static_cast<GlobalIndex>(found != device_.end() ? found->second.size()
                                                         : host_.at(name).size());
}

const std::vector<Index>& CellSets::on_host(const ExecutionSpace& space, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::vector<Index>& cells = host_.at(name);
  const auto found = device_.find(name);
  if (found != device_.end() && found->second.size() != cells.size())
    cells = to_host(space, found->second);
  return cells;
}

const std::map<std::string, std::vector<Index>>& CellSets::all_on_host(
    const ExecutionSpace& space) {
  const std::scoped_lock lock(mutex_);
  if (all_on_host_) return host_;
  for (const auto& [name, cells] : device_) {
    if (host_.at(name).size() != cells.size()) host_.at(name) = to_host(space, cells);
  }
  all_on_host_ = true;
  return host_;
}

DeviceArray<Index> CellSets::on_device(const ExecutionSpace& space, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!device_.contains(name))
    device_.emplace(name, to_device(space, "Cementite::Grid::cell_set", host_.at(name)));
  return device_.at(name);
}

void CellSets::copy_to(const ExecutionSpace& space, const std::string& name,
                       const DeviceArray<Index>& to) {
  if (to.size() == 0) return;
  const std::scoped_lock lock(mutex_);
  if (const auto found = device_.find(name); found != device_.end()) {
    copy_array(space, to, found->second);
  } else {
    copy_array(space, to, HostSpan<const Index>(host_.at(name).data(), to.size()));
  }
}

}  // namespace cementite::detail
