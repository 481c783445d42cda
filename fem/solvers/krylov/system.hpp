#pragma once

#include <array>
#include <cmath>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/krylov/basis.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite::detail {

/// What an iterative solve works with, besides f and u.
template <class T>
struct Operators {
  const LinearOperator<T>& K;
  const MatrixStatistics<T>& survey;
  const Preconditioner<T>* preconditioner;  ///< null for Jacobi or none
  bool jacobi;
  Vectors<T> null_space;  ///< orthonormal
  bool left_null_space;   ///< whether K's range is orthogonal to it too
};

/// Adds an entry of the residual to the two sums of squares that `System::error` takes.
template <class T>
struct Gauge {
  VectorView<const T> weights;
  double root;
  double inverse_root;

  CEMENTITE_INLINE void add(Index i, double r, double* sums) const {
    const double plain = r * inverse_root;
    const double scaled = r * weights[i] * root;
    sums[0] += plain * plain;
    sums[1] += scaled * scaled;
  }
};

/// K u = f as a Krylov method sees it, for a finite f other than zero.
///
/// Residuals are scaled as if f's largest entry were the root of K's. Directions, which are about
/// K^-1 times a residual, then have the inverse of that size, and products of the two are near 1.
/// So no choice of units makes a vector leave the range of T, in the preconditioner either.
template <class T>
class System {
 public:
  System(const Operators<T>& operators, Workspace<T>& workspace, const Vector<T>& f, Vector<T>& u)
      : operators_(operators), workspace_(workspace), f_(f), u_(u) {}

  /// Measures f and the guess in u, which it drops if zero is better.
  void start();

  /// Computes the residual anew from u, into vectors(1)[0].
  void refresh();

  /// The residual, and scratch vectors after it.
  std::span<Vector<T>> vectors(std::size_t count) { return workspace_.first(count); }

  /// More scratch vectors, which grow in number apart from those.
  std::span<Vector<T>> directions(std::size_t count) { return workspace_.second(count); }

  [[nodiscard]] const LinearOperator<T>& K() const { return operators_.K; }
  [[nodiscard]] const IndexMap& map() const { return *f_.map(); }
  [[nodiscard]] Vector<T>& u() { return u_; }

  /// z = M^-1 r. It takes the null space out of both.
  void precondition(Vector<T>& r, Vector<T>& z) const;

  /// Whether `precondition` does no more than multiply by the gauge's weights.
  [[nodiscard]] bool plain_jacobi() const {
    return operators_.jacobi && operators_.null_space.empty();
  }

  [[nodiscard]] Gauge<T> gauge() const {
    return {operators_.survey.weights.view(), root_, 1 / root_};
  }

  /// What a direction is multiplied by on its way into u.
  [[nodiscard]] double length_unit() const { return f_unit_ / root_; }

  /// The larger of the relative residual and the same with rows scaled by K's diagonal, from a
  /// gauge's sums. The first alone would overlook a soft material beside a stiff one.
  [[nodiscard]] double error(double plain, double scaled) const {
    const double relative = std::sqrt(plain / f_squares_[0]);
    return max(relative, std::sqrt(scaled / f_squares_[1]));
  }

  /// These three are as of the last refresh.
  [[nodiscard]] double error() const { return error(r_squares_[0], r_squares_[1]); }
  [[nodiscard]] double residual() const { return std::sqrt(r_squares_[0] / f_squares_[0]); }
  [[nodiscard]] bool at_rounding_level(bool definite) const;

  /// Set by a method that stops because of the preconditioner rather than K.
  bool preconditioner_at_fault = false;

  /// A breakdown if z, which the preconditioner gave, is zero or not finite.
  Stop blame(const Vector<T>& z, Stop otherwise) {
    const double size = largest_magnitude(z);
    preconditioner_at_fault = size == 0 || !std::isfinite(size);
    return preconditioner_at_fault ? Stop::breakdown : otherwise;
  }

 private:
  Operators<T> operators_;
  Workspace<T>& workspace_;
  const Vector<T>& f_;
  Vector<T>& u_;
  double f_unit_ = 1;
  double root_ = 1;
  std::array<double, 2> f_squares_{}, r_squares_{};
};

}  // namespace cementite::detail
