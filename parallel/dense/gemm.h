#ifndef CEMENTITE_GEMM_H
#define CEMENTITE_GEMM_H

// The dense products for C. They mean what those of cementite/parallel/dense/gemm.hpp mean, but
// take complex scalars by pointer, and return a status in place of an exception.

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
enum { CEMENTITE_PATH_AUTO, CEMENTITE_PATH_RING, CEMENTITE_PATH_REDUCE, CEMENTITE_PATH_LOCAL };

/// The keys of a context. The first five can be set, and are the members of GemmOptions.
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

/// What this thread's last failed call had to say. It lasts until the next one fails.
const char* cementite_last_error(void);

/// To destroy a handle, which must happen before MPI_Finalize, also makes it null.
CementiteStatus cementite_context_create(CementiteContext* context, int processor);
CementiteStatus cementite_context_destroy(CementiteContext* context);
CementiteStatus cementite_context_get(CementiteContext context, int key, int64_t* value);
CementiteStatus cementite_context_set(CementiteContext context, int key, int64_t value);

/// All ranks of `comm` create a distribution together. `order` is 'R' or 'C'.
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

/// The size of this rank's array, for a global matrix of rows x columns.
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

/// C' = alpha op(A) B + beta C', from stripes into a window of a distributed matrix.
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

/// The same on one triangle.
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

/// C = alpha A B' + beta C, from a window of a distributed matrix into stripes.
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
