#pragma once

// The stiffness of an isotropic solid in the form that suits a CPU. The block of two nodes a and b
// is λ G + μ Gᵀ + μ tr(G) I, with G = ∫ ∇N_a ⊗ ∇N_b dV, so the sum over the points takes a third of
// the arithmetic of the weak form, in registers. A GPU cannot use it, since it carries the
// gradients through the loops over shape functions.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/tables/lagrange_nodes.hpp"

namespace cementite::detail {

/// Collects the gradients at a batch of points, and adds their terms to Ke.
template <class T>
class SolidStiffness {
 public:
  CEMENTITE_INLINE SolidStiffness(T lambda, T mu) : lambda_(lambda), mu_(mu) {}

  template <class Cell, class Point, class Matrix>
  CEMENTITE_INLINE void add_point(const Cell& cell, const Point& qp, Matrix& Ke) {
    if (n_points_ == batch) flush(cell, Ke);
    n_nodes_ = 0;
    for (auto i : cell.test_functions()) {
      if (i.component() == 0) gradients_[n_nodes_++][n_points_] = qp.shape_gradient(i)[0];
    }
    measures_[n_points_++] = qp.dV();
  }

  template <class Cell, class Matrix>
  CEMENTITE_INLINE void flush(const Cell& cell, Matrix& Ke) {
    int row = 0;
    for (auto i : cell.test_functions()) {
      if (i.component() == 0) compute_rows(row++);
      int column = 0;
      for (auto j : cell.trial_functions()) Ke(i, j) += rows_[i.component()][column++];
    }
    n_points_ = 0;
  }

 private:
  static constexpr int batch = 16;

  CEMENTITE_OUTLINE_ON_CPU void compute_rows(int a) {
    Vec<3, T> weighted[batch];
    for (int q = 0; q < n_points_; ++q) weighted[q] = measures_[q] * gradients_[a][q];
    for (int b = 0; b < n_nodes_; ++b) {
      Tensor<3, 3, T> G{};
      for (int q = 0; q < n_points_; ++q) G += outer(weighted[q], gradients_[b][q]);
      const T shear = mu_ * trace(G);
      CEMENTITE_UNROLL
      for (int k = 0; k < 9; ++k) {
        const int r = k / 3, c = k % 3;
        rows_[r][3 * b + c] = lambda_ * G[r][c] + mu_ * G[c][r] + (r == c ? shear : T(0));
      }
    }
  }

  T lambda_;
  T mu_;
  int n_nodes_ = 0;
  int n_points_ = 0;
  T measures_[batch];
  Vec<3, T> gradients_[max_nodes_per_field][batch];
  T rows_[3][3 * max_nodes_per_field];  ///< of one node
};

}  // namespace cementite::detail
