// Decides whether a residual bounds the error. If not, it measures the error by iterative
// refinement and by a solve with simulated rounding errors.

#include "cementite/fem/solvers/accuracy/error_control.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/mechanism.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"

namespace cementite::detail {
namespace {

constexpr int max_refinements = 10;

// Stiff materials and sliver cells show in the contrast of a field's diagonal. A weak or distant
// support shows in K 1, the product with a constant field, which is nonzero only next to supports.
template <class T>
Conditioning estimate_conditioning(const LinearOperator<T>& K,
                                   const SystemDiagnostics<T>& diagnostics,
                                   std::span<Vector<T>> scratch) {
  const FieldRows& fields = diagnostics.fields;
  const std::uint8_t* numbers = fields.numbers();
  const auto w = diagnostics.statistics.weights.view();
  const auto product = scratch[1].view();
  Conditioning conditioning{.of_residual = fields.contrast(diagnostics.statistics.weights)};
  for (int k = 0; k < fields.count(); ++k) {
    std::vector<double> one(fields.count());
    one[k] = 1;
    fields.fill(one, scratch[0]);
    K.apply(scratch[0], scratch[1]);
    const auto [support, diagonal, rows, shares, squares] = sums_over<5>(
        *K.map(), "Cementite::solve::support", KOKKOS_LAMBDA(Index i, double* sums) {
          if (numbers[i] != k) return;
          const double share = abs(double{product[i]} * w[i]);
          sums[0] += product[i];
          sums[1] += 1.0 / w[i];
          sums[2] += 1;
          sums[3] += share;
          sums[4] += share * share;
        });
    // If 1^T K 1 vanishes, constants are in the declared null space, or the field is a Lagrange
    // multiplier.
    const bool supported = std::abs(support) > total_noise<T> * diagonal;
    conditioning.support_stiffness.push_back(supported ? std::abs(support) : infinity);
    if (!supported) continue;
    // The inverse Rayleigh quotient of a constant, for K scaled by its diagonal.
    const double softness = diagonal / std::abs(support);
    const double depth = rows * squares / (shares * shares);  // rows per supported row
    conditioning.of_residual = std::max(conditioning.of_residual, depth);
    // A Rayleigh quotient far above 1 comes from a dependent dof with many masters, whose terms
    // dwarf the rest of the load.
    conditioning.of_rounding =
        std::max(conditioning.of_rounding, softness < 0.02 ? infinity : softness * depth);
  }
  return conditioning;
}

// Makes a load orthogonal to the null space N by subtracting D N c, where D is K's diagonal. An
// orthogonal projection alone would spread the rounding errors of stiff rows onto soft ones.
template <class T>
void balance_by_stiffness(const SystemDiagnostics<T>& diagnostics, Vector<T>& load,
                          Vector<T>& work) {
  const Vectors<T> basis(diagnostics.null_space.vectors);
  const auto n = static_cast<Index>(basis.size());
  if (n == 0) return;
  DenseMatrix gram(n, n), parts(n, 1);
  for (Index j = 0; j < n; ++j) {
    work = basis[j];
    divide(diagnostics.statistics.weights, work);
    std::ranges::copy(dots(basis, work), &gram(0, j));
  }
  std::ranges::copy(dots(basis, load), parts.data());
  const DenseMatrix Z = orthonormalizer(gram, 1e-14 * gram(0, 0));
  const DenseMatrix shares = Z * (transpose(Z) * parts);
  work.fill(0);
  add_combination(basis, std::span(shares.data(), n), 1, work);
  divide(diagnostics.statistics.weights, work);
  axpby(-1, work, 1, load);
  project_out(basis, load);
}

}  // namespace

template <class T>
ErrorControl<T>::ErrorControl(const LinearOperator<T>& K, const SystemDiagnostics<T>& diagnostics,
                              Solve solve)
    : K_(K),
      diagnostics_(diagnostics),
      solve_(std::move(solve)),
      scratch_(K.map()),
      blocks_(diagnostics.fields.count() > 1 ? diagnostics.fields.block_sizes(K) : DenseMatrix()),
      conditioning_(estimate_conditioning(K, diagnostics, scratch_.first(2))),
      may_be_singular_(may_hide_mechanism(K, diagnostics.traits)) {}

// Returns the sizes of the fields of x + offset, which errors are measured against.
template <class T>
Extents ErrorControl<T>::measure(const Vector<T>& x, const Vector<T>& offset) {
  Vector<T>& u = scratch_.first(2)[0];
  u = x;
  axpby(1, offset, 1, u);
  Extents sizes = diagnostics_.fields.extents(u);
  if (purpose_ == Purpose::solution) return sizes;
  for (Extent& size : sizes) size.range = size.magnitude;
  return sizes;
}

template <class T>
void ErrorControl<T>::find_prescribed_sizes(const Vector<T>& offset) {
  if (diagnostics_.fields.count() > 1) prescribed_ = FieldRows(K_.map(), nullptr).extents(offset);
}

// A field that may be zero is measured against the fields that it is coupled to. A vector field
// with prescribed values is not zero, as the slow flow beside a large hydrostatic pressure shows,
// unless those values are themselves only rounding errors.
template <class T>
FieldError ErrorControl<T>::worst_error(const Extents& errors, const Extents& sizes) const {
  Extents measures = with_floors<T>(sizes, blocks_);
  for (int k = 0; k < std::ssize(prescribed_); ++k) {
    const double given = prescribed_[k].magnitude;
    if (!diagnostics_.fields.is_vector(k) || given <= 1e-14 * coupled_magnitude(k, sizes, blocks_))
      continue;
    measures[k].magnitude = measures[k].range = std::max(given, sizes[k].magnitude);
  }
  return worst_field(errors, measures);
}

// Returns the largest factor by which a norm over all rows may underrate one field's error,
// relative to that field's variation.
template <class T>
double ErrorControl<T>::field_imbalance(const Extents& sizes) const {
  std::vector<double> terms(sizes.size());
  for (int k = 0; k < blocks_.rows(); ++k) {
    for (int l = 0; l < blocks_.rows(); ++l) terms[k] += blocks_(k, l) * sizes[l].magnitude;
  }
  const double largest = std::ranges::max(terms);
  double most = 1;
  for (int k = 0; k < std::ssize(sizes); ++k) {
    if (largest == 0 && sizes[k].magnitude == 0) continue;
    if (sizes[k].range == 0) return infinity;
    const double seen = std::max(coupled_magnitude(k, sizes, blocks_),
                                 sizes[k].magnitude * (largest > 0 ? largest / terms[k] : 1));
    most = std::max(most, seen / sizes[k].range);
  }
  return most;
}

// Returns whether the residual and the condition indicators imply a small enough error.
template <class T>
bool ErrorControl<T>::residual_bounds_error(const Vector<T>& f, const Extents& sizes,
                                            double residual, double rtol) const {
  const double unseen = field_imbalance(sizes);
  const double limit = is_single<T> ? three_digits / 3 : 10 * std::sqrt(rtol);
  const double of_rounding =
      std::max(conditioning_.of_rounding, std::pow(conditioning_.of_residual, 2));
  if (!(residual * conditioning_.of_residual * unseen <= limit &&
        epsilon_of<T> * of_rounding * unseen <= three_digits / 3)) {
    return false;
  }
  // The residual's entries add up to at most sqrt(n) |r|, and that net load shifts a weakly
  // supported field as a whole.
  const double sum =
      residual * norm(f) * std::sqrt(static_cast<double>(diagnostics_.traits.n_rows));
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (sum / conditioning_.support_stiffness[k] > limit * sizes[k].magnitude) return false;
  }
  return true;
}

// Solves K x = load as a sum of solves, one for each group of fields whose loads are within a
// factor of 100. A Krylov method would overlook a field whose load is far below another's.
template <class T>
std::optional<Failure> ErrorControl<T>::solve_by_fields(Vector<T>& load, Vector<T>& x,
                                                        double rtol) {
  const auto vectors = scratch_.second(2);
  std::vector<double> norms = diagnostics_.fields.norms(load);
  x.fill(0);
  while (std::ranges::max(norms) > 0) {
    const double largest = std::ranges::max(norms);
    if (!std::isfinite(largest)) {
      return Failure{Stop::not_finite,
                     likely_cause(Stop::not_finite, Solver::automatic, is_single<T>)};
    }
    std::vector<double> taken(norms.size());
    for (std::size_t k = 0; k < norms.size(); ++k) {
      if (norms[k] >= largest / 100) taken[k] = 1, norms[k] = 0;
    }
    vectors[0] = load;
    diagnostics_.fields.scale(taken, vectors[0]);
    const double before = norm(vectors[0]);
    balance_by_stiffness(diagnostics_, vectors[0], vectors[1]);
    if (norm(vectors[0]) <= std::sqrt(epsilon_of<T>) * before) continue;  // only rounding is left
    if (auto failure = solve_(vectors[0], vectors[1], rtol)) return failure;
    axpby(1, vectors[1], 1, x);
  }
  return std::nullopt;
}

// Iterative refinement: solves K d = f - K x and adds d to x, for as long as that halves the error
// of a field that is above sqrt(rtol). The last correction d is the estimate in `errors`.
template <class T>
std::optional<Failure> ErrorControl<T>::refine(const Vector<T>& f, const Vector<T>& offset,
                                               Vector<T>& x, double rtol, SolveResult& result,
                                               Extents& errors) {
  const auto vectors = scratch_.first(3);
  Vector<T>& r = vectors[1];
  Vector<T>& next = vectors[2];
  const double goal = std::sqrt(rtol);
  errors.assign(diagnostics_.fields.count(), {infinity, infinity});
  result.residual = find_residual(K_, f, x, r);
  for (int round = 0; round < max_refinements; ++round) {
    if (auto failure = solve_by_fields(r, next, is_single<T> ? 1e-2 : 1e-4)) return failure;
    const Extents before = std::exchange(errors, diagnostics_.fields.extents(next));
    axpby(1, x, 1, next);
    const Extents sizes = with_floors<T>(measure(next, offset));
    bool reached = true;
    bool improves = false;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (relative(errors[k], sizes[k]) <= goal) continue;
      reached = false;
      improves = improves || errors[k].magnitude < before[k].magnitude / 2;
    }
    const double residual = find_residual(K_, f, next, r);
    if (reached && result.residual <= rtol && residual > rtol) break;
    x = next;
    result.residual = residual;
    if (!improves) break;
  }
  if (diagnostics_.fields.count() > 1) return std::nullopt;
  // A Jacobi step D^-1 r also shows the error in rows that are too small to affect the solver's
  // norm.
  multiply(diagnostics_.statistics.weights, r);
  errors[0].magnitude =
      std::max(errors[0].magnitude, diagnostics_.fields.extents(r)[0].magnitude / 4);
  return std::nullopt;
}

// Estimates how much a solution like x changes if K's entries change in their last digit, as
// epsilon K^-1 (|K| |x|). Congruent cells round alike, so the perturbations are all given one sign.
// Overwrites x.
template <class T>
std::optional<Failure> ErrorControl<T>::estimate_rounding(Vector<T>& x, Extents& errors) {
  Vector<T>& load = scratch_.first(3)[1];
  const double unit = largest_magnitude(x);
  errors.assign(diagnostics_.fields.count(), {});
  if (unit < std::numeric_limits<T>::min()) return std::nullopt;
  axpby(1 / unit, x, 0, x);
  estimate_term_sizes(K_, x, load);
  // A null vector takes about 1 / sqrt(n) of a random load, so only a tolerance below that reveals
  // it.
  const double n = static_cast<double>(diagnostics_.traits.n_rows);
  const double rtol = (is_single<T> ? (may_be_singular_ ? 0.03 : 1) : 1e-3) / std::sqrt(n);
  if (auto failure = solve_by_fields(load, x, std::min(rtol, 1e-2))) return failure;
  errors = diagnostics_.fields.extents(x);
  for (Extent& error : errors) {
    error = {epsilon_of<T> * unit * error.magnitude, epsilon_of<T> * unit * error.range};
  }
  return std::nullopt;
}

// Bounds the error from rounding by that of fields that have their largest magnitude everywhere.
// The bound is cached, and rescaled for later solves unless that would be too pessimistic.
template <class T>
std::optional<Failure> ErrorControl<T>::bound_rounding(const Extents& sizes, double allowed,
                                                       Extents& errors) {
  std::vector<double> magnitudes;
  double least = infinity;
  for (const Extent& size : with_floors<T>(sizes, blocks_)) {
    magnitudes.push_back(size.magnitude);
    if (size.magnitude > 0) least = std::min(least, size.magnitude);
  }
  if (!probed_magnitudes_.empty()) {
    std::vector<double> growth(sizes.size());
    for (std::size_t k = 0; k < sizes.size(); ++k)
      growth[k] = magnitudes[k] / probed_magnitudes_[k];
    const double most = std::ranges::max(growth);
    errors = rounding_bound_;
    for (Extent& error : errors) error = {most * error.magnitude, most * error.range};
    if (worst_error(errors, sizes).error <= allowed || most <= 4 * std::ranges::min(growth))
      return std::nullopt;
  }
  std::ranges::replace(magnitudes, 0.0, std::isfinite(least) ? least : 1);
  Vector<T>& x = scratch_.first(3)[2];
  diagnostics_.fields.fill(magnitudes, x);
  if (auto failure = estimate_rounding(x, errors)) return failure;
  // A method may appear to solve a singular system while x grows along a null vector.
  if (may_be_singular_) {
    if (auto failure = diagnose_mechanism(K_, diagnostics_, x, scratch_)) return failure;
  }
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (errors[k].magnitude < magnitudes[k]) continue;
    return Failure{Stop::singular, likely_cause(Stop::singular, Solver::automatic, is_single<T>)};
  }
  probed_magnitudes_ = magnitudes;
  rounding_bound_ = errors;
  return std::nullopt;
}

template <class T>
std::optional<Failure> ErrorControl<T>::check(const Vector<T>& f, const Vector<T>& offset,
                                              Vector<T>& x, double rtol, Purpose purpose,
                                              SolveResult& result) {
  purpose_ = purpose;
  // A Krylov method takes about 10 sqrt(condition number) iterations, so their count is one more
  // indicator.
  conditioning_.of_residual =
      std::max(conditioning_.of_residual, 0.01 * result.iterations * result.iterations);
  Extents sizes = measure(x, offset);
  const bool safe =
      rtol >= three_digits ||
      (result.solver != Solver::direct && residual_bounds_error(f, sizes, result.residual, rtol));
  if (safe && !may_be_singular_) return std::nullopt;

  find_prescribed_sizes(offset);
  const double allowed = std::max(three_digits, is_single<T> ? rtol : std::sqrt(rtol));
  Extents of_method(sizes.size()), of_rounding;
  if (!safe) {
    if (auto failure = refine(f, offset, x, rtol, result, of_method)) return failure;
    sizes = measure(x, offset);
  }
  if (auto failure = bound_rounding(sizes, allowed, of_rounding)) return failure;
  if (rtol >= three_digits) return std::nullopt;
  // Large constants in affine constraints can leave f with terms that cancel, and whose rounding
  // errors exceed those of K x by this factor.
  double excess = 1;
  if (!safe && diagnostics_.fields.count() == 1) {
    const auto vectors = scratch_.first(2);
    vectors[0] = x;
    estimate_term_sizes(K_, vectors[0], vectors[1]);
    const double terms = 4 * largest_magnitude(vectors[1]);
    if (terms > 0) excess = std::max(largest_magnitude(f) / terms, 1.0);
  }
  if (excess * worst_error(of_rounding, sizes).error > allowed) {
    Vector<T>& copy = scratch_.first(3)[2];
    copy = x;
    if (auto failure = estimate_rounding(copy, of_rounding)) return failure;
  }
  if (const auto [error, field] = worst_error(of_rounding, sizes); excess * error > allowed) {
    return too_few_digits(diagnostics_.fields.name(field), excess * error, is_single<T>);
  }
  const auto [error, field] = worst_error(of_method, sizes);
  if (error <= std::max(allowed, std::sqrt(rtol))) return std::nullopt;
  Failure failure = too_few_digits(diagnostics_.fields.name(field), error, is_single<T>);
  if (result.solver != Solver::direct) failure.stop = Stop::stagnation;  // allows a fallback
  return failure;
}

template class ErrorControl<float>;
template class ErrorControl<double>;

}  // namespace cementite::detail
