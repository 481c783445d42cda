// One GPU: device operands beside one call of cuBLAS, and host operands beside the longest of that
// call and of one plain copy each way.

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cementite/core/error.hpp>
#include <memory>

#include "shapes.hpp"

namespace benchmark {
namespace {

using namespace cementite;
using Array = std::shared_ptr<double>;

void check(int status) {
  if (status != 0) throw Error(detail::text("CUDA or cuBLAS failed with the status ", status));
}

enum Place { device, pinned, pageable };

Array allocate(Place place, std::size_t size) {
  if (place == pageable) return {new double[size], std::default_delete<double[]>()};
  void* memory = nullptr;
  check(place == device ? cudaMalloc(&memory, 8 * size) : cudaMallocHost(&memory, 8 * size));
  return {static_cast<double*>(memory), place == device ? cudaFree : cudaFreeHost};
}

void copy(double* to, const double* from, std::size_t size) {
  check(cudaMemcpy(to, from, 8 * size, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
}

// A link carries less each way while it serves both.
class BothWays {
 public:
  BothWays() {
    for (auto& stream : streams_) {
      cudaStream_t made = nullptr;
      check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
      stream.reset(made, cudaStreamDestroy);
    }
  }

  void copy(double* host, double* gpu, std::size_t inputs, std::size_t outputs) const {
    check(cudaMemcpyAsync(gpu, host, 8 * inputs, cudaMemcpyDefault, streams_[0].get()));
    check(cudaMemcpyAsync(host + inputs, gpu + inputs, 8 * outputs, cudaMemcpyDefault,
                          streams_[1].get()));
    check(cudaDeviceSynchronize());
  }

 private:
  std::array<std::shared_ptr<CUstream_st>, 2> streams_;
};

}  // namespace

Figures on_gpu(const Shape& shape, int repeats) {
  // Each place has one array for all three operands, the inputs first.
  const std::size_t stripe = shape.stripe_size();
  const std::size_t square = std::size_t{1} * shape.n * shape.n;
  const std::size_t inputs = stripe + (shape.ssb ? stripe : square);
  const std::size_t outputs = 2 * stripe + square - inputs;
  std::array<Array, 3> arrays;
  for (const Place place : {device, pinned, pageable})
    arrays[place] = allocate(place, inputs + outputs);
  double* const plain = arrays[pageable].get();
  for (std::size_t k = 0; k < inputs + outputs; ++k)
    plain[k] = static_cast<double>(k * 2654435761 % 1021) - 510;
  for (const Place place : {device, pinned}) copy(arrays[place].get(), plain, inputs + outputs);
  const auto operands = [&](Place place) {
    double* all = arrays[place].get();
    return Operands{all, all + (shape.ssb ? stripe : inputs), all + (shape.ssb ? inputs : stripe),
                    shape.n};
  };

  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
  const auto one_call = [&] {
    const auto [first, second, small, n] = operands(device);
    const double one = 1, zero = 0;
    const int rows = shape.rows;
    check(shape.ssb ? cublasDgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, rows, &one, first, rows,
                                  second, rows, &zero, small, n)
                    : cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, n, n, &one, first, rows,
                                  small, n, &zero, second, rows));
    check(cudaDeviceSynchronize());
  };
  const GemmContext context(Processor::gpu);
  const auto layout =
      MatrixDistribution::block_cyclic({}, GridOrder::row_major, 1, 1, block_size, block_size);

  // The entries are integers, so any order of summing gives the same result.
  std::vector<double> expected(outputs), found(outputs);
  one_call();
  copy(expected.data(), arrays[device].get() + inputs, outputs);
  check(cudaMemset(arrays[device].get() + inputs, 0, 8 * outputs));
  const BothWays both_ways;
  Figures figures;
  double product = 0;
  for (const Place place : {device, pinned, pageable}) {
    double* const here = arrays[place].get();
    double* const there = arrays[device].get();
    std::vector<Contender> contenders{
        {"ours", [&] { multiply(shape, operands(place), layout, context); }}};
    if (place == device) {
      contenders.push_back({"cublas", one_call});
    } else {
      contenders.push_back({"up", [&] { copy(there, here, inputs); }});
      contenders.push_back({"down", [&] { copy(here + inputs, there + inputs, outputs); }});
    }
    if (place == pinned) {
      contenders.push_back({"both", [&] { both_ways.copy(here, there, inputs, outputs); }});
    }
    const auto seconds =
        race({}, contenders, place == device ? 5 * repeats : repeats, [&](const std::string& name) {
          if (name != "ours") return;
          copy(found.data(), here + inputs, outputs);
          if (found != expected) throw Error("a product differs from that of cuBLAS");
        });
    if (place == device) product = seconds[1];
    // The host itself copies pageable memory, so the two directions cannot overlap.
    const double transfer = place == device   ? 0
                            : place == pinned ? std::max(seconds[1], seconds[2])
                                              : seconds[1] + seconds[2];
    const std::string name = std::array{"device", "pinned", "pageable"}[place];
    figures.emplace_back(name, 1e-9 * shape.flops() / seconds[0]);
    figures.emplace_back(name + "_of_bound", std::max(product, transfer) / seconds[0]);
    if (place == pinned) {
      figures.emplace_back("pinned_of_both_ways", std::max(product, seconds[3]) / seconds[0]);
    }
  }
  return figures;
}

}  // namespace benchmark
