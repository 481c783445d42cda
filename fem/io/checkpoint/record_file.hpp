#pragma once

// The file format of a checkpoint: named tables of fixed-size records, each with a key that does
// not depend on the partition. Writing, opening and reading are collective, and throw on all ranks
// together. This header needs no Kokkos.
//
// docs/how-to/checkpoints.md describes the format.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cementite/fem/io/checkpoint/mesh_fingerprint.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// One rank's share of a table.
struct Records {
  std::string layout;  ///< describes the records in words; a read must give the same text
  std::uint64_t record_bytes = 0;
  std::vector<GlobalIndex> keys = {};
  std::vector<char> bytes = {};  ///< [key][record_bytes]
  MeshFingerprint mesh = {};
};

/// Writes the tables in parallel to one shared file, which is synced to disk and then atomically
/// replaces `path`.
void write_records(const Communicator& ranks, const std::filesystem::path& path,
                   const std::map<std::string, Records>& tables);

/// A checkpoint file that is open for reading, on any number of ranks.
class RecordFile {
 public:
  /// Verifies the header and every checksum, and throws an InputError if the file is damaged.
  RecordFile(Communicator ranks, std::filesystem::path path);

  [[nodiscard]] bool has(const std::string& name) const { return tables_.contains(name); }

  /// Whether the file has a table of this name and layout.
  [[nodiscard]] bool has(const std::string& name, const std::string& layout) const {
    return has(name) && tables_.at(name).layout == layout;
  }

  /// Fills `wanted.bytes` with the records for `wanted.keys`. Throws an InputError unless the table
  /// has the layout and the mesh of `wanted`, and all of those keys.
  void read(const std::string& name, Records& wanted) const;

  /// A contiguous run of records written by one rank: their keys, followed by their bytes.
  struct Chunk {
    std::uint64_t offset, count, checksum;
  };

 private:
  struct Table {
    std::string layout;
    std::uint64_t record_bytes = 0;
    MeshFingerprint mesh;  // version 1 has none
    std::vector<Chunk> chunks;
  };

  /// Returns the format version in one byte, followed by the index.
  [[nodiscard]] std::vector<char> read_index() const;
  void parse_index(std::vector<char> index);

  /// Distributes the table's chunks round-robin among the ranks. For each of this rank's chunks,
  /// verifies the checksum and calls `take(keys, bytes)`.
  template <class Take>
  void for_each_chunk(const std::string& name, const Take& take) const;

  [[noreturn]] void refuse(const std::string& why) const;

  Communicator ranks_;
  std::filesystem::path path_;
  std::map<std::string, Table> tables_;
};

}  // namespace cementite::detail
