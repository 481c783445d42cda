// The multigrid set-up: decides how and how far to coarsen, and builds the levels and transfers.

#include "cementite/fem/solvers/multigrid/hierarchy.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/multigrid/auxiliary/auxiliary_spaces.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/convection.hpp"

namespace cementite::detail {
namespace {

// Coarsening stops at `coarse_enough` unknowns. If it stalls earlier, the last level is still
// inverted up to `largest_inverse` unknowns, and only smoothed above that.
constexpr GlobalIndex coarse_enough = 200;
constexpr GlobalIndex largest_inverse = 600;

// Whether over 5% of the nodes have off-diagonal entries but belong to no aggregate, as happens
// where a mass term dominates.
bool leaves_out_many(const IndexMap& nodes, int width, const RowProperties& rows,
                     const Aggregates& aggregates) {
  const std::uint8_t* coupled = rows.coupled.data();
  const Index* of_node = aggregates.of_node.data();
  const auto count = sums_over<1>(
      nodes, "Cementite::Amg::count_left_out", KOKKOS_LAMBDA(Index i, double* sums) {
        sums[0] += of_node[i] < 0 && coupled[GlobalIndex{i} * width] != 0 ? 1 : 0;
      });
  return 20 * count[0] > static_cast<double>(nodes.n_global());
}

// Whether the smoother of the finest level may as well read its matrix in float. A solid's products
// take most of a solve on a CPU, where memory bandwidth limits them. The cycle stays symmetric and
// definite whatever that matrix is, and the rounding matters only beside a large contrast. A GPU
// would gain less, and has no memory to spare for the copy.
bool smooths_well_in_float(const IndexMap& nodes, int width, const RowProperties& rows) {
  if (on_gpu || width != 3) return false;
  const double* diagonal = rows.diagonal.data();
  const double least = 1e-5 * rows.max_diagonal;
  const auto is_soft = KOKKOS_LAMBDA(Index i) {
    const double* own = diagonal + GlobalIndex{3} * i;
    return min(own[0], min(own[1], own[2])) < least;
  };
  return first_where(nodes, "Cementite::Amg::contrast", is_soft) < 0;
}

}  // namespace

template <class T>
Hierarchy<T>::Hierarchy(Unknowns unknowns, const AmgOptions& options, double least_pivot)
    : unknowns_(std::move(unknowns)),
      options_(options),
      single_(options.single_precision || std::is_same_v<T, float>),
      least_pivot_(single_ ? 1e-7 : least_pivot) {
  if (options.sweeps < 1 || options.sweeps > 100) {
    throw InputError(text("multigrid's sweeps are ", options.sweeps, ", but must be 1 to 100"));
  }
  if (!(options.threshold >= 0 && options.threshold < 1)) {
    throw InputError(text("multigrid's threshold is ", options.threshold,
                          ", but must be 0 or more and below 1"));
  }
}

template <class T>
void Hierarchy<T>::update(const LinearOperator<T>& K) {
  begin_update();
  Stage stage = first_stage(K);
  // For a matrix-free K, first_stage has already taken step 0, to the vertex space.
  build_levels(std::move(stage), pattern_ ? 0 : 1);
}

template <class T>
void Hierarchy<T>::update(const BlockMatrix& A) {
  begin_update();
  graph_ = A.graph;
  build_levels(stored_stage(A), 0);
}

template <class T>
void Hierarchy<T>::update(const BlockMatrix& A, const DeviceArray<double>& magnitudes) {
  begin_update();
  cancels_ = true;
  graph_ = A.graph;
  remove_noise(*unknowns_.subsystem.nodes, A, magnitudes, std::numeric_limits<T>::epsilon());
  Stage stage = stored_stage(A);
  stage.magnitudes = magnitudes;
  build_levels(std::move(stage), 0);
}

template <class T>
void Hierarchy<T>::begin_update() {
  reuse_plans_ = ready_ && !provisional_;
  ready_ = provisional_ = has_patches_ = false;
  cycle_ = {};  // first, to free its memory
  entries_.clear();
}

template <class T>
void Hierarchy<T>::build_levels(Stage stage, std::size_t next_step) {
  if (is_piola(unknowns_.field)) return build_auxiliary_spaces(stage);
  // Artificial diffusion would stiffen the rotations of a solid, so only constant modes allow it.
  convective_ =
      !cancels_ && stage.modes.count == stage.A.width && has_convection(*stage.nodes, stage.A);
  for (;; ++next_step) {
    if (convective_) split_convection(stage);
    if (!reuse_plans_ && next_step == steps_.size() && !plan_parent(stage)) plan_aggregates(stage);
    if (next_step == steps_.size()) break;
    add_level(stage, false);
    stage = coarsen(stage, steps_[next_step]);
  }
  add_level(stage, true);
  singletons_ = {};
  choose_cycle();
  if (!unknowns_.subsystem.whole) load_ = cycle_.levels[0].make_vector();
  ready_ = true;
}

// The level keeps the precision of K, since a small mass term would not survive rounding.
template <class T>
void Hierarchy<T>::build_auxiliary_spaces(const Stage& stage) {
  Level<T>& level =
      cycle_.levels.emplace_back(stage.nodes, stage.A, stage.rows, std::is_same_v<T, float>);
  level.make_smoother(options_.smoother, options_.sweeps, stage.rows.spectral_bound);
  entries_ = {stage.nodes->communicator().sum(static_cast<double>(stage.A.graph.n_entries))};
  if (unknowns_.corrections != Corrections::none) {
    if (!reuse_plans_)
      auxiliary_ = std::make_shared<AuxiliarySpaces<T>>(unknowns_, graph_, options_);
    auxiliary_->update(stage.A, stage.rows, stage.magnitudes);
    cycle_.auxiliary = auxiliary_.get();
  }
  if (!unknowns_.subsystem.whole) load_ = level.make_vector();
  ready_ = true;
}

// Upwinds the level's matrix where it needs that, and finds its diffusion.
template <class T>
void Hierarchy<T>::split_convection(Stage& stage) const {
  const BlockMatrix convection = convection_of(stage.nodes, stage.A);
  if (stage.nodes->n_global() * stage.A.width <= coarse_enough) return;  // it is not smoothed
  // The finest level is kept nearer to K, at the price of a weaker smoother.
  const double stable_peclet = cycle_.levels.empty() ? 1 : 0.5;
  stage.upwinded = add_upwinding(*stage.nodes, stage.A, convection, stage.modes, stable_peclet);
  if (stage.upwinded) stage.rows = measure_rows(*stage.nodes, stage.A);
  if (coarsens_order_ && cycle_.levels.empty()) return;  // interpolation does not depend on A
  stage.diffusion = without_convection(stage.nodes->context().space(), stage.A, convection);
}

// Returns the finest level that has a matrix.
template <class T>
typename Hierarchy<T>::Stage Hierarchy<T>::first_stage(const LinearOperator<T>& K) {
  const Subsystem& subsystem = unknowns_.subsystem;
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  if ((matrix ? matrix->pattern() : nullptr) != pattern_) {
    reuse_plans_ = false;
    const bool was_wider = pattern_ && pattern_->wider_map;
    pattern_ = matrix ? matrix->pattern() : nullptr;
    if (pattern_ && pattern_->wider_map) {
      unknowns_.subsystem = with_ghosts_of(subsystem, *pattern_->wider_map, false);
    } else if (was_wider) {
      unknowns_.subsystem = with_ghosts_of(subsystem, *K.map(), true);
    }
  }
  if (!matrix) return probed_stage(K);
  if (!reuse_plans_) graph_ = node_graph(subsystem, subsystem, *pattern_);
  return stored_stage(node_matrix(subsystem, subsystem, *matrix, graph_));
}

// The first stage of a stored matrix. Also finds the singletons and plans the p-multigrid step,
// unless the plans are reused.
template <class T>
typename Hierarchy<T>::Stage Hierarchy<T>::stored_stage(const BlockMatrix& A) {
  const Subsystem& subsystem = unknowns_.subsystem;
  const RowProperties rows = measure_rows(*subsystem.nodes, A);
  discard_stale_plans(rows);
  if (!reuse_plans_ && !is_piola(unknowns_.field) && !has_parents()) {
    const FieldInfo& field = unknowns_.field;
    if (unknowns_.dofs) singletons_ = find_slivers(*unknowns_.dofs, field, subsystem);
    singletons_ = with_dense_rows(singletons_, *subsystem.nodes, graph_);
    coarsens_order_ = options_.p_multigrid && unknowns_.dofs && has_vertex_nodes(field) &&
                      !is_vertex_field(field) &&
                      subsystem.nodes->n_global() * subsystem.width > coarse_enough;
    if (coarsens_order_) plan_vertices(&graph_);
  }
  has_patches_ =
      coarsens_order_ && options_.smoother == Smoother::chebyshev && needs_patches(unknowns_, A);
  return {subsystem.nodes, A, rows, unknowns_.modes, rows.diagonal};
}

// The first stage of a matrix-free K, whose order-1 matrix is recovered by probing. For a field of
// higher order, K itself becomes level 0 of the cycle, and the probed operator is P^T K P.
template <class T>
typename Hierarchy<T>::Stage Hierarchy<T>::probed_stage(const LinearOperator<T>& K) {
  const Subsystem& subsystem = unknowns_.subsystem;
  const ExecutionSpace& space = subsystem.nodes->context().space();
  const DofHandlerBase& dofs = unknowns_.dofs.value();
  const RowProperties fine = measure_rows(K);
  discard_stale_plans(fine);
  if (!reuse_plans_) {
    coarsens_order_ = !is_vertex_field(unknowns_.field);
    plan_vertices(nullptr);
    graph_ = vertex_graph(dofs, steps_[0].vertices.value());
    colors_ = color_columns(*steps_[0].vertices.value().nodes, graph_);
  }
  const VertexSpace& vertices = steps_[0].vertices.value();
  const GalerkinPlan& plan = steps_[0].plan;
  BlockMatrix P;
  BlockMatrix R;
  DeviceArray<double> between;
  if (coarsens_order_) {
    cycle_.levels.emplace_back(subsystem.nodes, subsystem.width, K, fine);
    cycle_.levels[0].make_smoother(options_.smoother, sweeps_on(0), fine.spectral_bound);
    entries_.push_back(0);
    P = interpolation(dofs, vertices, subsystem.width, plan.P, fine);
    R = restriction(plan, P);
    add_transfer(plan, P, R);
    between = allocate<double>(space, "Cementite::Amg::probe",
                               GlobalIndex{subsystem.nodes->n_local()} * subsystem.width);
  }
  Vector<T> x(K.map());
  Vector<T> y(K.map());
  const auto product = [&](const double* from, double* to) {
    if (coarsens_order_) multiply(space, P.rows(), from, Update<double>{between.data()});
    convert_values(space, subsystem.size(), coarsens_order_ ? between.data() : from, x.view().data);
    K.apply(x, y);
    convert_values(space, subsystem.size(), y.values().data(),
                   coarsens_order_ ? between.data() : to);
    if (!coarsens_order_) return;
    subsystem.nodes->update_ghosts(between, subsystem.width);
    multiply(space, R.rows(), between.data(), Update<double>{to});
  };
  const BlockMatrix A = probe(*vertices.nodes, subsystem.width, graph_, colors_,
                              std::numeric_limits<T>::epsilon(), product);
  const RowProperties rows = measure_rows(*vertices.nodes, A);
  return {vertices.nodes, A, rows, vertex_modes(vertices, subsystem.width, unknowns_.modes),
          rows.diagonal};
}

// Discards the plans if they cannot be reused, which includes a change in the set of constrained
// rows.
template <class T>
void Hierarchy<T>::discard_stale_plans(const RowProperties& rows) {
  const double now =
      hash_uncoupled_rows(*unknowns_.subsystem.nodes, unknowns_.subsystem.width, rows);
  if (std::exchange(uncoupled_hash_, now) != now) reuse_plans_ = false;
  if (reuse_plans_) return;
  steps_.clear();
  singletons_ = {};
  release_level_ = 0;
}

// Plans the step to the vertex space. `A` is the fine pattern, or null for a matrix-free K.
template <class T>
void Hierarchy<T>::plan_vertices(const Graph* A) {
  const DofHandlerBase& dofs = unknowns_.dofs.value();
  const VertexSpace vertices =
      make_vertex_space(dofs, unknowns_.field, unknowns_.subsystem, singletons_);
  singletons_ = coarse_singletons(singletons_, vertices.of_singleton, *vertices.nodes);
  Coarsening step{vertices, std::nullopt, {vertices.nodes}, dofs};
  if (coarsens_order_) {
    step.plan = plan_galerkin(unknowns_.subsystem.nodes, A, interpolation_graph(dofs, vertices),
                              vertices.nodes, {vertices.of_grid_node});
    step.vertices.value().nodes = step.plan.coarse_nodes;
  }
  steps_.push_back(std::move(step));
}

// Plans the step to the next parent grid. Returns false if none is left or needed.
template <class T>
bool Hierarchy<T>::plan_parent(const Stage& stage) {
  const std::size_t level = steps_.size();
  if (!parents_ || level >= parents_->size()) return false;
  if (stage.nodes->n_global() * stage.A.width <= coarse_enough) return false;
  const DofHandlerBase& fine = level == 0 ? unknowns_.dofs.value() : (*parents_)[level - 1];
  VertexSpace vertices = vertex_space_of(fine, (*parents_)[level]);
  const GalerkinPlan plan =
      plan_galerkin(stage.nodes, &stage.A.graph, interpolation_graph(fine, vertices),
                    vertices.nodes, {vertices.of_grid_node});
  vertices.nodes = plan.coarse_nodes;
  steps_.push_back({vertices, std::nullopt, plan, fine});
  return true;
}

// Plans one step of smoothed aggregation, unless coarsening should stop because the
// level is small enough or the next would keep over 80% of its nodes.
template <class T>
void Hierarchy<T>::plan_aggregates(const Stage& stage) {
  const IndexMap& nodes = *stage.nodes;
  const int width = stage.A.width;
  if (nodes.n_global() * width <= coarse_enough) return;
  // Once a quarter of the nodes are singletons, they would stall the coarsening, so release them.
  if (nodes.n_global() <= 4 * singletons_.count) {
    singletons_ = {};
    release_level_ = cycle_.levels.size();
    if (nodes.n_global() * width <= largest_inverse) return;
  }
  const NodeModes modes = restrict_modes(nodes, width, stage.modes, stage.rows);
  const Strengths strengths =
      find_strengths(nodes, stage.diffusion, modes, options_.threshold, singletons_);
  const Aggregates aggregates = aggregate(nodes, stage.A.graph, strengths, singletons_);
  provisional_ = provisional_ || leaves_out_many(nodes, width, stage.rows, aggregates);
  NodeMap coarse = std::make_shared<const IndexMap>(nodes.context(), aggregates.count);
  if (coarse->n_global() == 0 || 5 * coarse->n_global() > 4 * nodes.n_global()) return;
  singletons_ = coarse_singletons(singletons_, aggregates.of_node, *coarse);
  update_ghost_numbers(nodes, aggregates.of_node, coarse);
  const Graph P =
      prolongator_graph(nodes.context().space(), stage.A.graph, strengths, aggregates.of_node);
  steps_.push_back({std::nullopt, tentative_prolongator(nodes, width, aggregates, modes),
                    plan_galerkin(stage.nodes, &stage.A.graph, P, coarse, {aggregates.of_node})});
}

// Appends a level to the cycle, with a dense inverse if it is the last and small enough, and
// otherwise with a smoother.
template <class T>
void Hierarchy<T>::add_level(const Stage& stage, bool last) {
  const int width = stage.A.width;
  const bool single =
      single_ || (cycle_.levels.empty() && !last &&
                  (parents_ || smooths_well_in_float(*stage.nodes, width, stage.rows)));
  Level<T>& level = cycle_.levels.emplace_back(stage.nodes, stage.A, stage.rows, single);
  entries_.push_back(stage.nodes->communicator().sum(
      static_cast<double>(stage.A.graph.n_entries * width * width)));
  if (last && stage.nodes->n_global() * width <= largest_inverse) {
    cycle_.coarsest.emplace(*stage.nodes, stage.A, stage.magnitudes, least_pivot_);
    return;
  }
  double bound = stage.rows.spectral_bound;
  if (cycle_.levels.size() == 1 && has_patches_) {
    const GalerkinPlan& plan = steps_[0].plan;
    level.set_patches({stage.nodes->context().space(), stage.A, plan.P,
                       plan.coarse_nodes->n_local(), stage.rows.max_diagonal});
    bound = infinity;
  }
  // A Chebyshev polynomial would amplify the complex eigenvalues of strong convection.
  level.make_smoother(stage.upwinded ? Smoother::jacobi : options_.smoother,
                      sweeps_on(entries_.size() - 1), bound);
}

template <class T>
void Hierarchy<T>::add_transfer(const GalerkinPlan& plan, const BlockMatrix& P,
                                const BlockMatrix& R) {
  const ExecutionSpace& space = plan.coarse_nodes->context().space();
  cycle_.transfers.push_back(
      {{space, P, single_},
       {space, R, single_},
       allocate<T>(space, "Cementite::Amg::load", GlobalIndex{R.graph.n_rows} * R.height)});
}

// Chooses the visits of each level, once all levels are known.
template <class T>
void Hierarchy<T>::choose_cycle() {
  std::vector<GlobalIndex> nodes;
  nodes.reserve(cycle_.levels.size());
  for (const Level<T>& level : cycle_.levels) nodes.push_back(level.nodes().n_global());
  const bool is_solid = unknowns_.subsystem.width == 3 && unknowns_.modes.count == 6;
  CoarseLevels kind = CoarseLevels::accurate;
  if (has_patches_) {
    kind = CoarseLevels::locking;
  } else if (has_parents()) {
    if (unknowns_.modes.count > unknowns_.subsystem.width) kind = CoarseLevels::coarse_solids;
  } else if (is_solid && has_thin_aggregates(std::span(nodes).subspan(coarsens_order_ ? 1 : 0))) {
    kind = CoarseLevels::stiff;
  }
  for (std::size_t k = 0; k + 2 < entries_.size(); ++k) {
    cycle_.transfers[k].visits = visits_below(k, entries_, kind);
  }
}

// The number of sweeps on a level. Where the singletons are released, the smoother has to remove
// the error that they represented, so it may cost as much as one sweep of the finest level.
template <class T>
int Hierarchy<T>::sweeps_on(std::size_t level) const {
  if (level == 0 && has_parents()) return 1;  // it costs as much as the matrix-free level above
  if (level == 0 || level != release_level_) return options_.sweeps;
  double affordable = entries_[0] / entries_[level];
  for (std::size_t k = 0; k < level; ++k)
    affordable /= visits_below(k, entries_, CoarseLevels::accurate).count;
  return max(options_.sweeps, static_cast<int>(min(affordable, 48.0)));
}

// The numeric phase of one coarsening step: computes P, R = P^T and R A P, appends the transfer to
// the cycle, and returns the coarse level.
template <class T>
typename Hierarchy<T>::Stage Hierarchy<T>::coarsen(const Stage& stage, const Coarsening& step) {
  const GalerkinPlan& plan = step.plan;
  const int width = stage.A.width;
  BlockMatrix P;
  NodeModes modes;
  if (step.vertices) {
    P = interpolation(step.fine.value(), *step.vertices, width, plan.P, stage.rows);
    modes = vertex_modes(*step.vertices, width, stage.modes);
  } else {
    P = smoothed_prolongator(*stage.nodes, *plan.coarse_nodes, stage.diffusion, stage.rows.weights,
                             step.tentative.value(), plan.P);
    modes = step.tentative.value().coarse;
  }
  const BlockMatrix R = restriction(plan, P);
  const BlockMatrix A = coarse_matrix(plan, R, stage.A, P);
  add_transfer(plan, P, R);
  const DeviceArray<double> magnitudes = coarse_magnitudes(plan, R, stage.magnitudes);
  if (cancels_) remove_noise(*plan.coarse_nodes, A, magnitudes, std::numeric_limits<T>::epsilon());
  return {plan.coarse_nodes, A, measure_rows(*plan.coarse_nodes, A), modes, magnitudes};
}

template <class T>
void Hierarchy<T>::apply(const Vector<T>& r, Vector<T>& z) const {
  const Subsystem& subsystem = unknowns_.subsystem;
  if (!ready_) throw InputError("multigrid's last update failed; update it again before its use");
  VectorAccess::origin(z) = Origin{};
  const Level<T>& finest = cycle_.levels[0];
  if (subsystem.whole && finest.has_entries()) return cycle_.run(r.values().data(), z.values());
  if (!subsystem.whole) gather(subsystem, r.values().data(), load_.data());
  cycle_.run((subsystem.whole ? r.values() : load_).data(), finest.solution);
  scatter(subsystem, finest.solution.data(), z.values().data());
}

template <class T>
const DeviceArray<T>& Hierarchy<T>::solution_for(const T* load) const {
  cycle_.run(load, cycle_.levels[0].solution);
  return cycle_.levels[0].solution;
}

template <class T>
std::vector<GlobalIndex> Hierarchy<T>::level_sizes() const {
  std::vector<GlobalIndex> sizes(cycle_.levels.size());
  std::transform(cycle_.levels.begin(), cycle_.levels.end(), sizes.begin(),
                 [](const Level<T>& level) { return level.nodes().n_global() * level.width(); });
  return sizes;
}

template <class T>
double Hierarchy<T>::operator_complexity() const {
  const double finest = entries_[cycle_.levels[0].has_entries() ? 0 : 1];
  return finest > 0 ? entries() / finest : 1;
}

template <class T>
double Hierarchy<T>::entries() const {
  return std::accumulate(entries_.begin(), entries_.end(), auxiliary_ ? auxiliary_->entries() : 0);
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace cementite::detail
