// Implements GeometricMultigrid: smooths the finest level matrix-free, assembles the next, and
// leaves that one and all below it to a Hierarchy.

#include "cementite/fem/solvers/geometric_multigrid.hpp"

#include <limits>
#include <utility>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/refinement/parent_grid.hpp"
#include "cementite/fem/solvers/multigrid/geometric/grid_transfer.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace detail {
namespace {

// The handler of a field at order 1, on any grid.
struct VertexDofs : DofHandlerBase {
  VertexDofs(const GridBase& grid, const FieldInfo& field)
      : DofHandlerBase(grid, {{field.name, Family::lagrange, 1, field.n_components}},
                       DofOrder::local) {}
};

std::vector<DofHandlerBase> handlers_on_parents(const DofHandlerBase& dofs) {
  std::vector<DofHandlerBase> handlers;
  for (auto grid = parent_grid(dofs.grid()); grid; grid = parent_grid(*grid))
    handlers.push_back(VertexDofs(*grid, dofs.fields()[0]));  // NOLINT(*-slicing): it adds nothing
  return handlers;
}

DofHandlerBase first_coarse_handler(const DofHandlerBase& dofs) {
  const FieldInfo& field = dofs.fields()[0];
  return VertexDofs(is_vertex_field(field) ? parent_grid(dofs.grid()).value() : dofs.grid(), field);
}

// Returns C^T A C, or nothing if A itself will do. It does if the constraints only prescribe dofs,
// since the cycle then keeps those at zero and never reads their residuals.
std::optional<ConstrainedOperator<float>> condensed(const ConstraintHandler& constraints,
                                                    const MatrixFree<float>& A) {
  if (!on_any_rank(A.map()->communicator(), constraints.view().mpc_offsets != nullptr))
    return std::nullopt;
  Vector<float> no_load(A.map());
  return constrain(constraints, A, no_load);
}

// The weights of Jacobi's method, which are all that a matrix-free level needs of its rows. They
// are 0 where `constrained`, which may be null, is set.
RowProperties jacobi_weights(const LinearOperator<float>& A, const std::uint8_t* constrained) {
  const Vector<float> diagonal = A.diagonal();
  const ExecutionSpace& space = diagonal.context().space();
  const char* label = "Cementite::GeometricMultigrid::weights";
  const float* d = diagonal.values().data();
  const auto weights = allocate<double>(space, label, diagonal.size());
  for_each(
      space, label, diagonal.size(), KOKKOS_LAMBDA(Index i) {
        const bool smoothed = d[i] != 0 && (constrained == nullptr || constrained[i] == 0);
        weights(i) = smoothed ? 1.0 / abs(d[i]) : 0;
      });
  return {{}, weights, {}};
}

// Sets z to the cycle's result x, and solves the constrained rows, whose diagonal is m.
void store_result(const float* x, const std::uint8_t* constrained, double m,
                  const Vector<double>& r, Vector<double>& z) {
  const double* load = r.values().data();
  double* result = z.view().data;
  for_each(
      z.context().space(), "Cementite::GeometricMultigrid::result", z.size(),
      KOKKOS_LAMBDA(Index i) {
        const double own = x[i];
        result[i] = constrained != nullptr && constrained[i] != 0 ? load[i] / m : own;
      });
  VectorAccess::origin(z) = Origin{};
}

// All that depends on the constraints and on the coordinates of the nodes.
struct GridLevels {
  GridLevels(const ConstraintHandler& given, const MatrixFree<float>& A,
             const std::function<CoarseAssembly(const DofHandlerBase&)>& make_assembly)
      : coarse(first_coarse_handler(given.dof_handler())),
        nodes(select_all(*A.map(), given.dof_handler().fields()[0].n_components).nodes),
        fine(condensed(given, A)),
        children(MatrixFreeAccess::plans(A), !(coarse.grid() == given.dof_handler().grid())),
        transfer(nodes, given, coarse),
        assemble(make_assembly(coarse)),
        K(allocate_block_matrix(coarse)),
        hierarchy(field_unknowns<double>(coarse, coarse.fields()[0]), {}) {
    hierarchy.coarsen_by_grids(handlers_on_parents(coarse));
  }

  DofHandlerBase coarse;  // declared first, to keep Kokkos alive for the other members
  NodeMap nodes;
  std::optional<ConstrainedOperator<float>> fine;
  ChildTables children;
  GridTransfer transfer;
  CoarseAssembly assemble;
  CsrMatrix<double> K;
  Hierarchy<double> hierarchy;
};

}  // namespace

std::string objection_to_geometric_multigrid(const DofHandlerBase& dofs) {
  const FieldInfo& field = dofs.fields()[0];
  if (dofs.fields().size() > 1) return "there are several fields";
  if (field.cell_set) return "the field does not cover all cells";
  if (!has_vertex_nodes(field) || field.family == Family::discontinuous_lagrange)
    return "the field is not continuous with nodes at the vertices";
  if (field.n_components > max_block)
    return text("the field has more than ", max_block, " components");
  if (dofs.grid().state().has_hanging_nodes) return "the grid has hanging nodes";
  if (is_vertex_field(field) && !dofs.grid().state().parent)
    return "the field has order 1, and its grid does not come from refine";
  return {};
}

}  // namespace detail

struct GeometricMultigrid::State {
  DofHandlerBase dofs;  // declared first, to keep Kokkos alive for the other members
  MatrixFree<float> A;
  std::function<detail::CoarseAssembly(const DofHandlerBase&)> make_assembly;
  DeviceArray<float> load = {};

  std::shared_ptr<const detail::AppliedConstraints<double>> applied = nullptr;  // K's, if any
  int coordinates_version = -1;  // that `levels` were made for
  std::optional<detail::GridLevels> levels = std::nullopt;
  std::optional<detail::Level<float>> finest = std::nullopt;  // unset until the values are current

  [[nodiscard]] const std::uint8_t* constrained() const {
    return applied ? applied->constrained.data() : nullptr;
  }

  [[nodiscard]] bool has_constraints(const detail::AppliedConstraints<double>* other) const {
    if (other == nullptr || !applied) return other == applied.get();
    using Access = detail::ConstraintAccess;
    return &Access::history(other->constraints) == &Access::history(applied->constraints) &&
           other->revision == applied->revision;
  }

  // The set-up waits for the first cycle, so the data of the physics may change until then.
  const detail::GridLevels& current_levels() {
    const int version = dofs.grid().coordinates_version();
    if (std::exchange(coordinates_version, version) != version || !levels) {
      finest.reset();
      levels.emplace(applied ? applied->constraints : ConstraintHandler(dofs), A, make_assembly);
    }
    detail::GridLevels& all = levels.value();
    if (finest) return all;
    // The diagonal comes first, since it checks the views of the physics.
    const LinearOperator<float>* fine = &A;
    if (all.fine) fine = &*all.fine;
    const FieldInfo& field = dofs.fields()[0];
    detail::Level<float> level(all.nodes, field.n_components, *fine,
                               detail::jacobi_weights(*fine, constrained()));
    // At order 1, a second sweep saves fewer iterations than it costs.
    level.make_smoother(Smoother::chebyshev, std::min(field.order, 2),
                        std::numeric_limits<double>::infinity());
    all.assemble(all.children.view, all.K);
    all.transfer.hold(all.K);
    all.hierarchy.update(all.K);
    if (load.size() == 0) load = level.make_vector();
    finest = std::move(level);
    return all;
  }
};

GeometricMultigrid::GeometricMultigrid(
    const LinearOperator<double>& K, const DofHandlerBase& dofs, MatrixFree<float> fine,
    std::function<detail::CoarseAssembly(const DofHandlerBase&)> make_assembly)
    : state_(std::make_shared<State>(State{dofs, std::move(fine), std::move(make_assembly)})) {
  if (const auto why = detail::objection_to_geometric_multigrid(dofs); !why.empty()) {
    throw InputError("geometric multigrid cannot be used, since " + why +
                     "; assemble a matrix, for which the solver chooses algebraic multigrid");
  }
  GeometricMultigrid::update(K);
}

void GeometricMultigrid::update(const LinearOperator<double>& K) {
  State& state = *state_;
  detail::require_same_map(state.dofs.map(), K.map(), "K and the dof handler of multigrid");
  state.finest.reset();
  const auto applied = detail::applied_to(K);
  if (!state.has_constraints(applied.get())) state.levels.reset();
  state.applied = applied;
}

void GeometricMultigrid::apply(const Vector<double>& r, Vector<double>& z) const {
  State& state = *state_;
  detail::check_vectors(state.dofs.map(), r, z);
  const detail::GridLevels& levels = state.current_levels();
  const detail::Level<float>& level = state.finest.value();
  const ExecutionSpace& space = r.context().space();
  float* b = state.load.data();
  DeviceArray<float> x = level.solution, other = level.scratch;
  detail::convert_values(space, r.size(), r.values().data(), b);
  level.smooth(b, x, other, true);
  level.multiply(x, {.y = other.data(), .factor = -1, .b = b});
  levels.transfer.add_prolonged(levels.hierarchy.apply(levels.transfer.restricted(other)),
                                x.data());
  level.smooth(b, x, other, false);
  detail::store_result(x.data(), state.constrained(), state.applied ? state.applied->m : 1, r, z);
}

std::string GeometricMultigrid::description() const {
  return detail::text("geometric multigrid (", level_sizes().size(), " levels)");
}

std::vector<GlobalIndex> GeometricMultigrid::level_sizes() const {
  std::vector<GlobalIndex> sizes = state_->current_levels().hierarchy.level_sizes();
  sizes.insert(sizes.begin(), state_->dofs.ndofs());
  return sizes;
}

}  // namespace cementite
