#pragma once

// Small systems made by hand, and checks of their solutions.

#include <algorithm>
#include <functional>
#include <numeric>

#include "cementite/fem/solvers/direct/factors.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "linalg/matrices.hpp"

namespace cementite::test {

inline constexpr Solver krylov_methods[] = {Solver::cg, Solver::minres, Solver::gmres,
                                            Solver::fgmres, Solver::bicgstab};

inline bool needs_symmetry(Solver solver) {
  return solver == Solver::cg || solver == Solver::minres;
}

inline void add_spring(Entries& entries, Index a, Index b, double stiffness) {
  entries[{a, a}] += stiffness;
  entries[{b, b}] += stiffness;
  entries[{a, b}] -= stiffness;
  entries[{b, a}] -= stiffness;
}

// A row of springs, with `ends` more at either end that tie it to the ground.
inline Entries chain(Index n, double ends, double stiffness = 1) {
  Entries entries;
  for (Index i = 0; i + 1 < n; ++i) add_spring(entries, i, i + 1, stiffness);
  entries[{0, 0}] += ends * stiffness;
  entries[{n - 1, n - 1}] += ends * stiffness;
  return entries;
}

// Joins the nodes by springs of random stiffness, in a way that ties none to the ground.
inline void add_body(Entries& entries, const std::vector<Index>& nodes, std::mt19937& random) {
  std::uniform_real_distribution<double> stiffness(0.1, 10);
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    add_spring(entries, nodes[i], nodes[i - 1], stiffness(random));
    add_spring(entries, nodes[i], nodes[random() % i], stiffness(random));
  }
}

inline Entries body(Index n) {
  std::vector<Index> nodes(n);
  std::iota(nodes.begin(), nodes.end(), 0);
  std::mt19937 random(n);
  Entries entries;
  add_body(entries, nodes, random);
  return entries;
}

template <class T>
void expect_near(const Vector<T>& u, const std::vector<double>& expected, double tolerance) {
  const auto values = u.to_host();
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_NEAR(values[i], expected[i], tolerance) << "entry " << i;
  }
}

template <class T>
void expect_failure(const LinearOperator<T>& K, const Vector<T>& f, const SolverOptions& options,
                    const std::vector<std::string>& parts) {
  expect_error<SolverError>([&] { (void)solve(K, f, options); }, parts);
}

// Five points on a square grid, held all round, with an upwind flow along its rows.
inline Entries plate(Index side, double flow = 0) {
  Entries entries;
  for (Index i = 0; i < side * side; ++i) {
    entries[{i, i}] = 4 + flow;
    if (i % side > 0) entries[{i, i - 1}] = -1 - flow;
    if (i % side < side - 1) entries[{i, i + 1}] = -1;
    if (i >= side) entries[{i, i - side}] = entries[{i - side, i}] = -1;
  }
  return entries;
}

// Springs of several stiffnesses on a square grid, with no support.
inline Entries free_plate(Index side) {
  Entries entries;
  for (Index i = 0; i < side * side; ++i) {
    if (i % side > 0) add_spring(entries, i, i - 1, 1 + 0.1 * (i % 7));
    if (i >= side) add_spring(entries, i, i - side, 0.3);
  }
  return entries;
}

// A plate of this size has too many entries for Eigen, once it is stored in blocks.
inline constexpr Index large_side = 128;
inline constexpr Index n_large = large_side * large_side;

inline CsrMatrix<> large_matrix(const Entries& entries) { return make_matrix(n_large, entries, 4); }

// A definite, an indefinite and an unsymmetric one.
inline std::vector<Entries> large_plates() {
  std::vector<Entries> plates{plate(large_side), plate(large_side), plate(large_side, 1)};
  for (Index i = 0; i < n_large; ++i) plates[1][{i, i}] -= 0.3;
  return plates;
}

inline bool has_mumps() { return detail::objection_to_mumps().empty(); }

// Flipping the sign of every other dof hides a constant null vector from the row sums.
inline Entries disguised(Entries entries) {
  for (auto& [at, value] : entries) value *= (at.first + at.second) % 2 == 0 ? 1 : -1;
  return entries;
}

template <class T>
Vector<T> random_load(const LinearOperator<T>& K, unsigned seed) {
  return {K.map(), random_values<T>(K.map()->n_owned(), seed)};
}

template <class T>
Vector<T> times(const LinearOperator<T>& K, const Vector<T>& x) {
  Vector<T> y(K.map());
  K.apply(x, y);
  return y;
}

template <class T>
double relative_distance(Vector<T> x, const Vector<T>& reference) {
  axpby(-1, reference, 1, x);
  return norm(x) / norm(reference);
}

template <class T>
SolveResult result_of(const LinearOperator<T>& K, const Vector<T>& f,
                      const SolverOptions& options) {
  Vector<T> u(K.map());
  return solve(K, f, u, options);
}

inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// A preconditioner from a function, which counts its uses.
template <class T = double>
struct Custom final : Preconditioner<T> {
  using Action = std::function<void(const Vector<T>&, Vector<T>&)>;

  explicit Custom(Action given) : action(std::move(given)) {}

  void apply(const Vector<T>& r, Vector<T>& z) const override {
    ++applications;
    action(r, z);
  }
  void update(const LinearOperator<T>&) override { ++updates; }

  Action action;
  mutable int applications = 0;
  int updates = 0;
};

inline std::shared_ptr<Custom<>> scaling_by(double factor) {
  return std::make_shared<Custom<>>(
      [factor](const Vector<>& r, Vector<>& z) { axpby(factor, r, 0, z); });
}

}  // namespace cementite::test
