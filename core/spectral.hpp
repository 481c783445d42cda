#pragma once

// Eigenvalues and eigenvectors of symmetric tensors, and functions of those tensors.
//
// A dual tensor is turned into the eigenbasis of its value, where it is a diagonal tensor plus a
// part E that has only derivatives. Perturbation theory in E then gives the derivatives, and the
// eigenvectors, which jump where eigenvalues meet, are never differentiated.

#include "cementite/core/mechanics.hpp"

namespace cementite {

/// The spectral decomposition A = sum of values[k] outer(vectors[k], vectors[k]).
template <int N, class T = double>
struct Eigensystem {
  Vec<N, T> values;         ///< ascending
  Tensor<N, N, T> vectors;  ///< orthonormal rows
};

namespace detail {

template <class T>
inline constexpr T unit_roundoff = sizeof(T) == sizeof(float) ? T(6e-8) : T(1.1e-16);

/// Jacobi's method, which stays accurate at close eigenvalues, unlike the formula for a cubic. The
/// eigenvalues come in no order, and axes that A does not couple are left alone.
template <int N, class T>
CEMENTITE_INLINE Eigensystem<N, T> diagonalize(SymmetricTensor<N, T> A) {
  Eigensystem<N, T> result{{}, identity<N, T>()};
  for (int sweep = 0, rotations = 1; sweep < 12 && rotations > 0; ++sweep) {
    rotations = 0;
    CEMENTITE_UNROLL
    for (int pair = 0; pair < N * (N - 1) / 2; ++pair) {
      const int p = pair / 2, q = pair == 0 ? 1 : N - 1;
      const T off = A(p, q);
      if (abs(off) <= unit_roundoff<T> / 8 * (abs(A(p, p)) + abs(A(q, q)))) continue;
      ++rotations;
      const T ratio = (A(q, q) - A(p, p)) / (2 * off);
      const T t = (ratio < 0 ? -1 : 1) / (abs(ratio) + sqrt(ratio * ratio + 1));
      const T c = 1 / sqrt(t * t + 1), s = t * c;
      A(p, p) -= t * off;
      A(q, q) += t * off;
      A(p, q) = 0;
      if constexpr (N == 3) {
        const T first = A(3 - p - q, p), second = A(3 - p - q, q);
        A(3 - p - q, p) = c * first - s * second;
        A(3 - p - q, q) = s * first + c * second;
      }
      const Vec<N, T> first = result.vectors[p], second = result.vectors[q];
      result.vectors[p] = c * first - s * second;
      result.vectors[q] = s * first + c * second;
    }
  }
  CEMENTITE_UNROLL
  for (int k = 0; k < N; ++k) result.values[k] = A(k, k);
  return result;
}

/// Returns Q A Q^T.
template <int N, class T, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> rotated(const Tensor<N, N, T>& Q,
                                               const SymmetricTensor<N, S>& A) {
  SymmetricTensor<N, S> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) {
    const Vec<N, S> row = dot(to_full(A), Q[i]);
    CEMENTITE_UNROLL
    for (int j = i; j < N; ++j) result(i, j) = dot(row, Q[j]);
  }
  return result;
}

/// The part E of the dual tensor A in the basis of the rows of Q. Its value is exactly 0.
template <int N, class T, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> perturbation(const Tensor<N, N, T>& Q,
                                                    const SymmetricTensor<N, S>& A) {
  static_assert(dual_depth<S> <= 2, "functions of a tensor have two derivatives, but not three");
  return rotated(Q, A - value_of(A));
}

/// A function and its first two derivatives at one eigenvalue.
template <class T>
struct Taylor {
  T x, value, slope, curvature;
};

/// A divided difference, with a bound on its error.
template <class T>
struct DividedDifference {
  T value, error;
};

/// The quotient of differences loses its digits as the points meet, which is where an estimate from
/// derivatives becomes exact. The estimate is taken if the quotient cannot tell it from the truth.
template <class T>
CEMENTITE_INLINE DividedDifference<T> divided_difference(const Taylor<T>& a, const Taylor<T>& b) {
  const T gap = b.x - a.x, rounding = 8 * unit_roundoff<T>;
  if (gap == 0) return {a.slope, rounding * abs(a.slope)};
  const T correction = gap * (b.curvature - a.curvature) / 12;
  const T estimate = (a.slope + b.slope) / 2 - correction;
  const T quotient = (b.value - a.value) / gap;
  const T error = rounding * (abs(a.value) + abs(b.value)) / abs(gap);
  if (abs(estimate - quotient) <= error || abs(gap) <= sqrt(rounding) * abs(a.x)) {
    return {estimate, rounding * abs(estimate) + min(error, abs(correction))};
  }
  return {quotient, error};
}

/// The second divided difference, for a.x <= b.x <= c.x.
template <class T>
CEMENTITE_INLINE T divided_difference(const Taylor<T>& a, const Taylor<T>& b, const Taylor<T>& c) {
  const T gap = c.x - a.x, estimate = (a.curvature + b.curvature + c.curvature) / 6;
  if (gap <= sqrt(8 * unit_roundoff<T>) * abs(a.x)) return estimate;
  const DividedDifference<T> lower = divided_difference(a, b), upper = divided_difference(b, c);
  const T quotient = (upper.value - lower.value) / gap;
  return abs(estimate - quotient) <= (lower.error + upper.error) / gap ? estimate : quotient;
}

struct Exponential {
  template <class S>
  CEMENTITE_INLINE S operator()(const S& x) const {
    return exp(x);
  }
};

struct Logarithm {
  template <class S>
  CEMENTITE_INLINE S operator()(const S& x) const {
    return log(x);
  }
};

struct SquareRoot {
  template <class S>
  CEMENTITE_INLINE S operator()(const S& x) const {
    return cementite::sqrt(x);
  }
};

struct Power {
  double exponent;

  template <class S>
  CEMENTITE_INLINE S operator()(const S& x) const {
    return pow(x, static_cast<PlainOf<S>>(exponent));
  }
};

struct PositivePart {
  template <class S>
  CEMENTITE_INLINE S operator()(const S& x) const {
    return x * (x < 0 ? 0 : 1);
  }
};

}  // namespace detail

/// The eigenvalues and eigenvectors of a tensor of plain numbers.
template <int N, class T>
CEMENTITE_INLINE Eigensystem<N, T> eigensystem(const SymmetricTensor<N, T>& A) {
  static_assert(detail::Number<T>,
                "eigenvectors have no derivative where eigenvalues meet: use eigenvalues or "
                "map_eigenvalues, or take value_of(A) if no derivative is needed");
  Eigensystem<N, T> result = detail::diagonalize(A);
  CEMENTITE_UNROLL
  for (int pair = 0; pair < N * (N - 1) / 2; ++pair) {
    const int k = pair % 2;
    if (!(result.values[k + 1] < result.values[k])) continue;
    const Eigensystem<N, T> before = result;
    result.values[k] = before.values[k + 1];
    result.values[k + 1] = before.values[k];
    result.vectors[k] = before.vectors[k + 1];
    result.vectors[k + 1] = before.vectors[k];
  }
  return result;
}

/// The eigenvalues, ascending. Where they repeat they have no derivatives of their own, and those
/// that they get are right for any function that treats the repeated ones alike.
template <int N, class S>
CEMENTITE_INLINE Vec<N, S> eigenvalues(const SymmetricTensor<N, S>& A) {
  using T = detail::PlainOf<S>;
  Eigensystem<N, T> plain = eigensystem(value_of(A));
  if constexpr (detail::dual_depth<S> == 0) {
    return plain.values;
  } else {
    constexpr bool second = detail::dual_depth < S >> 1;
    const Vec<N, T> values = plain.values;
    const T close = (sizeof(T) == sizeof(float) ? T(1e-5) : T(1e-11)) * norm(values);
    Vec<N, int> cluster{};
    CEMENTITE_UNROLL
    for (int k = 1; k < N; ++k)
      cluster[k] = values[k] - values[k - 1] <= close ? cluster[k - 1] : k;
    if constexpr (second) {
      static_assert(std::is_same_v<S, Dual<decltype(std::declval<S>().derivative())>>,
                    "repeated eigenvalues have no Hessian: write a sum of f over the eigenvalues "
                    "as trace(map_eigenvalues(f, A))");
      // Degenerate perturbation theory: a repeated eigenvalue splits along the axes of its change.
      SymmetricTensor<N, T> change{};
      CEMENTITE_UNROLL
      for (int k = 0; k < change.size; ++k) {
        change.components[k] = value_of(A.components[k].derivative());
      }
      change = detail::rotated(plain.vectors, change);
      CEMENTITE_UNROLL
      for (int k = 0; k < N * N; ++k) {
        if (cluster[k / N] != cluster[k % N]) change(k / N, k % N) = 0;
      }
      plain.vectors = dot(detail::diagonalize(change).vectors, plain.vectors);
    }
    const SymmetricTensor<N, S> E = detail::perturbation(plain.vectors, A);
    Vec<N, S> result{};
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i) {
      result[i] = values[i] + E(i, i);
      CEMENTITE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (!second || k == i) continue;
        result[i] +=
            E(i, k) * E(i, k) * (cluster[k] == cluster[i] ? 0 : 1 / (values[i] - values[k]));
      }
    }
    return result;
  }
}

/// The tensor that has A's eigenvectors, and f(x) for each of its eigenvalues x. `f` is generic in
/// its argument. The first and second derivatives follow from divided differences of f (Daleckii
/// and Krein), and are right at repeated eigenvalues too.
template <class Function, int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> map_eigenvalues(const Function& f,
                                                       const SymmetricTensor<N, S>& A) {
  using T = detail::PlainOf<S>;
  const Eigensystem<N, T> plain = eigensystem(value_of(A));
  SymmetricTensor<N, S> result{};
  if constexpr (detail::dual_depth<S> == 0) {
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i) result(i, i) = static_cast<T>(f(plain.values[i]));
  } else {
    detail::Taylor<T> at[N];
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i) {
      const Dual<Dual<T>> y = f(Dual<Dual<T>>(Dual<T>(plain.values[i], 0, 1), 0, 1));
      at[i] = {plain.values[i], value_of(y), y.value().derivative(), y.derivative().derivative()};
    }
    const SymmetricTensor<N, S> E = detail::perturbation(plain.vectors, A);
    CEMENTITE_UNROLL
    for (int entry = 0; entry < N * N; ++entry) {
      const int i = entry / N, j = entry % N;
      if (j < i) continue;
      result(i, j) = detail::divided_difference(at[i], at[j]).value * E(i, j);
      if (i == j) result(i, j) += at[i].value;
      if constexpr (detail::dual_depth < S >> 1) {
        CEMENTITE_UNROLL
        for (int k = 0; k < N; ++k) {
          const int middle = max(i, min(j, k));
          result(i, j) += detail::divided_difference(at[min(i, k)], at[middle], at[max(j, k)]) *
                          E(i, k) * E(k, j);
        }
      }
    }
  }
  return detail::rotated(transpose(plain.vectors), result);
}

/// The exponential, logarithm, square root and power of a tensor. All but the first need positive
/// eigenvalues, and give NaN for a negative one.
template <int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> exp(const SymmetricTensor<N, S>& A) {
  return map_eigenvalues(detail::Exponential{}, A);
}

template <int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> log(const SymmetricTensor<N, S>& A) {
  return map_eigenvalues(detail::Logarithm{}, A);
}

template <int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> sqrt(const SymmetricTensor<N, S>& A) {
  return map_eigenvalues(detail::SquareRoot{}, A);
}

template <int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> pow(const SymmetricTensor<N, S>& A, double exponent) {
  return map_eigenvalues(detail::Power{exponent}, A);
}

/// A without its negative eigenvalues. An eigenvalue of 0 counts as positive, so the negative part
/// is best taken as A - positive_part(A), and then the derivatives of the two add up.
template <int N, class S>
CEMENTITE_INLINE SymmetricTensor<N, S> positive_part(const SymmetricTensor<N, S>& A) {
  return map_eigenvalues(detail::PositivePart{}, A);
}

}  // namespace cementite
