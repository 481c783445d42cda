// Reads node topologies and binds processes with hwloc.

#include "cementite/parallel/binding/hwloc.hpp"

#include <hwloc.h>

#include <array>
#include <cerrno>
#include <map>
#include <memory>
#include <system_error>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Topology load(LayoutSource source, const std::string& input, bool with_gpus) {
  hwloc_topology_t made = nullptr;
  if (hwloc_topology_init(&made) != 0) throw MemoryError("hwloc cannot start");
  Topology topology(made, hwloc_topology_destroy);
  // These components would start drivers or open displays, and the PCI bus suffices to find the
  // GPUs.
  for (const char* component : {"cuda", "gl", "levelzero", "nvml", "opencl", "rsmi"}) {
    hwloc_topology_set_components(made, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  }
  if (with_gpus) hwloc_topology_set_io_types_filter(made, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  const int status = source == LayoutSource::xml ? hwloc_topology_set_xml(made, input.c_str())
                     : source == LayoutSource::synthetic
                         ? hwloc_topology_set_synthetic(made, input.c_str())
                         : 0;
  if (status == 0 && hwloc_topology_load(made) == 0) return topology;
  throw InputError(source == LayoutSource::machine
                       ? "hwloc cannot read this machine's layout"
                       : text("hwloc cannot read '", input, "'; write it with 'lstopo node.xml'"));
}

NumberSet numbers_of(hwloc_const_bitmap_t bitmap) {
  NumberSet numbers;
  const int last = hwloc_bitmap_last(bitmap);  // -1 for an empty or infinite bitmap
  for (int k = hwloc_bitmap_first(bitmap); k >= 0 && k <= last; k = hwloc_bitmap_next(bitmap, k))
    numbers.insert(k);
  return numbers;
}

bool is_gpu(const hwloc_obj_attr_u::hwloc_pcidev_attr_s& device) {
  constexpr unsigned nvidia = 0x10de;
  constexpr unsigned display_controller = 3;
  return device.vendor_id == nvidia && device.class_id >> 8 == display_controller;
}

}  // namespace

NodeLayout load_layout(LayoutSource source, const std::string& description_or_path) {
  const Topology topology = load(source, description_or_path, true);
  hwloc_topology_t all = topology.get();
  NodeLayout node;
  hwloc_obj_t last_core = nullptr;
  for (hwloc_obj_t pu = nullptr;
       (pu = hwloc_get_next_obj_by_type(all, HWLOC_OBJ_PU, pu)) != nullptr;) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(all, HWLOC_OBJ_CORE, pu);
    hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(all, HWLOC_OBJ_PACKAGE, pu);
    if (core == nullptr || core != last_core) {
      node.cores.push_back({{}, socket != nullptr ? static_cast<int>(socket->logical_index) : 0});
    }
    node.cores.back().threads.push_back(static_cast<int>(pu->os_index));
    last_core = core;
  }
  std::map<std::array<unsigned, 4>, NumberSet> by_address;
  for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_pcidev(all, device)) != nullptr;) {
    const auto& pci = device->attr->pcidev;
    if (!is_gpu(pci)) continue;
    by_address[{pci.domain, pci.bus, pci.dev, pci.func}] =
        numbers_of(hwloc_get_non_io_ancestor_obj(all, device)->cpuset);
  }
  for (const auto& gpu : by_address) node.gpus.push_back(gpu.second);
  return node;
}

void bind_process(const NumberSet& threads) {
  const Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const int thread : threads) hwloc_bitmap_set(set.get(), thread);
  const Topology topology = load(LayoutSource::machine, "", false);
  if (hwloc_set_cpubind(topology.get(), set.get(), HWLOC_CPUBIND_PROCESS) == 0) return;
  throw InputError(text("cannot bind to the cpus ", to_string(threads), ": ",
                        std::generic_category().message(errno), "; ask for whole nodes"));
}

NumberSet process_binding() {
  const Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (hwloc_get_cpubind(load(LayoutSource::machine, "", false).get(), set.get(),
                        HWLOC_CPUBIND_PROCESS) != 0) {
    throw Error("hwloc cannot tell where this process is bound");
  }
  return numbers_of(set.get());
}

}  // namespace cementite::detail
