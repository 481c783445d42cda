#include "cementite/fem/io/vtkhdf/chunk_stream.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "cementite/core/host/thread_count.hpp"
#include "cementite/fem/io/vtu/deflate.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {
namespace {

// A piece is sent only when rank 0 asks for it, so that no queue fills. An empty one is the last.
void send_piece(const Communicator& ranks, Download::Bytes piece) {
  const auto messages = ranks.network()->requests(general);
  char ready = 0;
  messages->receive(0, &ready, 1);
  messages->wait();
  const std::size_t size = piece.size();
  messages->send(0, &size, sizeof size);
  messages->send(0, piece.data(), size);
  messages->wait();
}

bool receive_piece(const Communicator& ranks, int from, std::vector<std::byte>& piece) {
  const auto messages = ranks.network()->requests(general);
  const char ready = 1;
  std::size_t size = 0;
  messages->send(from, &ready, 1);
  messages->receive(from, &size, sizeof size);
  messages->wait();
  piece.resize(size);
  messages->receive(from, piece.data(), size);
  messages->wait();
  return size > 0;
}

}  // namespace

ChunkStream::ChunkStream(Hdf5File& file, std::string name, const Hdf5Table& table,
                         std::size_t first_row, bool compress, std::vector<std::byte>& buffer)
    : file_(file),
      name_(std::move(name)),
      table_(table),
      row_(first_row - first_row % table.chunk_rows),
      compress_(compress && table.deflated),
      batch_size_(chunk_size() * (compress_ ? 2 * host_threads() : 1)),
      buffer_(buffer) {
  buffer_.assign((first_row - row_) * table.row_size(), std::byte{0});
}

void ChunkStream::append(Download::Bytes bytes) {
  while (!bytes.empty()) {
    const bool direct = buffer_.empty() && bytes.size() >= batch_size_;
    const Download::Bytes taken = bytes.first(std::min(bytes.size(), batch_size_ - buffer_.size()));
    bytes = bytes.subspan(taken.size());
    if (direct) {
      write_chunks(taken);
      continue;
    }
    buffer_.insert(buffer_.end(), taken.begin(), taken.end());
    if (buffer_.size() == batch_size_) finish();
  }
}

void ChunkStream::finish() {
  buffer_.resize((buffer_.size() + chunk_size() - 1) / chunk_size() * chunk_size());
  write_chunks(buffer_);
  buffer_.clear();
}

void ChunkStream::write_chunks(Download::Bytes bytes) {
  const DeflatedBlocks blocks = compress_ ? deflate_blocks(bytes, chunk_size()) : DeflatedBlocks();
  for (std::size_t k = 0; k < bytes.size() / chunk_size(); ++k, row_ += table_.chunk_rows) {
    file_.write_chunk(name_, row_,
                      compress_ ? blocks[k] : bytes.subspan(k * chunk_size(), chunk_size()),
                      table_.deflated && !compress_);
  }
}

void stream_to_root(const Communicator& ranks, Download::Bytes bytes, Download& download,
                    ChunkStream* stream) {
  // After a failure, the messages go on, so that no rank is left waiting.
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      if (!failure) work();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  if (ranks.rank() > 0) {
    attempt([&] { download.stream(bytes, [&](Download::Bytes own) { send_piece(ranks, own); }); });
    send_piece(ranks, {});
  } else {
    attempt([&] {
      download.stream(
          bytes, [&](Download::Bytes own) { stream->append(own); }, stream->chunk_size());
    });
    std::vector<std::byte> piece;
    for (int from = 1; from < ranks.size(); ++from) {
      while (receive_piece(ranks, from, piece)) attempt([&] { stream->append(piece); });
    }
    attempt([&] { stream->finish(); });
  }
  agree_on_errors(ranks, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace cementite::detail
