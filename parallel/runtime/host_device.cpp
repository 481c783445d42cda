// The implementation of Device in a build for CPUs. Copies are synchronous, so events and ordering
// do nothing.

#include <chrono>
#include <cstring>
#include <thread>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {
namespace {

[[noreturn]] void refuse() { throw Error("this build has no GPU"); }

}  // namespace

const bool Device::is_gpu = false;

int Device::count() { return 0; }
std::vector<int> Device::in_pci_order() { return {}; }

Device::Device(int id, void*) : id_(id) {}
Device::~Device() = default;

Uuid Device::uuid() const { return {}; }
std::string Device::pci_address() const { return {}; }

Memory Device::allocate(std::size_t bytes) const {
  return {new char[bytes], std::default_delete<char[]>()};
}

Memory Device::pin(const Memory& host, std::size_t) const { return host; }
Memory Device::address_of(const Memory& host) const { return host; }
void Device::enable_peer(int) const {}

IpcHandle Device::export_memory(const Memory&) const { refuse(); }
Memory Device::open_memory(const IpcHandle&) const { refuse(); }

Event Device::make_event(bool) const { return nullptr; }
IpcHandle Device::export_event(const Event&) const { refuse(); }
Event Device::open_event(const IpcHandle&) const { refuse(); }

void Device::copy(Queue, void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void Device::copy_to_peer(Queue queue, void* to, int, const void* from, std::size_t bytes) const {
  copy(queue, to, from, bytes);
}

void Device::record(Queue, const Event&) const {}
void Device::wait(Queue, const Event&) const {}
void Device::order(Queue) const {}
void Device::finish(Queue) const {}

void Device::delay(Queue, double seconds) const {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

}  // namespace cementite::detail
