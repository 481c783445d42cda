// Times each phase of the adaptive loop for -div grad u = 1 in (-1, 1)^3 without [-1, 0]^3, with
// u = 0 on the boundary. The spaces are nested, so the energy must grow from cycle to cycle.

#include <cementite.hpp>

#include "cases.hpp"

using namespace cementite;

namespace benchmark {
namespace {

// Seven cubes, each whole or as six tetrahedra round its diagonal.
MeshData fichera_mesh(Shape shape) {
  MeshData mesh{{shape}};
  for (int node = 1; node < 27; ++node) {
    for (const int x : {node % 3, node / 3 % 3, node / 9}) mesh.coordinates.push_back(x - 1);
  }
  const std::vector<Index> offsets =
      shape == Shape::hexahedron ? std::vector<Index>{0, 1, 4, 3, 9, 10, 13, 12}
                                 : std::vector<Index>{0, 1,  4, 13, 0, 4, 3,  13, 0, 3,  12, 13,
                                                      0, 12, 9, 13, 0, 9, 10, 13, 0, 10, 1,  13};
  for (const Index corner : {1, 3, 4, 9, 10, 12, 13}) {
    for (const Index offset : offsets) mesh.cells.push_back(corner + offset - 1);
  }
  return mesh;
}

struct Gradient {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell&, const Point& qp) const {
    return qp.function_gradient(u);
  }
};

// A row for each cycle, which begins with the refinement that gives its mesh, and one for the sum.
template <class Cell>
std::vector<FigureRow> adaptive_loop(const AdaptBench& bench, const std::string& name,
                                     double least_dofs) {
  Stopwatch watch(bench.context);
  Grid<Cell> coarse(bench.context, fichera_mesh(Cell::shape));
  coarse.add_boundary_facet_set("boundary", [](const Vec<3>&) { return true; });
  const Field field{"u", Lagrange<2>{}};
  DofHandler dh(coarse, field);
  auto u = allocate_vector(dh);
  std::optional<ErrorEstimate> estimate;
  std::vector<FigureRow> rows;
  double energy = 0, all_ms = 0, solves_ms = 0;
  for (int cycle = 0; cycle == 0 || static_cast<double>(dh.ndofs()) < least_dofs; ++cycle) {
    FigureRow row{name + "/" + std::to_string(cycle), {}};
    double rest_ms = 0;
    const auto lap = [&](const char* phase) {
      rest_ms += row.figures.emplace_back(phase, watch.lap_ms()).second;
    };
    if (estimate) {
      const auto marks = mark_bulk(estimate->squared, *bench.options.fraction);
      lap("mark_ms");
      const auto grid = adapt(dh.grid(), marks);
      lap("adapt_ms");
      const DofHandler finer(grid, field);
      lap("dofs_ms");
      u = transfer(dh, u, finer);
      lap("transfer_ms");
      dh = finer;
      estimate.reset();
    }
    SolveResult result;
    double solve_ms = 0;
    {
      ConstraintHandler ch(dh);
      ch.add(Dirichlet{"u", "boundary", 0.0});
      lap("constraints_ms");
      auto K = allocate_matrix(dh, ch);
      lap("pattern_ms");
      auto f = allocate_vector(dh);
      Assembler(dh).assemble(physics::Conduction{.source = 1}, K, f);
      const auto load = f;
      lap("assemble_ms");
      apply(ch, K, f);
      lap("apply_ms");
      result = solve(K, f, u, {.rtol = 1e-8});
      solve_ms = watch.lap_ms();
      const double before = std::exchange(energy, dot(load, u));
      if (!(energy > before * (1 - 1e-7))) throw Error(row.name + " has lost energy");
    }
    estimate.emplace(estimate_error(dh, Gradient{u.view()}));
    lap("estimate_ms");
    row.figures.insert(row.figures.begin(), {{"dofs", static_cast<double>(dh.ndofs())},
                                             {"estimate", estimate->relative},
                                             {"iterations", result.iterations},
                                             {"solve_ms", solve_ms},
                                             {"rest_ms", rest_ms}});
    rows.push_back(row);
    all_ms += solve_ms + rest_ms;
    solves_ms += solve_ms;
  }
  rows.push_back({name,
                  {{"dofs", static_cast<double>(dh.ndofs())},
                   {"cycles", static_cast<double>(rows.size())},
                   {"energy", energy},
                   {"solve_s", solves_ms / 1e3},
                   {"total_s", all_ms / 1e3}}});
  return rows;
}

template <class Cell>
void time_loop(const AdaptBench& bench, const std::string& name) {
  if (!bench.wants(name)) return;
  const double least_dofs = 1e7 * std::pow(bench.options.scale, 3);
  adaptive_loop<Cell>(bench, name, least_dofs / 100);  // a GPU loads each kernel on its first use
  for (const FigureRow& row : adaptive_loop<Cell>(bench, name, least_dofs)) bench.report(row);
}

}  // namespace

void run_fichera(const AdaptBench& bench) {
  time_loop<Tetrahedron>(bench, "fichera/tetrahedra");
  time_loop<Hexahedron>(bench, "fichera/hexahedra");
}

}  // namespace benchmark
