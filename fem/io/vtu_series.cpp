// Numbers the steps of a time series, continues the series of an earlier run, and writes steps on
// threads while the driver computes the next.

#include "cementite/fem/io/vtu_series.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <future>

#include "cementite/core/atomic_file.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/io/series/series_files.hpp"
#include "cementite/fem/io/vtkhdf/vtkhdf.hpp"
#include "cementite/fem/io/vtu/vtk_packer.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

// For an error that cannot be thrown. The program runs on, so that its other results are not lost.
void fail_at_exit(const char* cause) {
  std::fprintf(stderr, "error: the last step of a time series is lost: %s\n", cause);
  constexpr auto fail = [] {
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  };
  if (std::atexit(fail) != 0) fail();
}

// A step that has been begun. Its thread borrows from it, so that all device memory is freed by the
// driver's thread.
struct PendingStep {
  explicit PendingStep(detail::StepInfo step) : info(std::move(step)) {}
  PendingStep(const PendingStep&) = delete;
  PendingStep& operator=(const PendingStep&) = delete;
  ~PendingStep() {
    if (done.valid()) done.wait();
  }

  detail::StepInfo info;
  std::size_t bytes = 0;  // of the arrays that it does not share with other steps
  std::unique_ptr<detail::SeriesStep> files;
  std::unique_ptr<detail::Download> download;
  int exceptions = std::uncaught_exceptions();
  std::shared_future<void> done;
};

// Several ranks must agree before they publish, and only the driver's thread may communicate. A
// part that is alone publishes on the step's thread, unless the step `before` has failed.
void start_thread(PendingStep& step, std::shared_future<void> before) {
  step.done = std::async(std::launch::async, [&step, before = std::move(before)]() mutable {
    const std::shared_future<void> previous = std::move(before);  // or the futures form a chain
    step.files->write(*step.download);
    if (step.info.ranks.size() > 1) return;
    if (previous.valid()) previous.get();
    step.files->publish(*step.download);
  });
}

}  // namespace

struct VtuSeries::State {
  State(const std::filesystem::path& name, bool compress)
      : path(detail::is_vtkhdf(name) ? name : detail::with_extension(name, ".pvd")),
        files(detail::is_vtkhdf(path) ? detail::vtkhdf_series(path, compress)
                                      : detail::pvd_series(path, compress)),
        packer_(detail::is_vtkhdf(path) ? detail::VtkTarget::vtkhdf_series
                                        : detail::VtkTarget::vtu) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  // Returns the path that the step's file will have.
  std::filesystem::path begin_step(double time, const VtuFile& file);
  void finish_all() {
    while (!pending_.empty()) finish_oldest();
  }

  std::filesystem::path path;
  std::unique_ptr<detail::SeriesFiles> files;

 private:
  [[nodiscard]] bool oldest_is_due(const Communicator& ranks) const;
  void finish_oldest();
  void resume(detail::StepInfo& step, const Context& context);

  detail::VtkPacker packer_;
  std::size_t n_steps_ = 0;  // with the pending ones; 0 until this run has begun one
  double last_time_ = 0;
  std::vector<std::unique_ptr<detail::Download>> idle_;
  std::deque<std::unique_ptr<PendingStep>> pending_;
};

// If this run continues an existing series, numbers its first step after those that are kept.
void VtuSeries::State::resume(detail::StepInfo& step, const Context& context) {
  const bool restarted = detail::has_restarted(context);
  const std::vector<double> times = files->old_times(step.ranks, restarted);
  if (times.empty()) return;
  if (restarted || step.time > times.back()) {
    // A time that the restarted run has accumulated may differ from the listed one by rounding.
    const double limit = step.time - 1e-14 * std::abs(step.time);
    while (step.number < times.size() && times[step.number] < limit)
      step.previous_time = times[step.number++];
  }
  step.replaces = step.number == 0;
}

// Whether the oldest step is finished, or must be before another begins. Collective.
bool VtuSeries::State::oldest_is_due(const Communicator& ranks) const {
  constexpr std::size_t most_steps = 4;  // a disk takes about as many files at full speed
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  const PendingStep& oldest = *pending_.front();
  // A step that replaces a series removes files that the later steps would look at.
  if (pending_.size() >= most_steps || oldest.info.replaces ||
      oldest.info.ranks.network() != ranks.network()) {
    return true;
  }
  std::size_t bytes = 0;
  for (const auto& step : pending_) bytes += step->bytes;
  const bool running = oldest.done.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  return detail::on_any_rank(ranks, bytes > most_bytes) || !detail::on_any_rank(ranks, running);
}

std::filesystem::path VtuSeries::State::begin_step(double time, const VtuFile& file) {
  const GridBase& grid = file.grid();
  const Communicator& ranks = grid.context().communicator();
  while (!pending_.empty() && oldest_is_due(ranks)) finish_oldest();
  if (!std::isfinite(time) || (n_steps_ > 0 && time <= last_time_)) {
    throw InputError(text("step ", n_steps_, " of '", path.string(), "' has the time ",
                          detail::exact_digits(time),
                          n_steps_ > 0 ? ", after " + detail::exact_digits(last_time_) : "",
                          "; give finite times that increase, such as the steps' numbers"));
  }
  auto step = std::make_unique<PendingStep>(detail::StepInfo{
      ranks, n_steps_, time, last_time_, n_steps_ == 0, false, {}, grid.model().files});
  detail::StepInfo& info = step->info;
  if (info.first) {
    agree_on_errors(ranks, [&] { protect_mesh_files(info.inputs, path); });
    resume(info, grid.context());
  }
  info.target = check_vtu_path(grid, files->step_path(info.number));
  detail::VtkPiece piece = packer_.pack(file);
  for (const auto* arrays : {&piece.point_data, &piece.cell_data}) {
    for (const detail::VtkArray& array : *arrays) step->bytes += array.bytes().size();
  }
  step->files = files->begin(info, std::move(piece));
  agree_on_errors(ranks, [&] {
    if (idle_.empty()) idle_.push_back(detail::make_download(grid.context()));
    step->download = std::move(idle_.back());
    idle_.pop_back();
    start_thread(*step, pending_.empty() ? std::shared_future<void>() : pending_.back()->done);
  });
  n_steps_ = info.number + 1;
  last_time_ = time;
  return pending_.emplace_back(std::move(step))->info.target;
}

void VtuSeries::State::finish_oldest() {
  PendingStep& step = *pending_.front();
  try {
    agree_on_errors(step.info.ranks, [&] { step.done.get(); });
    if (step.info.ranks.size() > 1) step.files->publish(*step.download);
  } catch (...) {
    n_steps_ = step.info.first ? 0 : step.info.number;
    last_time_ = step.info.previous_time;
    pending_.clear();
    throw;
  }
  idle_.push_back(std::move(step.download));
  pending_.pop_front();
}

VtuSeries::State::~State() {
  if (pending_.empty()) return;
  // The exception may be this rank's alone, and then the others would never answer.
  const PendingStep& last = *pending_.back();
  if (last.info.ranks.size() > 1 && std::uncaught_exceptions() > last.exceptions) {
    fail_at_exit("another error came before all parts had written it");
    return;
  }
  try {
    finish_all();
  } catch (const std::exception& error) {
    fail_at_exit(error.what());
  }
}

VtuSeries::VtuSeries(const std::filesystem::path& path, Compression compression)
    : state_(std::make_unique<State>(path, compression == Compression::zlib)) {
  detail::require_available(compression);
  const AtomicFile probe(state_->path);
}

VtuSeries::VtuSeries(VtuSeries&&) noexcept = default;
VtuSeries& VtuSeries::operator=(VtuSeries&&) noexcept = default;
VtuSeries::~VtuSeries() = default;

std::filesystem::path VtuSeries::write(double time, const VtuFile& step) {
  wait();
  std::filesystem::path target = state_->begin_step(time, step);
  wait();
  return target;
}

void VtuSeries::write_in_background(double time, const VtuFile& step) {
  state_->begin_step(time, step);
  if (!state_->files->overlaps(step.grid().context().communicator())) wait();
}

void VtuSeries::wait() { state_->finish_all(); }

const std::filesystem::path& VtuSeries::path() const { return state_->path; }

std::filesystem::path VtuSeries::step_path(std::size_t step) const {
  return state_->files->step_path(step);
}

}  // namespace cementite
