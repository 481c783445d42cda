// The engine of the CPU: products by BLAS, or by plain loops where BLAS cannot be used.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <thread>

#include "cementite/core/host/thread_count.hpp"
#include "cementite/parallel/dense/detail/engine.hpp"

#ifdef CEMENTITE_HAVE_BLAS
// The Fortran interface, which every BLAS has. The last two arguments are the hidden lengths of the
// two strings.
using FortranGemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                         const void*, const int*, const void*, const int*, const void*, void*,
                         const int*, std::size_t, std::size_t);
extern "C" FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;
#endif

// These weak symbols are null unless the BLAS is OpenBLAS.
extern "C" [[gnu::weak]] int openblas_get_num_threads();
extern "C" [[gnu::weak]] void openblas_set_num_threads(int);

namespace cementite::detail {
namespace {

template <class T>
T* column_of(const Block& block, GlobalIndex column) {
  return reinterpret_cast<T*>(block.data) + column * block.ld;
}

template <class T>
T entry_of(MatrixOp op, const Block& block, GlobalIndex row, GlobalIndex column) {
  if (op == MatrixOp::none) return column_of<T>(block, column)[row];
  const T value = column_of<T>(block, row)[column];
  return op == MatrixOp::transpose ? value : narrowed<T>(std::conj(Factor(value)));
}

template <class T>
void multiply_by_loops(const Product& p) {
  const T alpha = narrowed<T>(p.alpha);
  const T beta = narrowed<T>(p.beta);
  for (GlobalIndex j = 0; j < p.c.columns; ++j) {
    T* c = column_of<T>(p.c, j);
    for (GlobalIndex i = 0; i < p.c.rows; ++i) {
      T sum{};
      for (GlobalIndex l = 0, inner_size = p.inner_size(); l < inner_size; ++l) {
        sum += entry_of<T>(p.op_a, p.a, i, l) * entry_of<T>(p.op_b, p.b, l, j);
      }
      c[i] = beta == T{} ? alpha * sum : alpha * sum + beta * c[i];
    }
  }
}

// Returns false if there is no BLAS, or if a size exceeds its 32-bit integers.
template <class T>
bool multiply_by_blas([[maybe_unused]] const Product& p) {
#ifdef CEMENTITE_HAVE_BLAS
  const GlobalIndex wide[] = {p.c.rows, p.c.columns, p.inner_size(), p.a.ld, p.b.ld, p.c.ld};
  if (std::ranges::max(wide) > std::numeric_limits<int>::max()) return false;
  int sizes[6];
  std::ranges::copy(wide, sizes);
  const T alpha = narrowed<T>(p.alpha);
  const T beta = narrowed<T>(p.beta);
  FortranGemm* const routines[] = {sgemm_, dgemm_, cgemm_, zgemm_};
  const char* letters = "NTC";
  routines[static_cast<int>(p.c.type)](letters + static_cast<int>(p.op_a),
                                       letters + static_cast<int>(p.op_b), &sizes[0], &sizes[1],
                                       &sizes[2], &alpha, p.a.data, &sizes[3], p.b.data, &sizes[4],
                                       &beta, p.c.data, &sizes[5], 1, 1);
  return true;
#else
  return false;
#endif
}

template <class T>
void update_run(T* to, const T* from, T beta, const T* addend, GlobalIndex begin, GlobalIndex end) {
  if (beta == T{}) {
    for (GlobalIndex k = begin; k < end; ++k) to[k] = from != nullptr ? from[k] : T{};
  } else if (beta == T{1}) {
    for (GlobalIndex k = begin; k < end; ++k)
      to[k] = from != nullptr ? from[k] + addend[k] : addend[k];
  } else {
    for (GlobalIndex k = begin; k < end; ++k) {
      to[k] = from != nullptr ? from[k] + beta * addend[k] : beta * addend[k];
    }
  }
}

// Within one row block of the distribution, consecutive local rows are consecutive global rows. So
// each column is updated in contiguous runs, which are clipped to the triangle.
template <class T>
void update_in_runs(const TileUpdate& b) {
  const auto& [tile, local, share] = b.piece;
  const T beta = narrowed<T>(b.beta);
  for (GlobalIndex j = 0; j < local.columns; ++j) {
    const GlobalIndex column = share.columns.global(local.column + j);
    for (GlobalIndex i = 0, length = 0; i < local.rows; i += length) {
      const GlobalIndex row = share.rows.global(local.row + i);
      length = local.rows - i;
      if (share.rows.count > 1)
        length = std::min(length, share.rows.block - row % share.rows.block);
      const auto start = [&](const Block& block, bool whole) {
        if (block.data == nullptr) return static_cast<T*>(nullptr);
        return whole ? column_of<T>(block, column - tile.column) + (row - tile.row)
                     : column_of<T>(block, j) + i;
      };
      update_run(start(b.to, b.whole == TileUpdate::target),
                 start(b.from, b.whole == TileUpdate::source), beta, start(b.addend, false),
                 b.fill == FillMode::lower ? std::max<GlobalIndex>(0, column - row) : 0,
                 b.fill == FillMode::upper ? std::min(length, column - row + 1) : length);
    }
  }
}

}  // namespace

bool HostEngine::holds(const char* name, const void* data) const {
  if (!lies_on_a_gpu(data)) return true;
  throw PointerError(text(name, " lies on a GPU, but the context is for the host"));
}

std::shared_ptr<void> HostEngine::allocate(std::size_t bytes, bool) const {
  return {std::malloc(bytes), std::free};
}

void HostEngine::multiply(const Product& product) {
  with_type(product.c.type, [&]<class T>(T) {
    if (!multiply_by_blas<T>(product)) multiply_by_loops<T>(product);
  });
}

void HostEngine::update(const TileUpdate& update) {
  with_type(update.to.type, [&]<class T>(T) { update_in_runs<T>(update); });
}

void HostEngine::copy(Queue, const Block& to, const Block& from) {
  HostEngine::update({.to = to, .from = from});
}

void share_blas_threads(int ranks_on_node) {
  const bool chosen =
      std::getenv("OPENBLAS_NUM_THREADS") != nullptr || std::getenv("OMP_NUM_THREADS") != nullptr;
  if (chosen || openblas_set_num_threads == nullptr) return;
  const int even_share = static_cast<int>(std::thread::hardware_concurrency()) / ranks_on_node;
  const int share = std::clamp(even_share, 1, host_threads());
  if (share < openblas_get_num_threads()) openblas_set_num_threads(share);
}

}  // namespace cementite::detail
