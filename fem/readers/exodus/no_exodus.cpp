// Replaces exodus.cpp in a build without netCDF.

#include "cementite/core/files/input_file.hpp"
#include "cementite/fem/readers/exodus/exodus.hpp"

namespace cementite::detail {

bool have_netcdf() { return false; }

FileMesh parse_exodus(const std::filesystem::path& path) {
  cannot_read(path,
              "this build of Cementite lacks the netCDF library; "
              "install libnetcdf-dev and build again, or convert the mesh to Gmsh's .msh");
}

}  // namespace cementite::detail
