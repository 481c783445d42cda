#pragma once

// Streams an array of all parts into a table of an HDF5 file. This header needs neither HDF5 nor
// Kokkos.

#include <string>
#include <vector>

#include "cementite/fem/io/vtkhdf/hdf5_file.hpp"
#include "cementite/fem/io/vtu/download.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Cuts consecutive rows into whole chunks, and pads the first and the last with zeros. No chunk
/// that it meets may have been written before.
class ChunkStream {
 public:
  /// `buffer` is scratch memory that streams use one after another.
  ChunkStream(Hdf5File& file, std::string name, const Hdf5Table& table, std::size_t first_row,
              bool compress, std::vector<std::byte>& buffer);

  /// The bytes are on the host. Whole chunks are written without a copy.
  void append(Download::Bytes bytes);
  void finish();

  [[nodiscard]] std::size_t chunk_size() const { return table_.chunk_size(); }

 private:
  void write_chunks(Download::Bytes bytes);

  Hdf5File& file_;
  std::string name_;
  Hdf5Table table_;
  std::size_t row_;  // where the next chunk starts
  bool compress_;
  std::size_t batch_size_;
  std::vector<std::byte>& buffer_;
};

/// Appends the bytes of all ranks, in rank order, to the stream that rank 0 has, and finishes it.
/// Rank 0 holds one Download's buffer of the others' bytes at a time. Collective.
void stream_to_root(const Communicator& ranks, Download::Bytes bytes, Download& download,
                    ChunkStream* stream);

}  // namespace cementite::detail
