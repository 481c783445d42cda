#include "cementite/fem/solvers/accuracy/error_control.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/mechanism.hpp"
#include "cementite/fem/solvers/direct/dense_solve.hpp"

namespace cementite::detail {
namespace {

constexpr int most_refinements = 10;

// Stiff materials and slivers show in the contrast of a field's diagonal, and a weak or a distant
// support in K's product with a constant.
template <class T>
Conditioning read_signs(const LinearOperator<T>& K, const SystemDiagnostics<T>& known,
                        std::span<Vector<T>> scratch) {
  const FieldRows& fields = known.fields;
  const std::uint8_t* numbers = fields.numbers();
  const auto w = known.survey.weights.view();
  const auto product = scratch[1].view();
  Conditioning signs{.of_residual = fields.contrast(known.survey.weights)};
  for (int k = 0; k < fields.count(); ++k) {
    std::vector<double> one(fields.count());
    one[k] = 1;
    fields.fill(one, scratch[0]);
    K.apply(scratch[0], scratch[1]);
    const auto [hold, diagonal, rows, shares, squares] = sums_over<5>(
        *K.map(), "Cementite::solve::hold", KOKKOS_LAMBDA(Index i, double* sums) {
          if (numbers[i] != k) return;
          const double share = abs(double{product[i]} * w[i]);
          sums[0] += product[i];
          sums[1] += 1.0 / w[i];
          sums[2] += 1;
          sums[3] += share;
          sums[4] += share * share;
        });
    // With no hold at all, a constant is in the declared null space, or the field is a multiplier.
    const bool held = std::abs(hold) > body_noise<T> * diagonal;
    signs.holds.push_back(held ? std::abs(hold) : infinity);
    if (!held) continue;
    const double softness = diagonal / std::abs(hold);
    const double depth = rows * squares / (shares * shares);  // the rows for each that is held
    signs.of_residual = std::max(signs.of_residual, depth);
    // A constant that is far stiffer than the diagonal comes from a dof with many masters, whose
    // terms dwarf the rest of the load.
    signs.of_rounding = std::max(signs.of_rounding, softness < 0.02 ? infinity : softness * depth);
  }
  return signs;
}

// Takes a load's imbalance from its rows in proportion to their stiffness. Spread evenly, the noise
// of stiff rows would load the soft ones.
template <class T>
void balance_by_stiffness(const SystemDiagnostics<T>& known, Vector<T>& load, Vector<T>& work) {
  const Vectors<T> basis(known.null_space.vectors);
  const auto n = static_cast<Index>(basis.size());
  if (n == 0) return;
  DenseMatrix gram(n, n), parts(n, 1);
  for (Index j = 0; j < n; ++j) {
    work = basis[j];
    divide(known.survey.weights, work);
    std::ranges::copy(dots(basis, work), &gram(0, j));
  }
  std::ranges::copy(dots(basis, load), parts.data());
  const DenseMatrix Z = orthonormalizer(gram, 1e-14 * gram(0, 0));
  const DenseMatrix shares = Z * (transpose(Z) * parts);
  work.fill(0);
  add_combination(basis, std::span(shares.data(), n), 1, work);
  divide(known.survey.weights, work);
  axpby(-1, work, 1, load);
  project_out(basis, load);
}

}  // namespace

template <class T>
ErrorControl<T>::ErrorControl(const LinearOperator<T>& K, const SystemDiagnostics<T>& known,
                              Solve solve)
    : K_(K),
      known_(known),
      solve_(std::move(solve)),
      scratch_(K.map()),
      blocks_(known.fields.count() > 1 ? known.fields.block_sizes(K) : DenseMatrix()),
      signs_(read_signs(K, known, scratch_.first(2))),
      doubtful_(may_hide_mechanism(K, known.traits)) {}

template <class T>
Extents ErrorControl<T>::measure(const Vector<T>& x, const Vector<T>& offset) {
  Vector<T>& u = scratch_.first(2)[0];
  u = x;
  axpby(1, offset, 1, u);
  Extents sizes = known_.fields.extents(u);
  if (purpose_ == Purpose::solution) return sizes;
  for (Extent& size : sizes) size.range = size.magnitude;
  return sizes;
}

// By how much one norm over all rows may overlook a field, or its variation.
template <class T>
double ErrorControl<T>::imbalance(const Extents& sizes) const {
  std::vector<double> terms(sizes.size());
  for (int k = 0; k < blocks_.rows(); ++k) {
    for (int l = 0; l < blocks_.rows(); ++l) terms[k] += blocks_(k, l) * sizes[l].magnitude;
  }
  const double largest = std::ranges::max(terms);
  double most = 1;
  for (int k = 0; k < std::ssize(sizes); ++k) {
    if (largest == 0 && sizes[k].magnitude == 0) continue;
    if (sizes[k].range == 0) return infinity;
    const double seen = std::max(natural_magnitude(k, sizes, blocks_),
                                 sizes[k].magnitude * (largest > 0 ? largest / terms[k] : 1));
    most = std::max(most, seen / sizes[k].range);
  }
  return most;
}

// Whether the residual is proof enough of a small error.
template <class T>
bool ErrorControl<T>::is_bounded(const Vector<T>& f, const Extents& sizes, double residual,
                                 double rtol) const {
  const double unseen = imbalance(sizes);
  const double limit = is_single<T> ? three_digits / 3 : 10 * std::sqrt(rtol);
  const double of_rounding = std::max(signs_.of_rounding, std::pow(signs_.of_residual, 2));
  if (!(residual * signs_.of_residual * unseen <= limit &&
        epsilon_of<T> * of_rounding * unseen <= three_digits / 3)) {
    return false;
  }
  const double sum = residual * norm(f) * std::sqrt(static_cast<double>(known_.traits.n_rows));
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (sum / signs_.holds[k] > limit * sizes[k].magnitude) return false;
  }
  return true;
}

// An iteration does not see a field whose load is far below another's, so that gets its own solve.
template <class T>
std::optional<Failure> ErrorControl<T>::solve_by_fields(Vector<T>& load, Vector<T>& x,
                                                        double rtol) {
  const auto vectors = scratch_.second(2);
  std::vector<double> norms = known_.fields.norms(load);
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
    known_.fields.scale(taken, vectors[0]);
    const double before = norm(vectors[0]);
    balance_by_stiffness(known_, vectors[0], vectors[1]);
    if (norm(vectors[0]) <= std::sqrt(epsilon_of<T>) * before) continue;  // it was all imbalance
    if (auto failure = solve_(vectors[0], vectors[1], rtol)) return failure;
    axpby(1, vectors[1], 1, x);
  }
  return std::nullopt;
}

// Iterative refinement, for as long as a field that needs it gains. The last step is the error.
template <class T>
std::optional<Failure> ErrorControl<T>::refine(const Vector<T>& f, const Vector<T>& offset,
                                               Vector<T>& x, double rtol, SolveResult& result,
                                               Extents& errors) {
  const auto vectors = scratch_.first(3);
  Vector<T>& r = vectors[1];
  Vector<T>& next = vectors[2];
  const double goal = std::sqrt(rtol);
  errors.assign(known_.fields.count(), {infinity, infinity});
  result.residual = find_residual(K_, f, x, r);
  for (int round = 0; round < most_refinements; ++round) {
    if (auto failure = solve_by_fields(r, next, is_single<T> ? 1e-2 : 1e-4)) return failure;
    const Extents before = std::exchange(errors, known_.fields.extents(next));
    axpby(1, x, 1, next);
    const Extents sizes = with_floors<T>(measure(next, offset));
    bool reached = true;
    bool gains = false;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (relative(errors[k], sizes[k]) <= goal) continue;
      reached = false;
      gains = gains || errors[k].magnitude < before[k].magnitude / 2;
    }
    const double residual = find_residual(K_, f, next, r);
    if (reached && result.residual <= rtol && residual > rtol) break;
    x = next;
    result.residual = residual;
    if (!gains) break;
  }
  if (known_.fields.count() > 1) return std::nullopt;
  // A step of Jacobi's method also shows the rows that are too small for the solver to see.
  multiply(known_.survey.weights, r);
  errors[0].magnitude = std::max(errors[0].magnitude, known_.fields.extents(r)[0].magnitude / 4);
  return std::nullopt;
}

// What a change in the last place of K's entries makes of a solution like x, which it spoils. Cells
// that are alike round alike, so the changes all have one sign.
template <class T>
std::optional<Failure> ErrorControl<T>::respond(Vector<T>& x, Extents& errors) {
  Vector<T>& load = scratch_.first(3)[1];
  const double unit = largest_magnitude(x);
  errors.assign(known_.fields.count(), {});
  if (unit < std::numeric_limits<T>::min()) return std::nullopt;
  axpby(1 / unit, x, 0, x);
  size_terms(K_, x, load);
  // A null vector has about 1 / sqrt(n) of a random load.
  const double n = static_cast<double>(known_.traits.n_rows);
  const double rtol = (is_single<T> ? (doubtful_ ? 0.03 : 1) : 1e-3) / std::sqrt(n);
  if (auto failure = solve_by_fields(load, x, std::min(rtol, 1e-2))) return failure;
  errors = known_.fields.extents(x);
  for (Extent& error : errors) {
    error = {epsilon_of<T> * unit * error.magnitude, epsilon_of<T> * unit * error.range};
  }
  return std::nullopt;
}

// The response to fields that have their largest magnitude everywhere. It serves many solves.
template <class T>
std::optional<Failure> ErrorControl<T>::bound_rounding(const Extents& sizes, double allowed,
                                                       Extents& errors) {
  std::vector<double> magnitudes;
  double least = infinity;
  for (const Extent& size : with_floors<T>(sizes, blocks_)) {
    magnitudes.push_back(size.magnitude);
    if (size.magnitude > 0) least = std::min(least, size.magnitude);
  }
  if (!probed_.empty()) {
    std::vector<double> growth(sizes.size());
    for (std::size_t k = 0; k < sizes.size(); ++k) growth[k] = magnitudes[k] / probed_[k];
    const double most = std::ranges::max(growth);
    errors = response_;
    for (Extent& error : errors) error = {most * error.magnitude, most * error.range};
    if (judge(errors, sizes).error <= allowed || most <= 4 * std::ranges::min(growth))
      return std::nullopt;
  }
  std::ranges::replace(magnitudes, 0.0, std::isfinite(least) ? least : 1);
  Vector<T>& x = scratch_.first(3)[2];
  known_.fields.fill(magnitudes, x);
  if (auto failure = respond(x, errors)) return failure;
  if (doubtful_) {  // a method may seem to solve a singular system by running off along a null
                    // vector
    if (auto failure = name_mechanism(K_, known_, x, scratch_)) return failure;
  }
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (errors[k].magnitude < magnitudes[k]) continue;
    return Failure{Stop::singular, likely_cause(Stop::singular, Solver::automatic, is_single<T>)};
  }
  probed_ = magnitudes;
  response_ = errors;
  return std::nullopt;
}

template <class T>
std::optional<Failure> ErrorControl<T>::check(const Vector<T>& f, const Vector<T>& offset,
                                              Vector<T>& x, double rtol, Purpose purpose,
                                              SolveResult& result) {
  purpose_ = purpose;
  // A Krylov method takes about ten times the root of the condition number that it meets.
  signs_.of_residual = std::max(signs_.of_residual, 0.01 * result.iterations * result.iterations);
  Extents sizes = measure(x, offset);
  const bool safe = rtol >= three_digits || (result.solver != Solver::direct &&
                                             is_bounded(f, sizes, result.residual, rtol));
  if (safe && !doubtful_) return std::nullopt;

  const double allowed = std::max(three_digits, is_single<T> ? rtol : std::sqrt(rtol));
  Extents of_method(sizes.size()), of_rounding;
  if (!safe) {
    if (auto failure = refine(f, offset, x, rtol, result, of_method)) return failure;
    sizes = measure(x, offset);
  }
  if (auto failure = bound_rounding(sizes, allowed, of_rounding)) return failure;
  if (rtol >= three_digits) return std::nullopt;
  // Large constants of constraints can leave f with terms that cancel, and are rounded like K's.
  double excess = 1;
  if (!safe && known_.fields.count() == 1) {
    const auto vectors = scratch_.first(2);
    vectors[0] = x;
    size_terms(K_, vectors[0], vectors[1]);
    const double terms = 4 * largest_magnitude(vectors[1]);
    if (terms > 0) excess = std::max(largest_magnitude(f) / terms, 1.0);
  }
  if (excess * judge(of_rounding, sizes).error > allowed) {
    Vector<T>& copy = scratch_.first(3)[2];
    copy = x;
    if (auto failure = respond(copy, of_rounding)) return failure;
  }
  if (const auto [error, field] = judge(of_rounding, sizes); excess * error > allowed) {
    return too_few_digits(known_.fields.name(field), excess * error, is_single<T>);
  }
  const auto [error, field] = judge(of_method, sizes);
  if (error <= std::max(allowed, std::sqrt(rtol))) return std::nullopt;
  Failure failure = too_few_digits(known_.fields.name(field), error, is_single<T>);
  if (result.solver != Solver::direct) failure.stop = Stop::stagnation;  // another method may do
  return failure;
}

template class ErrorControl<float>;
template class ErrorControl<double>;

}  // namespace cementite::detail
