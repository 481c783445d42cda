// Refuses VTKHDF files in a build without HDF5.

#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtkhdf/vtkhdf.hpp"

namespace cementite::detail {

bool have_hdf5() { return false; }

void require_hdf5(const std::filesystem::path& path) {
  throw InputError(text("cannot write '", path.string(), "': this build of Cementite has no HDF5; ",
                        "write a .vtu file, or install HDF5 (libhdf5-dev) and build again"));
}

void write_vtkhdf(const Communicator&, const std::filesystem::path& path, const VtkPiece&, bool,
                  Download&) {
  require_hdf5(path);
}

std::unique_ptr<SeriesFiles> vtkhdf_series(const std::filesystem::path& path, bool) {
  require_hdf5(path);
  return nullptr;
}

}  // namespace cementite::detail
