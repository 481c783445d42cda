#pragma once

// Atomic replacement of output files, and a guard against overwriting a run's input.

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/files/interrupts.hpp"

namespace cementite::detail {

/// A file that is written atomically: the bytes go to a temporary file in the same folder, which
/// `commit` renames. Without a commit, the destructor removes the temporary file. The new file
/// inherits the permissions of the file that it replaces.
///
/// A path that cannot be written is an InputError, and a full disk is an Error.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, const char* temporary_extension = ".tmp");
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// Flushes the buffer, so that a full disk is reported now and not by `commit`.
  void flush();
  void commit();

  /// The path of the temporary file, until the commit.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

 private:
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with symbolic links resolved, so that they survive the rename
  std::filesystem::path temporary_;  // empty once committed
  std::optional<RemovedOnInterrupt> guard_;
  std::FILE* file_ = nullptr;
};

/// Whether `path` is the same file as one of `files`, even under another name.
bool is_among(const std::filesystem::path& path, const std::vector<std::string>& files);

/// Throws an InputError if writing to `output` would replace one of `inputs`, the files that the
/// mesh was read from.
void protect_inputs(const std::vector<std::string>& inputs, const std::filesystem::path& output);

}  // namespace cementite::detail
