// Maintains the .pvd file of a time series, and removes the steps of a series that it replaces.

#include <charconv>
#include <fstream>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/series/series_files.hpp"
#include "cementite/fem/io/vtu/pvtu.hpp"
#include "cementite/fem/io/vtu/vtu_draft.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr std::string_view list_head =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n";
constexpr std::string_view list_tail = "</Collection>\n</VTKFile>\n";
constexpr std::string_view entry_head = "<DataSet timestep=\"";

std::string entry_of(double time, const std::filesystem::path& file) {
  return text(entry_head, exact_digits(time), R"(" part="0" file=")",
              xml_escape(file.filename().string()), "\"/>\n");
}

class PvdSeries : public SeriesFiles {
 public:
  PvdSeries(std::filesystem::path path, bool compress)
      : path_(std::move(path)), compress_(compress) {}

  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const override;
  [[nodiscard]] bool overlaps(const Communicator&) const override { return true; }
  std::vector<double> old_times(const Communicator& ranks, bool restarted) override;
  std::unique_ptr<SeriesStep> begin(const StepInfo& step, VtkPiece piece) override;

  // Lists a step whose file is in its place. Collective.
  void add(const StepInfo& step);

 private:
  void list_step(const std::string& entry, bool first);
  void remove_older_steps(const std::filesystem::path& first,
                          const std::vector<std::string>& inputs) const;

  std::filesystem::path path_;
  bool compress_;
  std::vector<std::string> old_entries_;
  std::string entries_;  // the DataSet lines of the steps so far
};

class PvdStep : public SeriesStep {
 public:
  PvdStep(PvdSeries& series, const StepInfo& info, VtkPiece piece, bool compress)
      : series_(series),
        info_(info),
        draft_(info.ranks, info.target, std::move(piece), compress, info.inputs) {}

  void write(Download& download) override { draft_.write(download); }
  void publish(Download&) override {
    draft_.commit();
    series_.add(info_);
  }

 private:
  PvdSeries& series_;
  StepInfo info_;
  VtuDraft draft_;
};

std::filesystem::path PvdSeries::step_path(std::size_t step) const {
  std::string number = std::to_string(step);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  return path_.parent_path() / text(path_.stem().string(), '_', number, ".vtu");
}

std::vector<double> PvdSeries::old_times(const Communicator& ranks, bool) {
  std::string old;
  if (ranks.rank() == 0) old = text(std::ifstream(path_).rdbuf());
  std::istringstream lines(broadcast_from_root(ranks, std::move(old)));
  std::vector<double> times;
  old_entries_.clear();
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(entry_head)) continue;
    double listed = 0;
    std::from_chars(line.data() + entry_head.size(), line.data() + line.size(), listed);
    std::filesystem::path file = step_path(times.size());
    line += '\n';
    if (line != entry_of(listed, file) && line != entry_of(listed, file.replace_extension(".pvtu")))
      break;
    times.push_back(listed);
    old_entries_.push_back(line);
  }
  return times;
}

std::unique_ptr<SeriesStep> PvdSeries::begin(const StepInfo& step, VtkPiece piece) {
  if (step.first) {
    entries_.clear();
    for (std::size_t k = 0; k < step.number; ++k) entries_ += old_entries_[k];
  }
  return std::make_unique<PvdStep>(*this, step, std::move(piece), compress_);
}

void PvdSeries::add(const StepInfo& step) {
  const std::string entry = entry_of(step.time, step.target);
  agree_on_errors(step.ranks, [&] {
    if (step.ranks.rank() > 0) return;
    list_step(entry, step.first);
    if (step.replaces) remove_older_steps(step.target, step.inputs);
  });
  entries_ += entry;
}

// Appends the entry in place where possible, by overwriting the closing tags. Rewriting the whole
// list at each step would take time quadratic in the number of steps.
void PvdSeries::list_step(const std::string& entry, bool first) {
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
void PvdSeries::remove_older_steps(const std::filesystem::path& first,
                                   const std::vector<std::string>& inputs) const {
  std::error_code ignored;
  for (std::size_t step = 0;; ++step) {
    const std::filesystem::path single = step_path(step);
    const std::filesystem::path in_parts = step_path(step).replace_extension(".pvtu");
    if (!exists(single, ignored) && !exists(in_parts, ignored)) return;
    if (single != first && !is_among(single, inputs)) remove(single, ignored);
    if (in_parts != first && remove(in_parts, ignored)) remove_pieces(in_parts, 0, inputs);
  }
}

}  // namespace

std::unique_ptr<SeriesFiles> pvd_series(const std::filesystem::path& path, bool compress) {
  require_xml_name(path);
  return std::make_unique<PvdSeries>(path, compress);
}

std::string exact_digits(double x) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, x).ptr};
}

}  // namespace cementite::detail
