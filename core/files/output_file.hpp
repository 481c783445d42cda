#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cementite/core/files/interrupts.hpp"

namespace cementite::detail {

/// A file that appears whole or not at all: it is written under a temporary name in the same
/// folder, and renamed by `commit`. It takes on the permissions of the file that it replaces.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, const char* temporary_extension = ".tmp");
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);

  /// Shows a full disk now, and not at the commit.
  void flush();
  void commit();

  /// Where it is until then.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

 private:
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;       // as the user gave it
  std::filesystem::path target_;     // with links followed, so that the rename keeps them
  std::filesystem::path temporary_;  // empty once committed
  std::optional<RemovedOnInterrupt> guard_;
  std::FILE* file_ = nullptr;
};

bool is_among(const std::filesystem::path& path, const std::vector<std::string>& files);

/// Throws if writing to `output` would replace one of the files that the mesh was read from.
void protect_inputs(const std::vector<std::string>& inputs, const std::filesystem::path& output);

}  // namespace cementite::detail
