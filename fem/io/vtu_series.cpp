// Maintains the .pvd file of a time series, and resumes or replaces the series of an earlier run.
// Writes a step at once, or on a thread while the driver computes the next.

#include "cementite/fem/io/vtu_series.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/vtu/pvtu.hpp"
#include "cementite/fem/io/vtu/vtu_draft.hpp"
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

// For an error that cannot be thrown. The program runs on, so that its other results are not lost.
void fail_at_exit(const char* cause) {
  std::fprintf(stderr, "error: the last step of a time series is lost: %s\n", cause);
  constexpr auto fail = [] {
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  };
  if (std::atexit(fail) != 0) fail();
}

}  // namespace

struct VtuSeries::State {
  // A step that has been begun. Until it is finished, its thread may use the series' state.
  struct Step {
    double time;
    bool first;
    bool replaces;
    std::unique_ptr<detail::VtuDraft> draft;
    int exceptions = std::uncaught_exceptions();
    std::future<void> written = {};  // last, so that the thread is joined before the draft goes
  };

  State(std::filesystem::path path, Compression compression)
      : path_(std::move(path)), compression_(compression) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path step_path(std::size_t step) const;

  // Returns the path that the step's file will have.
  std::filesystem::path begin_step(double time, const VtuFile& file, std::launch launch);
  void finish_step();

 private:
  // If this run continues an existing series, adopts that series' steps before `time`. Returns
  // whether a series exists, whether or not it is continued.
  bool resume(double time, const Context& context);
  void publish(const Step& step);
  void list_step(const std::string& entry, bool first);
  void remove_older_steps(const std::filesystem::path& first,
                          const std::vector<std::string>& inputs) const;

  std::filesystem::path path_;
  Compression compression_;
  std::size_t n_steps_ = 0;
  double last_time_ = 0;
  std::string entries_;  // the DataSet lines of the steps so far
  std::shared_ptr<detail::VtuCache> cache_;
  std::unique_ptr<Step> pending_;
};

std::filesystem::path VtuSeries::State::step_path(std::size_t step) const {
  std::string number = std::to_string(step);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  return path_.parent_path() / text(path_.stem().string(), '_', number, ".vtu");
}

bool VtuSeries::State::resume(double time, const Context& context) {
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
void VtuSeries::State::list_step(const std::string& entry, bool first) {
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
void VtuSeries::State::remove_older_steps(const std::filesystem::path& first,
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

// Puts a written step in its place, and only then lists it. Collective.
void VtuSeries::State::publish(const Step& step) {
  detail::VtuDraft& draft = *step.draft;
  draft.commit();
  const std::string entry = entry_of(step.time, draft.target());
  agree_on_errors(draft.ranks(), [&] {
    if (draft.ranks().rank() > 0) return;
    list_step(entry, step.first);
    if (step.replaces) remove_older_steps(draft.target(), draft.inputs());
  });
  entries_ += entry;
  last_time_ = step.time;
  ++n_steps_;
}

std::filesystem::path VtuSeries::State::begin_step(double time, const VtuFile& file,
                                                   std::launch launch) {
  finish_step();
  if (!std::isfinite(time) || (n_steps_ > 0 && time <= last_time_)) {
    throw InputError(text("step ", n_steps_, " of '", path_.string(), "' has the time ",
                          exact(time), n_steps_ > 0 ? ", after " + exact(last_time_) : "",
                          "; give finite times that increase, such as the steps' numbers"));
  }
  const Context& context = file.grid().context();
  const Communicator& ranks = context.communicator();
  const bool first = n_steps_ == 0;
  if (first) agree_on_errors(ranks, [&] { protect_mesh_files(file.grid().model().files, path_); });
  const bool replaces = first && resume(time, context) && n_steps_ == 0;
  auto step = std::make_unique<Step>(Step{
      time, first, replaces, detail::draft_vtu(file, step_path(n_steps_), compression_, cache_)});
  // Several ranks must agree before they publish, and only the calling thread may communicate.
  agree_on_errors(ranks, [&] {
    step->written = std::async(launch, [this, own = step.get(), alone = ranks.size() == 1] {
      own->draft->write();
      if (alone) publish(*own);
    });
  });
  pending_ = std::move(step);
  return pending_->draft->target();
}

void VtuSeries::State::finish_step() {
  if (!pending_) return;
  const std::unique_ptr<Step> step = std::move(pending_);
  const Communicator& ranks = step->draft->ranks();
  try {
    agree_on_errors(ranks, [&] { step->written.get(); });
  } catch (...) {
    cache_.reset();  // an array that could not be encoded would repeat its error
    throw;
  }
  if (ranks.size() > 1) publish(*step);
}

VtuSeries::State::~State() {
  if (!pending_) return;
  // The exception may be this rank's alone, and then the others would never answer.
  if (pending_->draft->ranks().size() > 1 && std::uncaught_exceptions() > pending_->exceptions) {
    fail_at_exit("another error came before all parts had written it");
    return;
  }
  try {
    finish_step();
  } catch (const std::exception& error) {
    fail_at_exit(error.what());
  }
}

VtuSeries::VtuSeries(const std::filesystem::path& path, Compression compression)
    : state_(std::make_unique<State>(detail::with_extension(path, ".pvd"), compression)) {
  detail::require_available(compression);
  const std::filesystem::path& list = state_->path();
  if (!detail::survives_xml(list.filename().string())) {
    throw InputError(text("cannot write '", list.string(), "': XML cannot hold this file name; ",
                          "choose one in UTF-8, without control characters"));
  }
  const AtomicFile probe(list);
}

VtuSeries::VtuSeries(VtuSeries&&) noexcept = default;
VtuSeries& VtuSeries::operator=(VtuSeries&&) noexcept = default;
VtuSeries::~VtuSeries() = default;

std::filesystem::path VtuSeries::write(double time, const VtuFile& step) {
  std::filesystem::path target = state_->begin_step(time, step, std::launch::deferred);
  wait();
  return target;
}

void VtuSeries::write_in_background(double time, const VtuFile& step) {
  state_->begin_step(time, step, std::launch::async);
}

void VtuSeries::wait() { state_->finish_step(); }

const std::filesystem::path& VtuSeries::path() const { return state_->path(); }

std::filesystem::path VtuSeries::step_path(std::size_t step) const {
  return state_->step_path(step);
}

}  // namespace cementite
