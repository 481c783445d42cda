#pragma once

// Turns a VtuFile into the arrays of a file, on the device.

#include <memory>

#include "cementite/fem/io/vtu.hpp"
#include "cementite/fem/io/vtu/download.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"

namespace cementite::detail {

/// What a piece is for. For VTKHDF, the pieces of all parts join into one when they are put end to
/// end: points and offsets count through all parts, and the offsets of part 0 start with a 0.
enum class VtkTarget { vtu, vtkhdf, vtkhdf_series, memory };

/// Keeps the mesh of the last file, so that the pieces of a time series share those arrays.
class VtkPacker {
 public:
  explicit VtkPacker(VtkTarget target) : target_(target) {}

  /// Chooses VTK cells that represent the geometry and all fields, and evaluates the arrays at
  /// their points. Returns when the device has finished. Collective.
  VtkPiece pack(const VtuFile& file);

 private:
  struct Mesh;

  VtkTarget target_;
  std::shared_ptr<Mesh> mesh_;
};

/// A Download for the context's device. Make and destroy it on the driver's thread.
std::unique_ptr<Download> make_download(const Context& context);

/// Whether a point array, or a cell array, has a name that a file cannot tell from `name`.
bool has_array(const VtuArrays& arrays, const std::string& name, bool on_cells);

}  // namespace cementite::detail
