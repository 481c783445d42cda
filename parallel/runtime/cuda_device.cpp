// The implementation of Device on the CUDA runtime.

#include <algorithm>
#include <bit>
#include <cctype>
#include <numeric>

#include "cementite/parallel/runtime/cuda_check.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {
namespace {

cudaStream_t as_stream(void* stream) { return static_cast<cudaStream_t>(stream); }
cudaEvent_t as_event(const Event& event) { return static_cast<cudaEvent_t>(event.get()); }

std::shared_ptr<void> make_stream(bool urgent) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for priorities");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? highest : lowest),
        "making a stream");
  return std::shared_ptr<CUstream_st>(stream, cudaStreamDestroy);
}

std::string pci_address_of(int id) {
  char address[32] = "";
  check(cudaDeviceGetPCIBusId(address, sizeof address, id), "asking for the GPU's address");
  for (char& c : address) c = static_cast<char>(std::tolower(c));
  return address;
}

}  // namespace

const bool Device::is_gpu = true;

int Device::count() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  throw GpuError(text("this program was built for a CUDA GPU, but finds none (",
                      cudaGetErrorString(status),
                      "); to run on the CPU, build it with a Kokkos that has no CUDA"));
}

std::vector<int> Device::in_pci_order() {
  std::vector<int> ids(count());
  std::iota(ids.begin(), ids.end(), 0);
  std::sort(ids.begin(), ids.end(),
            [](int a, int b) { return pci_address_of(a) < pci_address_of(b); });
  return ids;
}

Device::Device(int id, void* work_stream) : id_(id) {
  make_current();
  streams_[work] = work_stream != nullptr ? std::shared_ptr<void>(work_stream, [](void*) {})
                                          : make_stream(false);
  streams_[halo] = make_stream(true);
  marker_ = make_event();
}

// The streams and the event are destroyed next, and need their GPU to be current.
Device::~Device() { cudaSetDevice(id_); }

void Device::make_current() const { check(cudaSetDevice(id_), "choosing the GPU"); }

Uuid Device::uuid() const {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, id_), "asking for the GPU's UUID");
  return std::bit_cast<Uuid>(properties.uuid);
}

std::string Device::pci_address() const { return pci_address_of(id_); }

Memory Device::allocate(std::size_t bytes) const {
  make_current();
  void* block = nullptr;
  check(cudaMalloc(&block, bytes), "allocating a buffer");
  return {static_cast<char*>(block), cudaFree};
}

Memory Device::pin(const Memory& host, std::size_t bytes) const {
  make_current();
  check(cudaHostRegister(host.get(), bytes, cudaHostRegisterMapped | cudaHostRegisterPortable),
        "pinning host memory");
  return address_of(Memory(host.get(), [host](char* block) { cudaHostUnregister(block); }));
}

Memory Device::address_of(const Memory& host) const {
  make_current();
  void* address = nullptr;
  check(cudaHostGetDevicePointer(&address, host.get(), 0), "mapping host memory");
  return {host, static_cast<char*>(address)};
}

void Device::enable_peer(int other) const {
  if (other == id_) return;  // CUDA reports no peer access from a GPU to itself
  make_current();
  int possible = 0;
  check(cudaDeviceCanAccessPeer(&possible, id_, other), "asking for peer access");
  if (possible == 0) throw Error(text("GPU ", id_, " cannot reach the memory of GPU ", other));
  const cudaError_t status = cudaDeviceEnablePeerAccess(other, 0);
  cudaGetLastError();
  if (status != cudaErrorPeerAccessAlreadyEnabled) check(status, "enabling peer access");
}

IpcHandle Device::export_memory(const Memory& memory) const {
  make_current();
  cudaIpcMemHandle_t handle;
  check(cudaIpcGetMemHandle(&handle, memory.get()), "exporting memory");
  return std::bit_cast<IpcHandle>(handle);
}

Memory Device::open_memory(const IpcHandle& handle) const {
  make_current();
  void* block = nullptr;
  check(cudaIpcOpenMemHandle(&block, std::bit_cast<cudaIpcMemHandle_t>(handle),
                             cudaIpcMemLazyEnablePeerAccess),
        "opening another process's memory");
  return {static_cast<char*>(block), cudaIpcCloseMemHandle};
}

Event Device::make_event(bool for_other_processes) const {
  make_current();
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(
            &event, cudaEventDisableTiming | (for_other_processes ? cudaEventInterprocess : 0)),
        "making an event");
  return std::shared_ptr<CUevent_st>(event, cudaEventDestroy);
}

IpcHandle Device::export_event(const Event& event) const {
  make_current();
  cudaIpcEventHandle_t handle;
  check(cudaIpcGetEventHandle(&handle, as_event(event)), "exporting an event");
  return std::bit_cast<IpcHandle>(handle);
}

Event Device::open_event(const IpcHandle& handle) const {
  make_current();
  cudaEvent_t event = nullptr;
  check(cudaIpcOpenEventHandle(&event, std::bit_cast<cudaIpcEventHandle_t>(handle)),
        "opening another process's event");
  return std::shared_ptr<CUevent_st>(event, cudaEventDestroy);
}

void Device::copy(Queue queue, void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  make_current();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, as_stream(stream(queue))), "a copy");
}

void Device::copy_to_peer(Queue queue, void* to, int other, const void* from,
                          std::size_t bytes) const {
  if (bytes == 0) return;
  make_current();
  check(cudaMemcpyPeerAsync(to, other, from, id_, bytes, as_stream(stream(queue))),
        "a copy to a peer");
}

void Device::record(Queue queue, const Event& event) const {
  make_current();
  check(cudaEventRecord(as_event(event), as_stream(stream(queue))), "recording an event");
}

void Device::wait(Queue queue, const Event& event) const {
  make_current();
  check(cudaStreamWaitEvent(as_stream(stream(queue)), as_event(event)), "waiting for an event");
}

void Device::order(Queue later) const {
  record(later == work ? halo : work, marker_);
  wait(later, marker_);
}

void Device::finish(Queue queue) const {
  make_current();
  check(cudaStreamSynchronize(as_stream(stream(queue))), "waiting for a stream");
}

}  // namespace cementite::detail
