// Chooses the reader for a mesh file by its extension.

#include "cementite/fem/readers/read_mesh.hpp"

#include <algorithm>
#include <new>

#include "cementite/core/error.hpp"
#include "cementite/fem/readers/abaqus/inp_file.hpp"
#include "cementite/fem/readers/exodus/exodus.hpp"
#include "cementite/fem/readers/gmsh/msh_file.hpp"
#include "cementite/fem/readers/vtk/vtk_library.hpp"
#include "cementite/fem/readers/vtk/vtk_reader.hpp"

namespace cementite {
namespace {

std::string why_unsupported(const std::string& extension) {
  if (extension == ".geo") {
    return "a .geo file is a geometry; mesh it with gmsh -2 or -3, and give the .msh";
  }
  if (extension == ".gz") return "a .gz file is compressed; unpack it with gunzip";
  if (extension == ".pvtu") {
    return "the pieces of a .pvtu file share no nodes; "
           "join them, as ParaView's Clean to Grid does, and save a .vtu";
  }
  return (extension.empty() ? "files without an extension" : extension + " files") +
         " are not supported, only .msh, .inp, .vtu, .vtp, .vtk and .exo; "
         "convert the mesh to one of these";
}

MeshData read_by_extension(const std::filesystem::path& path, const ReadOptions& options) {
  detail::InputFile file(path);
  if (file.left() == 0) detail::cannot_read(path, "the file is empty; copy or export it again");
  const std::string extension = detail::lower_case(path.extension().string());
  const auto is_one_of = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension) > 0;
  };
  if (is_one_of({".msh", ".msh2", ".msh4"})) return make_mesh(detail::parse_msh(file), options);
  if (extension == ".inp") {
    detail::InpLines lines(std::move(file));
    return make_mesh(parse_inp(lines), lines, options);
  }
  if (is_one_of({".vtu", ".vtp", ".vtk"})) return read_vtk(file, extension, options);
  if (is_one_of({".exo", ".e", ".ex2", ".exii", ".g", ".gen"})) {
    return make_mesh(detail::parse_exodus(path), options);
  }
  detail::cannot_read(path, why_unsupported(extension));
}

}  // namespace

MeshData read_mesh(const std::filesystem::path& path, const ReadOptions& options) try {
  MeshData mesh = read_by_extension(path, options);
  if (mesh.model.files.empty()) mesh.model.files = {path.string()};
  for (std::string& file : mesh.model.files) file = std::filesystem::absolute(file).string();
  return mesh;
} catch (const std::bad_alloc&) {
  throw MemoryError("the host has too little memory for the mesh '" + path.string() +
                    "'; use a coarser mesh");
}

bool can_read_vtk() { return detail::have_vtk_library(); }

bool can_read_exodus() { return detail::have_netcdf(); }

}  // namespace cementite
