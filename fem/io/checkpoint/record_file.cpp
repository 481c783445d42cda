// Parallel writing and reading of checkpoint files. Each rank writes its chunks at its own offsets,
// and rank 0 adds the header and the index.

#include "cementite/fem/io/checkpoint/record_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/files/text_lines.hpp"
#include "cementite/parallel/runtime/messages.hpp"

// From liblzma, declared here so that a build needs none of its headers.
extern "C" std::uint64_t lzma_crc64(const std::uint8_t* bytes, std::size_t size, std::uint64_t crc);

namespace cementite::detail {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "checkpoints hold little-endian numbers of 64 bits");

constexpr std::array<char, 16> signature = {"Cementite ckpt\n"};
constexpr std::uint64_t format_version = 2;
constexpr std::uint64_t chunk_bytes = 16 << 20;

struct Header {
  std::array<char, 16> signature;
  std::uint64_t version;
  std::uint64_t index_offset;  // the index ends the file
  std::uint64_t file_size;
  std::uint64_t index_checksum;
};

// CRC-64/XZ.
std::uint64_t checksum(std::span<const char> bytes) {
  return lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), 0);
}

template <class T>
std::span<const char> chars(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// One rank's handle to an existing file, in which all ranks write disjoint ranges.
class SharedFile {
 public:
  SharedFile(const std::string& temporary, fs::path path)
      : path_(std::move(path)), descriptor_(open(temporary.c_str(), O_WRONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile() { close(descriptor_); }

  void write(std::uint64_t offset, std::span<const char> bytes) const {
    while (!bytes.empty()) {
      const ssize_t done =
          pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (done < 0 && errno == EINTR) continue;
      if (done < 0) fail();
      bytes = bytes.subspan(done);
      offset += done;
    }
  }

  void sync() const {
    if (fsync(descriptor_) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    throw Error(text("cannot write the checkpoint '", path_.string(),
                     "': ", std::generic_category().message(errno),
                     "; choose a folder that has room, and that all ranks share"));
  }

  fs::path path_;
  int descriptor_;
};

std::vector<RecordFile::Chunk> write_chunks(const SharedFile& file, std::uint64_t offset,
                                            const Records& records) {
  const std::uint64_t size = records.record_bytes;
  const std::uint64_t most = chunk_bytes / (size + sizeof(GlobalIndex)) + 1;
  std::vector<RecordFile::Chunk> chunks;
  for (std::uint64_t first = 0; first < records.keys.size(); first += most) {
    const std::uint64_t count = std::min<std::uint64_t>(most, records.keys.size() - first);
    const auto keys = chars(std::span(records.keys).subspan(first, count));
    const auto values = std::span(records.bytes).subspan(first * size, count * size);
    std::vector<char> bytes(keys.begin(), keys.end());
    bytes.insert(bytes.end(), values.begin(), values.end());
    file.write(offset, bytes);
    chunks.push_back({offset, count, checksum(bytes)});
    offset += bytes.size();
  }
  return chunks;
}

// The rank that holds the record with this key during a read, chosen by Fibonacci hashing.
int rendezvous_rank(GlobalIndex key, int n_ranks) {
  return static_cast<int>((static_cast<std::uint64_t>(key) * 0x9E3779B97F4A7C15 >> 32) % n_ranks);
}

}  // namespace

void write_records(const Communicator& ranks, const fs::path& path,
                   const std::map<std::string, Records>& tables) {
  std::optional<AtomicFile> output;
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) output.emplace(path);
  });
  const std::string temporary =
      broadcast_from_root(ranks, output ? output->temporary().string() : "");
  std::optional<SharedFile> opened;
  agree_on_errors(ranks, [&] { opened.emplace(temporary, path); });
  const SharedFile& file = opened.value();

  std::uint64_t end = sizeof(Header);
  Packet index;
  for (const auto& table : tables) {
    const Records& records = table.second;
    const auto size =
        static_cast<GlobalIndex>(records.keys.size() * sizeof(GlobalIndex) + records.bytes.size());
    const std::uint64_t offset = end + ranks.sum_below(size);
    end += ranks.sum(size);
    std::vector<RecordFile::Chunk> chunks;
    agree_on_errors(ranks, [&] { chunks = write_chunks(file, offset, records); });
    index.put(table.first);
    index.put(records.layout);
    index.put(records.record_bytes);
    index.put(records.mesh);
    index.put(gather_to_root(ranks, std::move(chunks)));
  }
  agree_on_errors(ranks, [&] {
    if (output) {
      const Header header{signature, format_version, end, end + index.bytes.size(),
                          checksum(index.bytes)};
      file.write(0, chars(std::span(&header, 1)));
      file.write(end, index.bytes);
    }
    file.sync();
  });
  agree_on_errors(ranks, [&] {
    if (output) output->commit();
  });
}

void RecordFile::refuse(const std::string& why) const {
  throw InputError(text("the checkpoint '", path_.string(), "' ", why));
}

template <class Take>
void RecordFile::for_each_chunk(const std::string& name, const Take& take) const {
  const Table& table = tables_.at(name);
  std::ifstream file(path_, std::ios::binary);
  if (!file) refuse("cannot be opened; keep it in a folder that all ranks share");
  for (std::size_t k = ranks_.rank(); k < table.chunks.size(); k += ranks_.size()) {
    const Chunk& chunk = table.chunks[k];
    std::vector<GlobalIndex> keys(chunk.count);
    const std::size_t key_bytes = keys.size() * sizeof(GlobalIndex);
    std::vector<char> bytes(key_bytes + chunk.count * table.record_bytes);
    file.seekg(static_cast<std::streamoff>(chunk.offset));
    if (!file.read(bytes.data(), std::ssize(bytes)) || checksum(bytes) != chunk.checksum) {
      refuse(text("is damaged: the data of '", name, "' fail their checksum; use an earlier one"));
    }
    std::copy_n(bytes.data(), key_bytes, reinterpret_cast<char*>(keys.data()));
    take(keys, bytes.data() + key_bytes);
  }
}

std::vector<char> RecordFile::read_index() const {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path_, error);
  if (error) refuse("cannot be read: " + error.message());
  std::ifstream file(path_, std::ios::binary);
  if (!file) refuse("cannot be opened; check its permissions");
  Header header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (header.signature != signature) refuse("is damaged, or is no checkpoint of Cementite's");
  if (file && (header.version < 1 || header.version > format_version)) {
    refuse(text("has the format version ", header.version, ", but this release reads 1 to ",
                format_version, "; it is damaged, or from a later release"));
  }
  if (!file || header.file_size != size || header.index_offset > size) {
    refuse(text("is damaged: its header does not fit its ", size, " bytes; use an earlier one"));
  }
  std::vector<char> index(size - header.index_offset);
  file.seekg(static_cast<std::streamoff>(header.index_offset));
  if (!file.read(index.data(), std::ssize(index)) || checksum(index) != header.index_checksum) {
    refuse("is damaged: its index fails its checksum; use an earlier one");
  }
  index.insert(index.begin(), static_cast<char>(header.version));
  return index;
}

void RecordFile::parse_index(std::vector<char> index) {
  Packet packet;
  packet.bytes = std::move(index);
  const auto version = packet.take<char>();
  while (!packet.at_end()) {
    Table& table = tables_[packet.take<std::string>()];
    packet.take(table.layout);
    packet.take(table.record_bytes);
    if (version > 1) packet.take(table.mesh);
    packet.take(table.chunks);
  }
}

RecordFile::RecordFile(Communicator ranks, fs::path path)
    : ranks_(std::move(ranks)), path_(std::move(path)) {
  std::vector<char> index;
  agree_on_errors(ranks_, [&] {
    if (ranks_.rank() == 0) index = read_index();
  });
  parse_index(broadcast_from_root(ranks_, std::move(index)));
  agree_on_errors(ranks_, [&] {
    for (const auto& table : tables_) for_each_chunk(table.first, [](const auto&, const char*) {});
  });
}

void RecordFile::read(const std::string& name, Records& wanted) const {
  if (!has(name)) {
    std::vector<std::string> known;
    known.reserve(tables_.size());
    for (const auto& table : tables_) known.push_back(text('\'', table.first, '\''));
    refuse(
        text("has no '", name, "'; it has ", known.empty() ? "nothing" : join_with(known, ", ")));
  }
  const Table& table = tables_.at(name);
  const std::size_t size = table.record_bytes;
  if (table.layout != wanted.layout || size != wanted.record_bytes) {
    refuse(text("holds '", name, "' as ", table.layout, ", but it is read as ", wanted.layout,
                "; set up the problem as it was when the checkpoint was written"));
  }
  if (!table.mesh.matches(wanted.mesh)) {
    refuse(
        text("holds '", name,
             "' for another mesh, with other coordinates or another numbering of its cells; read "
             "it on the one that it was written for, or if the run has moved its nodes, open it "
             "with {.moved_nodes = true}"));
  }
  // A rendezvous algorithm, since no rank knows which others want the records that it reads. Both
  // the records and the requests go to each key's rendezvous rank, which answers the requests.
  const int n_ranks = ranks_.size();
  std::vector<std::vector<GlobalIndex>> keys(n_ranks), asked(n_ranks);
  std::vector<std::vector<char>> bytes(n_ranks), answers(n_ranks);
  agree_on_errors(ranks_, [&] {
    for_each_chunk(name, [&](const std::vector<GlobalIndex>& own, const char* record) {
      for (const GlobalIndex key : own) {
        const int rank = rendezvous_rank(key, n_ranks);
        keys[rank].push_back(key);
        bytes[rank].insert(bytes[rank].end(), record, record + size);
        record += size;
      }
    });
  });
  std::vector<std::pair<GlobalIndex, std::size_t>> offsets;  // (key, offset in `held`)
  for (const GlobalIndex key : joined(exchange_lists(ranks_, std::move(keys)))) {
    offsets.emplace_back(key, offsets.size() * size);
  }
  std::ranges::sort(offsets);
  const std::vector<char> held = joined(exchange_lists(ranks_, std::move(bytes)));

  for (const GlobalIndex key : wanted.keys) asked[rendezvous_rank(key, n_ranks)].push_back(key);
  asked = exchange_lists(ranks_, std::move(asked));
  agree_on_errors(ranks_, [&] {
    for (int rank = 0; rank < n_ranks; ++rank) {
      for (const GlobalIndex key : asked[rank]) {
        const auto found = std::ranges::lower_bound(offsets, std::pair(key, std::size_t{0}));
        if (found == offsets.end() || found->first != key) {
          refuse(text("holds '", name,
                      "' for another mesh; read it on the one that it was written for"));
        }
        const char* record = held.data() + found->second;
        answers[rank].insert(answers[rank].end(), record, record + size);
      }
    }
  });
  answers = exchange_lists(ranks_, std::move(answers));
  std::vector<std::size_t> taken(n_ranks);
  wanted.bytes.clear();
  for (const GlobalIndex key : wanted.keys) {
    const int rank = rendezvous_rank(key, n_ranks);
    const char* record = answers[rank].data() + taken[rank]++ * size;
    wanted.bytes.insert(wanted.bytes.end(), record, record + size);
  }
}

}  // namespace cementite::detail
