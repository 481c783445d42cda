#ifndef CEMENTITE_GEMM_H
#define CEMENTITE_GEMM_H

// The C interface of the dense products. The functions match those of
// cementite/parallel/dense/gemm.hpp, which documents the arguments, but take complex scalars by
// pointer and return a status instead of throwing. The letters s, d, c and z stand for float,
// double and their complex types, as in BLAS.

// NOLINTBEGIN(modernize-use-using)

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CEMENTITE_SUCCESS = 0,
  CEMENTITE_INVALID_PARAMETER = 1,
  CEMENTITE_INVALID_POINTER = 2,
  CEMENTITE_INVALID_HANDLE = 3,
  CEMENTITE_MPI_ERROR = 4,
  CEMENTITE_ALLOCATION_ERROR = 5,
  CEMENTITE_GPU_ERROR = 6,
  CEMENTITE_NO_GPU_SUPPORT = 7,
  CEMENTITE_UNKNOWN_ERROR = 8
} CementiteStatus;

enum { CEMENTITE_HOST, CEMENTITE_GPU };
enum { CEMENTITE_OP_NONE, CEMENTITE_OP_TRANSPOSE, CEMENTITE_OP_CONJUGATE_TRANSPOSE };
enum { CEMENTITE_FILL_FULL, CEMENTITE_FILL_UPPER, CEMENTITE_FILL_LOWER };
/// The keys of cementite_context_get and _set. Only the first five, which are the members of
/// GemmOptions, can be set.
enum { CEMENTITE_PATH_AUTO, CEMENTITE_PATH_RING, CEMENTITE_PATH_REDUCE, CEMENTITE_PATH_LOCAL };

/// The keys of cementite_distribution_get and _set. Only the first two can be set, and not for a
/// mirror.
enum {
  CEMENTITE_PATH,
  CEMENTITE_TILE,
  CEMENTITE_LEAST_TILE,
  CEMENTITE_STAGING_BYTES,
  CEMENTITE_LEAST_GPU_FLOPS,
  CEMENTITE_PROCESSOR,
  CEMENTITE_LAST_PATH,
  CEMENTITE_HOST_BYTES,
  CEMENTITE_DEVICE_BYTES
};

/// The keys of a distribution. The first two can be set, unless it is a mirror.
enum {
  CEMENTITE_ROW_BLOCK = 100,
  CEMENTITE_COLUMN_BLOCK,
  CEMENTITE_GRID_ROWS,
  CEMENTITE_GRID_COLUMNS,
  CEMENTITE_IS_MIRROR
};

typedef struct CementiteContextState* CementiteContext;
typedef struct CementiteDistributionState* CementiteDistribution;

/// Returns the message of this thread's last failed call, which is valid until another call fails.
const char* cementite_last_error(void);

/// `processor` is CEMENTITE_HOST or CEMENTITE_GPU. Destroy all contexts and distributions before
/// MPI_Finalize. Destroying a handle sets it to null.
CementiteStatus cementite_context_create(CementiteContext* context, int processor);
CementiteStatus cementite_context_destroy(CementiteContext* context);
CementiteStatus cementite_context_get(CementiteContext context, int key, int64_t* value);
CementiteStatus cementite_context_set(CementiteContext context, int key, int64_t value);

/// Creating a distribution is collective over `comm`. `order` is 'R' for a row-major process grid
/// or 'C' for a column-major one. `mapping[c * grid_rows + r]` is the rank at position (r, c).
CementiteStatus cementite_distribution_create_mirror(CementiteDistribution* distribution,
                                                     MPI_Comm comm);
CementiteStatus cementite_distribution_create_block_cyclic(CementiteDistribution* distribution,
                                                           MPI_Comm comm, char order, int grid_rows,
                                                           int grid_columns, int64_t row_block,
                                                           int64_t column_block);
CementiteStatus cementite_distribution_create_mapped(CementiteDistribution* distribution,
                                                     MPI_Comm comm, const int* mapping,
                                                     int grid_rows, int grid_columns,
                                                     int64_t row_block, int64_t column_block);
CementiteStatus cementite_distribution_destroy(CementiteDistribution* distribution);
CementiteStatus cementite_distribution_get(CementiteDistribution distribution, int key,
                                           int64_t* value);
CementiteStatus cementite_distribution_set(CementiteDistribution distribution, int key,
                                           int64_t value);

/// Gives the size of this rank's local array, for a global matrix of rows x columns.
CementiteStatus cementite_distribution_local_size(CementiteDistribution distribution, int64_t rows,
                                                  int64_t columns, int64_t* local_rows,
                                                  int64_t* local_columns);

/// C = alpha op(A) op(B) + beta C.
CementiteStatus cementite_sgemm(int op_a, int op_b, int64_t m, int64_t n, int64_t k, float alpha,
                                const float* A, int64_t lda, const float* B, int64_t ldb,
                                float beta, float* C, int64_t ldc, CementiteContext context);
CementiteStatus cementite_dgemm(int op_a, int op_b, int64_t m, int64_t n, int64_t k, double alpha,
                                const double* A, int64_t lda, const double* B, int64_t ldb,
                                double beta, double* C, int64_t ldc, CementiteContext context);
CementiteStatus cementite_cgemm(int op_a, int op_b, int64_t m, int64_t n, int64_t k,
                                const void* alpha, const void* A, int64_t lda, const void* B,
                                int64_t ldb, const void* beta, void* C, int64_t ldc,
                                CementiteContext context);
CementiteStatus cementite_zgemm(int op_a, int op_b, int64_t m, int64_t n, int64_t k,
                                const void* alpha, const void* A, int64_t lda, const void* B,
                                int64_t ldb, const void* beta, void* C, int64_t ldc,
                                CementiteContext context);

/// C' = alpha op(A) B + beta C', where A and B are stripes and C' is a submatrix of a distributed
/// matrix.
CementiteStatus cementite_psgemm_ssb(int64_t m, int64_t n, int64_t k_local, int op_a, float alpha,
                                     const float* A, int64_t lda, const float* B, int64_t ldb,
                                     float beta, float* C, int64_t ldc, int64_t row_offset,
                                     int64_t column_offset, CementiteDistribution distribution,
                                     CementiteContext context);
CementiteStatus cementite_pdgemm_ssb(int64_t m, int64_t n, int64_t k_local, int op_a, double alpha,
                                     const double* A, int64_t lda, const double* B, int64_t ldb,
                                     double beta, double* C, int64_t ldc, int64_t row_offset,
                                     int64_t column_offset, CementiteDistribution distribution,
                                     CementiteContext context);
CementiteStatus cementite_pcgemm_ssb(int64_t m, int64_t n, int64_t k_local, int op_a,
                                     const void* alpha, const void* A, int64_t lda, const void* B,
                                     int64_t ldb, const void* beta, void* C, int64_t ldc,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, CementiteContext context);
CementiteStatus cementite_pzgemm_ssb(int64_t m, int64_t n, int64_t k_local, int op_a,
                                     const void* alpha, const void* A, int64_t lda, const void* B,
                                     int64_t ldb, const void* beta, void* C, int64_t ldc,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, CementiteContext context);

/// Like the ssb products, but these update only the triangle that `fill` selects.
CementiteStatus cementite_psgemm_ssbtr(int64_t m, int64_t n, int64_t k_local, int op_a, float alpha,
                                       const float* A, int64_t lda, const float* B, int64_t ldb,
                                       float beta, float* C, int64_t ldc, int64_t row_offset,
                                       int64_t column_offset, int fill,
                                       CementiteDistribution distribution,
                                       CementiteContext context);
CementiteStatus cementite_pdgemm_ssbtr(int64_t m, int64_t n, int64_t k_local, int op_a,
                                       double alpha, const double* A, int64_t lda, const double* B,
                                       int64_t ldb, double beta, double* C, int64_t ldc,
                                       int64_t row_offset, int64_t column_offset, int fill,
                                       CementiteDistribution distribution,
                                       CementiteContext context);
CementiteStatus cementite_pcgemm_ssbtr(int64_t m, int64_t n, int64_t k_local, int op_a,
                                       const void* alpha, const void* A, int64_t lda, const void* B,
                                       int64_t ldb, const void* beta, void* C, int64_t ldc,
                                       int64_t row_offset, int64_t column_offset, int fill,
                                       CementiteDistribution distribution,
                                       CementiteContext context);
CementiteStatus cementite_pzgemm_ssbtr(int64_t m, int64_t n, int64_t k_local, int op_a,
                                       const void* alpha, const void* A, int64_t lda, const void* B,
                                       int64_t ldb, const void* beta, void* C, int64_t ldc,
                                       int64_t row_offset, int64_t column_offset, int fill,
                                       CementiteDistribution distribution,
                                       CementiteContext context);

/// C = alpha A B' + beta C, where A and C are stripes and B' is a submatrix of a distributed
/// matrix.
CementiteStatus cementite_psgemm_sbs(int64_t m_local, int64_t n, int64_t k, float alpha,
                                     const float* A, int64_t lda, const float* B, int64_t ldb,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, float beta, float* C,
                                     int64_t ldc, CementiteContext context);
CementiteStatus cementite_pdgemm_sbs(int64_t m_local, int64_t n, int64_t k, double alpha,
                                     const double* A, int64_t lda, const double* B, int64_t ldb,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, double beta, double* C,
                                     int64_t ldc, CementiteContext context);
CementiteStatus cementite_pcgemm_sbs(int64_t m_local, int64_t n, int64_t k, const void* alpha,
                                     const void* A, int64_t lda, const void* B, int64_t ldb,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, const void* beta, void* C,
                                     int64_t ldc, CementiteContext context);
CementiteStatus cementite_pzgemm_sbs(int64_t m_local, int64_t n, int64_t k, const void* alpha,
                                     const void* A, int64_t lda, const void* B, int64_t ldb,
                                     int64_t row_offset, int64_t column_offset,
                                     CementiteDistribution distribution, const void* beta, void* C,
                                     int64_t ldc, CementiteContext context);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-use-using)

#endif
