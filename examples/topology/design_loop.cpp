#include "design_loop.hpp"

#include <chrono>
#include <cstdio>
#include <iomanip>
#include <numbers>

namespace topology {

using namespace cementite;
using command::text;

namespace {

using Cells = CellDataView<const double>;

/// The change at which the loop ends. The variables of a very light design are all below 0.01.
double settled_change(double volume) { return std::min(0.01, volume / 10); }

/// The PDE filter may overshoot, and the densities of void dwindle until their powers underflow.
struct Clamped {
  Cells density;

  KOKKOS_FUNCTION double operator()(Index cell) const {
    return density[cell] < 1e-30 ? 0 : min(density[cell], 1.0);
  }
};

struct StiffnessFactor {
  Cells density;

  KOKKOS_FUNCTION double operator()(Index cell) const { return stiffness_factor(density[cell]); }
};

/// By Pappus's theorem, the depth at the centroid is a cell's mean depth.
struct MeanDepth {
  command::Depths depths;
  CellDataView<const Vec<3>> centroids;

  KOKKOS_FUNCTION double operator()(Index cell) const {
    const physics::Depth depth = depths[cell];
    return depth.axisymmetric ? 2 * std::numbers::pi * centroids[cell][0] : depth.thickness;
  }
};

struct Scaled {
  Cells values;
  physics::Coefficient<> factors;
  bool divide = false;

  KOKKOS_FUNCTION double operator()(Index cell) const {
    return divide ? values[cell] / factors[cell] : values[cell] * factors[cell];
  }
};

physics::Coefficient<> mean_depths(const command::Run& run) {
  if (run.grid().dimension() == 3) return 1.0;
  const auto centroids = cell_centroids(run.grid());
  return map_cells(run.grid(), MeanDepth{run.sections().depths(), centroids.view()});
}

std::unique_ptr<CellFilter> make_filter(command::Run& run, const Options& options) {
  const GridBase& grid = run.grid();
  const int dim = grid.dimension();
  const auto count = static_cast<double>(grid.n_global_cells());
  const double size = sum(cell_diameters(grid)) / count / std::sqrt(dim);  // a cube's edge
  const double radius = options.radius.value_or(1.5 * size);
  if (!options.radius) run.note(text("the filter's radius is ", radius, ", which is 1.5 cells"));
  if (radius < size) {
    run.note(text("the radius is less than the cells' mean size of ", size,
                  ", so the filter does little against checkerboards"));
  }
  if (options.filter == Filter::pde) return make_pde_filter(grid, radius);
  if (std::min(count, (dim + 1) * std::pow(radius / size, dim)) > 1e5) {
    throw InputError(text("--radius ", radius, " spans ", std::setprecision(3), radius / size,
                          " cells, over which averaging would take very long; give it in the units "
                          "of the mesh, or take --filter pde"));
  }
  return std::make_unique<RadiusFilter>(grid, radius);
}

/// Charges the time since the last lap to a stage.
class Stopwatch {
 public:
  Stopwatch(Context context, command::SetTotals& seconds)
      : context_(std::move(context)), seconds_(seconds) {}

  void lap(const std::string& stage) {
    context_.fence();
    const auto now = std::chrono::steady_clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    seconds_.add("total", {seconds});
    seconds_.add(stage, {seconds});
  }

 private:
  Context context_;
  command::SetTotals& seconds_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// The way from the design variables to the densities, and back for gradients.
class Densities {
 public:
  Densities(command::Run& run, const Options& options)
      : kind_(options.filter),
        filter_(make_filter(run, options)),
        depths_(mean_depths(run)),
        weights_(times_depths(filter_->volumes())),
        whole_(sum(weights_)) {
    if (kind_ != Filter::sensitivity) weights_ = filter_->apply_transpose(weights_);
  }

  [[nodiscard]] CellData<double> of(const CellData<double>& x) const {
    const CellData<double> smooth = kind_ == Filter::sensitivity ? x : filter_->apply(x);
    return map_cells(x.grid(), Clamped{smooth.view()});
  }

  [[nodiscard]] CellData<double> gradient_by(const CellData<double>& x,
                                             const CellData<double>& by_density) const {
    if (kind_ != Filter::sensitivity) return filter_->apply_transpose(by_density);
    const auto per_depth = map_cells(x.grid(), Scaled{by_density.view(), depths_, true});
    return times_depths(filter_->smooth_sensitivities(x, per_depth));
  }

  /// The volume is linear in the variables, so the bisection need not filter.
  [[nodiscard]] VolumeLimit limit(double fraction) const { return {weights_, fraction * whole_}; }

  [[nodiscard]] double volume_fraction(const CellData<double>& density) const {
    return dot(density, times_depths(filter_->volumes())) / whole_;
  }

 private:
  [[nodiscard]] CellData<double> times_depths(const CellData<double>& values) const {
    return map_cells(values.grid(), Scaled{values.view(), depths_});
  }

  Filter kind_;
  std::unique_ptr<CellFilter> filter_;
  physics::Coefficient<> depths_;
  CellData<double> weights_;
  double whole_;
};

double compliance_of(const Structure& structure, const Vector<double>& u) {
  const double compliance = dot(structure.f, u);
  if (!std::isfinite(compliance))
    throw SolverError("the compliance overflowed; choose units that bring it nearer to 1");
  if (compliance > 0) return compliance;
  throw InputError(
      "the loads do no work, so no design is stiffer than another; they are 0, or act only where "
      "the body is held");
}

}  // namespace

Design optimize(command::Run& run, const Options& options, const Structure& structure) {
  const GridBase& grid = run.grid();
  const Densities densities(run, options);
  CellData<double> x(grid, options.volume);
  Design design{x, Vector<double>(structure.f.map())};

  const double settled = settled_change(options.volume);
  run.begin_phase(command::Phase::solve);
  Stopwatch watch(grid.context(), design.seconds_per_step);
  for (int step = 1; step <= options.max_steps && design.change > settled; ++step) {
    if (step > 1) design.density = densities.of(x);
    watch.lap("filter");
    const SolveResult solved = structure.equilibrium.solve(
        map_cells(grid, StiffnessFactor{design.density.view()}), design.u);
    run.note_solve(solved);
    design.compliances.push_back(compliance_of(structure, design.u));
    watch.lap("solve");
    // For a compliance, the adjoint vector is -u.
    CellData<double> gradient = structure.stiffness_gradient(design.density, design.u);
    gradient = map_cells(grid, Scaled{gradient.view(), -1.0});
    watch.lap("gradient");
    gradient = densities.gradient_by(x, gradient);
    watch.lap("filter");
    design.change = optimality_criteria(x, gradient, densities.limit(options.volume)).change;
    watch.lap("update");
    if (grid.context().communicator().rank() > 0) continue;
    std::fprintf(stderr, "step %4d: compliance %.10g, change %.3f, %d iterations\n", step,
                 design.compliances.back(), design.change, solved.iterations);
  }

  run.begin_phase(command::Phase::results);
  if (design.change > settled) run.note("reached --max-steps before the design had settled");
  design.volume_fraction = densities.volume_fraction(design.density);
  for (auto& [stage, seconds] : design.seconds_per_step.rows)
    seconds[0] /= static_cast<double>(design.compliances.size());
  return design;
}

}  // namespace topology
