#pragma once

// The products that benchmark_gemm times, all in double. This header needs no Kokkos.

#include <cementite/parallel/dense/gemm.hpp>
#include <functional>
#include <string>
#include <vector>

namespace benchmark {

using Figures = std::vector<std::pair<std::string, double>>;

/// Two stripes of `rows` x n on each rank, and a matrix of n x n.
struct Shape {
  bool ssb;  ///< else sbs
  int n;
  int rows;

  [[nodiscard]] std::size_t stripe_size() const { return std::size_t{1} * rows * n; }
  [[nodiscard]] double flops() const { return 2.0 * rows * n * n; }
};

/// The second stripe is an input of ssb, and the result of sbs.
struct Operands {
  double* first;
  double* second;
  double* square;
  int ld;  ///< of the square
};

struct Contender {
  std::string name;
  std::function<void()> run;
};

/// The square lies in blocks of this size, on a grid of one column.
inline constexpr int block_size = 128;

void multiply(const Shape& shape, const Operands& operands,
              const cementite::MatrixDistribution& layout, const cementite::GemmContext& context);

/// The median seconds of the slowest rank. The contenders take turns, so that a machine whose speed
/// drifts favours none. `check` follows each one's warm-up.
std::vector<double> race(const cementite::Communicator& ranks,
                         const std::vector<Contender>& contenders, int repeats,
                         const std::function<void(const std::string&)>& check);

Figures on_host(const cementite::Communicator& ranks, const Shape& shape, int repeats);
Figures on_gpu(const Shape& shape, int repeats);

/// Those that the build has found. The BLAS gets `local`, whose square is whole.
std::vector<Contender> peers(const cementite::Communicator& ranks, const Shape& shape,
                             const Operands& operands, const Operands& local);

}  // namespace benchmark
