#include "command/run.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <utility>

#include "cementite/parallel/fabric/traffic.hpp"
#include "command/launch.hpp"

namespace command {

using namespace cementite;
namespace fs = std::filesystem;

namespace {

constexpr const char* whole_boundary = "boundary";

struct PhaseNames {
  const char* key;       // in the report
  const char* activity;  // in a line of progress
};

constexpr PhaseNames names_of(Phase phase) {
  constexpr std::array<PhaseNames, 8> all = {
      {{"start", "reading the mesh and starting the device"},
       {"mesh", "preparing the mesh"},
       {"setup", "numbering the dofs and setting up the matrix"},
       {"assembly", "assembling"},
       {"solve", "solving"},
       {"results", "evaluating the results"},
       {"adapt", "adapting the mesh"},
       {"output", "writing the output"}}};
  return all[static_cast<int>(phase)];
}

bool has_set(const GridBase& grid, const std::string& set) {
  return grid.facet_sets().contains(set) || grid.node_sets().contains(set);
}

SolverOptions parse_names(const CommonOptions& options) {
  SolverOptions result = options.linear;
  result.solver = parse_solver(options.solver);
  result.preconditioner = parse_preconditioner(options.preconditioner);
  result.log_every = Progress::interval;
  return result;
}

// 12 for "heat_0012.vtu" and for "heat_0012_parts/3.vtu".
std::optional<std::size_t> step_in_name(const fs::path& file) {
  std::error_code ignored;
  const fs::path path = fs::weakly_canonical(file, ignored);
  std::string stem = path.stem().string();
  if (const std::string folder = path.parent_path().filename();
      folder.ends_with("_parts") && stem.find('_') == std::string::npos) {
    stem = folder.substr(0, folder.rfind('_'));
  }
  std::size_t step = 0;
  const char* digits = stem.data() + (stem.rfind('_') + 1);
  if (std::from_chars(digits, stem.data() + stem.size(), step).ec != std::errc{}) return {};
  return step;
}

// The solvers' messages name members of SolverOptions, which a command's user knows as options.
std::string name_options(std::string message) {
  for (const auto& [member, option] :
       {std::pair("set project_load", "add --project-load"),
        {"max_iterations", "--max-iterations"},
        {"shorten dt, or take a theta", "shorten --dt, or take a --theta"},
        {" rtol", " --rtol"}}) {
    const std::size_t place = message.find(member);
    if (place != std::string::npos) message.replace(place, std::strlen(member), option);
  }
  return message;
}

}  // namespace

Run::Run(const Context& context, const CommonOptions& options, PreloadedMesh* mesh,
         Progress& progress)
    : context_(context),
      options_(options),
      progress_(progress),
      json_(options.json),
      halo_traffic_(options.halo_traffic),
      strategy_(parse_strategy(options.assembly)),
      solver_(parse_names(options)),
      compression_(options.compress ? Compression::zlib : Compression::none),
      grid_(choose_interpolation(prepare(options, mesh), options)),
      sections_(grid_, options) {
  report_.device = context.device_name();
  report_.ranks = context.communicator().size();
  describe_mesh();
  begin_phase(Phase::setup);
}

void Run::describe_mesh() {
  report_.notes = grid_.model().notes;
  report_.cells = grid_.n_global_cells();
  report_.elements.clear();
  for (const CellKind kind : grid_.kinds()) report_.elements += name(kind) + ", ";
  report_.elements += family_ == Family::serendipity ? "serendipity" : text("order ", order_);
  report_.elements += sections_.describe();
}

GridBase Run::prepare(const CommonOptions& options, PreloadedMesh* mesh) {
  begin_phase(Phase::mesh);
  if (options.picture) picture_ = check_picture_path(context_, *options.picture);
  if (options.output) {
    if (options.compress && !has_zlib()) {
      throw InputError(
          "this build of Cementite cannot compress files; write with Compression::none, or install "
          "zlib (zlib1g-dev) and build again");
    }
    fs::path path = *options.output;
    if (options.reading.analysis == Analysis::transient_heat) {
      if (path.extension() == ".vtu" || path.extension() == ".pvtu") path.replace_extension(".pvd");
      report_.output = series_.emplace(path, compression_).path().string();
    } else {
      report_.output = check_vtu_path(context_, path).string();
    }
  }
  const GridBase grid = mesh != nullptr ? mesh->take(context_, {options.partitioner})
                                        : generate_grid(context_, options.shape, options.cells,
                                                        options.lower, options.upper);
  protect_inputs(grid);
  if (options.goal.given() && has_ties(grid)) {
    throw InputError(
        "--adapt and --tolerance cannot refine along the ties between the mesh's bodies; take "
        "--refine, or mesh the model as one");
  }
  return options.refinements > 0 ? refine(unrefined_.emplace(grid), options.refinements) : grid;
}

// The library does the same when it writes, but that is after the solve.
void Run::protect_inputs(const GridBase& grid) const {
  const std::vector<std::string>& inputs = grid.model().files;
  agree_on_errors(grid.context().communicator(), [&] {
    protect_mesh_files(inputs, picture_);
    protect_mesh_files(inputs, halo_traffic_.value_or(""));
  });
  if (!series_ && wants_output()) check_vtu_path(grid, report_.output);
  for (const std::string& input : inputs) {
    if (const auto step = step_in_name(input); step && series_)
      check_vtu_path(grid, series_->step_path(*step));
  }
}

GridBase Run::choose_interpolation(GridBase grid, const CommonOptions& options) {
  bool curved = false;
  bool serendipity = false;
  bool complete = false;
  for (const CellKind kind : grid.kinds()) {
    curved = curved || kind.geometry != CellGeometry::linear;
    serendipity = serendipity || kind.geometry == CellGeometry::serendipity;
    complete = complete || n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity});
  }
  order_ = options.order.value_or(curved ? 2 : 1);
  if (options.edge_elements) return grid;
  if (!options.order && serendipity && !complete) family_ = Family::serendipity;
  if (!curved || order_ > 1) return grid;
  if (has_ties(grid)) {
    throw InputError(
        "--order 1 would straighten the mesh's second-order cells, and so move its tied surfaces "
        "apart; leave it out, or give a first-order mesh");
  }
  // On curved cells, linear shape functions can hold neither a uniform gradient nor a rigid
  // rotation.
  if (grid.context().communicator().rank() == 0) {
    std::cerr << "warning: --order 1 takes the mesh's second-order cells as straight\n";
  }
  return with_geometry(grid, CellGeometry::linear);
}

ConstraintHandler Run::constraints(const DofHandlerBase& dofs) const {
  ConstraintHandler handler(dofs);
  // The options may overrule what the file says of the axis.
  for (Tie tie : grid_ties(grid_, dofs.fields()[0].name)) {
    if (std::exchange(tie.axisymmetric, sections_.axisymmetric()) != sections_.axisymmetric())
      handler.add(tie);
  }
  return handler;
}

std::string Run::require_set(const std::string& name) {
  std::string set = sections_.spelling(name);
  if (has_set(grid_, set)) return set;
  if (set != whole_boundary) {
    throw InputError(
        text("the mesh has no facet set or node set '", set, "' (", describe_sets(), ")"));
  }
  grid_.add_facet_set(set, sections_.surface());
  return set;
}

// Refinement has taken an ambiguous node set for facets, which is right only for loads.
std::string Run::require_held_set(const std::string& name) {
  std::string set = require_set(name);
  if (unrefined_ && !grid_.facet_sets().contains(set)) check_constrained_set(*unrefined_, set);
  return set;
}

std::string Run::describe_sets() const {
  if (has_set(grid_, whole_boundary)) return grid_.describe_sets();
  return text(grid_.describe_sets(), "; '", whole_boundary, "' is all outer facets");
}

void Run::note_halo(const IndexMap& map, std::size_t entry_bytes) const {
  if (!halo_traffic_) return;
  const TrafficPattern traffic = halo_traffic(map, entry_bytes);
  if (traffic.empty())
    throw InputError("--halo-traffic needs several parts that have ghosts of each other");
  agree_on_errors(map.communicator(), [&] {
    if (map.communicator().rank() == 0) write_traffic(*halo_traffic_, traffic);
  });
}

void Run::note_solve(const SolveResult& result) {
  if (result.method.empty()) return;  // a step in which nothing changed
  report_.solver = result.method;
  report_.reason = result.reason;
  report_.iterations += result.iterations;
  report_.residual = std::max(report_.residual, result.residual);
  report_.solver_setup_seconds += result.setup_seconds;
  last_residual_ = result.residual;
}

double Run::nodal_precision() const {
  return options_.single_precision ? 5e-7 : std::clamp(10 * last_residual_, 1e-13, 1e-8);
}

bool Run::accept(const DofHandlerBase& dofs, const Vector<double>& u, const Accuracy& accuracy) {
  const RefinementGoal& goal = options_.goal;
  report_.estimated_error = accuracy.relative;
  if (!goal.given()) return true;
  report_.adaptations = static_cast<int>(history_.size());
  history_.push_back({dofs.ndofs(), accuracy.relative, accuracy.absolute, accuracy.dismissed});
  if (meets(goal, history_)) {
    if (goal.tolerance && accuracy.relative >= *goal.tolerance)
      note("reached the dofs of --adapt before the error fell below --tolerance");
    return true;
  }
  if (context_.communicator().rank() == 0) {
    progress_.update(
        text(dofs.ndofs(), " dofs, estimated error ", std::setprecision(3), accuracy.relative));
  }
  begin_phase(Phase::adapt);
  previous_.emplace(Rejected{dofs, u, mark_bulk(accuracy.squared)});
  return false;
}

bool Run::adapt_mesh() {
  if (!previous_) return false;
  try {
    grid_ = adapt(grid_, previous_->marks);
  } catch (const InputError& error) {
    const MeshEstimate& last = history_.back();
    throw InputError(text("cannot refine beyond ", last.dofs, " dofs, at an estimated error of ",
                          std::setprecision(2), last.relative, ": ", error.what()));
  }
  sections_ = Sections(grid_, options_);
  describe_mesh();
  begin_phase(Phase::setup);
  return true;
}

Vector<double> Run::take_previous(const DofHandlerBase& dofs) {
  const Phase interrupted = phase_;
  begin_phase(Phase::adapt);
  Vector<double> u = transfer(previous_->dofs, previous_->u, dofs);
  previous_.reset();
  begin_phase(interrupted);
  return u;
}

ModeOptions Run::mode_options(bool single_precision) const {
  ModeOptions result{.linear = solver_};
  result.rtol = std::exchange(result.linear.rtol, std::nullopt).value_or(result.rtol);
  result.max_iterations =
      std::exchange(result.linear.max_iterations, std::nullopt).value_or(result.max_iterations);
  if (single_precision) result.linear.amg.single_precision = true;
  return result;
}

void Run::note_modes(const Modes& modes) {
  note_solve({.iterations = modes.iterations,
              .residual = modes.residual,
              .method = modes.method,
              .setup_seconds = modes.setup_seconds});
}

void Run::write_modes(const DofHandlerBase& dofs, const Modes& modes,
                      const PictureOptions& picture) {
  if (!wants_output() && !wants_picture()) return;
  begin_phase(Phase::output);
  VtuFile file(dofs);
  for (Index j = 0; j < modes.vectors.columns(); ++j) {
    file.add_solution(modes.vectors.column(j), text('_', j + 1));
  }
  file.add_cell_sets();
  write(file);
  draw(file, picture);
}

void Run::end_phase() {
  context_.fence();
  const double now = progress_.elapsed();
  auto& phases = report_.seconds;
  const std::string key = names_of(phase_).key;
  auto found = std::ranges::find_if(phases, [&](const auto& one) { return one.first == key; });
  if (found == phases.end()) found = phases.emplace(found, key, 0);
  found->second += now - std::exchange(phase_start_, now);
}

void Run::begin_phase(Phase phase) {
  end_phase();
  phase_ = phase;
  const auto [key, activity] = names_of(phase);
  const bool is_new = std::ranges::none_of(
      report_.seconds, [key = key](const auto& one) { return one.first == key; });
  if (is_new && context_.communicator().rank() == 0) progress_.begin(activity);
}

void Run::note_step(int step, int steps) {
  if (context_.communicator().rank() == 0) progress_.update(text("step ", step, " of ", steps));
}

void Run::write(const VtuFile& file, double time) {
  if (!wants_output()) return;
  if (series_) {
    series_->write_in_background(time, file);
    return;
  }
  if (report_.ranks > 1) {
    file.write(report_.output, compression_);
    return;
  }
  const std::string draft =
      draft_.emplace(report_.output, fs::path(report_.output).extension().c_str()).temporary();
  try {
    file.write(draft, compression_);
  } catch (const Error& error) {
    std::string message = error.what();
    const std::size_t place = message.find(draft);
    if (place == std::string::npos) throw;
    throw Error(message.replace(place, draft.size(), report_.output));
  }
}

void Run::draw(const VtuFile& file, const PictureOptions& options) {
  if (!wants_picture()) return;
  report_.picture = picture_.string();
  // Only part 0 writes it.
  const Communicator& ranks = grid_.context().communicator();
  agree_on_errors(ranks, [&] {
    if (ranks.rank() == 0) picture_draft_.emplace(picture_, ".png");
  });
  write_picture(picture_draft_ ? picture_draft_->temporary() : picture_, file, options);
}

void Run::protect_input(const std::string& file) const {
  agree_on_errors(context_.communicator(), [&] {
    for (const fs::path& output : {fs::path(report_.output), picture_}) {
      if (std::error_code absent; fs::equivalent(file, output, absent))
        throw InputError("the output would replace the input '" + file +
                         "'; choose another name for it");
    }
  });
}

void Run::check_checkpoint_path(const std::string& path) const {
  const Communicator& ranks = grid_.context().communicator();
  agree_on_errors(ranks, [&] {
    protect_mesh_files(grid_.model().files, path);
    if (fs::is_directory(path))
      throw InputError("--checkpoint '" + path + "' is a folder; name a file");
    if (ranks.rank() > 0) return;
    const AtomicFile never_committed(path, ".checkpoint");
  });
}

void Run::save(const Checkpoint& checkpoint, const std::string& path) {
  checkpoint.write(path);
  report_.checkpoint = path;
}

void Run::finish(std::string subject, std::vector<Figure> figures,
                 std::optional<SetTotals> totals) {
  const auto require_finite = [](const std::string& key, double value) {
    if (std::isfinite(value)) return;
    throw SolverError(text(key, " overflowed; choose units that bring it nearer to 1"));
  };
  for (const Figure& figure : figures) require_finite(figure.key, figure.value);
  if (totals) {
    for (const auto& row : totals->rows) {
      for (const double value : row.second) require_finite(totals->key, value);
    }
  }
  report_.totals = std::move(totals);
  report_.subject = std::move(subject);
  report_.figures = std::move(figures);
  report_.transports = grid_.context().transports();
  report_.binding = grid_.context().binding();
  end_phase();
  phase_ = Phase::output;
  if (series_) series_->wait();
  end_phase();
  if (grid_.context().communicator().rank() > 0) return;
  if (json_) {  // whoever reads only a few keys still sees what became of the file
    for (const std::string& words : grid_.model().notes) std::cerr << "note: " + words + '\n';
  }
  print(json_ ? to_json(report_) : to_summary(report_));
  if (draft_) draft_->commit();
  if (picture_draft_) picture_draft_->commit();
}

int run_command(char** argv, const std::function<const CommonOptions*()>& parse,
                const std::function<void(Run&)>& simulate) {
  const CommonOptions* options = nullptr;
  if (const auto status = parse_once([&] { return (options = parse()) != nullptr; }))
    return *status;
  const bool first_rank = Communicator::launched().rank() == 0;
  // CUDA takes about 10 ms to open each of its eight hardware queues, and one part needs just two:
  // for its work and for its output.
  if (on_gpu && Communicator::launched().size() == 1 && options->parts.devices.size() < 2)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);
  Progress progress(first_rank);
  progress.begin(names_of(Phase::start).activity);
  std::optional<PreloadedMesh> mesh;
  if (options->mesh) mesh.emplace(*options->mesh, options->reading, options->parts);
  int program_name_only = 1;  // Kokkos must not take our arguments for its own
  return run(program_name_only, argv, options->parts, [&](Context& context) {
    try {
      Run own(context, *options, mesh ? &*mesh : nullptr, progress);
      do {
        simulate(own);
      } while (own.adapt_mesh());
    } catch (const SolverError& error) {
      throw SolverError(name_options(error.what()));
    }
  });
}

}  // namespace command
