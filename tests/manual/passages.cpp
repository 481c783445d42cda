// The code in the manual that no example has, in just enough surroundings to compile. It never
// runs.

#include <Eigen/SparseCholesky>
#include <cementite.hpp>
#include <cementite/fem/solvers/eigen.hpp>
#include <iostream>
#include <numbers>

#ifdef CEMENTITE_HAVE_VTK
#include <cementite/fem/io/vtk_grid.hpp>
#endif

using namespace cementite;

struct Heat {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell&, Matrix&, Load&) const {}
};

struct Convection : Heat {
  KOKKOS_FUNCTION Convection(double) {}
};

CellData<double> compliance_gradient(const CellData<double>& density);

void design_loops(const GridBase& grid) {
  const RadiusFilter filter(grid, 2.4);
  const CellData<double> weights = filter.apply_transpose(filter.volumes());
  const VolumeLimit volume{weights, 0.5 * sum(filter.volumes())};
  CellData<double> design(grid, 0.5);
  for (double change = 1; change > 0.01;) {
    const CellData<double> gradient = compliance_gradient(filter.apply(design));
    change = optimality_criteria(design, filter.apply_transpose(gradient), volume).change;
  }
  MovingAsymptotes method({.lower = 0.0, .upper = 1.0, .move = 0.1});
  for (int count = 0; count < 200; ++count) {
    const CellData<double> gradient = compliance_gradient(filter.apply(design));
    const DesignConstraint excess{dot(weights, design) - volume.limit, weights};
    const DesignStep step = method.update(design, filter.apply_transpose(gradient), {excess});
    if (step.feasible && step.change < 0.01) break;
  }
}

struct Gradient {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point& qp) const {
    return qp.function_gradient(u);
  }
};

struct Stress {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION SymmetricTensor<3> operator()(const Cell&, const Point&) const {
    return {};
  }
};

struct State {
  double kappa;
};

struct PlasticStrainOf {
  KOKKOS_FUNCTION double operator()(const State& state) const { return state.kappa; }
};

struct ExactGradient {
  KOKKOS_FUNCTION Vec<2> operator()(const Vec<2>& x) const { return {x[1], x[0]}; }
};

struct Temperature {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(u);
  }
};

struct Diffusion {
  static constexpr bool symmetric = true;
  double k;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    return Flux{Absent{}, k * grad_u};
  }
};

struct NeoHooke {
  double lambda, mu;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    const auto F = identity<Cell::dim>() + u.gradient();
    const auto J = det(F);
    return mu / 2 * (ddot(F, F) - Cell::dim) + lambda / 2 * (J - 1) * (J - 1) - mu * log(J);
  }
};

struct Conduction {
  template <class Cell, class Point, class Solution, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& T,
                                  Vector& fe) const {
    const auto flux = (1 + T.value() * T.value()) * T.gradient();
    for (auto i : cell.test_functions()) fe(i) += dot(flux, qp.shape_gradient(i)) * qp.dV();
  }
};

struct Exact {
  KOKKOS_FUNCTION double operator()(const Vec<2>& x) const { return x[0] * x[1]; }
};

struct Divergence {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        for (auto j : cell.trial_functions(field<1>)) {
          Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * qp.dV();
        }
      }
    }
  }
};

struct TabulatedSource {
  DeviceTable<double> by_layer;

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto layer = static_cast<Index>(qp.position()[1] * by_layer.size());
      for (auto i : cell.test_functions()) fe(i) += by_layer[layer] * qp.shape_value(i) * qp.dV();
    }
  }
};

struct Damage {
  PointDataView<State> states;

  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell&, const Point& qp, const Solution& u, Load&) const {
    const State old = states.committed(qp);
    const auto kappa = max(norm(u.gradient()), old.kappa);
    states.store(qp, {value_of(kappa)});
  }
};

template <class Cells>
KOKKOS_FUNCTION void own_kernel(Cells cells, Index number, Heat heat, MatrixView<double> K,
                                VectorView<double> f) {
  const auto cell = cells[number];
  ElementMatrix<typename Cells::Values> Ke;
  ElementVector<typename Cells::Values> fe;
  heat(cell, Ke, fe);
  add_cell(cell, Ke, fe, K, f, Addition::atomic);
}

using Plane = Grid<Triangle>;
using Scalars = DofHandler<Plane, Lagrange<1>>;
using Solid = DofHandler<Plane, Lagrange<1, 2>>;
using Mixed = DofHandler<Plane, Lagrange<1>, Lagrange<1>>;

// What the passages take for granted.
extern Context ctx;
extern Plane grid;
extern Scalars dh;
extern ConstraintHandler ch;
extern Assembler<Scalars> cells;
extern CsrMatrix<double> K, M, C;
extern Vector<double> f, g, r, u, v, z;
extern PointData<State> states;
extern VtuFile file;
extern double t, dt;

void assemble() {
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  const Assembler cells(dh);
  cells.assemble(Heat{}, K, f);
  FacetAssembler(dh, "fins").add(Convection{25.0}, K, f);
}

void assemble_more(const Assembler<DofHandler<Plane, Lagrange<2, 2>, Lagrange<1>>>& flow) {
  flow.assemble(Divergence{}, K);
  cells.assemble(from_residual(Damage{states.view()}, u), K, r);
  own_kernel(cells_view<Triangle>(dh), 0, {}, K.view(), f.view());
}

void assemble_from_a_table() {
  const std::vector<double> measured{4.0, 2.5, 1.0};
  cells.assemble(TabulatedSource{to_device(ctx, measured)}, f);
}

void restart_with_the_stored_rule(const Restart& restart) {
  restart.read("states", states);
  const Assembler cells(dh, states.quadrature());
}

void store_element_matrices() {
  auto A = cells.element_matrices(Heat{}, f);
  cells.assemble(Heat{}, A, f);
  const auto constrained = constrain(ch, A, f);
  const auto u = solve(constrained, f);
}

void save_and_restart() {
  Checkpoint checkpoint(ctx);
  checkpoint.add("u", dh, u);
  checkpoint.add("states", states);
  checkpoint.add("time", t);
  checkpoint.write("run.ckpt");
  if (std::filesystem::exists("run.ckpt")) {
    const Restart restart(ctx, "run.ckpt");
    restart.read("u", dh, u);
    restart.read("states", states);
    t = restart.number("time");
  }
}

void save_and_restart_a_grid(Checkpoint& checkpoint, const Restart& restart) {
  checkpoint.add("grid", dh.grid());
  const DofHandler resumed(restart.grid("grid", grid), Field{"u", Lagrange<1>{}});
  auto solution = allocate_vector(resumed);
  restart.read("u", resumed, solution);
}

void constrain_a_matrix() {
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "bottom", 1.0});
  ch.add(Periodic{"u", {{"left", "right"}}});
  auto K = allocate_matrix(dh, ch);

  apply(ch, K, f);
  auto u = solve(K, f);
}

void constrain_more(double (*h)(const Vec<2>&), Vec<2> (*turn)(const Vec<2>&), Tensor<2> R,
                    int n_steps) {
  ch.add(Periodic{.field = "u", .pairs = {{"left", "right"}, {"bottom", "top"}}, .jump = h});
  ch.add(Periodic{"u", {{"cut_a", "cut_b", turn, R}}});
  ch.add(Tie{"u", "pin", "bore"});
  ch.add(Tie{.field = "u", .secondary = "pad", .primary = "plate", .tolerance = 0.2});
  const auto data = apply(ch, K);
  for (int step = 1; step <= n_steps; ++step) {
    ch.update(step * dt);

    apply_rhs(data, f);
    solve(K, f, u);
  }
}

void constrain_an_operator(Heat routine) {
  auto A = Assembler(dh).element_matrices(routine, f);
  auto Ac = constrain(ch, A, f);
  auto u = solve(Ac, f);
}

void multiply(int n, int rows, const double* A, const double* B) {
  const auto layout =
      MatrixDistribution::block_cyclic(ctx.communicator(), GridOrder::row_major, 2, 2, 128, 128);
  const GemmContext context(ctx);
  std::vector<double> G(layout.local_rows(n) * layout.local_columns(n));
  pgemm_ssb(n, n, rows, MatrixOp::transpose, 1, A, rows, B, rows, 0, G.data(), layout.local_rows(n),
            0, 0, layout, context);
}

void make_fields(const Grid<Hexahedron>& grid) {
  DofHandler heat(grid, Field{"u", Lagrange<1>{}});
  DofHandler flow(grid, Field{"v", Lagrange<2, 3>{}}, Field{"p", Lagrange<1>{}, "fluid"});
  const CustomQuadrature rule{{Shape::line, {{{-1}, 1.0}, {{1}, 1.0}}},
                              {Shape::triangle, collapsed_gauss_points(Shape::triangle, 12)}};
}

void take_integrals() {
  const double total = integrate(dh, Temperature{u.view()});
  const double on_base = integrate(dh, grid.facet_set("base"), Temperature{u.view()});
}

void go_without_a_matrix() {
  const MatrixFree A(dh, Diffusion{1.0});
  const auto constrained = constrain(ch, A, f);
  const auto u = solve(constrained, f);

  LinearSolver solver(constrained);
  solver.set_preconditioner(std::make_shared<GeometricMultigrid>(constrained, dh, Diffusion{1.0}));
}

void read_meshes() {
  auto joined =
      read_grid<3>(ctx, "assembly.inp", {.bodies = ReadOptions::Bodies::join, .ignore = {"mpc"}});
  auto part = read_grid<3>(ctx, "part.msh");
  MeshData data = read_mesh("part.msh");
  auto grid = read_grid<3>(ctx, "part.msh", {.method = Partitioner::geometric});
}

void make_meshes() {
  auto cube = generate_grid<Hexahedron>(ctx, {20, 20, 20});
  auto strip = generate_grid<Triangle>(ctx, {40, 10}, {0, 0}, {4, 1});
  auto taper = generate_grid<SerendipityQuadrilateral>(ctx, {16, 8}, {0, -2.5}, {10, -0.5},
                                                       {10, 0.5}, {0, 2.5});
  GridBase any = generate_grid(ctx, Shape::pyramid, {8});
  MeshData mesh;
  mesh.kinds = {Shape::quadrilateral, Shape::triangle};
  mesh.coordinates = {0, 0, 1, 0, 1, 1, 0, 1, 2, 0};
  mesh.cells = {0, 1, 2, 3, 1, 4, 2};
  Grid<Triangle, Quadrilateral> grid(ctx, mesh);
  cube.add_cell_set("core", [](const Vec<3>& x) { return norm(x) < 0.5; });
  cube.add_boundary_facet_set("upper", [](const Vec<3>& x) { return x[2] >= 0; });
  add_boundary_node_set(cube, "belt", [](const Vec<3>& x) { return std::abs(x[2]) < 1e-9; });
  cube.add_node_set("corner", [](const Vec<3>& x) { return x[0] + x[1] + x[2] < -2.999; });
  CellData<double> k(cube, 1.0);
  k.set("core", 390);
  CellData<double>::View kv = k.view();
  auto ring = generate_grid<QuadraticQuadrilateral>(ctx, {4, 8}, {1, 0}, {2, std::numbers::pi / 2});
  ring.transform_coordinates([](const Vec<2>& p) {
    return Vec<2>{p[0] * std::cos(p[1]), p[0] * std::sin(p[1])};
  });
}

void reduce(ThetaMethod<double>& method, int steps) {
  const Modes modes = lowest_modes(ch, K, M, 20);
  write_vtu("first", dh, modes.vectors.column(0));
  Pod pod(M);
  for (int step = 0; step < steps; ++step) {
    method.step(dt);
    pod.add(u);
  }
  const MultiVector basis = pod.basis({.rtol = 1e-6}).modes;
  const DenseMatrix a = solve(project(basis, K), dot(basis, f));
  const Vector<double> approximation = expand(basis, a);
}

void use_multigrid() {
  solve(K, f, u, {.preconditioner = Preconditioning::amg, .amg = {.single_precision = true}});

  Amg amg(K);
  amg.apply(r, z);
}

void differentiate() { cells.assemble(from_residual(Conduction{}, u), K, r); }

void deform(const Solid& dh, const Assembler<Solid>& cells, NeoHooke rubber) {
  cells.assemble(from_energy(rubber, u), K, r);
  cells.assemble(from_energy(rubber, u), r);
  const double energy = integrate(dh, integrand_of(rubber, u));
  Newton newton(ch, K, u, [&](auto& tangent, auto& residual, double load) {
    cells.assemble(from_energy(rubber, u), tangent, residual);
    axpby(-load, f, 1, residual);
  });
  const NewtonResult result = newton.solve();
  newton.set_admissible([&] { return std::isfinite(integrate(dh, integrand_of(rubber, u))); });
  newton.step_load({.from = 0, .to = 1, .steps = 10}, [&](const LoadStep& step) {
    states.commit();
    if (step.whole) std::cout << step.load << ' ' << maximum(u) << '\n';
  });
}

void write(const Vector<double>& u_exact, const Projected<Vec<2>>& stress) {
  using HeatFlux = Gradient;
  VtuFile file(dh);
  file.add_solution(u);
  file.add_solution(u_exact, "_exact");
  file.add_projection("stress", stress);
  file.add_cell_data("heat_flux", cell_averages(dh, HeatFlux{u.view()}), 3);
  file.add_cell_sets();
  file.write("result", Compression::zlib);
  VtuSeries series("heat", Compression::zlib);
  series.write(t, dh, u);
  series.write(t + dt, file);
  write_picture("stress", file, {.array = "von_mises", .warp = "displacement"});
#ifdef CEMENTITE_HAVE_VTK
  vtkSmartPointer<vtkUnstructuredGrid> result = to_vtk(file);
#endif
}

void use_other_solvers() {
  solve(K, f, u, {.solver = Solver::petsc, .petsc_options = {"-pc_type", "hypre"}});
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(to_eigen(K));
  Vector<double> u = from_eigen(dh.map(), factors.solve(to_eigen(f)));
  write_matrix_market("K.mtx", K);
  write_matrix_market("f.mtx", f);

  CsrMatrix<double> A = read_matrix(ctx, "K.mtx");
  Vector<double> b = read_vector(A.map(), "f.mtx");
}

void probe() {
  const Probes probes(grid, std::vector<Vec<3>>{{0, 0, 1}, {0.5, 0, 1}});
  std::vector<double> p = probes.values(dh, u, "pressure");
  std::vector<Vec<3>> v = probes.values<Vec<3>>(dh, u, "velocity");
  std::vector<Tensor<3>> grad_v = probes.gradients<Tensor<3>>(dh, u, "velocity");
}

void project_values(const PointData<Vec<2>>& flux_data, const Probes& probes) {
  const L2Projector projector(grid);
  auto stress = projector.project(dh, Stress{u.view()});
  auto flux = projector.project(flux_data);
  auto plastic = projector.project(states, PlasticStrainOf{});

  file.add_projection("stress", stress);
  std::vector<SymmetricTensor<3>> at_points = probes.values(stress);
}

void project_by_material(const CellData<double>& materials) {
  const L2Projector by_material(materials, Lagrange<2>{});
}

void find_peak(const Projected<SymmetricTensor<3>>& stress) {
  const Projected<double> equivalent = map_nodes(stress, physics::VonMises{});
  const NodalMaximum peak = nodal_maximum(equivalent);
}

int preload(int argc, char** argv) {
  PreloadedMesh file("part.msh");
  return run(argc, argv, [&](Context& ctx) { const AnyGrid<3> grid(file.take(ctx)); });
}

void measure_errors(const Mixed& dh) {
  using ExactPressure = Exact;
  l2_error(dh, u, Exact{});
  h1_error(dh, u, ExactGradient{});
  l2_error(dh, u, field<1>, ExactPressure{}, QuadratureRule<4>{});
}

void solve_once() {
  Vector<double> u = solve(K, f);
  SolveResult r = solve(K, f, u, {.solver = Solver::cg, .rtol = 1e-8});
  std::cerr << r.method << ": " << r.iterations << " iterations\n";
}

void solve_often(const Vector<double>& a, const Vector<double>& b) {
  LinearSolver<double> solver(K, {.rtol = 1e-8});
  solver.solve(f, u);
  solver.solve(g, v);

  solver.solve(f, u);
  solve(K, f, u, {.null_space = NullSpace::constants});
  solve(K, f, u, {.null_space = NullSpace::rigid_body, .project_load = true});
  solve(K, f, u, {.null_space = NullSpace::constants, .null_space_field = "p"});
  solver.set_null_space({a, b});
}

struct Clip {
  KOKKOS_FUNCTION double operator()(double x, double y) const { return min(x, y); }
};

void combine_vectors() {
  const Vector<double> misfit = K * (u + 0.5 * v) - f;
  const Vector<double> clipped = map_entries(Clip{}, u, misfit);
  add_point_load(dh, "u", Vec<2>{0.3, 0.7}, 5.0, f);
}

struct Outflow {
  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Be) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto q : cell.test_functions(field<0>)) {
        for (auto v : cell.trial_functions(field<1>)) {
          Be(q, v) += qp.shape_value(q) * qp.shape_divergence(v) * qp.dV();
        }
      }
    }
  }
};

void map_between(const Scalars& pressures, const DofHandler<Plane, Lagrange<1, 2>>& velocities,
                 const Vector<double>& pressure, const Vector<double>& velocity) {
  const MixedAssembler mixed(pressures, velocities);
  const RectangularMatrix B = mixed.assemble(Outflow{});
  const Vector<double> outflow = B * velocity;
  const Vector<double> force = transpose(B) * pressure;
}

struct Warming {
  double t;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell&, const Point&, const Solution&, const Solution&,
                                  Residual&) const {}
};

void step_adaptively() {
  Bdf stepper(ch, K, u, [&](auto& tangent, auto& residual, const TimeDerivative& rate, double t) {
    cells.assemble(from_residual(Warming{t}, u, rate), tangent, residual);
  });
  stepper.advance(8.0, [&] { std::cout << stepper.time() << ' ' << maximum(u) << '\n'; });
}

void find_interior_modes(double omega) {
  const Modes modes = nearest_modes(ch, K, M, omega * omega, 8);
}

void compose_blocks(const CsrMatrix<double>& masses) {
  const auto mass = std::make_shared<FieldAmg<double>>(masses, "pressure");
  LinearSolver<double> solver(K, {.solver = Solver::gmres});
  solver.set_preconditioner(std::make_shared<BlockPreconditioner<double>>(
      K, BlockForm::triangular, std::vector<FieldBlock<double>>{{"velocity"}, {"pressure", mass}}));
}

void solve_own_rows(const HostRows<double>& rows, const std::vector<double>& values) {
  CsrMatrix<double> K = matrix_from_rows(ctx, rows);
  Vector<double> u = solve(K, Vector<double>(K.map(), values));
}

void conduct() {
  using Conduction = Heat;
  using Capacity = Heat;
  auto K = allocate_matrix(dh, ch);
  auto M = allocate_matrix(dh, ch);
  cells.assemble(Conduction{}, K, f);
  cells.assemble(Capacity{}, M);

  ThetaMethod method(ch, M, K, f, u, {.theta = 0.5});
  for (int step = 0; step < 100; ++step) method.step(0.01);
}

void vibrate(const Vector<double>& load) {
  Newmark newmark(ch, M, K, load, u, v);
  newmark.set_damping(C);
  for (int step = 0; step < 100; ++step) newmark.step(1e-4);
}

void use_stock_conduction() {
  CellData<double> k(grid, 200);
  k.set("copper", 390);
  Assembler(dh).assemble(physics::Conduction{.conductivity = k, .source = 1e4}, K, f);
  FacetAssembler(dh, "chip").add(physics::Inflow{2e5}, f);
  FacetAssembler(dh, "air").add(physics::Convection{.transfer = 50, .ambient = 25}, K, f);
  const auto u = solve(K, f);
  const auto flux = cell_averages(dh, integrand_of(physics::HeatFlux{k}, u));
}

struct Diffusivity {
  CellParameter<>::View k;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& T) const {
    return k(qp) * dot(T.gradient(), T.gradient()) / 2;
  }
};

CellData<double> differentiate_by_hand(const CellParameter<>& k, const Vector<double>& adjoint) {
  const Diffusivity energy{k.view()};
  return parameter_gradient(cells, from_energy(energy, u), adjoint, k);
}

void use_stock_elasticity(const DofHandler<Grid<AnyCell<3>>, Lagrange<1, 3>>& dh) {
  const auto steel = physics::Hooke::from_young(210e9, 0.3);
  Assembler(dh).assemble(physics::Elasticity<3>{steel, {0, 0, -9.81 * 7800}}, K, f);
  FacetAssembler(dh, "bore").add(physics::Pressure{100e6}, f);
  FacetAssembler(dh, "end").add(physics::Traction<3>{{0, 0, 5e6}}, f);
  Assembler(dh).assemble(physics::Mass{7800}, M);
}

void revolve(const Solid& dh, const physics::Hooke& steel) {
  const physics::Depth revolved{.axisymmetric = true};
  Assembler(dh).assemble(physics::Elasticity<2>{.material = steel, .depth = revolved}, K, f);
  FacetAssembler(dh, "bore").add(physics::Pressure{100e6, revolved}, f);
}

void check_supports() {
  if (const auto loose = find_loose_body(grid, {{grid.node_set("base"), {0, 1}}})) {
    throw InputError("the body that has " + loose->cell + " is free to " + loose->motion);
  }
}

void write_own_file(double peak) {
  agree_on_errors(ctx.communicator(), [&] {
    if (ctx.communicator().rank() > 0) return;
    protect_mesh_files(grid.model().files, "peak.txt");
    AtomicFile table("peak.txt");
    table.write(std::to_string(peak) + '\n');
    table.commit();
  });
}

// The library leaves common words to its users. They are declared in the global namespace, where a
// public name of the library would make them ambiguous.
using Number = double;
using Allocator = std::allocator<Number>;
using MemorySpace = Kokkos::HostSpace;
enum class Transport { advective, diffusive };
enum class CellType { solid, fluid };
struct Entity {};
struct Core {};
struct Cluster {};
struct Traffic {};
struct Monomial {};
struct FieldIndex {};
struct Load {
  std::vector<Number, Allocator> values;
};
struct Plan {
  Load load;
  Transport transport;
  std::tuple<MemorySpace, CellType, Entity, Core, Cluster, Traffic, Monomial, FieldIndex> rest;
};
// A local variable may have the name of a namespace, which stays within reach.
void use_own_physics() {
  const Diffusion physics{1.0};
  const MatrixFree A(dh, physics);
  const physics::Mass mass;
}

constexpr int version = 2, max_order = 3, convert = 4;

int use_own_names(const Plan& plan) {
  const Vector<Number> load(dh.map(), plan.load.values);
  return plan.transport == Transport::advective ? version : max_order + convert;
}
