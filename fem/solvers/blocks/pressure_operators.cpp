// The kernels that make a pressure's mass matrix, Laplacian and convection from the blocks of K.

#include "cementite/fem/solvers/blocks/pressure_operators.hpp"

#include <cmath>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"

namespace cementite::detail {
namespace {

// Returns the share of the entries that are below `limit`, among those that are not negative.
double share_below(const IndexMap& map, const DeviceArray<double>& values, double limit) {
  const auto [below, all] = sums_over<2>(
      map, "Cementite::Schur::quantile", KOKKOS_LAMBDA(Index i, double* sums) {
        if (values(i) < 0) return;
        sums[0] += values(i) < limit ? 1 : 0;
        sums[1] += 1;
      });
  return all > 0 ? below / all : 1;
}

}  // namespace

// A row of a divergence gives the same sign everywhere for u = x, and its terms cancel little.
bool is_divergence(const Unknowns& pressure, const Unknowns& velocity, const BlockMatrix& B) {
  const DeviceArray<double> here = node_coordinates(pressure);
  const DeviceArray<double> there = node_coordinates(velocity);
  const GraphView graph = B.graph.view();
  const double* values = B.values.data();
  const GlobalIndex dim = B.width;
  const auto [shares, rows] = sums_over<2>(
      *pressure.subsystem.nodes, "Cementite::Schur::is_divergence",
      KOKKOS_LAMBDA(Index i, double* sums) {
        double sum = 0;
        double size = 0;
        for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
          for (int d = 0; d < dim; ++d) {
            const double term =
                values[at * dim + d] * (there(graph.columns[at] * dim + d) - here(i * dim + d));
            sum += term;
            size += abs(term);
          }
        }
        if (size == 0) return;
        sums[0] += sum / size;
        sums[1] += 1;
      });
  return std::abs(shares) > 0.2 * rows;
}

DeviceArray<double> diagonal_of(const IndexMap& nodes, const BlockMatrix& A) {
  const ExecutionSpace& space = nodes.context().space();
  const int b = A.width;
  auto diagonal =
      allocate<double>(space, "Cementite::Schur::diagonal", GlobalIndex{nodes.n_local()} * b);
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  for_each(
      space, "Cementite::Schur::diagonal", nodes.n_owned() * b, KOKKOS_LAMBDA(Index row) {
        const GlobalIndex at = graph.find(row / b, row / b);
        diagonal(row) = at < 0 ? 0 : values[(at * b + row % b) * b + row % b];
      });
  nodes.update_ghosts(diagonal, b);
  return diagonal;
}

DeviceArray<double> schur_diagonal(const IndexMap& pressure, const SaddlePointBlocks& blocks,
                                   const DeviceArray<double>& D) {
  const ExecutionSpace& space = pressure.context().space();
  auto diagonal = allocate<double>(space, "Cementite::Schur::diagonal", pressure.n_local());
  const GraphView B = blocks.B.graph.view(), G = blocks.G.graph.view();
  const double *of_B = blocks.B.values.data(), *of_G = blocks.G.values.data();
  const GlobalIndex b = blocks.B.width;
  for_each_row(
      space, "Cementite::Schur::diagonal", pressure.n_owned(),
      lanes_for(blocks.B.graph.mean_length()), KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        double sum = 0;
        for (GlobalIndex at = B.begin(i) + lanes.lane; at < B.end(i); at += lanes.size) {
          const Index j = B.columns[at];
          const GlobalIndex mirror = G.scan(j, i);
          for (int c = 0; mirror >= 0 && c < b; ++c) {
            sum -= of_B[at * b + c] * (of_G[mirror * b + c] / abs(D(j * b + c)));
          }
        }
        sum = lanes.sum(sum);
        if (lanes.lane == 0) diagonal(i) = sum;
      });
  pressure.update_ghosts(diagonal);
  return diagonal;
}

double energy_of_constant(const IndexMap& velocity, const IndexMap& pressure,
                          const SaddlePointBlocks& blocks, const DeviceArray<double>& D,
                          const DeviceArray<double>& where, double factor) {
  const ExecutionSpace& space = pressure.context().space();
  const char* label = "Cementite::Schur::constant";
  const int b = blocks.F.width;
  const auto e = allocate<double>(space, label, pressure.n_local());
  for_each(
      space, label, pressure.n_local(), KOKKOS_LAMBDA(Index i) { e(i) = where(i) != 0 ? 1 : 0; });
  const auto u = allocate<double>(space, label, GlobalIndex{velocity.n_local()} * b);
  multiply(space, blocks.G.rows(), e.data(), Update<double>{u.data()});
  for_each(
      space, label, velocity.n_owned() * b, KOKKOS_LAMBDA(Index k) { u(k) /= D(k); });
  velocity.update_ghosts(u, b);
  const auto of_B = allocate<double>(space, label, pressure.n_owned());
  const auto of_C = allocate<double>(space, label, pressure.n_owned());
  multiply(space, blocks.B.rows(), u.data(), Update<double>{of_B.data()});
  multiply(space, blocks.C.rows(), e.data(), Update<double>{of_C.data()});
  const auto [coupled, own] = sums_over<2>(
      pressure, label, KOKKOS_LAMBDA(Index i, double* sums) {
        sums[0] += e(i) * of_B(i);
        sums[1] += e(i) * of_C(i);
      });
  return std::abs(coupled) + factor * own;
}

BlockMatrix add_scaled_mass(const IndexMap& pressure, double factor, const BlockMatrix& C,
                            const BlockMatrix& M, const DeviceArray<double>& diagonal) {
  const ExecutionSpace& space = pressure.context().space();
  const char* label = "Cementite::Schur::mass";
  const DeviceArray<double> scales = diagonal_of(pressure, M);
  for_each(
      space, label, pressure.n_local(), KOKKOS_LAMBDA(Index i) {
        scales(i) = scales(i) > 0 ? sqrt(abs(diagonal(i)) / scales(i)) : 0;
      });
  const auto values = allocate<double>(space, label, C.graph.n_entries);
  const GraphView graph = C.graph.view();
  const double *of_C = C.values.data(), *of_M = M.values.data();
  for_each(
      space, label, pressure.n_owned(), KOKKOS_LAMBDA(Index i) {
        for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
          const Index j = graph.columns[at];
          // A constrained row has a positive diagonal entry, whatever the sign of the others.
          const double own = j == i ? abs(factor * of_C[at]) : factor * of_C[at];
          values(at) = own + scales(i) * of_M[at] * scales(j);
        }
      });
  return {C.graph, 1, 1, values};
}

double mass_coefficient(const IndexMap& velocity, const BlockMatrix& F,
                        const DeviceArray<double>& integrals, const DeviceArray<double>& lumped,
                        double least, double most) {
  const ExecutionSpace& space = velocity.context().space();
  const char* label = "Cementite::Schur::mass_coefficient";
  const auto ratios = allocate<double>(space, label, velocity.n_owned());
  const GraphView graph = F.graph.view();
  const double* values = F.values.data();
  const int b = F.width;
  for_each_row(
      space, label, velocity.n_owned(), lanes_for(F.graph.mean_length()),
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        double sum = 0;
        for (GlobalIndex at = graph.begin(i) + lanes.lane; at < graph.end(i); at += lanes.size) {
          for (int r = 0; r < b; ++r) sum += values[(at * b + r) * b + r];
        }
        sum = lanes.sum(sum);
        // The shape function of a vertex of a quadratic simplex has no positive integral.
        const bool telling = integrals(i) > 0.1 * lumped(i);
        if (lanes.lane == 0) ratios(i) = telling ? max(sum / (b * integrals(i)), 0.0) : -1;
      });
  const auto is_above_quartile = [&](double value) {
    return share_below(velocity, ratios, value) > 0.25;
  };
  if (is_above_quartile(least)) return 0;
  while (most > 1.02 * least) {
    const double middle = std::sqrt(least) * std::sqrt(most);
    (is_above_quartile(middle) ? most : least) = middle;
  }
  return most;
}

BlockMatrix pressure_laplacian(const ExecutionSpace& space, double factor,
                               const SaddlePointBlocks& blocks, const DeviceArray<double>& Q,
                               const Graph& graph) {
  BlockMatrix left = blocks.B;
  left.values = clone(space, left.values);
  double* values = left.values.data();
  const Index* columns = left.graph.columns.data();
  const int b = left.width;
  for_each(
      space, "Cementite::Schur::laplacian", left.graph.n_entries * b,
      KOKKOS_LAMBDA(GlobalIndex k) { values[k] *= factor / Q(columns[k / b]); });
  return product(space, left, blocks.G, graph);
}

void add_entries(const ExecutionSpace& space, double factor, const BlockMatrix& C,
                 const DeviceArray<Index>& columns, const BlockMatrix& A) {
  const GraphView from = C.graph.view(), to = A.graph.view();
  const double* terms = C.values.data();
  double* values = A.values.data();
  for_each(
      space, "Cementite::Schur::add_entries", C.graph.n_rows, KOKKOS_LAMBDA(Index i) {
        for (GlobalIndex at = from.begin(i); at < from.end(i); ++at) {
          const GlobalIndex place = to.find(i, columns(at));
          if (place < 0) continue;
          values[place] += columns(at) == i ? abs(factor * terms[at]) : factor * terms[at];
        }
      });
}

void make_conservative(const ExecutionSpace& space, const BlockMatrix& N) {
  const GraphView graph = N.graph.view();
  double* values = N.values.data();
  for_each(
      space, "Cementite::Schur::conservative", N.graph.n_rows, KOKKOS_LAMBDA(Index i) {
        double sum = 0;  // of the row, which is minus that of the column
        for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) sum += values[at];
        const GlobalIndex own = graph.find(i, i);
        if (own >= 0) values[own] += sum;
      });
}

}  // namespace cementite::detail
