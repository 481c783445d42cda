// Decides from each field's residuals and steps whether Newton's method has converged, or has
// reached the accuracy that rounding allows.

#include "cementite/fem/solvers/stepping/newton_progress.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {
namespace {

Extent extent_of(double value) { return {std::abs(value), std::abs(value)}; }

// Computes y = |y| + |a x|.
template <class T>
void add_magnitudes(double a, const Vector<T>& x, Vector<T>& y) {
  const auto from = x.view();
  const auto to = y.view();
  for_each(
      x.context().space(), "Cementite::Newton::add_magnitudes", x.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = static_cast<T>(abs(to[i]) + abs(a * from[i])); });
}

}  // namespace

template <class T>
NewtonProgress<T>::NewtonProgress(const ConstraintHandler& constraints, const Vector<T>& first_u,
                                  double rtol, const Border<T>* globals)
    : work_(first_u.map()),
      terms_(first_u.map()),
      fields_(first_u.map(), constraints.view().constrained),
      globals_(globals),
      rtol_(rtol),
      first_sizes_(fields_.extents(first_u)),
      floors_(count()),
      references_(count()),
      weights_(count(), 1),
      longest_(count()),
      stalls_(count()) {
  for (int k = 0; globals && k < globals->size(); ++k) {
    first_sizes_.push_back(extent_of(globals->values[k]));
  }
}

// A field may be zero while a global unknown is not, as the fluctuation of a uniform strain is, or
// the reverse. Each is then measured against the size at which it would hold as much energy as the
// other. A multiplier holds none, and is measured against the terms that its column meets.
template <class T>
void NewtonProgress<T>::find_floors(const CsrMatrix<T>& K, const Vector<T>& u) {
  const Vector<T> diagonal = K.diagonal();
  double energy = 0;
  for (int k = 0; k < globals_->size(); ++k) {
    energy += std::abs(globals_->block(k, k)) * globals_->values[k] * globals_->values[k];
  }
  fields_.fill(std::vector<double>(fields_.count(), 1), work_);
  const std::vector<double> roots = fields_.norms(work_), stiffnesses = fields_.norms(diagonal);
  for (int k = 0; k < fields_.count(); ++k) {
    floors_[k] = stiffnesses[k] > 0 ? std::sqrt(energy / (roots[k] * stiffnesses[k])) : 0;
  }
  work_ = u;
  estimate_term_sizes(K, work_, terms_);
  energy += sum_of_magnitudes(terms_, u);
  for (int k = 0; k < globals_->size(); ++k) {
    const Vector<T>& column = globals_->columns[k];
    const double size = std::fmin(std::sqrt(energy / std::abs(globals_->block(k, k))),
                                  sum_of_magnitudes(column, terms_) / dot(column, column));
    floors_[fields_.count() + k] = std::isfinite(size) ? 1e-5 * size : 0;
  }
}

// Returns the size of the terms of each field's residual at (u, g).
template <class T>
std::vector<double> NewtonProgress<T>::term_sizes(const CsrMatrix<T>& K, const Vector<T>& u,
                                                  const std::vector<double>& g) {
  std::vector<double> of_globals;
  work_ = u;
  if (globals_) {
    fields_.fill({floors_.begin(), floors_.begin() + fields_.count()}, terms_);
    add_magnitudes(4, terms_, work_);
    for (int k = 0; k < globals_->size(); ++k) {
      double sum = sum_of_magnitudes(globals_->rows[k], work_);
      for (int l = 0; l < globals_->size(); ++l) sum += std::abs(globals_->block(k, l) * g[l]);
      of_globals.push_back(8 * sum);  // for the many roundings of an integral
    }
  }
  estimate_term_sizes(K, work_, terms_);
  for (int k = 0; k < std::ssize(of_globals); ++k)
    add_magnitudes(g[k], globals_->columns[k], terms_);
  std::vector<double> sizes = fields_.norms(terms_);
  sizes.insert(sizes.end(), of_globals.begin(), of_globals.end());
  return sizes;
}

template <class T>
void NewtonProgress<T>::find_noise_levels(const CsrMatrix<T>& K, const Vector<T>& u) {
  if (globals_) find_floors(K, u);
  constexpr double rounding = 2 * epsilon_of<T>;
  if (globals_) {
    noise_levels_ = term_sizes(K, u, globals_->values);
    for (double& level : noise_levels_) level *= rounding;
  } else {
    axpby(rounding, u, 0, work_);  // first, so that the terms cannot overflow
    noise_levels_ = term_sizes(K, work_, {});
  }
  std::ranges::replace_if(
      noise_levels_, [](double level) { return !std::isfinite(level); }, 0);
}

template <class T>
void NewtonProgress<T>::find_norms(const Vector<T>& r) {
  norms_ = fields_.norms(r);
  for (int k = 0; globals_ && k < globals_->size(); ++k)
    norms_.push_back(std::abs(globals_->residuals[k]));
}

// With several fields, the reference norm is the largest so far, since a field may start with no
// residual and acquire one through its coupling to the others.
template <class T>
void NewtonProgress<T>::record_step(const Iterate<T>& start, const Iterate<T>& target) {
  if (step_.empty() || count() > 1) {
    for (int k = 0; k < count(); ++k) references_[k] = std::max(references_[k], norms_[k]);
  }
  norms_at_start_ = norms_;
  work_ = target.u;
  axpby(-1, start.u, 1, work_);
  step_before_ = std::exchange(step_, fields_.extents(work_));
  for (int k = 0; k < count() - fields_.count(); ++k)
    step_.push_back(extent_of(target.g[k] - start.g[k]));
  for (int k = 0; k < count(); ++k) longest_[k] = std::max(longest_[k], step_[k].magnitude);
}

template <class T>
void NewtonProgress<T>::set_merit_weights(const CsrMatrix<T>& K, const Iterate<T>& target) {
  if (count() == 1) return;
  const std::vector<double> terms = term_sizes(K, target.u, target.g);
  for (int k = 0; k < count(); ++k) {
    const double size = std::max({terms[k], noise_levels_[k] / epsilon_of<T>, norms_[k]});
    weights_[k] = size > 0 ? 1 / size : 0;
  }
}

template <class T>
double NewtonProgress<T>::merit() const {
  double total = 0;
  for (int k = 0; k < count(); ++k) {
    if (norms_[k] > noise_levels_[k]) total = std::hypot(total, weights_[k] * norms_[k]);
  }
  return total;
}

// Returns the sizes that steps are measured against. A field that tends to zero is measured against
// a fraction of its initial size.
template <class T>
Extents NewtonProgress<T>::sizes(const CsrMatrix<T>& K, const Vector<T>& u) const {
  const auto raised = [&](int k, const Extent& size) {
    const double least = std::max(std::sqrt(epsilon_of<T>) * first_sizes_[k].magnitude, floors_[k]);
    return Extent{std::max(size.magnitude, least), std::max(size.range, least)};
  };
  Extents own = fields_.extents(u);
  for (int k = 0; k < fields_.count(); ++k) own[k] = raised(k, own[k]);
  own = with_floors<T>(own, fields_.count() > 1 ? fields_.block_sizes(K) : DenseMatrix());
  for (int k = fields_.count(); k < count(); ++k) {
    own.push_back(raised(k, extent_of(globals_->values[k - fields_.count()])));
  }
  return own;
}

// A step that takes a field to almost nothing leaves only the rounding errors of the old values, in
// which a far smaller solution is lost. Each further step gains as many digits again. A solution of
// zero would never be reached in this way, so there are at most four such steps.
template <class T>
bool NewtonProgress<T>::takes_step_after_cancellation(const Vector<T>& u) {
  const Extents own = fields_.extents(u);
  for (int k = 0; k < fields_.count(); ++k) {
    const double size = own[k].magnitude;
    if (norms_[k] > 0 && size < std::sqrt(epsilon_of<T>) * first_sizes_[k].magnitude &&
        size < three_digits * step_[k].magnitude)
      return ++cancellations_ <= 4;
  }
  return false;
}

// A penalty or a poor guess can make the first residual huge, so a relative fall alone proves
// nothing. The remaining error is estimated as the last step times the factor by which that step
// reduced the residual. The residual's norm may underrate soft rows by the contrast of K's
// diagonal, so that factor is multiplied by the contrast.
template <class T>
std::optional<NewtonStop> NewtonProgress<T>::check_convergence(const CsrMatrix<T>& K,
                                                               const Vector<T>& u, bool may_stall) {
  bool may_end = true;
  for (int k = 0; k < count(); ++k) {
    stalls_[k] = !may_stall && norms_[k] > norms_at_start_[k] / 2 ? stalls_[k] + 1 : 0;
    may_end = may_end && (is_small(k) || stalls_[k] > 0);
  }
  if (!may_end || takes_step_after_cancellation(u)) return std::nullopt;
  const Extents measures = sizes(K, u);
  const double contrast = fields_.contrast(K.diagonal());
  const double goal = std::sqrt(std::max(rtol_, epsilon_of<T>));
  NewtonStop stop = NewtonStop::tolerance;
  for (int k = 0; k < count(); ++k) {
    if (norms_[k] == 0) continue;
    const double step = relative(step_[k], measures[k]);
    const double reduction = std::min(1.0, contrast * norms_[k] / norms_at_start_[k]);
    const bool solved = is_small(k) && step * reduction <= goal;
    if (solved && norms_[k] <= rtol_ * references_[k]) continue;
    stop = NewtonStop::rounding;
    if (solved) continue;
    // While the steps still shrink, they are more than rounding noise, so the iteration continues.
    if (step_before_.empty() || step_[k].magnitude < step_before_[k].magnitude) return std::nullopt;
    if (!is_noise(k, measures[k], stalls_[k] < 3 ? goal : three_digits)) return std::nullopt;
  }
  return stop;
}

// Returns whether field k's last step, which made no progress, is rounding noise. Terms that cancel
// in the residual, such as a prestress or the identity in a small strain, can make the noise far
// larger than its estimated level. Such a step is accepted up to the relative size `max_step`.
template <class T>
bool NewtonProgress<T>::is_noise(int k, const Extent& size, double max_step) const {
  const double step = relative(step_[k], size);
  if (step <= std::sqrt(epsilon_of<T>)) return true;
  // If the solution is zero, no relative step exists, and the residual decides.
  if (is_small(k)) return step <= three_digits || size.magnitude == 0;
  return norms_[k] <= 1e-2 * references_[k] && step <= max_step &&
         step_[k].magnitude <= max_step * longest_[k];
}

template <class T>
bool NewtonProgress<T>::stalled_at_solution(const CsrMatrix<T>& K, const Vector<T>& u) const {
  const Extents measures = sizes(K, u);
  for (int k = 0; k < count(); ++k) {
    if (!is_noise(k, measures[k], three_digits)) return false;
  }
  return true;
}

template class NewtonProgress<float>;
template class NewtonProgress<double>;

}  // namespace cementite::detail
