// CUDA's stream-ordered memory pools, and their export to other ranks by file descriptor or by
// fabric handle.

#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <system_error>

#include "cementite/parallel/fabric/detail/cuda_memory.hpp"
#include "cementite/parallel/runtime/cuda_check.hpp"

namespace cementite::detail {
namespace {

#if CUDART_VERSION < 12050
cudaMemLocationType host_numa() { throw GpuError("EGM needs a build with CUDA 12.5 or later"); }
cudaMemAllocationHandleType fabric_handle() {
  throw GpuError("fabric handles need a build with CUDA 12.5 or later");
}
#else
cudaMemLocationType host_numa() { return cudaMemLocationTypeHostNuma; }
cudaMemAllocationHandleType fabric_handle() { return cudaMemHandleTypeFabric; }
#endif

cudaMemPool_t as_pool(void* pool) { return static_cast<cudaMemPool_t>(pool); }

void grant_access(void* pool, int gpu) {
  cudaMemAccessDesc access{};
  access.location.type = cudaMemLocationTypeDevice;
  access.location.id = gpu;
  access.flags = cudaMemAccessFlagsProtReadWrite;
  check(cudaMemPoolSetAccess(as_pool(pool), &access, 1), "granting access to a pool");
}

// Within a node, a pool's handle is a file descriptor of the exporting process. Duplicating it with
// pidfd_getfd needs permission to trace that process.
int duplicate_file_descriptor(int process, int file) {
  const auto handle = static_cast<int>(syscall(SYS_pidfd_open, process, 0));
  const int copy = handle < 0 ? -1 : static_cast<int>(syscall(SYS_pidfd_getfd, handle, file, 0));
  const int code = errno;
  if (handle >= 0) close(handle);
  if (copy >= 0) return copy;
  throw GpuError("the system does not hand over another process's pool: " +
                 std::generic_category().message(code));
}

}  // namespace

Pools::Pool Pools::make(const BufferKind& kind) const {
  const bool egm = kind.memory == FabricMemory::egm;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = egm ? host_numa() : cudaMemLocationTypeDevice;
  properties.location.id = egm ? numa_node_of(device_.id()) : device_.id();
  if (kind.sharing == Sharing::ipc) properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  if (kind.sharing == Sharing::fabric) properties.handleTypes = fabric_handle();
  cudaMemPool_t made = nullptr;
  check(cudaMemPoolCreate(&made, &properties), "making a pool");
  Pool pool{std::shared_ptr<CUmemPoolHandle_st>(made, cudaMemPoolDestroy),
            {.device = device_.id(), .pool = made, .process = getpid()}};
  grant_access(made, device_.id());
  if (kind.sharing == Sharing::fabric) {
    check(cudaMemPoolExportToShareableHandle(pool.descriptor.handle.data(), made,
                                             properties.handleTypes, 0),
          "exporting a pool");
  } else if (kind.sharing == Sharing::ipc) {
    check(cudaMemPoolExportToShareableHandle(&pool.descriptor.pool_file, made,
                                             properties.handleTypes, 0),
          "exporting a pool");
    pool.handle = std::shared_ptr<void>(
        made, [kept = pool.handle, file = pool.descriptor.pool_file](void*) { close(file); });
  }
  return pool;
}

Allocation Pools::allocate(const BufferKind& kind, std::size_t bytes) {
  Pool& pool = own_[{kind.memory, kind.sharing}];
  if (!pool.handle) pool = make(kind);
  const auto stream = static_cast<cudaStream_t>(device_.stream(Device::work));
  void* block = nullptr;
  check(cudaMallocFromPoolAsync(&block, bytes, as_pool(pool.handle.get()), stream),
        "allocating from a pool");
  Allocation result{{static_cast<char*>(block),
                     [stream](char* used) {
                       cudaFreeAsync(used, stream);
                       cudaStreamSynchronize(stream);  // the pool and stream may be destroyed next
                     }},
                    pool.descriptor};
  device_.finish(Device::work);
  result.descriptor.bytes = bytes;
  result.descriptor.address = result.memory.get();
  if (kind.sharing == Sharing::ipc || kind.sharing == Sharing::fabric) {
    cudaMemPoolPtrExportData exported;
    check(cudaMemPoolExportPointer(&exported, block), "exporting memory of a pool");
    result.descriptor.pool_pointer = std::bit_cast<IpcHandle>(exported);
  }
  return result;
}

std::shared_ptr<void> Pools::import_pool(const BufferKind& kind,
                                         const BufferDescriptor& descriptor) const {
  cudaMemPool_t pool = nullptr;
  if (kind.sharing == Sharing::fabric) {
    IpcHandle handle = descriptor.handle;
    check(cudaMemPoolImportFromShareableHandle(&pool, handle.data(), fabric_handle(), 0),
          "opening a pool");
  } else {
    const std::intptr_t file = duplicate_file_descriptor(descriptor.process, descriptor.pool_file);
    const cudaError_t status = cudaMemPoolImportFromShareableHandle(
        &pool, reinterpret_cast<void*>(file), cudaMemHandleTypePosixFileDescriptor, 0);
    close(static_cast<int>(file));
    check(status, "opening a pool");
  }
  const std::shared_ptr<CUmemPoolHandle_st> owner(pool, cudaMemPoolDestroy);
  grant_access(pool, device_.id());
  return owner;
}

Memory Pools::open(const BufferKind& kind, const BufferDescriptor& descriptor) {
  if (kind.sharing == Sharing::pointer) {
    if (descriptor.device != device_.id()) grant_access(descriptor.pool, device_.id());
    return {Memory(), descriptor.address};
  }
  auto& pool = imported_[{descriptor.process, descriptor.pool_file, descriptor.handle}];
  if (!pool) pool = import_pool(kind, descriptor);
  auto exported = std::bit_cast<cudaMemPoolPtrExportData>(descriptor.pool_pointer);
  void* block = nullptr;
  check(cudaMemPoolImportPointer(&block, as_pool(pool.get()), &exported),
        "opening memory of a pool");
  return {static_cast<char*>(block), cudaFree};
}

}  // namespace cementite::detail
