// AtomicFile on POSIX: create a temporary file, copy the old file's permissions, and rename.

#include "cementite/core/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "cementite/core/error.hpp"

namespace cementite {

namespace fs = std::filesystem;
using detail::text;

namespace {

// Gives the descriptor `to` the owner, group, access control list and mode of the file `from`,
// whose status is `old`, as far as this process is allowed to.
void copy_permissions(const fs::path& from, const struct stat& old, int to) {
  // Only root can change a file's owner, and only a member of a group can assign that group. If the
  // group cannot be kept, the new file grants its group no access.
  const bool same_group =
      fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, -1, old.st_gid) == 0;
  constexpr const char* access_list = "system.posix_acl_access";
  std::vector<char> entries(1 << 16);
  const ssize_t size = getxattr(from.c_str(), access_list, entries.data(), entries.size());
  if (size <= 0 || fsetxattr(to, access_list, entries.data(), size, 0) != 0)
    fremovexattr(to, access_list);
  fchmod(to, old.st_mode & (same_group ? 0777 : 0707));
}

}  // namespace

bool detail::is_among(const fs::path& path, const std::vector<std::string>& files) {
  std::error_code absent;
  return std::ranges::any_of(
      files, [&](const std::string& file) { return fs::equivalent(file, path, absent); });
}

void protect_mesh_files(const std::vector<std::string>& inputs, const fs::path& output) {
  if (!detail::is_among(output, inputs)) return;
  throw InputError(text("the output would replace the mesh or a file of it, '", output.string(),
                        "'; choose another name for the output"));
}

AtomicFile::AtomicFile(fs::path path, const char* temporary_extension) : path_(std::move(path)) {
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
  temporary_ = target_.parent_path() /
               text(".cementite-", std::hex, random(), random(), temporary_extension);
  guard_.emplace(fs::absolute(temporary_).string());
  struct stat old {};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  const int descriptor =
      open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor < 0) fail(errno);
  if (replaces) copy_permissions(target_, old, descriptor);
  file_ = fdopen(descriptor, "wb");
  if (file_ == nullptr) throw std::bad_alloc();
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void AtomicFile::reserve(std::uint64_t size) {
  if (fallocate(fileno(open_file()), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail(errno);
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), open_file()) != bytes.size()) fail(errno);
}

void AtomicFile::flush() {
  if (std::fflush(open_file()) != 0) fail(errno);
}

void AtomicFile::commit() {
  std::FILE* const file = open_file();
  file_ = nullptr;
  if (std::fclose(file) != 0) fail(errno);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

std::FILE* AtomicFile::open_file() const {
  if (file_ != nullptr) return file_;
  throw InputError(text("'", path_.string(), "' has been committed; make a new AtomicFile"));
}

void AtomicFile::fail(int code) const { detail::throw_write_error(path_, code); }

void detail::throw_write_error(const fs::path& path, int code) {
  const std::string start = text("cannot write '", path.string(), "': ");
  if (code == ENOENT || code == ENOTDIR) {
    throw InputError(text(start, "there is no folder '", path.parent_path().string(),
                          "'; create it, or choose another path"));
  }
  const std::string reason = std::generic_category().message(code);
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) {
    throw Error(text(start, reason, "; free some space, or write to another disk"));
  }
  throw InputError(text(start, reason, "; choose another path"));
}

}  // namespace cementite
