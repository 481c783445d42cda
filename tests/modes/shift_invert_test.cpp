// Interior eigenvalues and buckling loads, against exact values.

#include <numbers>
#include <random>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/physics/elasticity.hpp"
#include "modes/laplace.hpp"

namespace cementite::test {
namespace {

// All eigenvalues of n^3 trilinear cells, which are sums of three of a rod's.
std::vector<double> spectrum_of_cube(Index n, bool is_held) {
  std::vector<double> rod, all;
  for (int k = is_held ? 1 : 0; k <= (is_held ? n - 1 : n); ++k) {
    const double c = std::cos(k * std::numbers::pi / n);
    rod.push_back(6.0 * n * n * (1 - c) / (2 + c));
  }
  for (const double a : rod) {
    for (const double b : rod) {
      for (const double c : rod) all.push_back(a + b + c);
    }
  }
  std::ranges::sort(all);
  return all;
}

// Compares the distances from the target, since a tie may go either way.
void expect_nearest(const Laplace& cube, std::vector<double> exact, double target, int count,
                    const ModeOptions& options = {}) {
  const auto [K, M] = cube.matrices();
  const Modes modes = nearest_modes(cube.constraints, K, M, target, count, options);
  EXPECT_TRUE(std::ranges::is_sorted(modes.eigenvalues));
  EXPECT_LT(largest_entry(project(modes.vectors, M) - diagonal_matrix(std::vector(count, 1.0))),
            1e-6);
  std::vector<double> found = modes.eigenvalues;
  for (auto* values : {&exact, &found}) {
    for (double& value : *values) value = std::abs(value - target);
    std::ranges::sort(*values);
  }
  ASSERT_EQ(std::ssize(found), count);
  for (int k = 0; k < count; ++k) {
    EXPECT_NEAR(found[k], exact[k], 1e-5 + 1e-14 * std::abs(target)) << target << ' ' << k;
  }
}

TEST(NearestModes, FindEveryCopyOfARepeatedEigenvalue) {
  const auto check = [](const Context& parts) {
    Laplace cube(parts, 8, 1);
    const std::vector<double> exact = spectrum_of_cube(8, true);
    cube.hold_all_sides();
    for (const double target : {-1e7, -50.0, 150.0, 700.0, 1e9})
      expect_nearest(cube, exact, target, 9);
  };
  if (!under_mpirun()) check(context());
  on_parts(3, check);
}

TEST(NearestModes, TheTargetMayBeAnEigenvalue) {
  if (under_mpirun()) GTEST_SKIP() << "it is for one part";
  const std::vector<double> exact = spectrum_of_cube(6, false);
  const Laplace cube(context(), 6, 1);
  std::mt19937 random(1);
  for (const int count : {1, 4, 12}) {
    expect_nearest(cube, exact, 0, count);
    for (const double miss : {0.0, 1e-12, 1e-8}) {
      expect_nearest(cube, exact, exact[random() % 100] * (1 + miss), count);
    }
  }
}

TEST(NearestModes, OfATinyProblemAndByAnIteration) {
  if (under_mpirun()) GTEST_SKIP() << "it is for one part";
  for (const int count : {1, 5, 8}) {
    expect_nearest(Laplace(context(), 1, 1), spectrum_of_cube(1, false), 20, count);
  }
  Laplace cube(context(), 14, 1);
  expect_nearest(cube.hold_all_sides(), spectrum_of_cube(14, true), 0, 4, {.linear = {Solver::cg}});
  const auto [K, M] = cube.matrices();
  expect_error<InputError>([&] { (void)nearest_modes(cube.constraints, K, M, std::nan(""), 1); },
                           {"target"});
}

// With G = a K - M, K + lambda G is singular at lambda = 1 / (1 / eigenvalue - a). Only the lowest
// few of those are positive, and the negative ones lie much nearer to 0.
TEST(Buckling, IgnoresTheFactorsOfTheReversedLoad) {
  const auto check = [](const Context& parts) {
    Laplace cube(parts, 7, 1);
    const auto [K, M] = cube.hold_all_sides().matrices();
    const std::vector<double> exact = spectrum_of_cube(7, true);
    const auto geometric = [&](double a) {
      CsrMatrix<double> G = M;
      detail::add_matrices(a, K, -1, G);
      return G;
    };
    for (const double a : {0.0, 0.9 / exact[3], 0.999 / exact[3]}) {
      const Modes modes = buckling_modes(cube.constraints, K, geometric(a), 4);
      for (int k = 0; k < 4; ++k)
        EXPECT_NEAR(modes.eigenvalues[k] * (1 / exact[k] - a), 1, 1e-7) << a;
    }
    const auto expect_too_few = [&](double a, const char* words) {
      expect_error<SolverError>([&] { (void)buckling_modes(cube.constraints, K, geometric(a), 2); },
                                {words});
    };
    expect_too_few(0.9 / exact[0], "only 1 positive");
    expect_too_few(2 / exact[0], "no positive");
  };
  if (!under_mpirun()) check(context());
  on_parts(3, check);
}

// A steel plate of 1 m x 1 m x 1 mm, whose solves keep about four digits.
TEST(Buckling, OfAVeryThinPlate) {
  if (under_mpirun()) GTEST_SKIP() << "it is for one part";
  const DofHandler dofs(generate_grid<Hexahedron>(context(), {4, 4, 1}, {0, 0, 0}, {1, 1, 1e-3}),
                        Field{"u", Lagrange<2, 3>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0});
  const physics::Hooke hooke{0, 100e9};
  auto K = allocate_matrix(dofs), G = allocate_matrix(dofs);
  auto prestate = allocate_vector(dofs);
  Assembler(dofs).assemble(physics::Elasticity<3>{hooke}, K, prestate);
  interpolate(
      dofs, "u",
      [](const Vec<3>& x) {
        return Vec<3>{-x[0] / 200e9, 0, 0};
      },
      prestate);
  Assembler(dofs).assemble(physics::GeometricStiffness{{hooke}, prestate.view()}, G);
  const double euler = std::pow(std::numbers::pi / 2, 2) * 200e9 * 1e-6 / 12;
  for (const int count : {1, 15}) {
    EXPECT_NEAR(buckling_modes(constraints, K, G, count).eigenvalues[0], euler, 0.02 * euler);
  }
}

// A clamped circular plate under a radial pressure buckles at 14.68 D / R^2 per length of its edge.
TEST(Buckling, OfAPlateOfRevolution) {
  if (under_mpirun()) GTEST_SKIP() << "it is for one part";
  const double thickness = 0.005, young = 70e9, poisson = 0.3;
  const DofHandler dofs(generate_grid<Quadrilateral>(context(), {100, 2}, {0, 0}, {1, thickness}),
                        Field{"u", Lagrange<2, 2>{}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0, {0}});
  constraints.add(Dirichlet{"u", "right", 0.0});
  auto prestate = allocate_vector(dofs);  // of a radial and a hoop stress of -1 Pa
  interpolate(
      dofs, "u",
      [&](const Vec<2>& x) {
        return Vec<2>{(poisson - 1) * x[0], 2 * poisson * x[1]} / young;
      },
      prestate);
  const auto [lambda, mu] = lame_parameters(young, poisson);
  const physics::Hooke hooke{lambda, mu};
  const physics::Depth revolved{.axisymmetric = true};
  auto K = allocate_matrix(dofs), G = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  Assembler(dofs).assemble(physics::Elasticity<2>{hooke, {}, revolved}, K, f);
  Assembler(dofs).assemble(physics::GeometricStiffness{{hooke, revolved}, prestate.view()}, G);
  const double exact = 14.682 * young * thickness * thickness / (12 * (1 - poisson * poisson));
  EXPECT_NEAR(buckling_modes(constraints, K, G, 1).eigenvalues[0], exact, 3e-3 * exact);

  // u = (r, 0) has a gradient of 1 along the radius and the hoop.
  interpolate(
      dofs, "u",
      [](const Vec<2>& x) {
        return Vec<2>{x[0], 0};
      },
      prestate);
  G.apply(prestate, f);
  EXPECT_NEAR(dot(prestate, f), -2 * std::numbers::pi * thickness, 1e-10);
}

}  // namespace
}  // namespace cementite::test
