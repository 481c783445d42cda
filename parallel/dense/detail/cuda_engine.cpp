// The engine of an NVIDIA GPU: products by cuBLAS on the work stream, and one more stream for each
// direction of transfer.

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cuda/std/complex>
#include <limits>

#include "cementite/parallel/dense/detail/engine.hpp"
#include "cementite/parallel/runtime/cuda_check.hpp"

namespace cementite::detail {
namespace {

using detail::check;

// cuBLAS is loaded on first use. Linked, it would add 0.15 s to the start of every program.
void* cublas_symbol(const char* name) {
  static void* const library = dlopen(text("libcublas.so.", CUBLAS_VER_MAJOR).c_str(), RTLD_LAZY);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol != nullptr) return symbol;
  throw GpuError(text("cannot load ", name, " from libcublas.so.", CUBLAS_VER_MAJOR,
                      "; install cuBLAS, or add its folder to LD_LIBRARY_PATH"));
}

#define CEMENTITE_CUBLAS(function) reinterpret_cast<decltype(&function)>(cublas_symbol(#function))

void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw GpuError(
      text("cuBLAS failed in ", what, ": ", CEMENTITE_CUBLAS(cublasGetStatusString)(status)));
}

// Returns the GPU that `data` lies on. Pinned and managed memory count as host memory.
std::optional<int> gpu_of(const void* data) {
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, data) != cudaSuccess) cudaGetLastError();
  if (attributes.type != cudaMemoryTypeDevice) return std::nullopt;
  return attributes.device;
}

// BlockCycle::global for device code.
__device__ GlobalIndex global_index(const BlockCycle& cycle, GlobalIndex local) {
  if (cycle.count == 1) return local;
  return (local / cycle.block * cycle.count + cycle.own) * cycle.block + local % cycle.block;
}

template <class T>
struct UpdateKernelArguments {
  T* to;
  const T* from;
  const T* addend;  // null if beta is 0
  GlobalIndex to_ld, from_ld, addend_ld;
  T beta;
  Piece piece;
  TileUpdate::Whole whole;
  FillMode fill;
};

// Each thread takes one local row of the piece, and the grid's y dimension strides over the
// columns.
template <class T>
__global__ void update_kernel(UpdateKernelArguments<T> b) {
  const Tile& local = b.piece.local;
  const GlobalIndex i = GlobalIndex{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= local.rows) return;
  const GlobalIndex row = global_index(b.piece.share.rows, local.row + i);
  for (GlobalIndex j = blockIdx.y; j < local.columns; j += gridDim.y) {
    const GlobalIndex column = global_index(b.piece.share.columns, local.column + j);
    if (b.fill == FillMode::upper ? row > column : b.fill == FillMode::lower && row < column)
      continue;
    const auto offset = [&](GlobalIndex ld, bool whole) {
      return whole ? row - b.piece.tile.row + (column - b.piece.tile.column) * ld : i + j * ld;
    };
    T value = b.from != nullptr ? b.from[offset(b.from_ld, b.whole == TileUpdate::source)] : T{};
    if (b.addend != nullptr) {
      const T addend = b.addend[offset(b.addend_ld, false)];
      value += b.beta == T{1} ? addend : b.beta * addend;
    }
    b.to[offset(b.to_ld, b.whole == TileUpdate::target)] = value;
  }
}

template <class T>
void launch_update(cudaStream_t stream, const TileUpdate& b, T beta) {
  constexpr int threads = 256;
  const dim3 blocks(static_cast<unsigned>((b.piece.local.rows + threads - 1) / threads),
                    static_cast<unsigned>(std::min<GlobalIndex>(b.piece.local.columns, 1024)));
  update_kernel<T><<<blocks, threads, 0, stream>>>(
      {reinterpret_cast<T*>(b.to.data), reinterpret_cast<const T*>(b.from.data),
       b.beta == 0.0 ? nullptr : reinterpret_cast<const T*>(b.addend.data), b.to.ld, b.from.ld,
       b.addend.ld, beta, b.piece, b.whole, b.fill});
  check(cudaGetLastError(), "adding a tile");
}

template <class T, class Routine>
cublasStatus_t call_cublas(Routine routine, cublasHandle_t handle, const Product& p, T alpha,
                           T beta) {
  const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
  return routine(handle, ops[static_cast<int>(p.op_a)], ops[static_cast<int>(p.op_b)], p.c.rows,
                 p.c.columns, p.inner_size(), &alpha, reinterpret_cast<const T*>(p.a.data), p.a.ld,
                 reinterpret_cast<const T*>(p.b.data), p.b.ld, &beta,
                 reinterpret_cast<T*>(p.c.data), p.c.ld);
}

class CudaEngine final : public Engine {
 public:
  CudaEngine(int gpu, void* callers_stream)
      : callers_gpu_{gpu},
        device_(gpu),
        callers_stream_(static_cast<cudaStream_t>(callers_stream)) {
    for (auto& transfers : transfers_) {
      cudaStream_t made = nullptr;
      check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "making a stream");
      transfers.reset(made, cudaStreamDestroy);
    }
    for (Event& event : events_) event = device_.make_event();
    cublasHandle_t handle = nullptr;
    check(CEMENTITE_CUBLAS(cublasCreate_v2)(&handle), "starting");
    cublas_.reset(handle, CEMENTITE_CUBLAS(cublasDestroy_v2));
    check(CEMENTITE_CUBLAS(cublasSetStream_v2)(handle, stream(work)), "taking a stream");
  }

  ~CudaEngine() override { cudaGetDevice(&callers_gpu_.id); }

  [[nodiscard]] bool has_own_memory() const override { return true; }
  [[nodiscard]] const Device* device() const override { return &device_; }

  [[nodiscard]] bool holds(const char* name, const void* data) const override {
    const std::optional<int> gpu = gpu_of(data);
    if (!gpu || *gpu == device_.id()) return gpu.has_value();
    throw PointerError(
        text(name, " lies on GPU ", *gpu, ", but the context is for GPU ", device_.id()));
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const override {
    void* memory = nullptr;
    if ((resident ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes)) == cudaSuccess) {
      return {memory, resident ? cudaFree : cudaFreeHost};
    }
    cudaGetLastError();
    return nullptr;
  }

  void multiply(const Product& p) override {
    cublasHandle_t handle = cublas_.get();
    const cuDoubleComplex alpha{p.alpha.real(), p.alpha.imag()};
    const cuDoubleComplex beta{p.beta.real(), p.beta.imag()};
    const cuComplex short_alpha = cuComplexDoubleToFloat(alpha);
    const cuComplex short_beta = cuComplexDoubleToFloat(beta);
    switch (p.c.type) {
      case ScalarType::real32:
        return check(call_cublas(CEMENTITE_CUBLAS(cublasSgemm_v2_64), handle, p, short_alpha.x,
                                 short_beta.x),
                     "sgemm");
      case ScalarType::real64:
        return check(call_cublas(CEMENTITE_CUBLAS(cublasDgemm_v2_64), handle, p, alpha.x, beta.x),
                     "dgemm");
      case ScalarType::complex32:
        return check(
            call_cublas(CEMENTITE_CUBLAS(cublasCgemm_v2_64), handle, p, short_alpha, short_beta),
            "cgemm");
      case ScalarType::complex64:
        return check(call_cublas(CEMENTITE_CUBLAS(cublasZgemm_v2_64), handle, p, alpha, beta),
                     "zgemm");
    }
  }

  void update(const TileUpdate& b) override {
    if (b.piece.local.area() == 0) return;
    const cuda::std::complex<double> beta(b.beta.real(), b.beta.imag());
    switch (b.to.type) {
      case ScalarType::real32:
        return launch_update(stream(work), b, static_cast<float>(beta.real()));
      case ScalarType::real64:
        return launch_update(stream(work), b, beta.real());
      case ScalarType::complex32:
        return launch_update(stream(work), b, cuda::std::complex<float>(beta));
      case ScalarType::complex64:
        return launch_update(stream(work), b, beta);
    }
  }

  void copy(Queue queue, const Block& to, const Block& from) override {
    if (to.empty()) return;
    const GlobalIndex unit = bytes_of(to.type);
    const auto copy_run = [&](GlobalIndex column, GlobalIndex entries) {
      check(cudaMemcpyAsync(to.data + column * to.ld * unit, from.data + column * from.ld * unit,
                            entries * unit, cudaMemcpyDefault, stream(queue)),
            "copying a tile");
    };
    const GlobalIndex widest = std::max(to.ld, from.ld);
    if (widest == to.rows) return copy_run(0, to.size().area());
    if (widest * unit > std::numeric_limits<int>::max()) {  // beyond CUDA's largest pitch
      for (GlobalIndex column = 0; column < to.columns; ++column) copy_run(column, to.rows);
      return;
    }
    check(cudaMemcpy2DAsync(to.data, to.ld * unit, from.data, from.ld * unit, to.rows * unit,
                            to.columns, cudaMemcpyDefault, stream(queue)),
          "copying a tile");
  }

  void record(Queue queue, int event) override {
    check(cudaEventRecord(cuda_event(event), stream(queue)), "recording an event");
  }

  void wait(Queue queue, int event) override {
    check(cudaStreamWaitEvent(stream(queue), cuda_event(event)), "waiting for an event");
  }

  void finish(Queue queue) override { check(cudaStreamSynchronize(stream(queue)), "a product"); }

  // Every product starts here, so the engine's GPU is the current one for the rest of the call.
  void wait_for_caller() override {
    cudaGetDevice(&callers_gpu_.id);
    check(cudaSetDevice(device_.id()), "choosing the GPU");
    check(cudaStreamSynchronize(callers_stream_), "the work before a product");
  }

  void return_to_caller() noexcept override { cudaSetDevice(callers_gpu_.id); }

 private:
  [[nodiscard]] cudaStream_t stream(Queue queue) const {
    return queue == work ? static_cast<cudaStream_t>(device_.stream(Device::work))
                         : transfers_[queue - upload].get();
  }

  [[nodiscard]] cudaEvent_t cuda_event(int event) const {
    return static_cast<cudaEvent_t>(events_[event].get());
  }

  // Restores the caller's current GPU when the engine is destroyed. It is declared first so that it
  // is destroyed after `device_`, whose destructor changes the current GPU.
  struct CallersGpu {
    int id = 0;
    ~CallersGpu() { cudaSetDevice(id); }
  } callers_gpu_;
  Device device_;
  cudaStream_t callers_stream_;
  std::array<std::shared_ptr<CUstream_st>, 2> transfers_;
  std::array<Event, n_events> events_;
  std::shared_ptr<cublasContext> cublas_;
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(std::optional<int> gpu, void* callers_stream) {
  static_cast<void>(Device::count());  // throws a helpful error if there is no GPU
  if (!gpu) check(cudaGetDevice(&gpu.emplace()), "asking for the current GPU");
  return std::make_unique<CudaEngine>(*gpu, callers_stream);
}

bool lies_on_a_gpu(const void* data) { return gpu_of(data).has_value(); }

}  // namespace cementite::detail
