#pragma once

#include "cementite/fem/io/vtu.hpp"

namespace cementite {

/// A time series for ParaView: `heat.pvd` lists `heat_0000.vtu`, `heat_0001.vtu` and so on, which
/// lie beside it. It is complete after every step, so a run may be watched, or end early. The mesh
/// is encoded once, and again only if the grid or the cells that the fields need change.
///
/// After a Restart, or from a time beyond its end, it continues the series of that name, whose
/// earlier steps stay. Otherwise it replaces that series.
class VtuSeries {
 public:
  /// Appends ".pvd" if the path does not end so. Checks the path, but writes nothing yet.
  explicit VtuSeries(const std::filesystem::path& path,
                     Compression compression = Compression::none);

  /// Adds a step, and returns the path of its file. Times must increase.
  std::filesystem::path write(double time, const VtuFile& step);

  template <class T>
  std::filesystem::path write(double time, const DofHandlerBase& dofs, const Vector<T>& u) {
    VtuFile step(dofs);
    step.add_solution(u);
    return write(time, step);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Where a step is written. The first has the number 0. On several parts it ends in ".pvtu".
  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const;

 private:
  /// Takes over the steps of an earlier run that come before `time`. Returns whether there is one.
  bool resume(double time, const Context& context);
  void list_step(const std::string& entry, bool first);
  void remove_older_steps(const std::filesystem::path& first,
                          const std::vector<std::string>& inputs) const;

  std::filesystem::path path_;
  Compression compression_;
  std::size_t n_steps_ = 0;
  double last_time_ = 0;
  std::string entries_;
  std::shared_ptr<const detail::VtuMeshCache> mesh_;
};

}  // namespace cementite
