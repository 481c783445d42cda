#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace {

constexpr int n_gpus = 8;
constexpr int on_host = -1;

struct Machine {
  std::recursive_mutex mutex;
  int island_size = n_gpus;
  std::map<const char*, std::pair<std::size_t, int>> blocks;  // their sizes and GPUs
  std::set<std::pair<int, int>> peers;
  std::vector<int> stream_gpus;
  std::vector<std::string> refusals;
};

Machine& machine() {
  static Machine& one = *new Machine;  // contexts may end after static objects
  return one;
}

thread_local int current = 0;

int gpu_of(const void* pointer) {
  const std::scoped_lock lock(machine().mutex);
  const auto* at = static_cast<const char*>(pointer);
  auto block = machine().blocks.upper_bound(at);
  if (block == machine().blocks.begin()) return on_host;
  --block;
  return at < block->first + block->second.first ? block->second.second : on_host;
}

cudaError_t require(bool holds, const char* what) {
  if (holds) return cudaSuccess;
  const std::scoped_lock lock(machine().mutex);
  machine().refusals.push_back(cementite::detail::text(what, ", with GPU ", current, " current"));
  return cudaErrorInvalidValue;
}

// Kokkos may leave any GPU the current one, so here each use of a stream does.
cudaError_t use(cudaStream_t stream) {
  const cudaError_t status = require(stream->gpu == current, "the stream of another GPU");
  current = (current + 3) % n_gpus;
  return status;
}

}  // namespace

void stand_in::set_island_size(int gpus) {
  machine().island_size = gpus;
  machine().peers.clear();
}
std::vector<int> stand_in::take_stream_gpus() { return std::exchange(machine().stream_gpus, {}); }
std::vector<std::string> stand_in::take_refusals() { return std::exchange(machine().refusals, {}); }

void cementite::detail::Device::delay(Queue queue, double) const { finish(queue); }

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorNotSupported ? "not supported" : "invalid value";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = n_gpus;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  current = gpu;
  return require(gpu >= 0 && gpu < n_gpus, "no such GPU");
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  *properties = {{{static_cast<char>(gpu + 1)}}};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* address, int size, int gpu) {
  std::snprintf(address, size, "FFFF:%02X:00.0", gpu);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  *lowest = 0;
  *highest = -1;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* possible, int gpu, int other) {
  *possible = gpu != other && gpu / machine().island_size == other / machine().island_size ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int other, unsigned) {
  const std::scoped_lock lock(machine().mutex);
  if (!machine().peers.emplace(current, other).second) return cudaErrorPeerAccessAlreadyEnabled;
  return require(
      current != other && current / machine().island_size == other / machine().island_size,
      "access to no peer");
}

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  const std::scoped_lock lock(machine().mutex);
  auto* memory = new char[bytes + 1];
  machine().blocks[memory] = {bytes + 1, current};
  *block = memory;
  return cudaSuccess;
}

cudaError_t cudaFree(void* block) {
  const std::scoped_lock lock(machine().mutex);
  const bool known = machine().blocks.erase(static_cast<char*>(block)) == 1;
  if (known) delete[] static_cast<char*>(block);
  return require(known, "freeing what was not allocated");
}

cudaError_t cudaHostRegister(void* block, std::size_t, unsigned) {
  return require(gpu_of(block) == on_host, "pinning a GPU's memory");
}

cudaError_t cudaHostUnregister(void*) { return cudaSuccess; }

cudaError_t cudaHostGetDevicePointer(void** address, void* block, unsigned) {
  *address = block;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, unsigned,
                            cudaStream_t stream) {
  std::memcpy(to, from, bytes);
  return use(stream);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu,
                                std::size_t bytes, cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  const bool right = gpu_of(to) == to_gpu && gpu_of(from) == from_gpu &&
                     (to_gpu == from_gpu || machine().peers.contains({from_gpu, to_gpu}));
  return right ? cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)
               : require(false, "a copy between other GPUs than those named, or between no peers");
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  const std::scoped_lock lock(machine().mutex);
  machine().stream_gpus.push_back(current);
  *stream = new CUstream_st{current};
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return use(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t) { return use(stream); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st{current};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return event->gpu == stream->gpu ? use(stream) : require(false, "the event of another GPU");
}
