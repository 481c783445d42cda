#pragma once

// Output of a time series for ParaView, as a .pvd collection of VTU files or as one .vtkhdf file.

#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// A time series: `heat.pvd` lists `heat_0000.vtu`, `heat_0001.vtu` and so on, which lie beside it.
/// A path that ends in ".vtkhdf" puts all steps into that one file instead, and they must then have
/// the same arrays. Either is valid after every step, so a run may be viewed while it runs, or end
/// early. The mesh is packed once, and again only if the grid or the cells that the fields need
/// change.
///
/// If a series of that name exists, the first write continues it, keeping the earlier steps, either
/// after a Restart or when the time lies beyond its last step. Otherwise the old series is
/// replaced.
class VtuSeries {
 public:
  /// Appends ".pvd" unless the path ends in that or in ".vtkhdf". Throws an InputError if the path
  /// cannot be written, but writes nothing yet.
  explicit VtuSeries(const std::filesystem::path& path,
                     Compression compression = Compression::none);
  VtuSeries(VtuSeries&&) noexcept;
  VtuSeries& operator=(VtuSeries&&) noexcept;

  /// Waits for the steps in the background. If a step is lost, prints the cause and makes the
  /// program's exit status 1. Call `wait` first to get an exception instead.
  ~VtuSeries();

  /// Writes a step, and returns the path of its file. Collective. Throws an InputError unless
  /// `time` is finite and later than the previous step's.
  std::filesystem::path write(double time, const VtuFile& step);

  /// The same, for a step that holds all fields of the solution `u`.
  template <class T>
  std::filesystem::path write(double time, const DofHandlerBase& dofs, const Vector<T>& u) {
    VtuFile step(dofs);
    step.add_solution(u);
    return write(time, step);
  }

  /// Like `write`, but returns once the step's data are packed on the device, and leaves it to a
  /// thread to write them. `step` may then be changed or destroyed. Up to four steps are in the
  /// background, and they appear in order. If one fails, it is dropped with those after it, and a
  /// later call throws its error.
  void write_in_background(double time, const VtuFile& step);

  /// Returns when all steps in the background are written and listed, or throws the error that
  /// kept one from being so. Collective.
  void wait();

  [[nodiscard]] const std::filesystem::path& path() const;

  /// The .vtu path of a step, counted from 0. On several parts, the file written ends in ".pvtu"
  /// instead. In a .vtkhdf series, it is `path()`.
  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
