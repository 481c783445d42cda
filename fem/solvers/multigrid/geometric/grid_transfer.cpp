// Builds the prolongator from a vertex space with one weight for each pair of nodes, and applies
// it.

#include "cementite/fem/solvers/multigrid/geometric/grid_transfer.hpp"

#include <utility>

#include "cementite/fem/solvers/multigrid/coarsening/galerkin.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/vertex_space.hpp"

namespace cementite::detail {
namespace {

// Multiplies each of `width` components by a matrix of weights. C is `width`, or 0 if that is known
// only at run time. Neighbouring lanes take the components of one node.
template <class To, int C>
struct WeightedSums {
  GraphView graph;
  const float* weights;
  const float* x;
  To* y;
  const std::uint8_t* held;  // if set, y is overwritten, with 0 in these rows; else it is added to
  unsigned n_components;

  KOKKOS_FUNCTION void operator()(Index dof) const {
    const unsigned width = C > 0 ? C : n_components;
    const auto row = static_cast<Index>(static_cast<unsigned>(dof) / width);
    const float* own = x + static_cast<unsigned>(dof) % width;
    const GlobalIndex first = graph.begin(row);
    const auto count = static_cast<int>(graph.end(row) - first);
    To sum = held != nullptr ? To{0} : y[dof];
    for (int k = 0; k < count; k += 4) {  // four loads are in flight together
      CEMENTITE_UNROLL
      for (int n = k; n < k + 4; ++n) {
        if (n < count)
          sum += weights[first + n] * own[std::size_t{width} * graph.columns[first + n]];
      }
    }
    y[dof] = held != nullptr && held[dof] != 0 ? To{0} : sum;
  }
};

template <class To, class Weights>
void sum_weighted(const ExecutionSpace& space, const char* label, const Weights& matrix, int width,
                  const float* x, To* y, const std::uint8_t* held) {
  const auto launch = [&](auto kernel) {
    kernel = {matrix.graph.view(), matrix.values.data(), x, y, held, static_cast<unsigned>(width)};
    for_each(space, label, GlobalIndex{matrix.graph.n_rows} * width, kernel);
  };
  if (width == 3) return launch(WeightedSums<To, 3>{});
  launch(WeightedSums<To, 0>{});
}

DeviceArray<float> weights_in_float(const ExecutionSpace& space, const BlockMatrix& matrix) {
  auto values = allocate<float>(space, "Cementite::GridTransfer::weights", matrix.graph.n_entries);
  convert_values(space, matrix.graph.n_entries, matrix.values.data(), values.data());
  return values;
}

// [local dof]: 1 on the owned dofs that are constrained or are masters.
DeviceArray<float> mark_constrained(const ConstraintHandler& constraints) {
  const IndexMap& map = *constraints.dof_handler().map();
  const char* label = "Cementite::GridTransfer::constrained";
  const ConstraintView c = constraints.view();
  auto marks = allocate<float>(map.context().space(), label, map.n_local());
  for_each(
      map.context().space(), label, map.n_owned(), KOKKOS_LAMBDA(Index dof) {
        marks(dof) = c.constrained[dof] != 0 || !c.ties(dof).empty() ? 1.0F : 0.0F;
      });
  return marks;
}

void mark_held(const IndexMap& map, const double* weights, const DeviceArray<std::uint8_t>& held) {
  for_each(
      map.context().space(), "Cementite::GridTransfer::held", map.n_owned(),
      KOKKOS_LAMBDA(Index dof) { held(dof) = weights[dof] > 0 ? 1 : 0; });
  map.update_ghosts(held);
}

}  // namespace

GridTransfer::GridTransfer(NodeMap fine, const ConstraintHandler& constraints,
                           const DofHandlerBase& coarse)
    : fine_(std::move(fine)), width_(coarse.fields()[0].n_components) {
  const ExecutionSpace& space = coarse.context().space();
  const char* label = "Cementite::GridTransfer";
  const DofHandlerBase& dofs = constraints.dof_handler();
  const VertexSpace vertices = vertex_space_of(dofs, coarse);
  const GalerkinPlan plan = plan_galerkin(fine_, nullptr, interpolation_graph(dofs, vertices),
                                          vertices.nodes, {vertices.of_grid_node});
  const BlockMatrix P = interpolation(dofs, vertices, 1, plan.P, {});
  const BlockMatrix R = restriction(plan, P);
  coarse_ = plan.coarse_nodes;
  P_ = {P.graph, weights_in_float(space, P)};
  R_ = {R.graph, weights_in_float(space, R)};
  load_ = allocate<double>(space, label, coarse.map()->n_owned());
  correction_ = allocate<float>(space, label, GlobalIndex{coarse_->n_local()} * width_);
  held_ = allocate_filled<std::uint8_t>(space, label, coarse.map()->n_local());
  mark_held(*coarse.map(), restricted(mark_constrained(constraints)), held_);
}

void GridTransfer::hold(CsrMatrix<double>& K) const {
  const auto matrix = K.view();
  const std::uint8_t* held = held_.data();
  const int b = width_;
  for_each_row(
      K.context().space(), "Cementite::GridTransfer::hold", coarse_->n_owned(), lanes_for(8, 1),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const GlobalIndex end = matrix.pattern.offset(row + 1);
        for (GlobalIndex at = matrix.pattern.offset(row) + lanes.lane; at < end; at += lanes.size) {
          const Index column = matrix.pattern.columns[at];
          int any = 0;
          for (int c = 0; c < b; ++c) any |= held[row * b + c] | held[column * b + c];
          for (int k = 0; k < b * b && any != 0; ++k) {
            const Index i = row * b + k / b, j = column * b + k % b;
            if (i != j && (held[i] != 0 || held[j] != 0)) matrix.values[at * b * b + k] = 0;
          }
        }
      });
}

const double* GridTransfer::restricted(const DeviceArray<float>& r) const {
  fine_->update_ghosts(r, width_);
  sum_weighted(fine_->context().space(), "Cementite::GridTransfer::restrict", R_, width_, r.data(),
               load_.data(), held_.data());
  return load_.data();
}

void GridTransfer::add_prolonged(const double* e, float* x) const {
  const ExecutionSpace& space = fine_->context().space();
  convert_values(space, static_cast<GlobalIndex>(load_.size()), e, correction_.data());
  coarse_->update_ghosts(correction_, width_);
  sum_weighted(space, "Cementite::GridTransfer::prolong", P_, width_, correction_.data(), x,
               nullptr);
}

}  // namespace cementite::detail
