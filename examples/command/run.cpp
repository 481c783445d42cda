#include "command/run.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iostream>
#include <random>
#include <utility>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/parallel/detail/messages.hpp"
#include "cementite/parallel/fabric/traffic.hpp"
#include "command/launch.hpp"

namespace command {

using namespace cementite;
using detail::text;
namespace fs = std::filesystem;

namespace {

constexpr const char* whole_boundary = "boundary";

bool has_set(const GridBase& grid, const std::string& set) {
  return grid.facet_sets().contains(set) || grid.node_sets().contains(set);
}

SolverOptions parse_names(const CommonOptions& options) {
  SolverOptions result = options.linear;
  result.solver = parse_solver(options.solver);
  result.preconditioner = parse_preconditioner(options.preconditioner);
  return result;
}

void protect_mesh(const CommonOptions& options, const fs::path& output,
                  const char* option = "--output") {
  if (std::error_code ignored; options.mesh && fs::equivalent(*options.mesh, output, ignored)) {
    throw InputError(text("the output would replace the mesh '", *options.mesh,
                          "'; choose another name with ", option));
  }
}

fs::path draft_beside(const fs::path& target, const char* extension) {
  std::random_device random;
  return target.parent_path() / text(".cementite-", std::hex, random(), random(), extension);
}

// 12 for "heat_0012.vtu".
std::optional<std::size_t> step_in_name(const fs::path& file) {
  std::error_code ignored;
  const std::string stem = fs::weakly_canonical(file, ignored).stem().string();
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

Run::Run(const Context& context, const CommonOptions& options, bool time_series)
    : json_(options.json),
      halo_traffic_(options.halo_traffic),
      strategy_(parse_strategy(options.assembly)),
      solver_(parse_names(options)),
      compression_(options.compress ? Compression::zlib : Compression::none),
      grid_(prepare(context, options, time_series)) {
  choose_interpolation(options);
  report_.device = context.device_name();
  report_.ranks = context.communicator().size();
  report_.cells = grid_.n_global_cells();
  for (const CellKind kind : grid_.kinds()) report_.elements += name(kind) + ", ";
  report_.elements += family_ == Family::serendipity ? "serendipity" : text("order ", order_);
  end_phase("mesh");
}

Run::~Run() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
  if (!picture_draft_.empty()) fs::remove(picture_draft_, ignored);
}

GridBase Run::prepare(const Context& context, const CommonOptions& options, bool time_series) {
  if (options.halo_traffic) protect_mesh(options, *options.halo_traffic, "--halo-traffic");
  if (options.picture) {
    picture_ = check_picture_path(context, *options.picture);
    protect_mesh(options, picture_, "--picture");
  }
  if (options.output) {
    detail::require_available(compression_);
    fs::path path = *options.output;
    if (time_series) {
      if (path.extension() == ".vtu" || path.extension() == ".pvtu") path.replace_extension(".pvd");
      report_.output = series_.emplace(path, compression_).path().string();
      if (const auto step = step_in_name(options.mesh.value_or(""))) {
        protect_mesh(options, series_->step_path(*step));
      }
    } else {
      report_.output = check_vtu_path(context, path).string();
      target_ = fs::weakly_canonical(report_.output);
      protect_mesh(options, target_);
    }
  }
  const GridBase grid = options.mesh ? read_grid(context, *options.mesh, {options.partitioner})
                                     : generate_grid(context, options.shape, options.cells,
                                                     options.lower, options.upper);
  return options.refinements > 0 ? refine(grid, options.refinements) : grid;
}

void Run::choose_interpolation(const CommonOptions& options) {
  bool curved = false;
  bool serendipity = false;
  bool complete = false;
  for (const CellKind kind : grid_.kinds()) {
    curved = curved || kind.geometry != CellGeometry::linear;
    serendipity = serendipity || kind.geometry == CellGeometry::serendipity;
    complete = complete || n_nodes(kind) > n_nodes({kind.shape, CellGeometry::serendipity});
  }
  order_ = options.order.value_or(curved ? 2 : 1);
  if (!options.order && serendipity && !complete) family_ = Family::serendipity;
  if (curved && order_ == 1) {
    // On curved cells, linear functions can hold neither a uniform gradient nor a rigid rotation.
    warn("--order 1 takes the mesh's second-order cells as straight");
    grid_ = with_geometry(grid_, CellGeometry::linear);
  }
}

CellData<double> Run::cell_data(const CellValues& values) const {
  CellData<double> data(grid_);
  for (const auto& [set, value] : values) {
    if (set) {
      data.set(*set, value);
    } else {
      data.fill(value);
    }
  }
  return data;
}

void Run::require_set(const std::string& set) {
  if (has_set(grid_, set)) return;
  if (set != whole_boundary) {
    throw InputError(
        text("the mesh has no facet set or node set '", set, "' (", describe_sets(), ")"));
  }
  grid_.add_facet_set(set, Topology(grid_).boundary_facets());
}

std::string Run::describe_sets() const {
  if (has_set(grid_, whole_boundary)) return grid_.describe_sets();
  return text(grid_.describe_sets(), "; '", whole_boundary, "' is all outer facets");
}

void Run::warn(const std::string& message) const {
  if (grid_.context().communicator().rank() == 0) std::cerr << "warning: " + message + '\n';
}

// A modulus of 1 beside one of 2e11 is far more often a forgotten set than a wish.
void Run::warn_of_default(CellValues values, const char* option, const char* fallback) const {
  if (values.size() == 1) return;
  values[0].value = 0;
  const std::vector<double> given = cell_data(values).to_host();
  const GlobalIndex own = std::count(given.begin(), given.begin() + grid_.n_owned_cells(), 0.0);
  if (const GlobalIndex count = grid_.context().communicator().sum(own); count > 0) {
    warn(text("no ", option, " covers ", count, " of the cells, so they have ", fallback));
  }
}

void Run::check_held_set(const std::string& set) const {
  if (grid_.facet_sets().contains(set) || !grid_.node_sets().contains(set)) return;
  const bool richer = std::any_of(grid_.kinds().begin(), grid_.kinds().end(), [&](CellKind kind) {
    return Basis::of(kind.shape, family_, order_).size() > n_nodes(kind);
  });
  const auto size = static_cast<double>(grid_.node_set(set).size());
  if (!richer || grid_.context().communicator().max(size) < 2) return;
  warn(text("the node set '", set, "' holds only the mesh's nodes, and order ", order_,
            " has dofs between them; to hold a surface, use a facet set"));
}

void Run::note_halo(const IndexMap& map, std::size_t entry_bytes) const {
  if (!halo_traffic_) return;
  const Traffic traffic = halo_traffic(map, entry_bytes);
  if (traffic.empty())
    throw InputError("--halo-traffic needs several parts that have ghosts of each other");
  detail::agree_on_errors(map.communicator(), [&] {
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
}

void Run::end_phase(const std::string& phase) {
  grid_.context().fence();
  const auto now = std::chrono::steady_clock::now();
  auto& phases = report_.seconds;
  auto found = std::find_if(phases.begin(), phases.end(),
                            [&](const auto& one) { return one.first == phase; });
  if (found == phases.end()) found = phases.emplace(found, phase, 0);
  found->second += std::chrono::duration<double>(now - std::exchange(start_, now)).count();
}

void Run::note_step(int step, int steps) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_note_ < std::chrono::seconds(5) || grid_.context().communicator().rank() > 0)
    return;
  last_note_ = now;
  std::cerr << "step " << step << " of " << steps << '\n';
}

void Run::write(const VtuFile& file, double time) {
  if (!wants_output()) return;
  if (series_) {
    series_->write(time, file);
    return;
  }
  if (report_.ranks > 1) {
    file.write(report_.output, compression_);
    return;
  }
  draft_ = draft_beside(target_, ".vtu");
  try {
    file.write(draft_, compression_);
  } catch (const Error& error) {
    std::string message = error.what();
    const std::size_t place = message.find(draft_.string());
    if (place == std::string::npos) throw;
    throw Error(message.replace(place, draft_.string().size(), report_.output));
  }
}

void Run::draw(const VtuFile& file, const PictureOptions& options) {
  if (!wants_picture()) return;
  report_.picture = picture_.string();
  picture_draft_ = draft_beside(fs::weakly_canonical(picture_), ".png");
  write_picture(picture_draft_, file, options);
}

void Run::finish(std::string subject, std::vector<Figure> figures) {
  for (const Figure& figure : figures) {
    if (std::isfinite(figure.value)) continue;
    throw SolverError(text(figure.key, " overflowed; choose units that bring it nearer to 1"));
  }
  report_.subject = std::move(subject);
  report_.figures = std::move(figures);
  report_.transports = grid_.context().transports();
  report_.binding = grid_.context().binding();
  end_phase("output");
  if (grid_.context().communicator().rank() > 0) return;
  print(json_ ? to_json(report_) : to_summary(report_));
  if (!draft_.empty()) fs::rename(draft_, target_);
  if (!picture_draft_.empty()) fs::rename(picture_draft_, fs::weakly_canonical(picture_));
}

Vector<double> in_double(const Vector<float>& u) {
  const std::vector<float> values = u.to_host();
  return {u.map(), std::vector<double>(values.begin(), values.end())};
}

int run_command(char** argv, const std::function<const CommonOptions*()>& parse,
                const std::function<void(Context&)>& simulate) {
  const CommonOptions* options = nullptr;
  if (const auto status = parse_once([&] { return (options = parse()) != nullptr; }))
    return *status;
  int program_name_only = 1;  // Kokkos must not take our arguments for its own
  return run(program_name_only, argv, options->parts, [&](Context& context) {
    try {
      simulate(context);
    } catch (const SolverError& error) {
      throw SolverError(name_options(error.what()));
    }
  });
}

}  // namespace command
