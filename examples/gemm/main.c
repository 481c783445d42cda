// The dense products from C, on any number of ranks. The columns of A are cosines, which are
// orthogonal. So G = A^T A is diagonal, and A G is a multiple of A.

#include <cementite/gemm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 500, n = 40 };  // of each rank's stripe

static void check(CementiteStatus status) {
  if (status == CEMENTITE_SUCCESS) return;
  fprintf(stderr, "error: %s\n", cementite_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  static double A[n][rows];  // by columns
  static double AG[n][rows];
  const double total = (double)rows * size;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < rows; ++i)
      A[j][i] = cos(acos(-1) * (j + 1) * (rank * rows + i + 0.5) / total);
  }

  CementiteContext context = NULL;
  CementiteDistribution layout = NULL;
  int64_t local_rows = 0;
  int64_t local_columns = 0;
  check(cementite_context_create(&context, CEMENTITE_HOST));
  check(cementite_context_set(context, CEMENTITE_PATH, CEMENTITE_PATH_RING));
  check(cementite_distribution_create_block_cyclic(&layout, MPI_COMM_WORLD, 'R', size, 1, 8, 8));
  check(cementite_distribution_local_size(layout, n, n, &local_rows, &local_columns));
  double* G = malloc(sizeof(double) * local_rows * local_columns);

  check(cementite_pdgemm_ssb(n, n, rows, CEMENTITE_OP_TRANSPOSE, 1, A[0], rows, A[0], rows, 0, G,
                             local_rows, 0, 0, layout, context));
  check(cementite_pdgemm_sbs(rows, n, n, 2 / total, A[0], rows, G, local_rows, 0, 0, layout, 0,
                             AG[0], rows, context));

  double sums[2] = {0, 0};
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < rows; ++i) {
      sums[0] += AG[j][i] * AG[j][i] / total;
      sums[1] += fabs(AG[j][i] - A[j][i]) / total;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("mean_square = %.12f\nerror = %.1e\n", sums[0] / n, sums[1] / n);

  free(G);
  check(cementite_distribution_destroy(&layout));
  check(cementite_context_destroy(&context));
  MPI_Finalize();
  return 0;
}
