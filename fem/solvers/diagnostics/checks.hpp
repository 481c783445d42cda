#pragma once

// What can be known of a system before it is solved, for the cost of a few products. All ranks
// call these together, and get the same answers.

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

/// What rounding may leave of a sum that should vanish, as a share of its terms' magnitudes: in one
/// row of K, and in the total over many rows.
template <class T>
inline constexpr double row_noise = (is_single<T> ? 128 : 1024) * epsilon_of<T>;
template <class T>
inline constexpr double body_noise = (is_single<T> ? 2 : 8) * epsilon_of<T>;

/// Scaling by a power of two rounds nothing.
inline double power_of_two(double near) { return std::ldexp(1.0, std::ilogb(near)); }

struct Row {
  double sum;
  double magnitude;  ///< the sum of the entries' magnitudes
  Index lowest;      ///< its lowest column with an entry other than zero, and at most its own
  bool isolated;     ///< whether it holds its diagonal entry alone, as that of a constrained dof
};

template <class T>
struct MatrixStatistics {
  Vector<T> weights;  ///< 1 / |diagonal|; where that is lacking, 1 / the row's magnitude

  /// The diagonal entry where it dwarfs the rest of its row, as under a constraint or a penalty;
  /// elsewhere 0.
  Vector<T> pivots;
  DeviceArray<std::uint8_t> prescribed;  ///< [row]: whether it is certain to hold nothing else
  DeviceArray<Row> rows = {};
  double unit = 1;                   ///< the largest inverse weight
  GlobalIndex not_finite_row = -1;   ///< the first with NaN or infinity; if so, the rest is unset
  GlobalIndex nonpositive_row = -1;  ///< the first whose diagonal entry is not positive
  bool symmetric = true;
};

template <class T>
MatrixStatistics<T> matrix_statistics(const LinearOperator<T>& K, Workspace<T>& workspace);

/// Makes r = f - K x, and returns |r| / |f|; 0 if the two agree.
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

/// Infinity if x holds NaN.
template <class T>
double largest_magnitude(const Vector<T>& x);

/// The first row that holds NaN or infinity, or -1.
template <class T>
GlobalIndex first_not_finite(const Vector<T>& x);

/// Fills x with fixed random numbers, scaled so that all rows count alike in K x.
template <class T>
void fill_probe(const MatrixStatistics<T>& survey, int seed, Vector<T>& x);

/// Fails if K ignores a constant added to all dofs or, where it is a CsrMatrix, to those of one
/// connected body. A declared null space excuses as many bodies as it has vectors.
template <class T>
std::optional<Failure> find_floating_body(const LinearOperator<T>& K, const DeviceArray<Row>& rows,
                                          int n_declared);

}  // namespace cementite::detail
