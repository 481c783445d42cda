#include "cementite/fem/io/read_mesh.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/mesh_checks.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"

namespace cementite {
namespace {

using detail::text;

[[noreturn]] void cannot_read(const std::filesystem::path& path, const std::string& why) {
  throw InputError(text("cannot read the mesh '", path.string(), "': ", why));
}

void check_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".msh") return;
  if (extension == ".geo") {
    cannot_read(path, "a .geo file is a geometry; mesh it with gmsh -2 or -3, and give the .msh");
  }
  if (extension == ".gz") cannot_read(path, "a .gz file is compressed; unpack it with gunzip");
  cannot_read(path, text(extension.empty() ? "files without an extension" : extension + " files",
                         " are not supported, only Gmsh's .msh; convert the mesh to MSH 4.1"));
}

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) cannot_read(path, error.message() + "; check the path");
  if (is_directory(status)) cannot_read(path, "it is a directory; give a .msh file");
  check_extension(path);
  if (!is_regular_file(status)) cannot_read(path, "it is not a regular file; give a .msh file");

  std::ifstream in(path, std::ios::binary | std::ios::ate);
  if (!in) cannot_read(path, std::strerror(errno));
  std::string content(std::max<std::streamoff>(in.tellg(), 0), '\0');
  if (content.empty()) cannot_read(path, "the file is empty; copy or export it again");
  if (!in.seekg(0).read(content.data(), std::ssize(content))) {
    cannot_read(path, "reading stopped before its end; is it still being written?");
  }
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    cannot_read(path, "the text is in UTF-16; save it as UTF-8");
  }
  return content;
}

}  // namespace

MeshData read_mesh(const std::filesystem::path& path) {
  const detail::MshFile file = detail::parse_msh(read_file(path), path.string());
  MeshData mesh = detail::make_mesh(file, path.string());
  detail::check_mesh(mesh);
  return mesh;
}

}  // namespace cementite
