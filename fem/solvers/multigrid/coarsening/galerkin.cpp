// Forms R (A P) across ranks. Each of the two products first fetches the ghost rows of its right
// factor.

#include "cementite/fem/solvers/multigrid/coarsening/galerkin.hpp"

#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"
#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"

namespace cementite::detail {

GalerkinPlan plan_galerkin(const NodeMap& nodes, const Graph* A, const Graph& P,
                           const NodeMap& coarse_nodes, std::vector<DeviceArray<Index>> numbers) {
  const ExecutionSpace& space = nodes->context().space();
  GalerkinPlan plan{coarse_nodes, P};
  plan.P_entries = add_ghost_rows(nodes, plan.P, plan.coarse_nodes, numbers);
  if (A != nullptr) {
    plan.AP = product_graph(space, *A, plan.P);
    numbers.push_back(plan.P.columns);
    plan.AP_entries = add_ghost_rows(nodes, plan.AP, plan.coarse_nodes, numbers);
  }
  plan.R = plan_transpose(space, plan.P, plan.coarse_nodes->n_local(), coarse_nodes->n_owned());
  if (A != nullptr) plan.coarse = product_graph(space, plan.R.graph, plan.AP);
  return plan;
}

BlockMatrix restriction(const GalerkinPlan& plan, const BlockMatrix& P) {
  plan.P_entries->update_ghosts(P.values, P.height * P.width);
  return transpose(plan.coarse_nodes->context().space(), P, plan.R);
}

BlockMatrix coarse_matrix(const GalerkinPlan& plan, const BlockMatrix& R, const BlockMatrix& A,
                          const BlockMatrix& P) {
  const ExecutionSpace& space = plan.coarse_nodes->context().space();
  const BlockMatrix AP = product(space, A, P, plan.AP);
  plan.AP_entries->update_ghosts(AP.values, AP.height * AP.width);
  return product(space, R, AP, plan.coarse);
}

DeviceArray<double> coarse_magnitudes(const GalerkinPlan& plan, const BlockMatrix& R,
                                      const DeviceArray<double>& fine) {
  const IndexMap& nodes = *plan.coarse_nodes;
  const ExecutionSpace& space = nodes.context().space();
  const int m = R.height;
  const int b = R.width;
  auto coarse = allocate<double>(space, "Cementite::Amg::magnitudes", nodes.n_local() * m);
  const GraphView graph = R.graph.view();
  const double* values = R.values.data();
  for_each_row(
      space, "Cementite::Amg::magnitudes", nodes.n_owned() * m, lanes_for(R.graph.mean_length()),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        double sum = 0;
        const GlobalIndex end = graph.end(row / m);
        for (GlobalIndex at = graph.begin(row / m) + lanes.lane; at < end; at += lanes.size) {
          for (int c = 0; c < b; ++c) {
            const double value = values[(at * m + row % m) * b + c];
            sum += value * value * fine(graph.columns[at] * b + c);
          }
        }
        sum = lanes.sum(sum);
        if (lanes.lane == 0) coarse(row) = sum;
      });
  nodes.update_ghosts(coarse, m);
  return coarse;
}

void remove_noise(const IndexMap& nodes, const BlockMatrix& A,
                  const DeviceArray<double>& magnitudes, double epsilon) {
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::remove_noise";
  const int b = A.width;
  const GraphView graph = A.graph.view();
  double* values = A.values.data();
  const auto is_noise = allocate<std::uint8_t>(space, label, GlobalIndex{nodes.n_local()} * b);
  for_each(
      space, label, nodes.n_owned() * b, KOKKOS_LAMBDA(Index row) {
        const GlobalIndex at = graph.find(row / b, row / b);
        const double diagonal = at < 0 ? 0 : values[(at * b + row % b) * b + row % b];
        is_noise(row) = abs(diagonal) <= 32 * epsilon * magnitudes(row) ? 1 : 0;
      });
  nodes.update_ghosts(is_noise, b);
  for_each_row(
      space, label, nodes.n_owned() * b, lanes_for(A.graph.mean_length()),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const GlobalIndex end = graph.end(row / b);
        for (GlobalIndex at = graph.begin(row / b) + lanes.lane; at < end; at += lanes.size) {
          for (int c = 0; c < b; ++c) {
            if (is_noise(row) != 0 || is_noise(graph.columns[at] * b + c) != 0)
              values[(at * b + row % b) * b + c] = 0;
          }
        }
      });
}

}  // namespace cementite::detail
