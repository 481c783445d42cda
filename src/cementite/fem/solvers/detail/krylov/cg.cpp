#include "cementite/fem/solvers/detail/krylov/cg.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "cementite/fem/linalg/detail/reduce.hpp"

namespace cementite::detail {
namespace {

// The residual r is kept in units of f's largest entry, and the preconditioner w is the inverse
// diagonal in units of the largest, so that no choice of physical units makes a square overflow.
template <class T>
class Iteration {
 public:
  Iteration(const LinearOperator<T>& K, Vector<T> diagonal, const Vector<T>& f, Vector<T>& u)
      : K_(K),
        f_(f),
        u_(u),
        f_unit_(max(maximum(f), -minimum(f))),
        K_unit_(maximum(diagonal)),
        w_(std::move(diagonal)),
        r_(f.map()),
        p_(f.map()),
        q_(f.map()) {}

  // Inverts the diagonal, and measures f.
  void prepare() {
    const auto w = w_.view();
    const auto f = f_.view();
    const double f_unit = f_unit_;
    const double K_unit = K_unit_;
    const auto squares = sums_over<2>(
        *f_.map(), "Cementite::cg::prepare", KOKKOS_LAMBDA(Index i, double* sums) {
          w[i] = static_cast<T>(K_unit / w[i]);
          const double load = f[i] / f_unit;
          sums[0] += load * load;
          sums[1] += (w[i] * load) * (w[i] * load);
        });
    f_norm_ = std::sqrt(squares[0]);
    wf_norm_ = std::sqrt(squares[1]);
  }

  // Computes the residual anew from u, and forgets the earlier directions.
  void restart() {
    K_.apply(u_, q_);
    const auto f = f_.view();
    const auto w = w_.view();
    const auto r = r_.view();
    const auto p = p_.view();
    const auto q = q_.view();
    const double f_unit = f_unit_;
    take(sums_over<3>(
        *f_.map(), "Cementite::cg::restart", KOKKOS_LAMBDA(Index i, double* sums) {
          r[i] = static_cast<T>((double{f[i]} - q[i]) / f_unit);
          p[i] = w[i] * r[i];
          add_products(r[i], p[i], sums);
        }));
    p_weight_ = rz_;
  }

  // One iteration, unless K turns out to be unfit.
  std::optional<CgEnd> step() {
    K_.apply(p_, q_);
    const double curvature = dot(p_, q_);
    if (!std::isfinite(curvature)) return CgEnd::overflow;
    // This lies between the extreme eigenvalues of K scaled to a unit diagonal.
    const double rayleigh = curvature / K_unit_ / p_weight_;
    if (rayleigh < -100 * epsilon) return CgEnd::indefinite;
    if (!(rayleigh > epsilon / 2)) return CgEnd::singular;

    const auto u = u_.view();
    const auto w = w_.view();
    const auto r = r_.view();
    const auto p = p_.view();
    const auto q = q_.view();
    const double old_rz = rz_;
    const double alpha = rz_ / curvature;
    const double length = alpha * f_unit_;
    take(sums_over<3>(
        *f_.map(), "Cementite::cg::advance", KOKKOS_LAMBDA(Index i, double* sums) {
          u[i] = static_cast<T>(u[i] + length * p[i]);
          r[i] = static_cast<T>(r[i] - alpha * q[i]);
          add_products(r[i], w[i] * r[i], sums);
        }));
    const double beta = rz_ / old_rz;
    for_each(
        f_.context().space(), "Cementite::cg::turn", f_.size(),
        KOKKOS_LAMBDA(Index i) { p[i] = static_cast<T>(w[i] * r[i] + beta * p[i]); });
    p_weight_ = rz_ + beta * beta * p_weight_;
    return std::nullopt;
  }

  [[nodiscard]] double residual() const { return r_norm_ / f_norm_; }

  // The residual alone would overlook rows of a soft material beside those of a stiff one.
  [[nodiscard]] double error() const { return max(residual(), z_norm_ / wf_norm_); }

  // After a restart: whether the residual is no more than rounding u and K would leave. That is
  // also true of a u that has run off along a null vector, which the other two tests rule out.
  [[nodiscard]] bool at_rounding_level() const {
    const auto u = std::as_const(u_).view();
    const auto f = f_.view();
    const auto w = w_.view();
    const double f_unit = f_unit_;
    const double K_unit = K_unit_;
    const auto [squares, weight, energy] = sums_over<3>(
        *f_.map(), "Cementite::cg::judge", KOKKOS_LAMBDA(Index i, double* sums) {
          const double x = u[i] * K_unit / f_unit;
          sums[0] += x * x;
          sums[1] += x * x / w[i];
          sums[2] += x * (f[i] / f_unit);
        });
    return z_norm_ <= 100 * epsilon * (std::sqrt(squares) + wf_norm_) &&
           energy > epsilon * weight && residual() < 0.5;
  }

  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  static CEMENTITE_INLINE void add_products(double r, double z, double* sums) {
    sums[0] += r * r;
    sums[1] += r * z;
    sums[2] += z * z;
  }

 private:
  void take(const std::array<double, 3>& products) {
    r_norm_ = std::sqrt(products[0]);
    rz_ = products[1];
    z_norm_ = std::sqrt(products[2]);
  }

  const LinearOperator<T>& K_;
  const Vector<T>& f_;
  Vector<T>& u_;
  double f_unit_;
  double K_unit_;
  Vector<T> w_, r_, p_, q_;  // q = K p, and z = w r is not stored
  double f_norm_ = 0, wf_norm_ = 0, r_norm_ = 0, z_norm_ = 0, rz_ = 0;
  double p_weight_ = 0;  // p . p / w, which a recurrence gives for free
};

}  // namespace

template <class T>
CgResult conjugate_gradients(const LinearOperator<T>& K, Vector<T> diagonal, const Vector<T>& f,
                             Vector<T>& u, double rtol, int max_iterations) {
  Iteration<T> cg(K, std::move(diagonal), f, u);
  cg.prepare();
  cg.restart();
  if (!(cg.residual() < 1.001)) {
    u.fill(0);
    cg.restart();
  }
  // The recurrence goes on falling after the true residual has stopped. So each round ends with
  // the true one, and rounds go on for as long as they halve it.
  const double lowest_goal = max(rtol, Iteration<T>::epsilon / 16);
  double goal = lowest_goal;
  int iterations = 0;
  std::optional<CgEnd> end;
  while (!end && !(cg.error() <= rtol)) {
    const double before = cg.error();
    while (!end && !(cg.error() <= goal)) {
      end = iterations == max_iterations ? CgEnd::out_of_iterations : cg.step();
      if (!end) ++iterations;
    }
    cg.restart();
    if (!std::isfinite(cg.error())) end = CgEnd::overflow;
    if (!end && cg.error() > max(rtol, before / 2)) end = CgEnd::stagnated;
    goal = max(lowest_goal / 2, cg.error() / 100);
  }
  return {end.value_or(CgEnd::converged), iterations, cg.residual(), end && cg.at_rounding_level()};
}

template CgResult conjugate_gradients(const LinearOperator<float>&, Vector<float>,
                                      const Vector<float>&, Vector<float>&, double, int);
template CgResult conjugate_gradients(const LinearOperator<double>&, Vector<double>,
                                      const Vector<double>&, Vector<double>&, double, int);

}  // namespace cementite::detail
