// What Amg promises of itself, on matrices made by hand.

#include "cementite/fem/solvers/amg.hpp"

#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/solvers/block_preconditioner.hpp"
#include "multigrid/problems.hpp"
#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

template <class T>
Vector<T> cycle(const Preconditioner<T>& M, const Vector<T>& r) {
  Vector<T> z(r.map());
  z.fill(NAN);  // it must not be read
  M.apply(r, z);
  return z;
}

Entries scaled(Entries entries, double factor) {
  for (auto& [at, value] : entries) value *= factor;
  return entries;
}

void copy_values(const Entries& entries, CsrMatrix<>& K) {
  Kokkos::deep_copy(K.values(), make_matrix(K.map()->n_owned(), entries).values());
}

CsrMatrix<> solid() { return elasticity(generate_grid(context(), Shape::hexahedron, {12})); }

void expect_symmetric_positive(const Preconditioner<>& M, const LinearOperator<>& K) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Vector<> x = random_load(K, 2 * seed);
    const Vector<> y = random_load(K, 2 * seed + 1);
    const double size = dot(x, cycle(M, x));
    EXPECT_GT(size, 0);
    EXPECT_NEAR(dot(y, cycle(M, x)), dot(x, cycle(M, y)), 1e-12 * size);
  }
}

TEST(Amg, IsSymmetricAndPositive) {
  const GridBase grid = generate_grid(context(), Shape::tetrahedron, {7});
  for (const CsrMatrix<>& K : {make_matrix(8100, plate(90)), solid(), diffusion(grid, {2})}) {
    for (const Smoother smoother : {Smoother::chebyshev, Smoother::jacobi}) {
      for (const int sweeps : {1, 2, 3}) expect_symmetric_positive(Amg(K, {smoother, sweeps}), K);
    }
  }
  const CsrMatrix<> saddle = stokes(12);
  expect_symmetric_positive(BlockPreconditioner(saddle), saddle);
}

TEST(Amg, GivesTheSameBitsEachTime) {
  for (const CsrMatrix<>& K : {make_matrix(8100, plate(90)), solid()}) {
    const Vector<> r = random_load(K, 1);
    Amg amg(K);
    const std::vector<double> first = cycle(amg, r).to_host();
    EXPECT_EQ(cycle(amg, r).to_host(), first);
    EXPECT_EQ(cycle(Amg(K), r).to_host(), first);
    amg.update(K);
    EXPECT_EQ(cycle(amg, r).to_host(), first);
  }
}

TEST(Amg, AnUpdateFollowsTheValuesAndKeepsTheAggregates) {
  CsrMatrix<> K = make_matrix(3600, plate(60));
  const Vector<> r = random_load(K, 1);
  Amg amg(K);
  const auto sizes = amg.level_sizes();
  Vector<> expected = cycle(amg, r);
  axpby(1.0 / 3, expected, 0, expected);
  copy_values(scaled(plate(60), 3), K);
  amg.update(K);
  EXPECT_LT(relative_distance(cycle(amg, r), expected), 1e-9);

  Entries layers = plate(60);
  for (Index i = 0; i + 1 < 3600; ++i) {
    if (i % 60 < 59) add_spring(layers, i, i + 1, 100);
  }
  copy_values(layers, K);
  amg.update(K);
  EXPECT_EQ(amg.level_sizes(), sizes);
  EXPECT_NE(Amg(K).level_sizes(), sizes);
}

TEST(Amg, AnUpdateStartsAgainWhenOtherRowsAreHeld) {
  CsrMatrix<> K = make_matrix(3600, plate(60));
  Amg amg(K);
  Entries held = plate(60);
  for (auto& [at, value] : held) {
    if (at.first != at.second && std::min(at.first, at.second) < 1000) value = 0;
  }
  copy_values(held, K);
  amg.update(K);
  const Vector<> r = random_load(K, 1);
  EXPECT_EQ(cycle(amg, r).to_host(), cycle(Amg(K), r).to_host());
}

TEST(Amg, InvertsASmallOrDiagonalMatrix) {
  for (const Index n : {1, 2, 150}) {
    const CsrMatrix<> K = make_matrix(n, chain(n, 1));
    const Vector<> x = random_load(K, 1);
    EXPECT_LT(relative_distance(cycle(Amg(K), times(K, x)), x), 1e-10) << n;
  }
  Entries diagonal;
  for (Index i = 0; i < 3000; ++i) diagonal[{i, i}] = 1 + i;
  const CsrMatrix<> K = make_matrix(3000, diagonal);
  const Vector<> x = random_load(K, 1);
  const Vector<> z = cycle(Amg(K), times(K, x));
  EXPECT_NEAR(dot(z, x) / (norm(z) * norm(x)), 1, 1e-12);  // a multiple of the inverse
}

TEST(Amg, TakesARowThatIsTiedToAllOthers) {
  Entries entries = plate(70);
  for (Index i = 1; i < 4900; ++i) add_spring(entries, 0, i, 1e-3);
  const CsrMatrix<> K = make_matrix(4900, entries);
  EXPECT_LE(result_of(K, random_load(K, 1), {.rtol = 1e-8}).iterations, 20);
}

TEST(Amg, UnitsDoNotMatter) {
  const auto iterations = [](double unit, bool single) {
    const CsrMatrix<> K = make_matrix(3600, scaled(plate(60), unit));
    const SolveResult result = result_of(K, filled(K, 1), {.amg = {.single_precision = single}});
    EXPECT_TRUE(holds(result.method, "AMG")) << result.reason;
    return result.iterations;
  };
  for (const double unit : {1e-60, 1e60}) {
    for (const bool single : {false, true}) {
      EXPECT_NEAR(iterations(unit, single), iterations(1, false), 1);
    }
  }
}

TEST(Amg, RunsInFloat) {
  const auto K = make_matrix<float>(3600, plate(60));
  const Vector<float> x = random_load(K, 1);
  Vector<float> u(K.map());
  const SolveResult result = solve(K, times(K, x), u, {.rtol = 1e-6});
  EXPECT_TRUE(holds(result.method, "AMG"));
  EXPECT_LE(result.iterations, 12);
  EXPECT_LT(relative_distance(u, x), 1e-4);
}

TEST(Amg, RefusesBadInput) {
  const CsrMatrix<> K = make_matrix(100, plate(10));
  expect_error<InputError>([&] { (void)Amg(K, {.sweeps = 0}); }, {"sweeps are 0"});
  expect_error<InputError>([&] { (void)Amg(K, {.threshold = NAN}); }, {"threshold"});
  expect_error<InputError>([&] { (void)Amg(K, {}, std::vector(9, filled(K, 1))); }, {"8 modes"});
  const Opaque opaque(K);
  expect_error<InputError>([&] { (void)Amg(opaque); }, {"neither entries", "jacobi"});
  expect_error<InputError>([&] { (void)BlockPreconditioner(opaque); }, {"CsrMatrix"});
  const CsrMatrix<> saddle = stokes(2);
  expect_error<InputError>([&] { (void)Amg(saddle); }, {"several fields", "block"});
  Amg amg(K);
  Vector<> r = filled(K, 1);
  expect_error<InputError>([&] { amg.apply(r, r); }, {"one vector"});
  expect_error<InputError>([&] { amg.apply(filled(saddle, 1), r); }, {"the preconditioner and r"});
  expect_error<InputError>([&] { amg.update(saddle); }, {"made for"});
}

}  // namespace
}  // namespace cementite::test
