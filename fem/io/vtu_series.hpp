#pragma once

// Output of a time series for ParaView, as a .pvd collection of VTU files.

#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// A time series: `heat.pvd` lists `heat_0000.vtu`, `heat_0001.vtu` and so on, which lie beside it.
/// The list is valid after every step, so a run may be viewed while it runs, or end early. The mesh
/// is encoded once, and again only if the grid or the cells that the fields need change.
///
/// If a series of that name exists, the first write continues it, keeping the earlier steps, either
/// after a Restart or when the time lies beyond its last step. Otherwise the old series is
/// replaced.
class VtuSeries {
 public:
  /// Appends ".pvd" if the path lacks that extension. Throws an InputError if the path cannot be
  /// written, but writes nothing yet.
  explicit VtuSeries(const std::filesystem::path& path,
                     Compression compression = Compression::none);
  VtuSeries(VtuSeries&&) noexcept;
  VtuSeries& operator=(VtuSeries&&) noexcept;

  /// Waits for a step in the background. If that step is lost, prints the cause and makes the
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

  /// Like `write`, but returns once the step's data are on the host, and leaves it to a thread to
  /// encode and write them. `step` may then be changed or destroyed. Each way to write a step
  /// begins with `wait`.
  void write_in_background(double time, const VtuFile& step);

  /// Returns when the step in the background, if any, is written and listed, or throws the error
  /// that kept it from being so. Collective.
  void wait();

  [[nodiscard]] const std::filesystem::path& path() const;

  /// The .vtu path of a step, counted from 0. On several parts, the file written ends in ".pvtu"
  /// instead.
  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
