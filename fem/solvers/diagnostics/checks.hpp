#pragma once

// Statistics of a matrix that cost one pass over its entries and a few products, and the vector
// operations that the diagnostics share. The reductions are collective, and give all ranks the same
// answer.

#include <cmath>
#include <limits>
#include <optional>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/solvers/diagnostics/failure.hpp"
#include "cementite/fem/solvers/krylov/basis.hpp"

namespace cementite::detail {

template <class T>
inline constexpr bool is_single = std::is_same_v<T, float>;

template <class T>
inline constexpr double epsilon_of = std::numeric_limits<T>::epsilon();

/// The rounding error of a sum that should vanish, relative to the sum of its terms' magnitudes:
/// within one row of K, and in the total over many rows, where errors largely cancel.
template <class T>
inline constexpr double row_noise = (is_single<T> ? 128 : 1024) * epsilon_of<T>;
template <class T>
inline constexpr double total_noise = (is_single<T> ? 2 : 8) * epsilon_of<T>;

/// Rounds down to a power of two, by which a value can be scaled without rounding error.
inline double power_of_two(double near) { return std::ldexp(1.0, std::ilogb(near)); }

/// A summary of row i of K. For an operator with no stored entries, only `sum` is exact.
struct RowStatistics {
  double sum;
  double magnitude;  ///< the sum of the entries' magnitudes
  Index lowest;      ///< the lowest column with a nonzero entry, and at most i
  bool isolated;     ///< whether only the diagonal entry is nonzero, as for a constrained dof
};

/// What the solvers know of K's rows. The vectors and arrays are indexed by owned row.
template <class T>
struct MatrixStatistics {
  /// The Jacobi weights 1 / |K_ii|. Where K_ii is negligible, the row's magnitude replaces it.
  Vector<T> weights;

  /// K_ii where it dominates its row, as under a constraint or a penalty, and 0 elsewhere.
  Vector<T> pivots;
  DeviceArray<std::uint8_t> prescribed;  ///< 1 where the row certainly holds only K_ii
  DeviceArray<RowStatistics> rows = {};
  double unit = 1;                   ///< the largest inverse weight
  GlobalIndex not_finite_row = -1;   ///< the first with NaN or infinity, which voids the rest
  GlobalIndex nonpositive_row = -1;  ///< the first with K_ii <= 0, or -1
  bool symmetric = true;
};

template <class T>
MatrixStatistics<T> matrix_statistics(const LinearOperator<T>& K, Workspace<T>& workspace);

/// Computes r = f - K x, and returns |r| / |f|, or 0 if r is zero.
template <class T>
double find_residual(const LinearOperator<T>& K, const Vector<T>& f, const Vector<T>& x,
                     Vector<T>& r) {
  K.apply(x, r);
  axpby(1, f, -1, r);
  const double size = norm(r);
  return size == 0 ? 0 : size / norm(f);
}

/// Multiplies or divides x by `factors`, entry by entry.
template <class T>
void multiply(const Vector<T>& factors, Vector<T>& x);
template <class T>
void divide(const Vector<T>& factors, Vector<T>& x);

/// Returns the maximum norm of x, or infinity if x holds NaN.
template <class T>
double largest_magnitude(const Vector<T>& x);

/// Returns the first global row that holds NaN or infinity, or -1.
template <class T>
GlobalIndex first_not_finite(const Vector<T>& x);

/// Fills x with reproducible random numbers, scaled by 1 / sqrt|K_ii| so that all rows contribute
/// alike to x^T K x. `seed` is 0 or 1.
template <class T>
void fill_probe(const MatrixStatistics<T>& statistics, int seed, Vector<T>& x);

/// Returns a failure if a constant on one connected component of K's graph is a null vector. An
/// operator with no stored entries counts as one component. Up to `n_declared` such components are
/// accepted, which is the dimension of the declared null space.
template <class T>
std::optional<Failure> find_floating_component(const LinearOperator<T>& K,
                                               const DeviceArray<RowStatistics>& rows,
                                               int n_declared);

}  // namespace cementite::detail
