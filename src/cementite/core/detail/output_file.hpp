#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace cementite::detail {

/// A file that appears whole or not at all: it is written under a temporary name in the same
/// folder, and renamed by `commit`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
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
  std::FILE* file_ = nullptr;
};

}  // namespace cementite::detail
