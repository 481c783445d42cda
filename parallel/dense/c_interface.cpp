// Implements cementite/gemm.h, and the variants for Fortran that take a communicator as an integer.

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

#include "cementite/gemm.h"
#include "cementite/parallel/dense/detail/engine.hpp"
#include "cementite/parallel/mpi.hpp"

struct CementiteContextState {
  cementite::GemmContext context;
};

struct CementiteDistributionState {
  cementite::MatrixDistribution distribution;
};

namespace {

using namespace cementite;
using detail::PointerError;
using detail::text;

// Thrown for a status that no C++ exception type maps to.
struct StatusError {
  CementiteStatus status;
  const char* message;
};

// A fixed array, because storing a message must not throw.
thread_local std::array<char, 512> last_error;

CementiteStatus set_last_error(CementiteStatus status, std::string_view message) {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

// Runs `work`, and turns any exception into a status and a message.
template <class Work>
CementiteStatus guarded(const Work& work) noexcept {
  try {
    work();
    return CEMENTITE_SUCCESS;
  } catch (const StatusError& error) {
    return set_last_error(error.status, error.message);
  } catch (const PointerError& error) {
    return set_last_error(CEMENTITE_INVALID_POINTER, error.what());
  } catch (const InputError& error) {
    return set_last_error(CEMENTITE_INVALID_PARAMETER, error.what());
  } catch (const MpiError& error) {
    return set_last_error(CEMENTITE_MPI_ERROR, error.what());
  } catch (const GpuError& error) {
    return set_last_error(CEMENTITE_GPU_ERROR, error.what());
  } catch (const MemoryError& error) {
    return set_last_error(CEMENTITE_ALLOCATION_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return set_last_error(CEMENTITE_ALLOCATION_ERROR, "out of host memory");
  } catch (const std::exception& error) {
    return set_last_error(CEMENTITE_UNKNOWN_ERROR, error.what());
  } catch (...) {
    return set_last_error(CEMENTITE_UNKNOWN_ERROR, "an unknown exception");
  }
}

template <class T>
T& dereference(T* pointer) {
  if (pointer == nullptr) throw PointerError("a pointer is null");
  return *pointer;
}

GemmContext& unwrap(CementiteContext handle) {
  if (handle == nullptr) throw StatusError{CEMENTITE_INVALID_HANDLE, "the context is null"};
  return handle->context;
}

MatrixDistribution& unwrap(CementiteDistribution handle) {
  if (handle == nullptr) throw StatusError{CEMENTITE_INVALID_HANDLE, "the distribution is null"};
  return handle->distribution;
}

template <class Enum>
Enum checked_enum(const char* what, int64_t value, int count = 3) {
  if (value < 0 || value >= count) throw InputError(text("there is no ", what, ' ', value));
  return static_cast<Enum>(value);
}

template <class Handle>
CementiteStatus destroy(Handle* handle) {
  return guarded([&] {
    unwrap(dereference(handle));
    delete *handle;
    *handle = nullptr;
  });
}

template <class Make>
CementiteStatus create(CementiteDistribution* handle, const Make& make) {
  return guarded([&] {
    dereference(handle) = nullptr;
    *handle = new CementiteDistributionState{make()};
  });
}

// Reads alpha or beta, which is passed by value if real and by pointer if complex.
template <class T>
T scalar(T value) {
  return value;
}

template <class T>
T scalar(const void* value) {
  return dereference(static_cast<const T*>(value));
}

// Adapts the products to C's argument types. T is the scalar type. S is the type of alpha and beta,
// and E that of the arrays' entries: both are T if T is real, and else const void* and void.
template <class T, class S, class E>
struct Products {
  static CementiteStatus gemm(int op_a, int op_b, int64_t m, int64_t n, int64_t k, S alpha,
                              const E* A, int64_t lda, const E* B, int64_t ldb, S beta, E* C,
                              int64_t ldc, CementiteContext context) {
    return guarded([&] {
      cementite::gemm(checked_enum<MatrixOp>("operation", op_a),
                      checked_enum<MatrixOp>("operation", op_b), m, n, k, scalar<T>(alpha),
                      static_cast<const T*>(A), lda, static_cast<const T*>(B), ldb, scalar<T>(beta),
                      static_cast<T*>(C), ldc, unwrap(context));
    });
  }

  // `op_a` and `fill` are validated by the product, so that all ranks learn of an invalid one.
  static CementiteStatus ssbtr(int64_t m, int64_t n, int64_t k, int op_a, S alpha, const E* A,
                               int64_t lda, const E* B, int64_t ldb, S beta, E* C, int64_t ldc,
                               int64_t row, int64_t column, int fill,
                               CementiteDistribution distribution, CementiteContext context) {
    return guarded([&] {
      pgemm_ssbtr(m, n, k, static_cast<MatrixOp>(op_a), scalar<T>(alpha), static_cast<const T*>(A),
                  lda, static_cast<const T*>(B), ldb, scalar<T>(beta), static_cast<T*>(C), ldc, row,
                  column, static_cast<FillMode>(fill), unwrap(distribution), unwrap(context));
    });
  }

  static CementiteStatus sbs(int64_t m, int64_t n, int64_t k, S alpha, const E* A, int64_t lda,
                             const E* B, int64_t ldb, int64_t row, int64_t column,
                             CementiteDistribution distribution, S beta, E* C, int64_t ldc,
                             CementiteContext context) {
    return guarded([&] {
      pgemm_sbs(m, n, k, scalar<T>(alpha), static_cast<const T*>(A), lda, static_cast<const T*>(B),
                ldb, row, column, unwrap(distribution), scalar<T>(beta), static_cast<T*>(C), ldc,
                unwrap(context));
    });
  }
};

}  // namespace

extern "C" {

const char* cementite_last_error() { return last_error.data(); }

CementiteStatus cementite_context_create(CementiteContext* context, int processor) {
  return guarded([&] {
    dereference(context) = nullptr;
    if (processor == CEMENTITE_GPU && !detail::Device::is_gpu) {
      throw StatusError{CEMENTITE_NO_GPU_SUPPORT, "this build has no GPU"};
    }
    *context =
        new CementiteContextState{GemmContext(checked_enum<Processor>("processor", processor, 2))};
  });
}

CementiteStatus cementite_context_destroy(CementiteContext* context) { return destroy(context); }

CementiteStatus cementite_context_get(CementiteContext context, int key, int64_t* value) {
  return guarded([&] {
    const GemmContext& own = unwrap(context);
    const GemmOptions& options = own.options();
    const auto to_int64 = [](auto number) { return static_cast<int64_t>(number); };
    const std::array values = {to_int64(options.path),
                               options.tile,
                               options.least_tile,
                               to_int64(options.staging_bytes),
                               to_int64(options.least_gpu_flops),
                               to_int64(own.processor()),
                               to_int64(own.report().path),
                               to_int64(own.memory().host_bytes),
                               to_int64(own.memory().device_bytes)};
    dereference(value) = values[checked_enum<int>("key of a context", key, values.size())];
  });
}

CementiteStatus cementite_context_set(CementiteContext context, int key, int64_t value) {
  return guarded([&] {
    GemmOptions options = unwrap(context).options();
    if (value < 0) throw InputError(text("the value is ", value, ", but must not be negative"));
    switch (key) {
      case CEMENTITE_PATH:
        options.path = checked_enum<GemmPath>("path", value);
        break;
      case CEMENTITE_TILE:
        options.tile = value;
        break;
      case CEMENTITE_LEAST_TILE:
        options.least_tile = value;
        break;
      case CEMENTITE_STAGING_BYTES:
        options.staging_bytes = value;
        break;
      case CEMENTITE_LEAST_GPU_FLOPS:
        options.least_gpu_flops = static_cast<double>(std::min(value, int64_t{1} << 62));
        break;
      default:
        throw InputError(text("the key ", key, " of a context cannot be set"));
    }
    unwrap(context).set_options(std::move(options));
  });
}

CementiteStatus cementite_distribution_create_mirror(CementiteDistribution* distribution,
                                                     MPI_Comm comm) {
  return create(distribution, [&] { return MatrixDistribution::mirror(from_mpi(comm)); });
}

CementiteStatus cementite_distribution_create_block_cyclic(CementiteDistribution* distribution,
                                                           MPI_Comm comm, char order, int grid_rows,
                                                           int grid_columns, int64_t row_block,
                                                           int64_t column_block) {
  return create(distribution, [&] {
    const Communicator ranks = from_mpi(comm);
    const bool by_rows = order == 'R' || order == 'r';
    if (!by_rows && order != 'C' && order != 'c') throw InputError("the order must be 'R' or 'C'");
    return MatrixDistribution::block_cyclic(
        ranks, by_rows ? GridOrder::row_major : GridOrder::column_major, grid_rows, grid_columns,
        row_block, column_block);
  });
}

CementiteStatus cementite_distribution_create_mapped(CementiteDistribution* distribution,
                                                     MPI_Comm comm, const int* mapping,
                                                     int grid_rows, int grid_columns,
                                                     int64_t row_block, int64_t column_block) {
  return create(distribution, [&] {
    const Communicator ranks = from_mpi(comm);
    const int64_t positions = int64_t{grid_rows} * grid_columns;
    const bool fits = grid_rows > 0 && grid_columns > 0 && positions <= ranks.size();
    const std::vector<int> list(&dereference(mapping),
                                &dereference(mapping) + (fits ? positions : 0));
    return MatrixDistribution::block_cyclic(ranks, list, grid_rows, grid_columns, row_block,
                                            column_block);
  });
}

CementiteStatus cementite_distribution_destroy(CementiteDistribution* distribution) {
  return destroy(distribution);
}

CementiteStatus cementite_distribution_get(CementiteDistribution distribution, int key,
                                           int64_t* value) {
  return guarded([&] {
    const MatrixDistribution& own = unwrap(distribution);
    const std::array<int64_t, 5> values = {own.row_block(), own.column_block(), own.grid_rows(),
                                           own.grid_columns(), own.is_mirror() ? 1 : 0};
    if (key < CEMENTITE_ROW_BLOCK || key > CEMENTITE_IS_MIRROR) {
      throw InputError(text("there is no key of a distribution ", key));
    }
    dereference(value) = values[key - CEMENTITE_ROW_BLOCK];
  });
}

CementiteStatus cementite_distribution_set(CementiteDistribution distribution, int key,
                                           int64_t value) {
  return guarded([&] {
    MatrixDistribution& own = unwrap(distribution);
    if (key == CEMENTITE_ROW_BLOCK) return own.set_blocks(value, own.column_block());
    if (key == CEMENTITE_COLUMN_BLOCK) return own.set_blocks(own.row_block(), value);
    throw InputError(text("the key ", key, " of a distribution cannot be set"));
  });
}

CementiteStatus cementite_distribution_local_size(CementiteDistribution distribution, int64_t rows,
                                                  int64_t columns, int64_t* local_rows,
                                                  int64_t* local_columns) {
  return guarded([&] {
    if (rows < 0 || columns < 0) throw InputError("the size of a matrix must not be negative");
    dereference(local_rows) = unwrap(distribution).local_rows(rows);
    dereference(local_columns) = unwrap(distribution).local_columns(columns);
  });
}

CementiteStatus cementite_fortran_create_mirror(CementiteDistribution* distribution, int comm) {
  return cementite_distribution_create_mirror(distribution, MPI_Comm_f2c(comm));
}

CementiteStatus cementite_fortran_create_block_cyclic(CementiteDistribution* distribution, int comm,
                                                      char order, int grid_rows, int grid_columns,
                                                      int64_t row_block, int64_t column_block) {
  return cementite_distribution_create_block_cyclic(
      distribution, MPI_Comm_f2c(comm), order, grid_rows, grid_columns, row_block, column_block);
}

CementiteStatus cementite_fortran_create_mapped(CementiteDistribution* distribution, int comm,
                                                const int* mapping, int grid_rows, int grid_columns,
                                                int64_t row_block, int64_t column_block) {
  return cementite_distribution_create_mapped(distribution, MPI_Comm_f2c(comm), mapping, grid_rows,
                                              grid_columns, row_block, column_block);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CEMENTITE_PRODUCTS(letter, T, S, E)                                                        \
  CementiteStatus cementite_##letter##gemm(                                                        \
      int op_a, int op_b, int64_t m, int64_t n, int64_t k, S alpha, const E* A, int64_t lda,       \
      const E* B, int64_t ldb, S beta, E* C, int64_t ldc, CementiteContext context) {              \
    return Products<T, S, E>::gemm(op_a, op_b, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc,       \
                                   context);                                                       \
  }                                                                                                \
  CementiteStatus cementite_p##letter##gemm_ssb(                                                   \
      int64_t m, int64_t n, int64_t k_local, int op_a, S alpha, const E* A, int64_t lda,           \
      const E* B, int64_t ldb, S beta, E* C, int64_t ldc, int64_t row_offset,                      \
      int64_t column_offset, CementiteDistribution distribution, CementiteContext context) {       \
    return Products<T, S, E>::ssbtr(m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc,      \
                                    row_offset, column_offset, CEMENTITE_FILL_FULL, distribution,  \
                                    context);                                                      \
  }                                                                                                \
  CementiteStatus cementite_p##letter##gemm_ssbtr(                                                 \
      int64_t m, int64_t n, int64_t k_local, int op_a, S alpha, const E* A, int64_t lda,           \
      const E* B, int64_t ldb, S beta, E* C, int64_t ldc, int64_t row_offset,                      \
      int64_t column_offset, int fill, CementiteDistribution distribution,                         \
      CementiteContext context) {                                                                  \
    return Products<T, S, E>::ssbtr(m, n, k_local, op_a, alpha, A, lda, B, ldb, beta, C, ldc,      \
                                    row_offset, column_offset, fill, distribution, context);       \
  }                                                                                                \
  CementiteStatus cementite_p##letter##gemm_sbs(                                                   \
      int64_t m_local, int64_t n, int64_t k, S alpha, const E* A, int64_t lda, const E* B,         \
      int64_t ldb, int64_t row_offset, int64_t column_offset, CementiteDistribution distribution,  \
      S beta, E* C, int64_t ldc, CementiteContext context) {                                       \
    return Products<T, S, E>::sbs(m_local, n, k, alpha, A, lda, B, ldb, row_offset, column_offset, \
                                  distribution, beta, C, ldc, context);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

CEMENTITE_PRODUCTS(s, float, float, float)
CEMENTITE_PRODUCTS(d, double, double, double)
CEMENTITE_PRODUCTS(c, std::complex<float>, const void*, void)
CEMENTITE_PRODUCTS(z, std::complex<double>, const void*, void)

}  // extern "C"
