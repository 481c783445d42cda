#pragma once

// A constant array that is made on the host or on the device, and copied to the other on first use.

#include <mutex>
#include <utility>
#include <vector>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

template <class T>
class Mirrored {
 public:
  /// Gives the array its values. Call one of these once, before any other function.
  void assign(std::vector<T> values) {
    size_ = values.size();
    host_ = std::move(values);
  }
  void assign(const DeviceArray<T>& values) {
    size_ = values.size();
    device_ = values;
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }

  const std::vector<T>& on_host(const ExecutionSpace& space) {
    const std::scoped_lock lock(mutex_);
    if (host_.size() != size_) host_ = to_host(space, device_);
    return host_;
  }

  DeviceArray<T> on_device(const ExecutionSpace& space) {
    const std::scoped_lock lock(mutex_);
    if (device_.size() != size_) device_ = to_device(space, "Cementite::Mirrored", host_);
    return device_;
  }

  /// One value, for which the array is not copied.
  T at(const ExecutionSpace& space, Index position) {
    const std::scoped_lock lock(mutex_);
    return host_.size() == size_ ? host_[position] : read(space, device_, position);
  }

 private:
  std::mutex mutex_;
  std::size_t size_ = 0;
  std::vector<T> host_;
  DeviceArray<T> device_;
};

}  // namespace cementite::detail
