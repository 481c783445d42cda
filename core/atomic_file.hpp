#pragma once

// Atomic replacement of output files, and a guard against overwriting a run's input.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/files/interrupts.hpp"

namespace cementite {

/// A file that is written atomically: the bytes go to a temporary file in the same folder, which
/// `commit` renames. Without a commit, the destructor removes the temporary file, as does a signal
/// that interrupts the program. The new file inherits the permissions of the file that it replaces.
///
/// A path that cannot be written is an InputError, and a full disk is an Error.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path, const char* temporary_extension = ".tmp");
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Allocates the disk's blocks for a file of `size` bytes, where the file system can. A full disk
  /// is then reported at once, and replacing an older file does not wait for the disk.
  void reserve(std::uint64_t size);

  void write(std::string_view bytes);

  /// Flushes the buffer, so that a full disk is reported now and not by `commit`.
  void flush();

  /// Puts the file in its place. Nothing may be written afterwards.
  void commit();

  /// The path of the temporary file, until the commit. Another writer may fill or replace it.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

 private:
  [[nodiscard]] std::FILE* open_file() const;
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with symbolic links resolved, so that they survive the rename
  std::filesystem::path temporary_;  // empty once committed
  std::optional<detail::RemovedOnInterrupt> guard_;
  std::FILE* file_ = nullptr;
};

/// Throws an InputError if writing to `output` would replace one of `inputs`, the files that a mesh
/// was read from, as in `grid.model().files`.
void protect_mesh_files(const std::vector<std::string>& inputs,
                        const std::filesystem::path& output);

namespace detail {

/// Throws the error for a write to `path` that has failed with the errno `code`.
[[noreturn]] void throw_write_error(const std::filesystem::path& path, int code);

/// Whether `path` is the same file as one of `files`, even under another name.
bool is_among(const std::filesystem::path& path, const std::vector<std::string>& files);

}  // namespace detail
}  // namespace cementite
