// Auxiliary-space multigrid, the null space of curl-curl, and mixed Darcy flow.

#include <numbers>

#include "piola/spaces.hpp"

namespace cementite::test {
namespace {

const SolverOptions multigrid{.rtol = 1e-8, .preconditioner = Preconditioning::amg};

template <class Dofs>
int iterations_for(const Dofs& dofs, const Definite<has_curl<Dofs>>& form = {}) {
  const System system = smooth_problem(dofs, form);
  auto u = allocate_vector(dofs);
  return solve(system.K, system.f, u, multigrid).iterations;
}

TEST(AuxiliarySpaces, NeedFewIterationsOnAnyMesh) {
  for (const int count : {1, 3}) {
    on_parts(count, [](const Context& parts) {
      for (const Shape shape : {simplex<3>, box<3>}) {
        for (const auto& [order, n, most] : {std::tuple(1, 4, 14), {1, 12, 14}, {2, 4, 30}}) {
          SCOPED_TRACE(detail::text(name(shape), ' ', order, ' ', n));
          const auto grid = scrambled_box<3>(parts, shape, n, order > 1);
          EXPECT_LE(iterations_for(Edges<3>(grid, Field{"u", AnyNedelec{order}})), most);
          EXPECT_LE(iterations_for(Faces<3>(grid, Field{"u", AnyRaviartThomas{order}})), most);
        }
      }
      const auto flat = scrambled_box<2>(parts, Shape::triangle, 24);
      EXPECT_LE(iterations_for(Edges<2>(flat, Field{"u", AnyNedelec{2}})), 25);
      EXPECT_LE(iterations_for(FullFaces<2>(flat, Field{"u", AnyBrezziDouglasMarini{1}})), 25);
    });
  }
}

TEST(AuxiliarySpaces, AreChosenAndCopeWithJumpsInSiUnits) {
  auto grid = scrambled_box<3>(context(), Shape::tetrahedron, 8);
  grid.transform_coordinates([](const Vec<3>& x) { return 0.01 * x; });
  const Edges<3> dofs(grid, Field{"u", AnyNedelec{1}});
  for (const auto& [nu, sigma] : {std::pair(0.8, 1e4), {8e5, 1e10}, {0.8, 1e10}}) {
    CellData<double> a(grid, 8e5), b(grid, 1e4);
    a.set("inner", nu);
    b.set("inner", sigma);
    const System system = smooth_problem(dofs, {a, b});
    auto u = allocate_vector(dofs);
    const SolveResult result = solve(system.K, system.f, u);
    EXPECT_NE(result.method.find("auxiliary-space"), std::string::npos) << result.method;
    EXPECT_LE(result.iterations, 30);
    EXPECT_LT(l2_error(dofs, u, SmoothField{}), 1e-3 * 1e-3);  // the root of the volume is 1e-3
  }
}

TEST(NullGradients, AreRefusedUnlessDeclaredAndThenLeaveTheCurlRight) {
  for (const int count : {1, 3}) {
    on_parts(count, [](const Context& parts) {
      const auto grid = scrambled_box<3>(parts, Shape::tetrahedron, 4);
      const Edges<3> dofs(grid, Field{"u", AnyNedelec{2}});
      for (const double conductivity : {0.0, 1e-3, 1e6}) {
        CellData<double> sigma(grid, 0.0);
        sigma.set("inner", conductivity);
        const System system = smooth_problem(dofs, {1, sigma});
        auto u = allocate_vector(dofs);
        expect_error<SolverError>([&] { solve(system.K, system.f, u); }, {"any gradient", "'u'"});
        for (const Solver solver : {Solver::cg, Solver::direct}) {
          u.fill(0);
          const SolveResult result =
              solve(system.K, system.f, u, {.solver = solver, .null_space = NullSpace::gradients});
          EXPECT_LE(result.iterations, 50);
          EXPECT_LT(result.residual, 1e-9);
          EXPECT_LT(curl_error(dofs, u, SmoothDerivative<true>{}), conductivity > 1 ? 0.05 : 0.02);
        }
      }
    });
  }
}

TEST(NullGradients, RefuseOrRemoveACurrentThatEnds) {
  on_parts(3, [](const Context& parts) {
    const auto grid = scrambled_box<3>(parts, Shape::hexahedron, 8);
    const Edges<3> dofs(grid, Field{"u", AnyNedelec{1}});
    const DofHandler nodes(grid, Field{"p", Lagrange<1>{}});
    CellData<double> sigma(grid, 0.0);
    sigma.set("inner", 1);
    const System system = smooth_problem(dofs, {1, sigma});
    auto potential = allocate_vector(nodes), u = allocate_vector(dofs), exact = u;
    const auto bubble = [](const Vec<3>& x) {
      return 1e-3 * x[0] * (1 - x[0]) * x[1] * (1 - x[1]) * x[2] * (1 - x[2]);
    };
    interpolate(nodes, "p", bubble, potential);
    Vector<double> f = system.f;
    f += discrete_gradient(dofs, nodes) * potential;
    SolverOptions options{.null_space = NullSpace::gradients};
    solve(system.K, system.f, exact, options);
    expect_error<SolverError>([&] { solve(system.K, f, u, options); }, {"starts or ends"});
    options.project_load = true;
    u.fill(0);
    EXPECT_LT(solve(system.K, f, u, options).residual, 1e-9);
    EXPECT_NEAR(curl_error(dofs, u, SmoothDerivative<true>{}),
                curl_error(dofs, exact, SmoothDerivative<true>{}), 1e-5);
  });
}

TEST(NullGradients, LeaveTheFieldOfAWeakConductorAloneWhenTheLoadIsProjected) {
  for (const Index n : {4, 8}) {
    const auto grid = scrambled_box<3>(context(), Shape::tetrahedron, n);
    const Edges<3> dofs(grid, Field{"u", AnyNedelec{1}});
    CellData<double> sigma(grid, 0.0), inside(grid, 0.0);
    inside.set("inner", 1);
    auto M = allocate_matrix(dofs);
    Assembler(dofs).assemble(physics::CurlCurl{0, inside}, M);
    const auto field_for = [&](double conductivity, bool project) {
      sigma.set("inner", conductivity);
      const System system = smooth_problem(dofs, {1, sigma});
      return solve(system.K, system.f,
                   {.null_space = NullSpace::gradients, .project_load = project});
    };
    const Vector<double> u = field_for(1e-3, false), error = field_for(1e-7, true) - u;
    EXPECT_LT(dot(error, M * error), 1e-8 * dot(u, M * u));
  }
}

// H = (1 + |B|^2) B, which the load balances where B is that of SmoothField.
struct Saturation {
  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Load& fe) const {
    const auto B = u.curl();
    const Vec<3> exact = SmoothDerivative<true>{}(qp.position());
    const auto H = (1 + dot(B, B)) * B - (1 + dot(exact, exact)) * exact;
    for (auto i : cell.test_functions()) fe(i) += dot(H, qp.shape_curl(i)) * qp.dV();
  }
};

TEST(NullGradients, DoNotStopNewtonsMethod) {
  const DofHandler dofs(scrambled_box<3>(context(), Shape::tetrahedron, 6),
                        Field{"u", Nedelec<1>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "walls", [](const Vec<3>& x) { return SmoothField{}(x); }});
  auto K = allocate_matrix(dofs);
  auto u = allocate_vector(dofs), interpolant = u;
  interpolate(
      dofs, "u", [](const Vec<3>& x) { return SmoothField{}(x); }, interpolant);
  const Assembler cells(dofs);
  const auto assemble = [&](auto& tangent, auto& residual, double) {
    cells.assemble(from_residual(Saturation{}, u), tangent, residual);
  };
  Newton<double>(constraints, K, u, assemble, {.linear = {.null_space = NullSpace::gradients}})
      .solve();
  EXPECT_LT(curl_error(dofs, u, SmoothDerivative<true>{}),
            1.1 * curl_error(dofs, interpolant, SmoothDerivative<true>{}));
}

// Between two plates, and in a periodic box, uniform fields have the eigenvalue 0 too.
TEST(NullGradients, AndHarmonicFieldsAreLeftOutOfTheLowestModes) {
  for (const bool periodic : {false, true}) {
    const Index n = periodic ? 3 : 8;
    const Edges<3> dofs(scrambled_box<3>(context(), Shape::hexahedron, n),
                        Field{"u", AnyNedelec{1}});
    ConstraintHandler constraints(dofs);
    if (periodic) {
      constraints.add(Periodic{"u", {{"x0", "x1"}, {"y0", "y1"}, {"z0", "z1"}}});
    } else {
      constraints.add(Dirichlet{"u", {"x0", "x1"}, 0.0});
    }
    auto K = allocate_matrix(dofs, constraints), M = K;
    Assembler(dofs).assemble(physics::CurlCurl{1, 0}, K);
    Assembler(dofs).assemble(physics::CurlCurl{0, 1}, M);
    const double cosine = std::cos((periodic ? 2 : 1) * std::numbers::pi / n);
    for (const double value : lowest_modes(constraints, K, M, 2).eigenvalues) {
      EXPECT_NEAR(value, 6 * n * n * (1 - cosine) / (2 + cosine), 1e-7);
    }
  }
}

TEST(NullGradients, OfAFaceElementAreRefused) {
  const Faces<3> dofs(scrambled_box<3>(context(), Shape::tetrahedron, 6),
                      Field{"u", AnyRaviartThomas{1}});
  const System system = smooth_problem(dofs, {1, 0});
  expect_error<SolverError>([&] { return solve(system.K, system.f); }, {"singular"});
}

// The pressure is 0 on the boundary, and the source is 1.
struct MixedPoisson {
  physics::Coefficient<> resistance;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) += resistance[cell.id()] * dot(qp.shape_value(i), qp.shape_value(j)) * qp.dV();
        for (auto j : cell.trial_functions(field<1>))
          Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * qp.dV();
      }
      for (auto i : cell.test_functions(field<1>)) {
        fe(i) += qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) += qp.shape_value(i) * qp.shape_divergence(j) * qp.dV();
      }
    }
  }
};

TEST(MixedDarcy, KeepsItsIterationsAsTheMeshIsRefined) {
  on_parts(3, [](const Context& parts) {
    for (const auto& [order, n, most] :
         {std::tuple(1, 16, 35), {1, 96, 35}, {2, 8, 45}, {2, 48, 45}}) {
      const auto grid = scrambled_box<2>(parts, Shape::triangle, n);
      const DofHandler dofs(
          grid, Field{"q", AnyRaviartThomas{order}},
          Field{"p", AnyInterpolation<1>{Family::discontinuous_lagrange, order - 1}});
      auto K = allocate_matrix(dofs);
      auto f = allocate_vector(dofs), u = f;
      Assembler(dofs).assemble(MixedPoisson{1e9}, K, f);
      const auto result = solve(K, f, u, {.rtol = 1e-8, .preconditioner = Preconditioning::block});
      EXPECT_LE(result.iterations, most) << order << ' ' << n;
      const double centre = Probes(grid, std::vector<Vec<2>>{{0.5, 0.5}}).values(dofs, u, "p")[0];
      EXPECT_NEAR(centre / 1e9, 0.0736713533, 0.3 / (n * n));  // by the Fourier series
    }
  });
}

}  // namespace
}  // namespace cementite::test
