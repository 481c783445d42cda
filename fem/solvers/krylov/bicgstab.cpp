// BiCGStab (van der Vorst 1992), preconditioned from the right.

#include <cmath>

#include "cementite/fem/solvers/krylov/krylov.hpp"

namespace cementite::detail {
namespace {

struct Progress {
  double error;
  double rho;  // the inner product of the shadow residual with r
};

// Adds `step` times the direction to u, and updates r with `product`, which is K times the
// direction.
template <class T>
Progress advance(System<T>& system, double step, const Vector<T>& direction,
                 const Vector<T>& product, const Vector<T>& shadow) {
  const auto u = system.u().view();
  const auto r = system.vectors(1)[0].view();
  const auto z = direction.view(), q = product.view(), s = shadow.view();
  const ResidualNorms<T> norms = system.norms();
  const double length = step * system.step_scale();
  const auto [plain, scaled, rho] = sums_over<3>(
      system.map(), "Cementite::bicgstab::advance", KOKKOS_LAMBDA(Index i, double* sums) {
        u[i] = static_cast<T>(u[i] + length * z[i]);
        r[i] = static_cast<T>(r[i] - step * q[i]);
        norms.add(i, r[i], sums);
        sums[2] += double{s[i]} * r[i];
      });
  return {system.error(plain, scaled), rho};
}

struct Angle {
  double ratio;  // |a| / |b|
  double cosine;
};

template <class T>
Angle angle(const Vector<T>& a, const Vector<T>& b) {
  const auto x = a.view(), y = b.view();
  const auto [aa, ab, bb] = sums_over<3>(
      *a.map(), "Cementite::bicgstab::angle", KOKKOS_LAMBDA(Index i, double* sums) {
        sums[0] += double{x[i]} * x[i];
        sums[1] += double{x[i]} * y[i];
        sums[2] += double{y[i]} * y[i];
      });
  return {std::sqrt(aa / bb), ab / std::sqrt(aa) / std::sqrt(bb)};
}

}  // namespace

template <class T>
Stop bicgstab_round(System<T>& system, Monitor& monitor) {
  const auto vectors = system.vectors(6);
  Vector<T>&residual = vectors[0], &shadow = vectors[1], &direction = vectors[2];
  Vector<T>&z = vectors[3], &product = vectors[4], &second_product = vectors[5];
  const auto r = residual.view(), p = direction.view(), v = product.view();

  double rho = 0;
  double shadow_squares = 0;
  for (;;) {
    // After a breakdown, the method restarts with the residual as the new shadow residual.
    const bool fresh = rho == 0;
    if (fresh) {
      direction = shadow = residual;
      rho = shadow_squares = dot(residual, residual);
    }
    system.precondition(direction, z);
    system.K().apply(z, product);
    const Angle first = angle(shadow, product);
    if (!(std::abs(first.cosine) > epsilon_of<T> / 16)) {
      if (fresh) return system.blame(z, Stop::breakdown);
      rho = 0;
      continue;
    }
    const double alpha = rho / shadow_squares * first.ratio / first.cosine;
    const double halfway = advance(system, alpha, z, product, shadow).error;
    if (monitor.reached(halfway) || !std::isfinite(halfway)) return *monitor.count(halfway);

    system.precondition(residual, z);
    system.K().apply(z, second_product);
    const Angle second = angle(residual, second_product);
    if (!std::isfinite(second.ratio)) return system.blame(z, Stop::breakdown);
    // The omega that minimises |r| may vanish, which is a breakdown. So the cosine is kept at 0.7
    // or more in magnitude (Sleijpen and van der Vorst 1995).
    const double omega =
        second.ratio * std::copysign(max(std::abs(second.cosine), 0.7), second.cosine);
    const Progress progress = advance(system, omega, z, second_product, shadow);
    if (const auto stop = monitor.count(progress.error)) return *stop;
    if (progress.error > 1 / epsilon_of<T>) return Stop::stagnation;  // diverged beyond recovery

    const double beta = progress.rho / rho * alpha / omega;
    rho = progress.rho;
    for_each(
        z.context().space(), "Cementite::bicgstab::direction", z.size(),
        KOKKOS_LAMBDA(Index i) { p[i] = static_cast<T>(r[i] + beta * (p[i] - omega * v[i])); });
  }
}

template Stop bicgstab_round(System<float>&, Monitor&);
template Stop bicgstab_round(System<double>&, Monitor&);

}  // namespace cementite::detail
