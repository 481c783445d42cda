// Maintains the .pvd file of a time series, and resumes or replaces the series of an earlier run.

#include "cementite/fem/io/vtu_series.hpp"

#include <charconv>
#include <cmath>
#include <fstream>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/pvtu.hpp"
#include "cementite/fem/io/vtu/vtk_writer.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

// The fewest digits that read back as the same number, in any locale.
std::string exact(double x) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, x).ptr};
}

constexpr std::string_view list_head =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n";
constexpr std::string_view list_tail = "</Collection>\n</VTKFile>\n";
constexpr std::string_view entry_head = "<DataSet timestep=\"";

std::string entry_of(double time, const std::filesystem::path& file) {
  return text(entry_head, exact(time), R"(" part="0" file=")",
              detail::xml_escape(file.filename().string()), "\"/>\n");
}

}  // namespace

VtuSeries::VtuSeries(const std::filesystem::path& path, Compression compression)
    : path_(detail::with_extension(path, ".pvd")), compression_(compression) {
  detail::require_available(compression);
  if (!detail::survives_xml(path_.filename().string())) {
    throw InputError(text("cannot write '", path_.string(), "': XML cannot hold this file name; ",
                          "choose one in UTF-8, without control characters"));
  }
  const AtomicFile probe(path_);
}

std::filesystem::path VtuSeries::step_path(std::size_t step) const {
  std::string number = std::to_string(step);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  return path_.parent_path() / text(path_.stem().string(), '_', number, ".vtu");
}

bool VtuSeries::resume(double time, const Context& context) {
  const Communicator& ranks = context.communicator();
  std::string old;
  if (ranks.rank() == 0) old = text(std::ifstream(path_).rdbuf());
  std::istringstream lines(detail::broadcast_from_root(ranks, std::move(old)));
  std::vector<std::pair<double, std::string>> steps;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(entry_head)) continue;
    double listed = 0;
    std::from_chars(line.data() + entry_head.size(), line.data() + line.size(), listed);
    std::filesystem::path file = step_path(steps.size());
    line += '\n';
    if (line != entry_of(listed, file) && line != entry_of(listed, file.replace_extension(".pvtu")))
      break;
    steps.emplace_back(listed, line);
  }
  if (steps.empty()) return false;
  if (!detail::has_restarted(context) && time <= steps.back().first) return true;
  for (const auto& [listed, line] : steps) {
    // A time that the restarted run has accumulated may differ from the listed one by rounding.
    if (listed >= time - 1e-14 * std::abs(time)) break;
    entries_ += line;
    last_time_ = listed;
    ++n_steps_;
  }
  return true;
}

// Appends the entry in place where possible, by overwriting the closing tags. Rewriting the whole
// list at each step would take time quadratic in the number of steps.
void VtuSeries::list_step(const std::string& entry, bool first) {
  const std::size_t end = list_head.size() + entries_.size();
  if (std::error_code ignored;
      !first && std::filesystem::file_size(path_, ignored) == end + list_tail.size()) {
    const auto replace_tail = [&](const std::string& bytes) {
      std::fstream list(path_, std::ios::in | std::ios::out | std::ios::binary);
      list.seekp(static_cast<std::streamoff>(end)) << bytes;
      list.close();
      return !list.fail();
    };
    if (replace_tail(text(entry, list_tail))) return;
    replace_tail(std::string(list_tail));  // on a full disk, the list stays as it was
    std::filesystem::resize_file(path_, end + list_tail.size(), ignored);
  }
  AtomicFile list(path_);
  list.write(text(list_head, entries_, entry, list_tail));
  list.commit();
}

// Removes the step files of a replaced series, which ParaView would group with this run's by name.
void VtuSeries::remove_older_steps(const std::filesystem::path& first,
                                   const std::vector<std::string>& inputs) const {
  std::error_code ignored;
  for (std::size_t step = 0;; ++step) {
    const std::filesystem::path single = step_path(step);
    const std::filesystem::path in_parts = step_path(step).replace_extension(".pvtu");
    if (!exists(single, ignored) && !exists(in_parts, ignored)) return;
    if (single != first && !detail::is_among(single, inputs)) remove(single, ignored);
    if (in_parts != first && remove(in_parts, ignored)) detail::remove_pieces(in_parts, 0, inputs);
  }
}

std::filesystem::path VtuSeries::write(double time, const VtuFile& step) {
  if (!std::isfinite(time) || (n_steps_ > 0 && time <= last_time_)) {
    throw InputError(text("step ", n_steps_, " of '", path_.string(), "' has the time ",
                          exact(time), n_steps_ > 0 ? ", after " + exact(last_time_) : "",
                          "; give finite times that increase, such as the steps' numbers"));
  }
  const Communicator& ranks = step.grid_.context().communicator();
  const std::vector<std::string>& inputs = step.grid_.model().files;
  const bool first = n_steps_ == 0;
  if (first) agree_on_errors(ranks, [&] { protect_mesh_files(inputs, path_); });
  const bool replaces = first && resume(time, step.grid_.context()) && n_steps_ == 0;
  std::filesystem::path target = step.write(step_path(n_steps_), compression_, &mesh_);

  const std::string entry = entry_of(time, target);
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) return;
    list_step(entry, first);
    if (replaces) remove_older_steps(target, inputs);
  });
  entries_ += entry;
  last_time_ = time;
  ++n_steps_;
  return target;
}

}  // namespace cementite
