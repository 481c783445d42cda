#pragma once

// Local and distributed dense matrix products, with the same arguments as the SPLA library. This
// header needs no Kokkos.
//
// Matrices are column-major, and lda, ldb and ldc are their leading dimensions. A stripe is the set
// of rows of a tall matrix that one rank holds. The letters "ssb" and "sbs" give the layouts of A,
// B and C: stripe or block-cyclic.
//
// A GPU context takes any mix of host and device pointers. A call returns when its result is
// complete, and the result is bitwise reproducible. With beta = 0, C is not read; with alpha = 0, A
// and B are not read. An operand with no entries may be null.
//
// Each product throws an InputError, before it changes C, for a negative size or offset, a leading
// dimension that is too small, a null or unreachable pointer, or a C that overlaps A or B. It
// throws a MemoryError if it cannot allocate a buffer. The distributed products are collective:
// invalid or inconsistent arguments on one rank raise the InputError on all ranks.

#include <complex>
#include <concepts>
#include <type_traits>

#include "cementite/parallel/dense/distribution.hpp"
#include "cementite/parallel/dense/gemm_context.hpp"

namespace cementite {

/// The op(A) of BLAS.
enum class MatrixOp { none, transpose, conjugate_transpose };

/// Selects the entries of C to update. A triangle is one of the global matrix, with its diagonal.
enum class FillMode { full, upper, lower };

namespace detail {

template <class T>
concept BlasScalar = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

}  // namespace detail

/// Computes C = alpha op(A) op(B) + beta C on one rank. op(A) is m x k, op(B) is k x n, and C is
/// m x n.
template <detail::BlasScalar T>
void gemm(MatrixOp op_a, MatrixOp op_b, GlobalIndex m, GlobalIndex n, GlobalIndex k,
          std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb,
          std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context);

/// Computes C' = alpha op(A) B + beta C' on the entries that `fill` selects, and leaves the others
/// unchanged. The rank's stripe of A is k_local x m, and that of B is k_local x n. `op_a` must be a
/// transpose or a conjugate transpose. C' is the m x n submatrix of the distributed matrix that
/// starts at the global offsets, and `C` points to the rank's whole local array.
template <detail::BlasScalar T>
void pgemm_ssbtr(GlobalIndex m, GlobalIndex n, GlobalIndex k_local, MatrixOp op_a,
                 std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B,
                 GlobalIndex ldb, std::type_identity_t<T> beta, T* C, GlobalIndex ldc,
                 GlobalIndex row_offset, GlobalIndex column_offset, FillMode fill,
                 const MatrixDistribution& distribution, const GemmContext& context);

/// Like `pgemm_ssbtr`, but updates all of C'.
template <detail::BlasScalar T>
void pgemm_ssb(GlobalIndex m, GlobalIndex n, GlobalIndex k_local, MatrixOp op_a,
               std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B,
               GlobalIndex ldb, std::type_identity_t<T> beta, T* C, GlobalIndex ldc,
               GlobalIndex row_offset, GlobalIndex column_offset,
               const MatrixDistribution& distribution, const GemmContext& context) {
  pgemm_ssbtr(m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc, row_offset, column_offset,
              FillMode::full, distribution, context);
}

/// Computes C = alpha A B' + beta C. The rank's stripe of A is m_local x k, and that of C is
/// m_local x n. B' is the k x n submatrix of the distributed matrix that starts at the global
/// offsets, and `B` points to the rank's whole local array.
template <detail::BlasScalar T>
void pgemm_sbs(GlobalIndex m_local, GlobalIndex n, GlobalIndex k, std::type_identity_t<T> alpha,
               const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb, GlobalIndex row_offset,
               GlobalIndex column_offset, const MatrixDistribution& distribution,
               std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context);

}  // namespace cementite
