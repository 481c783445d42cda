#pragma once

#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

enum class CgEnd { converged, stagnated, out_of_iterations, indefinite, singular, overflow };

struct CgResult {
  CgEnd end = CgEnd::converged;
  int iterations = 0;
  double residual = 0;             ///< |f - K u| / |f|, computed anew from u
  bool at_rounding_level = false;  ///< u solves a system that differs from this one by rounding
};

/// Conjugate gradients with Jacobi, for a positive diagonal and a finite f other than zero.
template <class T>
CgResult conjugate_gradients(const LinearOperator<T>& K, Vector<T> diagonal, const Vector<T>& f,
                             Vector<T>& u, double rtol, int max_iterations);

}  // namespace cementite::detail
