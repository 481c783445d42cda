#include "cementite/fem/io/read_mesh.hpp"

#include <new>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/inp_file.hpp"
#include "cementite/fem/io/detail/msh_file.hpp"
#include "cementite/fem/io/detail/vtk_library.hpp"
#include "cementite/fem/io/detail/vtk_reader.hpp"

namespace cementite {
namespace {

std::string why_unsupported(const std::string& extension) {
  if (extension == ".geo") {
    return "a .geo file is a geometry; mesh it with gmsh -2 or -3, and give the .msh";
  }
  if (extension == ".gz") return "a .gz file is compressed; unpack it with gunzip";
  if (extension == ".pvtu") {
    return "the pieces of a .pvtu file share no nodes; join them, as ParaView's Clean to Grid "
           "does, and save a .vtu";
  }
  return (extension.empty() ? "files without an extension" : extension + " files") +
         " are not supported, only .msh, .inp, .vtu, .vtp and .vtk; convert the mesh to one of "
         "these";
}

}  // namespace

MeshData read_mesh(const std::filesystem::path& path) try {
  detail::InputFile file(path);
  if (file.left() == 0) detail::cannot_read(path, "the file is empty; copy or export it again");
  const std::string extension = detail::lower_case(path.extension().string());
  if (extension == ".msh" || extension == ".msh2" || extension == ".msh4") {
    return detail::make_mesh(detail::parse_msh(file));
  }
  if (extension == ".inp") {
    detail::InpLines lines(std::move(file));
    return detail::make_mesh(detail::parse_inp(lines), lines);
  }
  if (extension == ".vtu" || extension == ".vtp" || extension == ".vtk") {
    return detail::read_vtk(file, extension);
  }
  detail::cannot_read(path, why_unsupported(extension));
} catch (const std::bad_alloc&) {
  throw MemoryError("the host has too little memory for the mesh '" + path.string() +
                    "'; use a coarser mesh");
}

bool can_read_vtk() { return detail::have_vtk_library(); }

}  // namespace cementite
