// Newton's steps for a minimum of an energy. Where the Hessian is not positive definite it is
// shifted until it is, so every step goes downhill, and the line search tests the energy itself.

#include <algorithm>

#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/linalg/products/rows.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

namespace cementite::detail {
namespace {

template <class T>
constexpr double least_shift = 500 * std::numeric_limits<T>::epsilon();

// A null space is one more reason for a shift, so none is declared.
SolverOptions for_shifts(SolverOptions options) {
  options.solver = Solver::cg;
  options.null_space = NullSpace::none;
  options.null_space_field = {};
  options.project_load = false;
  options.petsc_options = {};
  return options;
}

template <class T>
void add_shift(double shift, CsrMatrix<T>& A, Vector<T>& weights) {
  const auto matrix = A.view();
  const auto w = weights.view();
  const T mean = mean_diagonal(A);
  for_each(
      A.context().space(), "Cementite::Newton::shift", weights.size(), KOKKOS_LAMBDA(Index i) {
        T sum = 0;
        for_each_entry(matrix.pattern, i,
                       [&](Index, GlobalIndex at) { sum += abs(matrix.values[at]); });
        w[i] = sum > 0 ? sum : mean;
        const GlobalIndex diagonal = matrix.pattern.find(i, i);
        if (diagonal >= 0) matrix.values[diagonal] += static_cast<T>(shift * w[i]);
      });
}

// Raises the shift from `first` until CG succeeds, and returns it. Above 1 the matrix is diagonally
// dominant, so CG can fail only for another reason.
template <class T>
double raise_shift(NewtonIteration<T>& newton, double first, double factor, const Vector<T>& r,
                   Vector<T>& x, int& iterations) {
  if (!newton.shifted || newton.shifted->matrix.pattern() != newton.K.pattern()) {
    newton.shifted.emplace(newton.K, newton.options.linear);
  }
  // NOLINTNEXTLINE(bugprone-float-loop-counter): it grows by a factor, and counts nothing
  for (double shift = 0;; shift = shift == 0 ? first : shift * factor) {
    if (const auto count = newton.shifted->try_shift(newton.K, shift, r, x)) {
      iterations = *count;
      return shift;
    }
    if (shift > 2) throw SolverError(newton.shifted->failure);
  }
}

template <class T>
double energy_at(NewtonIteration<T>& newton, double length) {
  newton.move(length, true);
  if (newton.admissible && !newton.admissible()) return infinity;
  const double value = newton.energy(newton.load);
  return std::isfinite(value) ? value : infinity;
}

// Returns x^T K x for a direction x of negative curvature, or 0 if there is none. Inverse iteration
// with a shift that just makes K definite tends to the lowest mode.
template <class T>
double find_negative_curvature(NewtonIteration<T>& newton, Vector<T>& x) {
  Vector<T> load(x.map());
  const Vector<T> diagonal = newton.K.diagonal();
  fill_with_noise(7, load);
  multiply(diagonal, load);
  if (norm(load) == 0) fill_with_noise(7, load);
  condense(ConstraintSnapshot(newton.constraints), load);
  if (newton.bounds) newton.bounds->zero_active(load);
  int iterations = 0;
  if (raise_shift(newton, least_shift<T>, 10, load, x, iterations) <= least_shift<T>) return 0;
  for (int step = 0; step < 60; ++step) {
    axpby(1 / largest_magnitude(x), x, 0, x);
    newton.K.apply(x, load);
    const double curvature = dot(x, load);
    load = x;
    multiply(newton.shifted->weights, load);
    // The first negative values are those of a mixture, along which the energy falls only a little.
    if (step >= 4 && curvature < -least_shift<T> * dot(x, load)) return curvature;
    if (!newton.shifted->solve(load, x)) break;
  }
  return 0;
}

}  // namespace

template <class T>
ShiftedSolver<T>::ShiftedSolver(const CsrMatrix<T>& K, const SolverOptions& options)
    : matrix(K), weights(K.map()), solver(matrix, for_shifts(options), Purpose::preconditioner) {}

template <class T>
std::optional<int> ShiftedSolver<T>::try_shift(const CsrMatrix<T>& K, double shift,
                                               const Vector<T>& r, Vector<T>& x) {
  matrix = K;
  add_shift(shift, matrix, weights);
  if (!(minimum(matrix.diagonal()) > 0)) {
    failure = "the Hessian's diagonal is not positive, or holds NaN";
    return std::nullopt;
  }
  solver.solver.update();
  return solve(r, x);
}

template <class T>
std::optional<int> ShiftedSolver<T>::solve(const Vector<T>& r, Vector<T>& x) {
  x = r;
  solver.x.fill(0);
  try {
    const int iterations = solver.solve(x).iterations;
    x.fill(0);
    solver.add_to(x);
    return iterations;
  } catch (const SolverError& error) {
    failure = error.what();
    return std::nullopt;
  }
}

// The sequence of shifts is that of Waechter and Biegler (2006): it starts from a third of the
// last.
template <class T>
int find_descent(NewtonIteration<T>& newton, Vector<T>& x) {
  const double last = newton.shifted ? newton.shifted->last_shift : 0;
  int iterations = 0;
  newton.shift = raise_shift(newton, std::max(last / 3, least_shift<T>), last > 0 ? 8 : 30,
                             newton.r, x, iterations);
  if (newton.shift > 0) newton.shifted->last_shift = newton.shift;
  return iterations;
}

template <class T>
double lower_energy(NewtonIteration<T>& newton, double before) {
  const Vector<T> gradient = newton.r;
  Vector<T> step(gradient.map());
  const auto slope_along_step = [&](const Vector<T>& r) {
    step = newton.u;
    axpby(-1, newton.start.u, 1, step);
    return dot(r, step);
  };
  const double first = newton.energy(newton.load);
  // A step from a Hessian near zero may be too long by many orders of magnitude.
  for (int cuts = 0; cuts < 40; ++cuts) {
    double length = cuts < 4 ? std::ldexp(1, -cuts) : std::ldexp(1, 3 - 2 * cuts);
    double value = energy_at(newton, length);
    if (!std::isfinite(value)) continue;
    const double slope = slope_along_step(gradient);
    const bool falls = slope < 0 && value < first && value <= first + sufficient_decrease * slope;
    // A shift shortens the step by an unknown factor, so try longer ones.
    for (int doubling = 0; falls && cuts == 0 && is_shifted(newton.shift) && doubling < 20;
         ++doubling) {
      const double further = energy_at(newton, 2 * length);
      if (!(further < value)) break;
      value = further;
      length *= 2;
    }
    if (!falls && cuts > 0) continue;
    newton.move(length, true);
    newton.evaluate();
    if (!std::isfinite(newton.residual)) continue;
    // Near the minimum, the fall is lost in the energy's rounding, and the gradients must show it.
    if (falls || newton.merit() == 0 ||
        (newton.merit() <= before / 2 && slope + slope_along_step(newton.r) <= 0)) {
      return length;
    }
  }
  return 0;
}

// The right length is unknown by many orders of magnitude. A fall counts only where it agrees with
// the curvature at two lengths in a row, which rounding errors cannot.
template <class T>
bool leave_saddle(NewtonIteration<T>& newton) {
  Vector<T> x(newton.u.map());
  const double curvature = find_negative_curvature(newton, x);
  if (curvature == 0) return false;
  newton.save(newton.start);
  newton.save(newton.target);
  const double first = newton.energy(newton.load);
  const double size = max(1e-30, 1e-7 * largest_magnitude(newton.u));
  for (const int sign : {1, -1}) {
    int agreements = 0;
    for (int k = 0; k < 100; ++k) {
      const double length = std::ldexp(size, 2 * k);
      newton.work = newton.target.u;
      newton.target.u = newton.start.u;
      axpby(sign * length, x, 1, newton.target.u);
      const double ratio = (energy_at(newton, 1) - first) / (curvature * length * length / 2);
      if (ratio > 0.25 && ratio < 4) {
        ++agreements;
      } else if (agreements < 2) {
        agreements = 0;
      } else {
        break;
      }
    }
    if (agreements < 2) continue;
    newton.target.u = newton.work;
    newton.move(1, true);
    newton.evaluate();
    return true;
  }
  newton.restore(newton.start);
  newton.evaluate();
  return false;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define CEMENTITE_INSTANTIATE(T)                              \
  template struct ShiftedSolver<T>;                           \
  template int find_descent(NewtonIteration<T>&, Vector<T>&); \
  template double lower_energy(NewtonIteration<T>&, double);  \
  template bool leave_saddle(NewtonIteration<T>&);
CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
#undef CEMENTITE_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace cementite::detail
