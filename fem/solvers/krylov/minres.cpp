// MINRES (Paige and Saunders 1975). It minimises the residual in the M^-1 norm, for the
// preconditioner M. An extra recurrence updates the residual itself, so that the stopping test is
// that of the other methods.

#include <cmath>
#include <utility>

#include "cementite/fem/solvers/krylov/krylov.hpp"

namespace cementite::detail {
namespace {

// The QR factorisation of the Lanczos tridiagonal matrix by Givens rotations, a column at a time.
struct Rotations {
  double residual_norm;  // in the M^-1 norm
  double cosine = -1, sine = 0;
  double next_above = 0, next_far_above = 0;
  double diagonal = 0, above = 0, far_above = 0;  // the last column of R
  double step = 0;

  void add_column(double alpha, double beta) {
    far_above = next_far_above;
    above = cosine * next_above + sine * alpha;
    const double unrotated = sine * next_above - cosine * alpha;
    next_far_above = sine * beta;
    next_above = -cosine * beta;
    diagonal = std::hypot(unrotated, beta);
    cosine = unrotated / diagonal;
    sine = beta / diagonal;
    step = cosine * residual_norm;
    residual_norm *= sine;
  }
};

}  // namespace

template <class T>
Stop minres_round(System<T>& system, Monitor& monitor) {
  const auto vectors = system.vectors(8);
  // The Lanczos vectors v have the M^-1 norm beta, z is M^-1 v, and d are the search directions.
  Vector<T>*old_v = &vectors[1], *v = &vectors[2], *new_v = &vectors[3];
  Vector<T>*z = &vectors[4], *new_z = &vectors[5];
  Vector<T>*old_d = &vectors[6], *d = &vectors[7];
  const auto u = system.u().view();
  const auto r = vectors[0].view();
  const ResidualNorms<T> norms = system.norms();
  const IndexMap& map = system.map();

  system.precondition(vectors[0], *z);
  *v = vectors[0];
  for (Vector<T>* unset : {old_v, old_d, d}) unset->fill(0);
  double square = dot(*v, *z);
  double beta = std::sqrt(square);
  double old_beta = beta;
  Rotations qr{beta};
  while (beta > 0 && std::isfinite(beta)) {
    system.K().apply(*z, *new_v);
    const auto v0 = old_v->view(), v2 = new_v->view(), z1 = z->view();
    const double scale = 1 / beta;
    const double back = beta / old_beta;
    const auto along = sums_over<1>(
        map, "Cementite::minres::lanczos", KOKKOS_LAMBDA(Index i, double* sums) {
          v2[i] = static_cast<T>(scale * v2[i] - back * v0[i]);
          sums[0] += double{z1[i]} * v2[i];
        });
    const double alpha = scale * along[0];
    if (!std::isfinite(alpha)) return Stop::not_finite;
    axpby(-alpha * scale, *v, 1, *new_v);
    system.precondition(*new_v, *new_z);
    square = dot(*new_v, *new_z);
    old_beta = std::exchange(beta, std::sqrt(square));
    if (!std::isfinite(beta)) break;
    qr.add_column(alpha, beta);
    if (qr.diagonal == 0) return Stop::singular;

    const auto d0 = old_d->view(), d1 = d->view();
    const double inverse = 1 / qr.diagonal;
    const double length = qr.step * system.step_scale();
    const auto [plain, scaled, size] = sums_over<3>(
        map, "Cementite::minres::advance", KOKKOS_LAMBDA(Index i, double* sums) {
          const double next = (scale * z1[i] - qr.far_above * d0[i] - qr.above * d1[i]) * inverse;
          d0[i] = static_cast<T>(next);
          u[i] = static_cast<T>(u[i] + length * next);
          r[i] = static_cast<T>(qr.sine * qr.sine * r[i] - qr.step * inverse * v2[i]);
          norms.add(i, r[i], sums);
          sums[2] += next * (next / norms.weights[i]);
        });
    if (const auto stop = monitor.count(system.error(plain, scaled))) return *stop;
    // K d has a norm of 1, so a d this long is numerically a null vector.
    if (std::sqrt(size) > 1 / epsilon_of<T>) return Stop::singular;
    std::swap(old_d, d);
    std::swap(z, new_z);
    std::swap(old_v, v);
    std::swap(v, new_v);
  }
  system.preconditioner_at_fault = true;
  return square < 0 ? Stop::indefinite : Stop::breakdown;
}

template Stop minres_round(System<float>&, Monitor&);
template Stop minres_round(System<double>&, Monitor&);

}  // namespace cementite::detail
