#include "bench.hpp"

#include <algorithm>
#include <cementite/fem/grid/generate.hpp>
#include <numeric>
#include <random>

namespace benchmark {

using namespace cementite;

namespace {

double bytes_in_use = 0;
double peak_bytes = 0;

template <int Sign>
void count_bytes(Kokkos::Profiling::SpaceHandle space, const char*, const void*,
                 std::uint64_t bytes) {
  if (std::string(space.name) != ExecutionSpace::memory_space::name()) return;
  bytes_in_use += Sign * static_cast<double>(bytes);
  peak_bytes = std::max(peak_bytes, bytes_in_use);
}

constexpr int chains = 16;
constexpr int chain_length = 4096;

void multiply_and_add(const ExecutionSpace& space, const DeviceArray<double>& out) {
  Kokkos::parallel_for(
      "benchmark::multiply_and_add", Kokkos::RangePolicy<ExecutionSpace>(space, 0, out.size()),
      KOKKOS_LAMBDA(std::size_t k) {
        double x[chains];
        for (int c = 0; c < chains; ++c) x[c] = out(k) + c;
        for (int step = 0; step < chain_length; ++step) {
          for (int c = 0; c < chains; ++c) x[c] = x[c] * 0.999 + 0.001;
        }
        for (int c = 1; c < chains; ++c) x[0] += x[c];
        out(k) = x[0];
      });
}

void shuffle(MeshData& mesh, std::size_t nodes_per_cell) {
  std::mt19937 random(1);
  std::vector<Index> numbers(mesh.coordinates.size() / 3);
  std::vector<std::size_t> order(mesh.cells.size() / nodes_per_cell);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), random);
  std::shuffle(order.begin(), order.end(), random);
  const MeshData old = mesh;
  for (std::size_t k = 0; k < old.coordinates.size(); ++k) {
    mesh.coordinates[std::size_t{3} * numbers[k / 3] + k % 3] = old.coordinates[k];
  }
  for (std::size_t k = 0; k < old.cells.size(); ++k) {
    mesh.cells[k] =
        numbers[old.cells[order[k / nodes_per_cell] * nodes_per_cell + k % nodes_per_cell]];
  }
  mesh.facet_sets.clear();
}

}  // namespace

std::vector<double> Bench::time(const std::function<void()>& step) const {
  return time_steps(repeats, [&] {
    step();
    context.fence();
  });
}

void Bench::run_peers(Problem problem) const {
  problem.boxes = boxes(problem.boxes);
  problem.on_gpu = on_gpu;
  problem.repeats = repeats;
  for (const auto& [peer, title] : {std::pair("mfem", "MFEM"), std::pair("dealii", "deal.II")}) {
    if (!has_peer(peer) || !wanted(problem.name, title)) continue;
    for (const Measurement& measurement : ask_peer(peer, problem)) report(measurement);
  }
}

Machine measure_machine(const Bench& bench) {
  const auto& space = bench.context.space();
  const auto fastest = [&](const std::function<void()>& step) {
    return std::ranges::min(bench.time(step));
  };
  const DeviceArray<double> from("benchmark::from", on_gpu ? 1 << 28 : 1 << 25);
  const DeviceArray<double> to("benchmark::to", from.size());
  const DeviceArray<double> out("benchmark::out", (on_gpu ? 8 : 256) * space.concurrency());
  Kokkos::deep_copy(space, from, 1.5);
  return {bench.context.device_name(), 16 * static_cast<double>(from.size()) / fastest([&] {
                                         Kokkos::deep_copy(space, to, from);
                                       }),
          static_cast<double>(out.size()) * chains * chain_length /
              fastest([&] { multiply_and_add(space, out); })};
}

void track_memory() {
  Kokkos::Tools::Experimental::set_allocate_data_callback(count_bytes<1>);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(count_bytes<-1>);
}

void reset_peak_memory() { peak_bytes = bytes_in_use; }

double peak_memory() { return peak_bytes; }

GridBase make_cube(const Bench& bench, CellKind kind, int boxes, bool shuffled) {
  GridBase grid(generate_grid(bench.context, kind, {boxes, boxes, boxes}, {-1, -1, -1}, {1, 1, 1}));
  AnyGrid<3>(grid).transform_coordinates([](Vec<3> x) {
    distort(x.components);
    return x;
  });
  if (!shuffled) return grid;
  MeshData mesh = grid.to_host();
  shuffle(mesh, n_nodes(kind));
  return {bench.context, std::move(mesh)};
}

GridBase make_straight_cube(const Bench& bench, int boxes) {
  const CellKind kind{Shape::tetrahedron, CellGeometry::quadratic};
  const ReferenceShape shape = reference_shape(kind.shape);
  MeshData mesh = make_cube(bench, kind, boxes, false).to_host();
  for (std::size_t first = 0; first < mesh.cells.size(); first += n_nodes(kind)) {
    const auto x = [&](int node) {
      return &mesh.coordinates[std::size_t{3} * mesh.cells[first + node]];
    };
    for (int edge = 0; edge < shape.n_edges; ++edge) {
      const int* ends = shape.edges[edge].vertices;
      for (int d = 0; d < 3; ++d)
        x(shape.n_vertices + edge)[d] = (x(ends[0])[d] + x(ends[1])[d]) / 2;
    }
  }
  return {bench.context, std::move(mesh)};
}

template <class T>
double check(const std::string& what, const DofHandlerBase& dofs, const LinearOperator<T>& K,
             const Vector<T>* f) {
  const std::size_t n_components = dofs.fields().front().n_components;
  const double energy = exact_energy(n_components > 1);
  const std::vector<double> x = dofs.dof_coordinates();
  const auto point = [&](std::size_t k) { return Vec<3>{x[3 * k], x[3 * k + 1], x[3 * k + 2]}; };
  std::vector<T> field(x.size() / 3);
  for (std::size_t k = 0; k < field.size(); ++k) {
    const double* row = field_gradient[k % n_components];
    field[k] = static_cast<T>(dot(Vec<3>{row[0], row[1], row[2]}, point(k)));
  }
  const Vector<T> u(dofs.map(), field);
  Vector<T> product(dofs.map());
  K.apply(u, product);

  const std::vector<T> residual = product.to_host();
  double largest[2] = {};  // on the boundary, and inside
  for (std::size_t k = 0; k < residual.size(); ++k) {
    const Vec<3> at = point(k);
    const bool inside = std::max({std::abs(at[0]), std::abs(at[1]), std::abs(at[2])}) < 1 - 1e-9;
    largest[inside ? 1 : 0] = std::max<double>(largest[inside ? 1 : 0], std::abs(residual[k]));
  }
  const double tolerance = sizeof(T) == 8 ? 1e-10 : 2e-3;
  double error = checked(what + ": the energy", std::abs(dot(u, product) / energy - 1), tolerance);
  error = std::max(error, checked(what + ": the residual", largest[1] / largest[0], tolerance));
  if (f == nullptr) return error;
  return std::max(error,
                  checked(what + ": the load", std::abs(sum(*f) / cube_volume - 1), tolerance));
}

template double check(const std::string&, const DofHandlerBase&, const LinearOperator<float>&,
                      const Vector<float>*);
template double check(const std::string&, const DofHandlerBase&, const LinearOperator<double>&,
                      const Vector<double>*);

}  // namespace benchmark
