#pragma once

// The file behind a checkpoint: named tables of records, each with a key that does not depend on
// the partition. All ranks call each function together, and throw together. Needs no Kokkos.
//
// docs/how-to/checkpoints.md gives the format.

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
  std::string layout;  ///< what the records mean, in words
  std::uint64_t record_bytes = 0;
  std::vector<GlobalIndex> keys = {};
  std::vector<char> bytes = {};
  MeshFingerprint mesh = {};
};

/// The file appears whole, on the disk, or not at all.
void write_records(const Communicator& ranks, const std::filesystem::path& path,
                   const std::map<std::string, Records>& tables);

class RecordFile {
 public:
  /// Checks all of the file.
  RecordFile(Communicator ranks, std::filesystem::path path);

  [[nodiscard]] bool has(const std::string& name) const { return tables_.contains(name); }

  /// Whether it has a table of this name and layout.
  [[nodiscard]] bool has(const std::string& name, const std::string& layout) const {
    return has(name) && tables_.at(name).layout == layout;
  }

  /// Fills in the bytes for `wanted`'s keys. The table must have its layout, its mesh, and all of
  /// these.
  void read(const std::string& name, Records& wanted) const;

  /// A run of records from one rank: their keys, and then their bytes.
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

  /// The format's version in one byte, and then the index.
  [[nodiscard]] std::vector<char> read_index() const;
  void parse_index(std::vector<char> index);

  /// Calls `take(keys, bytes)` with this rank's share of the chunks, each after its check.
  template <class Take>
  void for_each_chunk(const std::string& name, const Take& take) const;

  [[noreturn]] void refuse(const std::string& why) const;

  Communicator ranks_;
  std::filesystem::path path_;
  std::map<std::string, Table> tables_;
};

}  // namespace cementite::detail
