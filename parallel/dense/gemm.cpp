// The entry points of the dense products. Each one erases the scalar type, checks the arguments and
// calls the type-independent implementation.

#include "cementite/parallel/dense/gemm.hpp"

#include "cementite/parallel/dense/detail/checks.hpp"
#include "cementite/parallel/dense/detail/products.hpp"

namespace cementite {
namespace {

using namespace detail;

// Describes an operand as it is stored. `rows` and `columns` are those of op(operand).
template <class T>
Block as_block(const T* data, GlobalIndex rows, GlobalIndex columns, GlobalIndex ld,
               MatrixOp op = MatrixOp::none) {
  if (op != MatrixOp::none) std::swap(rows, columns);
  return {reinterpret_cast<char*>(const_cast<T*>(data)), rows, columns, ld, scalar_type<T>};
}

// Waits for the caller's queued work, runs `work`, and waits for the engine's queues. The caller's
// current GPU is restored even if `work` throws.
template <class Work>
void run_synchronously(GemmWorkspace& workspace, const Work& work) {
  workspace.report = {};
  const auto leave = [](Engine* engine) { engine->return_to_caller(); };
  const std::unique_ptr<Engine, decltype(leave)> engine(&workspace.engine(), leave);
  engine->wait_for_caller();
  work();
  workspace.finish();
}

// The C and Fortran interfaces can pass any integer as an enumerator.
template <class Enum>
void check_constant(const char* what, Enum constant) {
  const int value = static_cast<int>(constant);
  if (value < 0 || value > 2) throw InputError(text("there is no ", what, ' ', value));
}

void checked_gemm(Product product, GlobalIndex k, GemmWorkspace& workspace) {
  check_sizes({{"m", product.c.rows}, {"n", product.c.columns}, {"k", k}});
  check_operand(workspace.engine(), "A", product.a);
  check_operand(workspace.engine(), "B", product.b);
  check_operand(workspace.engine(), "C", product.c);
  check_no_overlap(product.c, product.a, product.b);
  const bool all_on_host = !product.a.resident && !product.b.resident && !product.c.resident;
  run_synchronously(workspace, [&] {
    if (all_on_host && product.flops() < workspace.options().least_gpu_flops) {
      HostEngine host;
      if (product.vanishes()) return host.update(scaling(product.c, product.beta));
      return host.multiply(product);
    }
    multiply(workspace, product);
  });
}

void checked_ssb(Product product, FillMode fill, Submatrix submatrix, GemmWorkspace& workspace) {
  const GlobalIndex k_local = product.a.rows;
  check_collectively(workspace, "ssb", product, submatrix, fill, [&] {
    check_sizes({{"m", submatrix.whole.rows}, {"n", submatrix.whole.columns}, {"kLocal", k_local}});
    check_constant("operation", product.op_a);
    check_constant("fill mode", fill);
    if (product.op_a == MatrixOp::none) {
      throw InputError("opA is none, but the stripes of A must be transposed");
    }
    check_operand(workspace.engine(), "A", product.a);
    check_operand(workspace.engine(), "B", product.b);
    check_submatrix(workspace.engine(), "C", submatrix);
    check_no_overlap(submatrix.own_part(submatrix.whole), product.a, product.b);
  });
  run_synchronously(workspace, [&] { stripes_to_blocks(workspace, product, fill, submatrix); });
}

void checked_sbs(Product product, Submatrix submatrix, GemmWorkspace& workspace) {
  check_collectively(workspace, "sbs", product, submatrix, FillMode::full, [&] {
    check_sizes(
        {{"mLocal", product.c.rows}, {"n", submatrix.whole.columns}, {"k", submatrix.whole.rows}});
    check_operand(workspace.engine(), "A", product.a);
    check_submatrix(workspace.engine(), "B", submatrix);
    check_operand(workspace.engine(), "C", product.c);
    check_no_overlap(product.c, product.a, submatrix.own_part(submatrix.whole));
  });
  run_synchronously(workspace, [&] { blocks_to_stripes(workspace, product, submatrix); });
}

}  // namespace

template <detail::BlasScalar T>
void gemm(MatrixOp op_a, MatrixOp op_b, GlobalIndex m, GlobalIndex n, GlobalIndex k,
          std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb,
          std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context) {
  checked_gemm({op_a, op_b, alpha, as_block(A, m, k, lda, op_a), as_block(B, k, n, ldb, op_b), beta,
                as_block(C, m, n, ldc)},
               k, context.workspace());
}

template <detail::BlasScalar T>
void pgemm_ssbtr(GlobalIndex m, GlobalIndex n, GlobalIndex k_local, MatrixOp op_a,
                 std::type_identity_t<T> alpha, const T* A, GlobalIndex lda, const T* B,
                 GlobalIndex ldb, std::type_identity_t<T> beta, T* C, GlobalIndex ldc,
                 GlobalIndex row_offset, GlobalIndex column_offset, FillMode fill,
                 const MatrixDistribution& distribution, const GemmContext& context) {
  checked_ssb({op_a, MatrixOp::none, alpha, as_block(A, k_local, m, lda),
               as_block(B, k_local, n, ldb), beta},
              fill, {distribution, {row_offset, column_offset, m, n}, as_block(C, 0, 0, ldc)},
              context.workspace());
}

template <detail::BlasScalar T>
void pgemm_sbs(GlobalIndex m_local, GlobalIndex n, GlobalIndex k, std::type_identity_t<T> alpha,
               const T* A, GlobalIndex lda, const T* B, GlobalIndex ldb, GlobalIndex row_offset,
               GlobalIndex column_offset, const MatrixDistribution& distribution,
               std::type_identity_t<T> beta, T* C, GlobalIndex ldc, const GemmContext& context) {
  checked_sbs({MatrixOp::none,
               MatrixOp::none,
               alpha,
               as_block(A, m_local, k, lda),
               {},
               beta,
               as_block(C, m_local, n, ldc)},
              {distribution, {row_offset, column_offset, k, n}, as_block(B, 0, 0, ldb)},
              context.workspace());
}

#define CEMENTITE_INSTANTIATE(T)                    \
  template decltype(gemm<T>) gemm<T>;               \
  template decltype(pgemm_ssbtr<T>) pgemm_ssbtr<T>; \
  template decltype(pgemm_sbs<T>) pgemm_sbs<T>;

CEMENTITE_INSTANTIATE(float)
CEMENTITE_INSTANTIATE(double)
CEMENTITE_INSTANTIATE(std::complex<float>)
CEMENTITE_INSTANTIATE(std::complex<double>)
#undef CEMENTITE_INSTANTIATE

}  // namespace cementite
