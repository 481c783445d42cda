// Device::delay, the only kernel of a Device. It has its own file so that cuda_device.cpp compiles
// without nvcc.

#include "cementite/parallel/runtime/cuda_check.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {
namespace {

__global__ void idle(unsigned long long nanoseconds) {
  const unsigned long long start = nanoseconds_now();
  while (nanoseconds_now() - start < nanoseconds) __nanosleep(500);
}

}  // namespace

void Device::delay(Queue queue, double seconds) const {
  make_current();
  idle<<<1, 1, 0, static_cast<cudaStream_t>(stream(queue))>>>(
      static_cast<unsigned long long>(seconds * 1e9));
}

}  // namespace cementite::detail
