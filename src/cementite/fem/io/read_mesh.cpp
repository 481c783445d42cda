#include "cementite/fem/io/read_mesh.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"

namespace cementite {

MeshData read_mesh(const std::filesystem::path& path) {
  using detail::cannot_read;
  detail::InputFile file(path);
  if (file.left() == 0) cannot_read(path, "the file is empty; copy or export it again");
  const std::string extension = detail::lower_case(path.extension().string());
  if (extension == ".msh" || extension == ".msh2" || extension == ".msh4") {
    return detail::make_mesh(detail::parse_msh(file));
  }
  if (extension == ".geo") {
    cannot_read(path, "a .geo file is a geometry; mesh it with gmsh -2 or -3, and give the .msh");
  }
  if (extension == ".gz") cannot_read(path, "a .gz file is compressed; unpack it with gunzip");
  cannot_read(path, (extension.empty() ? "files without an extension" : extension + " files") +
                        " are not supported, only Gmsh's .msh; convert the mesh to MSH 4.1");
}

}  // namespace cementite
