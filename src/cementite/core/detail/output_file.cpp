#include "cementite/core/detail/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite::detail {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  target_ = fs::weakly_canonical(path_, error);
  if (error) fail(error.value());
  if (const fs::file_status status = fs::status(target_, error); fs::exists(status)) {
    if (!fs::is_regular_file(status)) {
      throw InputError(text("cannot write '", path_.string(),
                            "': a folder or a special file has that name; choose another"));
    }
    if (access(target_.c_str(), W_OK) != 0) fail(errno);
  }
  std::random_device random;
  temporary_ = target_.parent_path() / text(".cementite-", std::hex, random(), random(), ".tmp");
  file_ = std::fopen(temporary_.c_str(), "wbx");
  if (file_ == nullptr) fail(errno);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(errno);
}

void OutputFile::flush() {
  if (std::fflush(file_) != 0) fail(errno);
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(errno);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void OutputFile::fail(int code) const {
  const std::string start = text("cannot write '", path_.string(), "': ");
  if (code == ENOENT || code == ENOTDIR) {
    throw InputError(text(start, "there is no folder '", path_.parent_path().string(),
                          "'; create it, or choose another path"));
  }
  const std::string reason = std::generic_category().message(code);
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) {
    throw Error(text(start, reason, "; free some space, or write to another disk"));
  }
  throw InputError(text(start, reason, "; choose another path"));
}

}  // namespace cementite::detail
