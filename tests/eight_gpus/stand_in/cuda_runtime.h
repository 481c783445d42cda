#pragma once

// As much of CUDA's runtime as the library's devices call, for eight GPUs that do not exist. Memory
// is the host's, and each copy happens at once. Streams, events and memory know their GPU, and a
// call that CUDA would refuse fails.

#include <cstddef>
#include <string>
#include <vector>

namespace stand_in {

/// GPUs are peers within groups of so many.
void set_island_size(int gpus);

/// The GPU of each stream that was made, and each call that was refused, since the last asking.
std::vector<int> take_stream_gpus();
std::vector<std::string> take_refusals();

}  // namespace stand_in

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorNotSupported,
  cudaErrorPeerAccessAlreadyEnabled
};

constexpr unsigned cudaStreamNonBlocking = 1, cudaHostRegisterPortable = 1,
                   cudaHostRegisterMapped = 2, cudaEventDisableTiming = 2,
                   cudaEventInterprocess = 4, cudaIpcMemLazyEnablePeerAccess = 1,
                   cudaMemcpyDefault = 4;

struct CUstream_st {
  int gpu;
};
struct CUevent_st {
  int gpu;
};
using cudaStream_t = CUstream_st*;
using cudaEvent_t = CUevent_st*;

struct cudaDeviceProp {
  struct {
    char bytes[16];
  } uuid;
};
struct cudaIpcMemHandle_t {
  char bytes[64];
};
using cudaIpcEventHandle_t = cudaIpcMemHandle_t;

cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int gpu);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu);
cudaError_t cudaDeviceGetPCIBusId(char* address, int size, int gpu);
cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest);
cudaError_t cudaDeviceCanAccessPeer(int* possible, int gpu, int other);
cudaError_t cudaDeviceEnablePeerAccess(int other, unsigned flags);
cudaError_t cudaMalloc(void** block, std::size_t bytes);
cudaError_t cudaFree(void* block);
cudaError_t cudaHostRegister(void* block, std::size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* block);
cudaError_t cudaHostGetDevicePointer(void** address, void* block, unsigned flags);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, unsigned kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu,
                                std::size_t bytes, cudaStream_t stream);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);

// Processes share nothing here.
inline cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t*, void*) { return cudaErrorNotSupported; }
inline cudaError_t cudaIpcOpenMemHandle(void**, cudaIpcMemHandle_t, unsigned) {
  return cudaErrorNotSupported;
}
inline cudaError_t cudaIpcCloseMemHandle(void*) { return cudaErrorNotSupported; }
inline cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t*, cudaEvent_t) {
  return cudaErrorNotSupported;
}
inline cudaError_t cudaIpcOpenEventHandle(cudaEvent_t*, cudaIpcEventHandle_t) {
  return cudaErrorNotSupported;
}
// NOLINTEND(readability-identifier-naming)
