#pragma once

// The stages of writing a .vtu file, or a .pvtu file with its pieces. This header needs no Kokkos.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Output on its way to `target`. No file is replaced until `commit`.
class VtuDraft {
 public:
  /// Collective. `inputs` are the files that must not be removed.
  VtuDraft(const Communicator& ranks, std::filesystem::path target, VtkPiece piece, bool compress,
           std::vector<std::string> inputs);

  /// Writes this rank's file under a temporary name. It uses neither Kokkos nor the other ranks, so
  /// any thread may call it.
  void write(Download& download);

  /// Puts the files in their places, once `write` has succeeded on all ranks. Collective.
  void commit();

 private:
  Communicator ranks_;
  std::filesystem::path target_;
  VtkPiece piece_;
  bool compress_;
  std::vector<std::string> inputs_;
  std::optional<AtomicFile> list_;
  std::optional<AtomicFile> file_;  // empty on a rank that writes no piece
};

}  // namespace cementite::detail
