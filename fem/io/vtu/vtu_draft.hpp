#pragma once

// The stages of writing a .vtu file, or a .pvtu file with its pieces. This header needs no Kokkos.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite {
class VtuFile;
enum class Compression;
}  // namespace cementite

namespace cementite::detail {

/// Output on its way to `target`. No file is replaced until `commit`.
class VtuDraft {
 public:
  /// Collective. `declarations` is the XML that declares the arrays in a .pvtu file, and `inputs`
  /// are the files that must not be removed.
  VtuDraft(const Communicator& ranks, std::filesystem::path target, VtuDocument document,
           const std::string& declarations, std::vector<std::string> inputs);

  /// Writes this rank's file under a temporary name. It uses neither the device nor the other
  /// ranks, so any thread may call it.
  void write();

  /// Puts the files in their places, once `write` has succeeded on all ranks. Collective.
  void commit();

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  Communicator ranks_;
  std::filesystem::path target_;
  VtuDocument document_;
  std::vector<std::string> inputs_;
  std::optional<AtomicFile> list_;
  std::optional<AtomicFile> piece_;  // empty on a rank that writes none
};

struct VtuCache;
std::unique_ptr<VtuDraft> draft_vtu(const VtuFile& file, const std::filesystem::path& path,
                                    Compression compression, std::shared_ptr<VtuCache>& cache);

}  // namespace cementite::detail
