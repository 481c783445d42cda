#include <memory>

#include "shapes.hpp"

#ifdef CEMENTITE_HAVE_SPLA
#include <spla/spla.hpp>
#endif

#ifdef CEMENTITE_HAVE_SCALAPACK
extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void pdgemm_(const char*, const char*, const int* m, const int* n, const int* k,
             const double* alpha, const double* a, const int*, const int*, const int* layout_a,
             const double* b, const int*, const int*, const int* layout_b, const double* beta,
             double* c, const int*, const int*, const int* layout_c);
}
#endif

#ifdef CEMENTITE_HAVE_BLAS
extern "C" void dgemm_(const char*, const char*, const int* m, const int* n, const int* k,
                       const double* alpha, const double* a, const int* lda, const double* b,
                       const int* ldb, const double* beta, double* c, const int* ldc);
#endif

namespace benchmark {
namespace {

#ifdef CEMENTITE_HAVE_BLAS
Contender with_blas(const Shape& s, const Operands& o) {
  return {"blas", [=] {
            const double one = 1, zero = 0;
            if (s.ssb) {
              dgemm_("T", "N", &s.n, &s.n, &s.rows, &one, o.first, &s.rows, o.second, &s.rows,
                     &zero, o.square, &o.ld);
            } else {
              dgemm_("N", "N", &s.rows, &s.n, &s.n, &one, o.first, &s.rows, o.square, &o.ld, &zero,
                     o.second, &s.rows);
            }
          }};
}
#endif

#ifdef CEMENTITE_HAVE_SPLA
Contender with_spla(int n_ranks, const Shape& s, const Operands& o) {
  const auto context = std::make_shared<spla::Context>(SPLA_PU_HOST);
  const auto layout = std::make_shared<spla::MatrixDistribution>(
      spla::MatrixDistribution::create_blacs_block_cyclic(MPI_COMM_WORLD, 'R', n_ranks, 1,
                                                          block_size, block_size));
  return {"spla", [=] {
            if (s.ssb) {
              spla::pgemm_ssb(s.n, s.n, s.rows, SPLA_OP_TRANSPOSE, 1.0, o.first, s.rows, o.second,
                              s.rows, 0.0, o.square, o.ld, 0, 0, *layout, *context);
            } else {
              spla::pgemm_sbs(s.rows, s.n, s.n, 1.0, o.first, s.rows, o.square, o.ld, 0, 0, *layout,
                              0.0, o.second, s.rows, *context);
            }
          }};
}
#endif

#ifdef CEMENTITE_HAVE_SCALAPACK
// To ScaLAPACK, a stripe is one block of rows.
Contender with_scalapack(int n_ranks, const Shape& s, const Operands& o) {
  int grid = 0;
  Cblacs_get(-1, 0, &grid);
  Cblacs_gridinit(&grid, "R", n_ranks, 1);
  return {"scalapack", [=] {
            const int all = s.rows * n_ranks;
            const int stripe[] = {1, grid, all, s.n, s.rows, block_size, 0, 0, s.rows};
            const int square[] = {1, grid, s.n, s.n, block_size, block_size, 0, 0, o.ld};
            const int first = 1;
            const double one = 1, zero = 0;
            if (s.ssb) {
              pdgemm_("T", "N", &s.n, &s.n, &all, &one, o.first, &first, &first, stripe, o.second,
                      &first, &first, stripe, &zero, o.square, &first, &first, square);
            } else {
              pdgemm_("N", "N", &all, &s.n, &s.n, &one, o.first, &first, &first, stripe, o.square,
                      &first, &first, square, &zero, o.second, &first, &first, stripe);
            }
          }};
}
#endif

}  // namespace

std::vector<Contender> peers([[maybe_unused]] const cementite::Communicator& ranks,
                             [[maybe_unused]] const Shape& shape,
                             [[maybe_unused]] const Operands& operands,
                             [[maybe_unused]] const Operands& local) {
  std::vector<Contender> all;
#ifdef CEMENTITE_HAVE_BLAS
  all.push_back(with_blas(shape, local));
#endif
#ifdef CEMENTITE_HAVE_SPLA
  all.push_back(with_spla(ranks.size(), shape, operands));
#endif
#ifdef CEMENTITE_HAVE_SCALAPACK
  all.push_back(with_scalapack(ranks.size(), shape, operands));
#endif
  return all;
}

}  // namespace benchmark
