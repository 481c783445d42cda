#include "cementite/fem/io/vtu/download.hpp"

#include <algorithm>

#include "cementite/parallel/halo/host_memory.hpp"

namespace cementite::detail {

Download::Download(int gpu) : device_(gpu) {
  if (!Device::is_gpu) return;
  buffers_ = private_pages(2 * buffer_size);
  pinned_ = device_.pin(buffers_, 2 * buffer_size);
}

void Download::stream(Bytes bytes, const std::function<void(Bytes)>& use, std::size_t granule) {
  const std::size_t length = granule > buffer_size ? buffer_size : buffer_size / granule * granule;
  // Starts to copy the piece of that number, which is empty beyond the end.
  const auto start = [&](std::size_t number) -> Bytes {
    const std::size_t first = std::min(number * length, bytes.size());
    const Bytes piece = bytes.subspan(first, std::min(length, bytes.size() - first));
    if (!Device::is_gpu) return piece;
    auto* const buffer = reinterpret_cast<std::byte*>(buffers_.get()) + number % 2 * buffer_size;
    device_.copy(Device::work, buffer, piece.data(), piece.size());
    return {buffer, piece.size()};
  };
  Bytes next = start(0);
  for (std::size_t number = 1; !next.empty(); ++number) {
    device_.finish(Device::work);
    const Bytes arrived = next;
    next = start(number);
    try {
      use(arrived);
    } catch (...) {
      device_.finish(Device::work);  // the array and the buffers may be freed next
      throw;
    }
  }
}

Download::Bytes Download::fetch(Bytes bytes, std::vector<std::byte>& buffer) const {
  if (!Device::is_gpu) return bytes;
  buffer.resize(bytes.size());
  device_.copy(Device::work, buffer.data(), bytes.data(), bytes.size());
  device_.finish(Device::work);
  return buffer;
}

}  // namespace cementite::detail
