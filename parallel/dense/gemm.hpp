#pragma once

// Dense products, local and distributed, with the arguments of SPLA. This header needs no Kokkos.
//
// Matrices are stored by columns. A GPU context takes any mix of host and device pointers. A call
// returns when its result is complete, and gives the same bits each time. With beta = 0, C is not
// read; with alpha = 0, neither are A and B. An operand with no entries may be null.

#include <complex>
#include <concepts>
#include <type_traits>

#include "cementite/parallel/dense/distribution.hpp"
#include "cementite/parallel/dense/gemm_context.hpp"

namespace cementite {

enum class MatrixOp { none, transpose, conjugate_transpose };

/// A triangle includes the diagonal of the global matrix.
enum class FillMode { full, upper, lower };

template <class T>
concept BlasScalar = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

/// C = alpha op(A) op(B) + beta C, where C is m x n.
template <BlasScalar T>
void gemm(MatrixOp op_a, MatrixOp op_b, GlobalIndex m, GlobalIndex n, GlobalIndex k,
          std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb,
          std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context);

/// C' = alpha op(A) B + beta C' on one triangle, and nothing changes in the other. Each rank has a
/// stripe of `k_local` rows of A and B. C' is the m x n window at the global offsets, and C is the
/// rank's whole local array. All ranks call it together, and an error on one is thrown on all.
template <BlasScalar T>
void pgemm_ssbtr(GlobalIndex m, GlobalIndex n, GlobalIndex k_local, MatrixOp op_a,
                 std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B,
                 GlobalIndex ldb, std::type_identity_t<T> beta, T* C, GlobalIndex ldc,
                 GlobalIndex row_offset, GlobalIndex column_offset, FillMode fill,
                 const MatrixDistribution& distribution, const GemmContext& context);

/// The same on the whole window.
template <BlasScalar T>
void pgemm_ssb(GlobalIndex m, GlobalIndex n, GlobalIndex k_local, MatrixOp op_a,
               std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B,
               GlobalIndex ldb, std::type_identity_t<T> beta, T* C, GlobalIndex ldc,
               GlobalIndex row_offset, GlobalIndex column_offset,
               const MatrixDistribution& distribution, const GemmContext& context) {
  pgemm_ssbtr(m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset,
              FillMode::full, distribution, context);
}

/// C = alpha A B' + beta C. Each rank has a stripe of `m_local` rows of A and C. B' is the k x n
/// window at the global offsets, and B is the rank's whole local array.
template <BlasScalar T>
void pgemm_sbs(GlobalIndex m_local, GlobalIndex n, GlobalIndex k, std::type_identity_t<T> alpha,
               const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb, GlobalIndex row_offset,
               GlobalIndex column_offset, const MatrixDistribution& distribution,
               std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context);

}  // namespace cementite
