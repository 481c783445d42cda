#include "cementite/fem/io/vtu/deflate.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "cementite/core/error.hpp"
#include "cementite/core/host/thread_count.hpp"

#ifdef CEMENTITE_HAVE_ZLIB
#include <zlib.h>
#endif

namespace cementite::detail {

#ifdef CEMENTITE_HAVE_ZLIB

bool can_deflate() { return true; }

DeflatedBlocks deflate_blocks(Download::Bytes bytes, std::size_t block_size,
                              const Download* download) {
  DeflatedBlocks blocks((bytes.size() + block_size - 1) / block_size);
  // Blocks differ in cost, so each thread takes the next one that is free.
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    std::vector<std::byte> fetched, packed(compressBound(std::min(block_size, bytes.size())));
    for (std::size_t k = next++; k < blocks.size(); k = next++) {
      const std::size_t first = k * block_size;
      Download::Bytes block = bytes.subspan(first, std::min(block_size, bytes.size() - first));
      if (download != nullptr) block = download->fetch(block, fetched);
      uLongf size = packed.size();
      if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                    reinterpret_cast<const Bytef*>(block.data()), block.size(),
                    Z_BEST_SPEED) != Z_OK) {
        throw MemoryError("zlib has run out of memory; write the file without compression");
      }
      blocks[k].assign(packed.data(), packed.data() + size);
    }
  };
  std::vector<std::future<void>> workers(std::min<std::size_t>(host_threads(), blocks.size()));
  for (std::size_t k = 0; k < workers.size(); ++k)
    workers[k] = std::async(k == 0 ? std::launch::deferred : std::launch::async, work);
  for (auto& worker : workers) worker.get();
  return blocks;
}

#else

bool can_deflate() { return false; }

DeflatedBlocks deflate_blocks(Download::Bytes, std::size_t, const Download*) {
  throw Error("this build of Cementite has no zlib");
}

#endif

}  // namespace cementite::detail
