// Preconditioned conjugate gradients (Hestenes and Stiefel 1952). With Jacobi, z = D^-1 r is not
// stored after the first iteration, and r^T z is summed by the kernel that updates r.

#include <cmath>

#include "cementite/fem/solvers/krylov/krylov.hpp"

namespace cementite::detail {

template <class T>
Stop cg_round(System<T>& system, Monitor& monitor) {
  const auto vectors = system.vectors(3);
  Vector<T>& residual = vectors[0];
  Vector<T>& direction = vectors[1];
  Vector<T>& product = vectors[2];  // holds z, and then K p
  const auto u = system.u().view();
  const auto r = residual.view();
  const auto p = direction.view();
  const auto q = product.view();
  const ResidualNorms<T> norms = system.norms();
  const auto w = norms.weights;
  const IndexMap& map = system.map();

  double rz = 0;
  double old_rz = 0;
  for (bool first = true;; first = false) {
    const bool fused = system.plain_jacobi() && !first;
    if (!fused) {
      system.precondition(residual, product);
      rz = dot(residual, product);
    }
    if (!(rz > 0) || !std::isfinite(rz)) {
      system.preconditioner_at_fault = true;
      return rz < 0 ? Stop::indefinite : Stop::breakdown;
    }
    const double beta = first ? 0 : rz / old_rz;
    for_each(
        map.context().space(), "Cementite::cg::direction", map.n_owned(), KOKKOS_LAMBDA(Index i) {
          const T z = fused ? w[i] * r[i] : q[i];
          p[i] = first ? z : static_cast<T>(z + beta * p[i]);
        });

    system.K().apply(direction, product);
    const auto [curvature, weight] = sums_over<2>(
        map, "Cementite::cg::curvature", KOKKOS_LAMBDA(Index i, double* sums) {
          const double x = p[i];
          sums[0] += x * q[i];
          sums[1] += x * (x / w[i]);
        });
    if (!std::isfinite(curvature)) return Stop::not_finite;
    // The Rayleigh quotient p^T K p / p^T D p lies between the extreme eigenvalues of D^-1 K.
    const double rayleigh = curvature / weight;
    if (rayleigh < -100 * epsilon_of<T>) return Stop::indefinite;
    if (!(rayleigh > epsilon_of<T> / 2)) return Stop::singular;

    const double alpha = rz / curvature;
    const double length = alpha * system.step_scale();
    const auto [plain, scaled, jacobi_rz] = sums_over<3>(
        map, "Cementite::cg::advance", KOKKOS_LAMBDA(Index i, double* sums) {
          u[i] = static_cast<T>(u[i] + length * p[i]);
          r[i] = static_cast<T>(r[i] - alpha * q[i]);
          norms.add(i, r[i], sums);
          sums[2] += double{r[i]} * (w[i] * r[i]);
        });
    if (const auto stop = monitor.count(system.error(plain, scaled))) return *stop;
    old_rz = rz;
    rz = jacobi_rz;
  }
}

template Stop cg_round(System<float>&, Monitor&);
template Stop cg_round(System<double>&, Monitor&);

}  // namespace cementite::detail
