// Fabric handles, EGM and multicast, through the CUDA driver API. The driver's functions are looked
// up at run time, so that a program also starts on a machine without a driver.

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "cementite/parallel/fabric/detail/cuda_memory.hpp"
#include "cementite/parallel/runtime/cuda_check.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

#if CUDART_VERSION < 12050

namespace {

[[noreturn]] void need_newer_cuda() { throw GpuError("it needs a build with CUDA 12.5 or later"); }

}  // namespace

int numa_node_of(int) { need_newer_cuda(); }
Allocation allocate_on_fabric(int, FabricMemory, std::size_t) { need_newer_cuda(); }
Memory open_on_fabric(int, const BufferDescriptor&) { need_newer_cuda(); }
Replicas make_multicast(int, const Communicator&, std::size_t) { need_newer_cuda(); }

#else

namespace {

template <class Function>
Function* look_up(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, 12040, cudaEnableDefault), name);
  if (function == nullptr) throw GpuError(text("the driver has no ", name));
  return reinterpret_cast<Function*>(function);
}

#define DRIVER(name) look_up<decltype(name)>(#name)

void require(CUresult status, const char* what) {
  if (status == CUDA_SUCCESS) return;
  const char* reason = "unknown error";
  DRIVER(cuGetErrorString)(status, &reason);
  throw GpuError(text("CUDA failed in ", what, ": ", reason));
}

int attribute(int gpu, CUdevice_attribute which) {
  int value = 0;
  require(DRIVER(cuDeviceGetAttribute)(&value, which, gpu), "asking for a capability");
  return value;
}

void require_fabric(int gpu) {
  if (attribute(gpu, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED) == 0)
    throw GpuError("the GPU has no fabric handles");
}

// A physical allocation or a multicast object, which has no address until it is mapped.
using Physical = std::shared_ptr<CUmemGenericAllocationHandle>;

Physical own(CUmemGenericAllocationHandle handle) {
  return {new CUmemGenericAllocationHandle(handle), [release = DRIVER(cuMemRelease)](auto* kept) {
            release(*kept);
            delete kept;
          }};
}

CUmemAllocationProp properties_of(int gpu, FabricMemory memory) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_FABRIC;
  const bool egm = memory == FabricMemory::egm;
  properties.location.type = egm ? CU_MEM_LOCATION_TYPE_HOST_NUMA : CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = egm ? numa_node_of(gpu) : gpu;
  return properties;
}

Physical create(const CUmemAllocationProp& properties, std::size_t bytes) {
  CUmemGenericAllocationHandle handle = 0;
  require(DRIVER(cuMemCreate)(&handle, bytes, &properties, 0),
          "making memory with a fabric handle, which needs an IMEX channel");
  return own(handle);
}

IpcHandle export_handle(const Physical& physical) {
  CUmemFabricHandle handle;
  require(DRIVER(cuMemExportToShareableHandle)(&handle, *physical, CU_MEM_HANDLE_TYPE_FABRIC, 0),
          "exporting a fabric handle");
  return std::bit_cast<IpcHandle>(handle);
}

Physical import_handle(IpcHandle exported) {
  CUmemGenericAllocationHandle handle = 0;
  require(
      DRIVER(cuMemImportFromShareableHandle)(&handle, exported.data(), CU_MEM_HANDLE_TYPE_FABRIC),
      "opening a fabric handle");
  return own(handle);
}

// Maps an allocation for `gpu`. Its size is a multiple of the granularity, so the size's lowest set
// bit is a valid alignment.
Memory map(int gpu, const Physical& physical, std::size_t bytes) {
  CUdeviceptr address = 0;
  const std::size_t alignment = std::size_t{1} << std::min(std::countr_zero(bytes), 29);
  require(DRIVER(cuMemAddressReserve)(&address, bytes, alignment, 0, 0), "reserving addresses");
  const Memory memory(reinterpret_cast<char*>(address),
                      [physical, address, bytes, unmap = DRIVER(cuMemUnmap),
                       free_addresses = DRIVER(cuMemAddressFree)](char*) {
                        unmap(address, bytes);
                        free_addresses(address, bytes);
                      });
  require(DRIVER(cuMemMap)(address, bytes, 0, *physical, 0), "mapping memory");
  CUmemAccessDesc access{};
  access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  access.location.id = gpu;
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  require(DRIVER(cuMemSetAccess)(address, bytes, &access, 1), "granting access");
  return memory;
}

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

int numa_node_of(int gpu) {
  const int node = attribute(gpu, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID);
  if (node < 0) throw GpuError("the GPU has no NUMA node of host memory");
  return node;
}

Allocation allocate_on_fabric(int gpu, FabricMemory memory, std::size_t bytes) {
  require_fabric(gpu);
  const CUmemAllocationProp properties = properties_of(gpu, memory);
  std::size_t unit = 0;
  require(DRIVER(cuMemGetAllocationGranularity)(&unit, &properties,
                                                CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
          "asking for the size of pages");
  bytes = rounded_up(bytes, unit);
  const Physical physical = create(properties, bytes);
  const Memory mapped = map(gpu, physical, bytes);
  return {mapped, {bytes, mapped.get(), gpu, export_handle(physical)}};
}

Memory open_on_fabric(int gpu, const BufferDescriptor& descriptor) {
  return map(gpu, import_handle(descriptor.handle), descriptor.bytes);
}

// Binding memory blocks until all GPUs have joined the multicast object. The ranks therefore agree
// that each step has succeeded before they start the next.
Replicas make_multicast(int gpu, const Communicator& ranks, std::size_t bytes) {
  Physical group, replica;
  std::vector<IpcHandle> handle(1);
  agree_on_errors(ranks, [&] {
    if (attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED) == 0)
      throw GpuError("the GPU has no multicast");
    require_fabric(gpu);
    CUmulticastObjectProp properties{static_cast<unsigned>(ranks.size()), bytes,
                                     CU_MEM_HANDLE_TYPE_FABRIC, 0};
    std::size_t unit = 0;
    require(
        DRIVER(cuMulticastGetGranularity)(&unit, &properties, CU_MULTICAST_GRANULARITY_RECOMMENDED),
        "asking for the size of pages");
    properties.size = bytes = rounded_up(bytes, unit);
    replica = create(properties_of(gpu, FabricMemory::device), bytes);
    if (ranks.rank() > 0) return;
    CUmemGenericAllocationHandle made = 0;
    require(DRIVER(cuMulticastCreate)(&made, &properties), "making a multicast group");
    handle[0] = export_handle(group = own(made));
  });
  handle = broadcast_from_root(ranks, handle);
  agree_on_errors(ranks, [&] {
    if (ranks.rank() > 0) group = import_handle(handle[0]);
    require(DRIVER(cuMulticastAddDevice)(*group, gpu), "joining a multicast group");
  });
  Replicas replicas;
  agree_on_errors(ranks, [&] {
    require(DRIVER(cuMulticastBindMem)(*group, 0, *replica, 0, bytes, 0), "binding a replica");
    const Physical bound(group.get(),
                         [group, replica, gpu, bytes, unbind = DRIVER(cuMulticastUnbind)](auto*) {
                           unbind(*group, gpu, 0, bytes);
                         });
    replicas = {map(gpu, replica, bytes), map(gpu, bound, bytes)};
  });
  return replicas;
}

#endif

// NVML comes with the driver, but not every toolkit has its header. So the library is loaded at run
// time, and `Platform` mirrors version 2 of nvmlPlatformInfo_t.
std::string chassis_of(const std::string& pci_address) {
  struct Platform {
    unsigned version;
    unsigned char network[16], chassis[16], position[5];
  } platform{sizeof(Platform) | 2U << 24, {}, {}, {}};
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) return {};
  const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
  };
  std::string serial;
  if (call("nvmlInit_v2")) {
    void* gpu = nullptr;
    if (call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &gpu) &&
        call("nvmlDeviceGetPlatformInfo", gpu, &platform)) {
      const char* letters = reinterpret_cast<const char*>(platform.chassis);
      serial.assign(letters, strnlen(letters, sizeof platform.chassis));
    }
    call("nvmlShutdown");
  }
  dlclose(library);
  return serial;
}

}  // namespace cementite::detail
