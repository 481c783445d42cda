#pragma once

// The state that all Krylov methods share: the operators, the scaled residual and its norms.

#include <array>
#include <cmath>

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/fem/solvers/krylov/basis.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite::detail {

/// The operators of an iterative solve.
template <class T>
struct Operators {
  const LinearOperator<T>& K;
  const MatrixStatistics<T>& statistics;
  const Preconditioner<T>* preconditioner;  ///< null for Jacobi or none
  bool jacobi;
  Vectors<T> null_space;       ///< orthonormal
  bool left_null_space;        ///< whether K^T has the same null space
  bool residual_only = false;  ///< as in SolverOptions
};

/// Accumulates, inside a kernel, the two sums of squares that `System::error` takes: those of the
/// residual r and of D^-1 r, where D is K's diagonal.
template <class T>
struct ResidualNorms {
  VectorView<const T> weights;  ///< D^-1
  double scale;                 ///< sqrt(max |K_ii|), rounded to a power of two
  double inverse_scale;

  CEMENTITE_INLINE void add(Index i, double r, double* sums) const {
    const double plain = r * inverse_scale;
    const double scaled = r * weights[i] * scale;
    sums[0] += plain * plain;
    sums[1] += scaled * scaled;
  }
};

/// The system K u = f as a Krylov method sees it, for a finite, nonzero f.
///
/// Residuals are stored scaled, as if max |f_i| were s = sqrt(max |K_ii|). Search directions, which
/// are about K^-1 times a residual, then have the size 1 / s, and inner products of the two are
/// near 1. So no choice of units makes a vector overflow or underflow in T, even in the
/// preconditioner.
template <class T>
class System {
 public:
  System(const Operators<T>& operators, Workspace<T>& workspace, const Vector<T>& f, Vector<T>& u)
      : operators_(operators), workspace_(workspace), f_(f), u_(u) {}

  /// Sets the scales and computes the first residual. It zeroes u if that is the better guess.
  void start();

  /// Recomputes the true residual f - K u, scaled, into vectors(1)[0].
  void refresh();

  /// Returns the residual, followed by count - 1 scratch vectors.
  std::span<Vector<T>> vectors(std::size_t count) { return workspace_.first(count); }

  /// Returns scratch vectors from a second list, which grows without invalidating the first.
  std::span<Vector<T>> directions(std::size_t count) { return workspace_.second(count); }

  [[nodiscard]] const LinearOperator<T>& K() const { return operators_.K; }
  [[nodiscard]] const IndexMap& map() const { return *f_.map(); }
  [[nodiscard]] Vector<T>& u() { return u_; }

  /// Computes z = M^-1 r. It projects the null space out of z, and out of r if K^T shares it.
  void precondition(Vector<T>& r, Vector<T>& z) const;

  /// Returns whether `precondition` only multiplies by D^-1, so that a kernel can fuse it.
  [[nodiscard]] bool plain_jacobi() const {
    return operators_.jacobi && operators_.null_space.empty();
  }

  [[nodiscard]] ResidualNorms<T> norms() const {
    return {operators_.statistics.weights.view(), scale_, 1 / scale_};
  }

  /// Returns the factor that converts a scaled search direction to the units of u.
  [[nodiscard]] double step_scale() const { return f_unit_ / scale_; }

  /// Returns the larger of |r| / |f| and |D^-1 r| / |D^-1 f|, from the sums of ResidualNorms. The
  /// first alone would overlook the error in a soft material beside a stiff one.
  [[nodiscard]] double error(double plain, double scaled) const {
    const double relative = std::sqrt(plain / f_squares_[0]);
    return operators_.residual_only ? relative : max(relative, std::sqrt(scaled / f_squares_[1]));
  }

  /// These three refer to the true residual of the last `start` or `refresh`.
  [[nodiscard]] double error() const { return error(r_squares_[0], r_squares_[1]); }
  [[nodiscard]] double residual() const { return std::sqrt(r_squares_[0] / f_squares_[0]); }
  [[nodiscard]] bool at_rounding_level(bool definite) const;

  /// Set by a method that stops because of the preconditioner rather than K.
  bool preconditioner_at_fault = false;

  /// Returns Stop::breakdown, and blames the preconditioner, if its output z is zero or not finite.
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
  double f_unit_ = 1;  // max |f_i|, rounded to a power of two
  double scale_ = 1;   // s, likewise
  std::array<double, 2> f_squares_{}, r_squares_{};
};

}  // namespace cementite::detail
