// Systems from a dof handler: every kind of operator, free bodies, and what `automatic` chooses.

#include <cmath>
#include <numbers>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/assembly/element_matrices.hpp"
#include "cementite/fem/assembly/matrix_free.hpp"
#include "cementite/fem/assembly/physics.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/dofs/periodic.hpp"
#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/elements/lagrange.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"
#include "solvers/systems.hpp"
#include "support/stokes.hpp"

namespace cementite::test {
namespace {

struct HaloTransport {
  double flow = 0;
  double reaction = 0;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value& u,
                                  const Gradient& grad_u) const {
    return Flux{flow * grad_u[0] + reaction * u, grad_u};
  }
};

// Young's modulus is 2 and Poisson's ratio 0.
struct Elastic {
  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    return Flux{Absent{}, grad_u + transpose(grad_u)};
  }
};

// Stokes flow that a wind carries along x.
struct Oseen {
  double wind;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    test::Stokes{}(cell, Ke);
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        for (auto j : cell.trial_functions(field<0>)) {
          Ke(i, j) += dot(qp.shape_value(i), dot(qp.shape_gradient(j), Vec<2>{wind, 0})) * qp.dV();
        }
      }
    }
  }
};

template <class Dofs, class Routine>
CsrMatrix<> assembled(const Dofs& dh, const Routine& routine, CsrMatrix<> K) {
  Assembler(dh).assemble(routine, K);
  return K;
}

// `value(x, dof)` at each dof's node.
Vector<> sampled(const DofHandlerBase& dofs,
                 const std::function<double(const double*, Index)>& value) {
  const std::vector<double> x = dofs.dof_coordinates();
  std::vector<double> values(dofs.ndofs());
  for (Index i = 0; i < dofs.ndofs(); ++i) values[i] = value(&x[i * dofs.grid().dimension()], i);
  return {dofs.map(), values};
}

std::vector<Solver> all_solvers() {
  std::vector<Solver> solvers(std::begin(krylov_methods), std::end(krylov_methods));
  solvers.push_back(Solver::direct);
  if (detail::objection_to_petsc().empty()) solvers.push_back(Solver::petsc);
  return solvers;
}

struct Square {
  explicit Square(Index n)
      : dh(generate_grid<Quadrilateral>(context(), {n, n}), Field{"u", Lagrange<1>{}}), ch(dh) {}

  [[nodiscard]] CsrMatrix<> matrix(HaloTransport physics = {}) const {
    return assembled(dh, routine_of(physics), allocate_matrix(dh, ch));
  }

  DofHandler<Grid<Quadrilateral>, Lagrange<1>> dh;
  ConstraintHandler ch;
};

struct Block {
  explicit Block(Index n = 3)
      : dh(generate_grid<Hexahedron>(context(), {n + 1, n, n}), Field{"u", Lagrange<1, 3>{}}) {}

  [[nodiscard]] CsrMatrix<> matrix() const {
    return assembled(dh, routine_of(Elastic{}), allocate_block_matrix(dh));
  }

  DofHandler<Grid<Hexahedron>, Lagrange<1, 3>> dh;
};

// Trilinear cells hold a uniform stretch exactly.
TEST(Operators, EachKindWithEachMethodStretchesABar) {
  const Block block;
  const auto& dh = block.dh;
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  ch.add(Dirichlet{"u", "right", 0.2, {0}});
  const Vector<> exact =
      sampled(dh, [](const double* x, Index i) { return i % 3 == 0 ? 0.1 * (x[0] + 1) : 0; });
  const auto check = [&](const LinearOperator<>& K, const Vector<>& f) {
    for (const Solver solver : krylov_methods) {
      for (const auto preconditioner : {Preconditioning::jacobi, Preconditioning::amg}) {
        const Vector<> u = solve(K, f, {.solver = solver, .preconditioner = preconditioner});
        EXPECT_LT(relative_distance(u, exact), 1e-8) << name(solver) << name(preconditioner);
      }
    }
  };
  for (CsrMatrix<> K :
       {block.matrix(), assembled(dh, routine_of(Elastic{}), allocate_matrix(dh))}) {
    auto f = allocate_vector(dh);
    apply(ch, K, f);
    check(K, f);
  }
  const auto check_constrained = [&](const LinearOperator<>& A) {
    auto f = allocate_vector(dh);
    const auto constrained = constrain(ch, A, f);
    check(constrained, f);
  };
  auto unused = allocate_vector(dh);
  check_constrained(Assembler(dh).element_matrices(routine_of(Elastic{}), unused));
  check_constrained(MatrixFree(dh, Elastic{}));
}

// u = cos(pi x) cos(pi y) has no flux through the sides, and adds up to nearly 0 over the nodes.
double neumann_error(Index n, Solver solver, bool periodic = false) {
  constexpr double pi = std::numbers::pi;
  Square square(n);
  if (periodic) square.ch.add(Periodic{"u", {{"left", "right"}, {"bottom", "top"}}});
  Vector<> exact = sampled(
      square.dh, [](const double* x, Index) { return std::cos(pi * x[0]) * std::cos(pi * x[1]); });
  CsrMatrix<> K = square.matrix();
  Vector<> f = times(square.matrix({.reaction = 2 * pi * pi}), exact);
  axpby(-1, times(K, exact), 1, f);  // which leaves the mass matrix's part
  apply(square.ch, K, f);
  Vector<> u(K.map());
  const SolveResult result = solve(K, f, u, {.solver = solver, .null_space = NullSpace::constants});
  EXPECT_TRUE(periodic || std::abs(sum(u)) < 1e-9);  // tied dofs do not count in the mean
  EXPECT_LT(result.iterations, 30) << result.method;
  axpby((sum(u) - sum(exact)) / u.size(), filled(K, 1), 1, exact);
  return relative_distance(u, exact);
}

TEST(NullSpace, PureNeumannPoissonConvergesAtSecondOrder) {
  for (const Solver solver : all_solvers()) {
    SCOPED_TRACE(name(solver));
    const double fine = neumann_error(48, solver);  // large enough for multigrid
    EXPECT_LT(fine, 2e-3);
    EXPECT_NEAR(neumann_error(24, solver) / fine, 4, 0.05);
  }
  EXPECT_LT(neumann_error(48, Solver::automatic, true), 2e-3);
}

TEST(NullSpace, AFreeBodyStretchesWithoutMoving) {
  for (const Index n : {3, 9}) {
    const Block block(n);
    const CsrMatrix<> K = block.matrix();
    const Vector<> exact =
        sampled(block.dh, [](const double* x, Index i) { return (1 + i % 3) * x[i % 3]; });
    const Vector<> f = times(K, exact);
    for (const Solver solver : n == 3 ? all_solvers() : std::vector{Solver::automatic}) {
      const Vector<> u = solve(K, f, {.solver = solver, .null_space = NullSpace::rigid_body});
      EXPECT_LT(relative_distance(u, exact), 1e-8) << name(solver);
    }
    expect_failure(K, f, {.null_space = NullSpace::constants}, {"free to rotate"});
    expect_failure(K, rigid_body_modes(block.dh)[4], {.null_space = NullSpace::rigid_body},
                   {"f has no solution", "moments"});
  }
}

TEST(FreeMotion, IsNamedThoughTheLoadIsBalanced) {
  const Block block;
  const auto expect_free = [&](const std::vector<Dirichlet>& conditions, const std::string& words) {
    ConstraintHandler ch(block.dh);
    for (const Dirichlet& condition : conditions) ch.add(condition);
    auto f = allocate_vector(block.dh);
    const MatrixFree A(block.dh, Elastic{});
    CsrMatrix<> K = block.matrix();
    apply(ch, K, f);
    const std::vector<std::string> parts{"no boundary condition fixes field 'u'", words};
    expect_failure(K, f, {}, parts);
    expect_failure(constrain(ch, A, f), f, {}, parts);
  };
  // In this box "front" is y = -1, and "bottom" is z = -1.
  expect_free({{"u", "left", 0.0, {0, 2}}}, "free to translate along y");
  expect_free({{"u", "bottom", 0.0, {2}}, {"u", "left", 0.0, {1}}, {"u", "front", 0.0, {0}}},
              "free to rotate about an axis along z");
}

// A soft support must not pass for none.
TEST(FreeMotion, IsNotSeenInABodyThatIsBarelyHeld) {
  const Block block;
  HostCsr<double> host =
      assembled(block.dh, routine_of(Elastic{}), allocate_matrix(block.dh)).to_host();
  for (Index i = 0; i < block.dh.ndofs(); ++i) {
    for (auto at = host.offsets[i]; at < host.offsets[i + 1]; ++at) {
      if (host.columns[at] == i) host.values[at] += 1e-11;
    }
  }
  const CsrMatrix<> K = allocate_matrix(block.dh);
  Kokkos::deep_copy(K.values(), detail::to_device(context().space(), "values", host.values));
  EXPECT_NEAR(maximum(solve(K, filled(K, 1e-11))), 1, 1e-3);
}

TEST(Automatic, SaysWhatItChoseAndWhy) {
  const auto chosen = [](Index n, HaloTransport physics, bool entries, const std::string& method,
                         const std::string& reason) {
    Square square(n);
    square.ch.add(Dirichlet{"u", "left", 0.0});
    CsrMatrix<> K = square.matrix(physics);
    Vector<> u(K.map());
    apply(square.ch, K, u);
    const Vector<> exact = random_load(K, 1);
    const SolveResult result =
        entries ? solve(K, times(K, exact), u) : solve(Opaque(K), times(K, exact), u);
    EXPECT_TRUE(result.method.starts_with(method)) << result.method;
    EXPECT_TRUE(holds(result.reason, reason)) << result.reason;
    EXPECT_LT(relative_distance(u, exact), 1e-6) << method;
    EXPECT_GT(result.setup_seconds, 0);
  };
  chosen(10, {}, true, "CG with Jacobi", "121 unknowns are too few");
  chosen(50, {}, true, "CG with AMG", "symmetric with a positive diagonal");
  chosen(10, {.flow = 1}, true, "sparse LU", "not symmetric");
  chosen(10, {.flow = 1}, false, "GMRES with Jacobi", "not symmetric");
  chosen(230, {.flow = 1}, true, "GMRES with AMG", "not symmetric");
  chosen(50, {.reaction = -30}, true, "sparse LU", "K is indefinite");
}

TEST(Automatic, FactorisesALargeHelmholtzProblem) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  const Square square(240);
  const CsrMatrix<> K = square.matrix({.reaction = -1000});
  const Vector<> exact = random_load(K, 1);
  Vector<> u(K.map());
  const SolveResult result = solve(K, times(K, exact), u);
  EXPECT_EQ(result.method, "sparse LDLT by MUMPS") << result.reason;
  EXPECT_LT(relative_distance(u, exact), 1e-7);
}

TEST(Automatic, ASlowIterationGivesWayUnlessItWasAskedFor) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  const DofHandler dh(
      generate_grid<Hexahedron>(context(), {16, 16, 1}, Vec<3>{0, 0, 0}, Vec<3>{1, 1, 0.005}),
      Field{"u", Lagrange<2, 3>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right"}, [](const Vec<3>& x) {
                     return Vec<3>{-x[0] * x[2], 0, x[0] * x[0] / 2};
                   }});
  CsrMatrix<> K = assembled(dh, routine_of(Elastic{}), allocate_matrix(dh));
  auto f = allocate_vector(dh);
  apply(ch, K, f);
  const Vector<> bending = sampled(dh, [](const double* x, Index i) {
    return i % 3 == 0 ? -x[0] * x[2] : i % 3 == 2 ? x[0] * x[0] / 2 : 0;
  });
  Vector<> u(K.map());
  const SolveResult result = solve(K, f, u);
  // Many threads may finish the iteration sooner than a factorisation.
  if (!on_gpu && context().space().concurrency() <= 2) {
    EXPECT_TRUE(holds(result.reason, "CG was slow")) << result.method << result.iterations;
  }
  EXPECT_LT(relative_distance(u, bending), 1e-5);
  const SolverOptions limited{.max_iterations = 150, .throw_on_failure = false};
  EXPECT_EQ(result_of(K, f, limited).solver, Solver::cg);
}

TEST(Automatic, MultigridSoonGivesUpOnABadSystem) {
  const Square square(60);
  const auto iterations = [&](const CsrMatrix<>& K, Solver solver) {
    const SolveResult result = result_of(
        K, random_load(K, 1),
        {.solver = solver, .preconditioner = Preconditioning::amg, .throw_on_failure = false});
    EXPECT_FALSE(result.converged) << name(solver);
    return result.iterations;
  };
  EXPECT_LT(iterations(square.matrix({.reaction = -30}), Solver::cg), 100);
  const auto singular = make_matrix(4000, disguised(body(4000)));
  for (const Solver solver : krylov_methods) EXPECT_LT(iterations(singular, solver), 700);
}

/// Prescribes the parabolic profile of the velocity "v" on all four sides of a square.
template <class Constraints>
void prescribe_poiseuille_flow(Constraints& ch) {
  ch.add(Dirichlet{"v", {"left", "right", "top", "bottom"}, [](const Vec<2>& x) {
                     return Vec<2>{1 - x[1] * x[1], 0};
                   }});
}

/// The exact velocity "v" and pressure "p" of that flow, with or without convection.
template <class Handler>
Vector<> poiseuille_flow(const Handler& dh) {
  const std::vector<double> along = rigid_body_modes(dh, "v")[0].to_host();
  const std::vector<double> pressure = rigid_body_modes(dh, "p")[0].to_host();
  return sampled(dh, [&](const double* x, Index i) {
    return along[i] * (1 - x[1] * x[1]) - pressure[i] * 2 * x[0];
  });
}

TEST(Automatic, FactorisesALargeFlowWithConvection) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  const DofHandler dh(generate_grid<Triangle>(context(), {85, 85}), Field{"v", Lagrange<2, 2>{}},
                      Field{"p", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  prescribe_poiseuille_flow(ch);
  CsrMatrix<> K = assembled(dh, Oseen{100}, allocate_matrix(dh));
  auto f = allocate_vector(dh);
  apply(ch, K, f);
  const Vector<> poiseuille = poiseuille_flow(dh);
  Vector<> u(K.map());
  const SolveResult result =
      solve(K, f, u, {.null_space = NullSpace::constants, .null_space_field = "p"});
  EXPECT_EQ(result.method, "sparse LU by MUMPS") << result.reason;
  EXPECT_LT(relative_distance(u, poiseuille), 1e-8);
}

TEST(NullSpace, ThePressureInAClosedBox) {
  const DofHandler dh(generate_grid<Triangle>(context(), {8, 8}), Field{"v", Lagrange<2, 2>{}},
                      Field{"p", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  prescribe_poiseuille_flow(ch);
  CsrMatrix<> K = assembled(dh, test::Stokes{}, allocate_matrix(dh));
  auto f = allocate_vector(dh);
  apply(ch, K, f);
  const Vector<> poiseuille = poiseuille_flow(dh);
  expect_failure(K, f, {}, {"no boundary condition fixes field 'p'", "null space"});
  SolverOptions options{.null_space = NullSpace::constants};
  expect_error<InputError>([&] { (void)solve(K, f, options); }, {"2 fields", "null_space_field"});
  options.null_space_field = "p";
  for (const auto& [solver, method] : {std::pair{Solver::automatic, "sparse LU"},
                                       {Solver::minres, "MINRES with a block"},
                                       {Solver::gmres, "GMRES with a block"}}) {
    options.solver = solver;
    Vector<> u(K.map());
    const SolveResult result = solve(K, f, u, options);
    EXPECT_TRUE(result.method.starts_with(method)) << result.method;
    EXPECT_LT(relative_distance(u, poiseuille), 1e-7) << method;
  }
}

}  // namespace
}  // namespace cementite::test
