// Decides from each field's residuals and steps whether Newton's method has converged, or has
// reached the accuracy that rounding allows.

#include "cementite/fem/solvers/stepping/newton_progress.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/fem/solvers/accuracy/error_control.hpp"

namespace cementite::detail {

template <class T>
NewtonProgress<T>::NewtonProgress(const ConstraintHandler& constraints, const Vector<T>& first_u,
                                  double rtol)
    : work_(first_u.map()),
      terms_(first_u.map()),
      fields_(first_u.map(), constraints.view().constrained),
      rtol_(rtol),
      first_sizes_(fields_.extents(first_u)),
      references_(fields_.count()),
      weights_(fields_.count(), 1),
      longest_(fields_.count()),
      stalls_(fields_.count()) {}

template <class T>
void NewtonProgress<T>::find_noise_levels(const CsrMatrix<T>& K, const Vector<T>& u) {
  axpby(2 * epsilon_of<T>, u, 0, work_);
  estimate_term_sizes(K, work_, terms_);
  noise_levels_ = fields_.norms(terms_);
  std::ranges::replace_if(
      noise_levels_, [](double level) { return !std::isfinite(level); }, 0);
}

template <class T>
void NewtonProgress<T>::find_norms(const Vector<T>& r) {
  norms_ = fields_.norms(r);
}

// With several fields, the reference norm is the largest so far, since a field may start with no
// residual and acquire one through its coupling to the others.
template <class T>
void NewtonProgress<T>::record_step(const Vector<T>& start, const Vector<T>& target) {
  if (step_.empty() || fields_.count() > 1) {
    for (int k = 0; k < fields_.count(); ++k) references_[k] = std::max(references_[k], norms_[k]);
  }
  norms_at_start_ = norms_;
  work_ = target;
  axpby(-1, start, 1, work_);
  step_before_ = std::exchange(step_, fields_.extents(work_));
  for (int k = 0; k < fields_.count(); ++k) longest_[k] = std::max(longest_[k], step_[k].magnitude);
}

template <class T>
void NewtonProgress<T>::set_merit_weights(const CsrMatrix<T>& K, const Vector<T>& target) {
  if (fields_.count() == 1) return;
  work_ = target;
  estimate_term_sizes(K, work_, terms_);
  const std::vector<double> terms = fields_.norms(terms_);
  for (int k = 0; k < fields_.count(); ++k) {
    const double size = std::max({terms[k], noise_levels_[k] / epsilon_of<T>, norms_[k]});
    weights_[k] = size > 0 ? 1 / size : 0;
  }
}

template <class T>
double NewtonProgress<T>::merit() const {
  double total = 0;
  for (int k = 0; k < fields_.count(); ++k) {
    if (norms_[k] > noise_levels_[k]) total = std::hypot(total, weights_[k] * norms_[k]);
  }
  return total;
}

// Returns the sizes that steps are measured against. A field that tends to zero is measured against
// a fraction of its initial size.
template <class T>
Extents NewtonProgress<T>::sizes(const CsrMatrix<T>& K, const Vector<T>& u) const {
  Extents own = fields_.extents(u);
  for (int k = 0; k < fields_.count(); ++k) {
    const double least = std::sqrt(epsilon_of<T>) * first_sizes_[k].magnitude;
    own[k] = {std::max(own[k].magnitude, least), std::max(own[k].range, least)};
  }
  return with_floors<T>(own, fields_.count() > 1 ? fields_.block_sizes(K) : DenseMatrix());
}

// A penalty or a poor guess can make the first residual huge, so a relative fall alone proves
// nothing. The remaining error is estimated as the last step times the factor by which that step
// reduced the residual. The residual's norm may underrate soft rows by the contrast of K's
// diagonal, so that factor is multiplied by the contrast.
template <class T>
std::optional<NewtonStop> NewtonProgress<T>::check_convergence(const CsrMatrix<T>& K,
                                                               const Vector<T>& u) {
  bool may_end = true;
  for (int k = 0; k < fields_.count(); ++k) {
    stalls_[k] = norms_[k] > norms_at_start_[k] / 2 ? stalls_[k] + 1 : 0;
    may_end = may_end && (is_small(k) || stalls_[k] > 0);
  }
  if (!may_end) return std::nullopt;
  const Extents measures = sizes(K, u);
  const double contrast = fields_.contrast(K.diagonal());
  const double goal = std::sqrt(std::max(rtol_, epsilon_of<T>));
  NewtonStop stop = NewtonStop::tolerance;
  for (int k = 0; k < fields_.count(); ++k) {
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
  for (int k = 0; k < fields_.count(); ++k) {
    if (!is_noise(k, measures[k], three_digits)) return false;
  }
  return true;
}

template class NewtonProgress<float>;
template class NewtonProgress<double>;

}  // namespace cementite::detail
