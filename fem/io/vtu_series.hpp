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

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The .vtu path of a step, counted from 0. On several parts, the file written ends in ".pvtu"
  /// instead.
  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const;

 private:
  /// If this run continues an existing series, adopts that series' steps before `time`. Returns
  /// whether a series exists, whether or not it is continued.
  bool resume(double time, const Context& context);
  void list_step(const std::string& entry, bool first);
  void remove_older_steps(const std::filesystem::path& first,
                          const std::vector<std::string>& inputs) const;

  std::filesystem::path path_;
  Compression compression_;
  std::size_t n_steps_ = 0;
  double last_time_ = 0;
  std::string entries_;  // the DataSet lines of the steps so far
  std::shared_ptr<const detail::VtuMeshCache> mesh_;
};

}  // namespace cementite
