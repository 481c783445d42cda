#pragma once

// What a time series asks of a file format. This header needs no Kokkos.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cementite/fem/io/vtu/download.hpp"
#include "cementite/fem/io/vtu/vtk_piece.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

struct StepInfo {
  Communicator ranks;
  std::size_t number;
  double time;
  double previous_time;  ///< unless the number is 0
  bool first;            ///< in this run; the older steps from this number on are dropped
  bool replaces;         ///< whether a whole older series is dropped
  std::filesystem::path target;
  std::vector<std::string> inputs;  ///< the files that must not be removed
};

/// A step on its way into a series. Only the driver's thread may make and destroy it.
class SeriesStep {
 public:
  virtual ~SeriesStep() = default;

  /// Does the work that needs neither the other ranks nor the steps before. Any thread may call it.
  virtual void write(Download& download) = 0;

  /// Makes the step a part of the series, after `write` has succeeded on all ranks and the steps
  /// before are published. Collective. On one part, any thread may call it.
  virtual void publish(Download& download) = 0;
};

class SeriesFiles {
 public:
  virtual ~SeriesFiles() = default;

  [[nodiscard]] virtual std::filesystem::path step_path(std::size_t step) const = 0;

  /// Whether steps on these ranks can be written while the driver goes on.
  [[nodiscard]] virtual bool overlaps(const Communicator& ranks) const = 0;

  /// The times of the series that an earlier run has left. Collective.
  virtual std::vector<double> old_times(const Communicator& ranks, bool restarted) = 0;

  /// Collective.
  virtual std::unique_ptr<SeriesStep> begin(const StepInfo& step, VtkPiece piece) = 0;
};

/// A .pvd file that lists a .vtu or .pvtu file for each step.
std::unique_ptr<SeriesFiles> pvd_series(const std::filesystem::path& path, bool compress);

/// The fewest digits that read back as the same number, in any locale.
std::string exact_digits(double x);

}  // namespace cementite::detail
