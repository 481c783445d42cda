#include "cementite/fem/io/vtu_series.hpp"

#include <charconv>
#include <cmath>

#include "cementite/core/detail/output_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/detail/vtk_writer.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite {
namespace {

using detail::text;

// The fewest digits that read back as the same number, in any locale.
std::string exact(double x) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, x).ptr};
}

}  // namespace

VtuSeries::VtuSeries(const std::filesystem::path& path, Compression compression)
    : path_(detail::with_extension(path, ".pvd")), compression_(compression) {
  detail::require_available(compression);
  if (!detail::survives_xml(path_.filename().string())) {
    throw InputError(text("cannot write '", path_.string(), "': XML cannot hold this file name; ",
                          "choose one in UTF-8, without control characters"));
  }
  const detail::OutputFile probe(path_);
}

std::filesystem::path VtuSeries::step_path(std::size_t step) const {
  std::string number = std::to_string(step);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  return path_.parent_path() / text(path_.stem().string(), '_', number, ".vtu");
}

std::filesystem::path VtuSeries::write(double time, const VtuFile& step) {
  if (!std::isfinite(time) || (n_steps_ > 0 && time <= last_time_)) {
    throw InputError(text("step ", n_steps_, " of '", path_.string(), "' has the time ",
                          exact(time), n_steps_ > 0 ? ", after " + exact(last_time_) : "",
                          "; give finite times that increase, such as the steps' numbers"));
  }
  std::filesystem::path target = step.write(step_path(n_steps_), compression_, &mesh_);

  const std::string entry = text("<DataSet timestep=\"", exact(time), R"(" part="0" file=")",
                                 detail::xml_escape(target.filename().string()), "\"/>\n");
  const Communicator& ranks = step.grid_.context().communicator();
  detail::agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    detail::OutputFile list(path_);
    list.write("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n");
    list.write("<Collection>\n" + entries_ + entry + "</Collection>\n</VTKFile>\n");
    list.commit();
  });
  entries_ += entry;
  last_time_ = time;
  ++n_steps_;
  return target;
}

}  // namespace cementite
