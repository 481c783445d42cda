// Computes the scaled residual, applies the preconditioner, and tests for the attainable accuracy.

#include "cementite/fem/solvers/krylov/system.hpp"

#include <cmath>
#include <utility>

namespace cementite::detail {

template <class T>
void System<T>::start() {
  const auto f = f_.view();
  const auto u = u_.view();
  const auto r = vectors(1)[0].view();
  const double f_unit = f_unit_ = power_of_two(largest_magnitude(f_));
  const double scale = scale_ = power_of_two(std::sqrt(operators_.statistics.unit));
  const ResidualNorms<T> measure = norms();
  const auto [plain, scaled, guessed] = sums_over<3>(
      map(), "Cementite::krylov::start", KOKKOS_LAMBDA(Index i, double* sums) {
        r[i] = static_cast<T>(f[i] / f_unit * scale);
        measure.add(i, r[i], sums);
        sums[2] += u[i] == 0 ? 0 : 1;
      });
  r_squares_ = f_squares_ = {plain, scaled};
  if (guessed == 0) return;
  project_out(operators_.null_space, u_);
  refresh();
  if (residual() < 1.001) return;
  u_.fill(0);
  start();
}

template <class T>
void System<T>::refresh() {
  Vector<T>& product = vectors(1)[0];
  K().apply(u_, product);
  const auto f = f_.view();
  const auto r = product.view();
  const double f_unit = f_unit_;
  const ResidualNorms<T> measure = norms();
  r_squares_ = sums_over<2>(
      map(), "Cementite::krylov::residual", KOKKOS_LAMBDA(Index i, double* sums) {
        r[i] = static_cast<T>((double{f[i]} - r[i]) / f_unit * measure.scale);
        measure.add(i, r[i], sums);
      });
}

template <class T>
void System<T>::precondition(Vector<T>& r, Vector<T>& z) const {
  if (operators_.left_null_space) project_out(operators_.null_space, r);
  if (operators_.preconditioner != nullptr) {
    operators_.preconditioner->apply(r, z);
  } else if (operators_.jacobi) {
    const auto w = operators_.statistics.weights.view();
    const auto from = r.view();
    const auto to = z.view();
    for_each(
        z.context().space(), "Cementite::krylov::jacobi", z.size(),
        KOKKOS_LAMBDA(Index i) { to[i] = w[i] * from[i]; });
  } else {
    axpby(1 / (scale_ * scale_), r, 0, z);
  }
  project_out(operators_.null_space, z);
}

// Returns whether the residual is no larger than the rounding of u and K explains, that is, whether
// the backward error is a small multiple of epsilon. That also holds for a u that has grown along a
// null vector. For a definite K, the negligible energy u^T f rules such a u out. Otherwise, that is
// left to ErrorControl.
template <class T>
bool System<T>::at_rounding_level(bool definite) const {
  const auto u = std::as_const(u_).view();
  const auto f = f_.view();
  const auto w = operators_.statistics.weights.view();
  const double f_unit = f_unit_;
  const double K_unit = scale_ * scale_;
  const double u_unit = f_unit / K_unit;
  const auto [squares, weight, energy] = sums_over<3>(
      map(), "Cementite::krylov::judge", KOKKOS_LAMBDA(Index i, double* sums) {
        const double x = u[i] / u_unit;
        sums[0] += x * x;
        sums[1] += x * x / (w[i] * K_unit);
        sums[2] += x * (f[i] / f_unit);
      });
  const double floor = 100 * epsilon_of<T> * (std::sqrt(squares) + std::sqrt(f_squares_[1]));
  // An operator that sums many terms into a row has larger rounding errors than its diagonal
  // suggests. A small residual is therefore accepted too, more readily for CG on a definite system,
  // which only rounding can stall.
  const bool small = error() <= (definite ? 1e-3 : std::sqrt(epsilon_of<T>));
  if (!(std::sqrt(r_squares_[1]) <= floor) && !small) return false;
  return residual() < 0.5 && (!definite || energy > epsilon_of<T> * weight);
}

template class System<float>;
template class System<double>;

}  // namespace cementite::detail
