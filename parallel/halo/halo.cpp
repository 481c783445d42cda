#include "cementite/parallel/halo/halo.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <exception>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/parallel/halo/halo_context.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The messages of several neighbours, so that one launch serves them all.
struct Segments {
  static constexpr int most = 16;
  Array<char*, most> buffers;
  Array<GlobalIndex, most + 1> offsets;  // into the list of places
  int count;
};

// An entry is `width` words, whatever its type.
template <class Word>
struct CopyWords {
  Segments segments;
  const Index* places;
  Word* values;
  GlobalIndex width;
  bool pack;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const GlobalIndex entry = segments.offsets[0] + (width == 1 ? k : k / width);
    const GlobalIndex word = width == 1 ? 0 : k % width;
    const int s = lower_bound(segments.offsets.entries, 0, segments.count, entry + 1) - 1;
    Word* packed =
        reinterpret_cast<Word*>(segments.buffers[s]) + (entry - segments.offsets[s]) * width + word;
    Word* own = values + places[entry] * width + word;
    if constexpr (on_gpu) {
      *(pack ? packed : own) = *(pack ? own : packed);
    } else {  // a host compiler lets one type stand for another only through memcpy
      memcpy(pack ? packed : own, pack ? own : packed, sizeof(Word));
    }
  }
};

template <class Word>
void copy_words(const ExecutionSpace& space, const Segments& segments, const Index* places,
                void* values, std::size_t entry_bytes, bool pack) {
  // From 512 bytes on, Kokkos launches through constant memory, for which the host waits.
  static_assert(sizeof(CopyWords<Word>) < 400);
  const auto width = static_cast<GlobalIndex>(entry_bytes / sizeof(Word));
  for_each(space, pack ? "Cementite::Halo::pack" : "Cementite::Halo::unpack",
           (segments.offsets[segments.count] - segments.offsets[0]) * width,
           CopyWords<Word>{segments, places, static_cast<Word*>(values), width, pack});
}

template <class T>
void add_shares(const ExecutionSpace& space, const Index* places, GlobalIndex count, int width,
                const T* shares, T* owned) {
  for_each(
      space, "Cementite::Halo::add", count * width, KOKKOS_LAMBDA(GlobalIndex k) {
        owned[GlobalIndex{places[k / width]} * width + k % width] += shares[k];
      });
}

}  // namespace

Halo::Halo(Context context, const HaloPlan& plan)
    : context_(std::move(context)), buffers_(plan.neighbours.size()) {
  HaloContext& own = halo_context(context_);
  // A pair that fails does so at both ends. The other pairs are still served, or they would wait.
  std::exception_ptr failure;
  for (const auto& [rank, n_shared, n_ghosts] : plan.neighbours) {
    shared_.offsets.push_back(shared_.offsets.back() + n_shared);
    ghosts_.offsets.push_back(ghosts_.offsets.back() + n_ghosts);
    try {
      links_.push_back(&own.links.try_emplace(rank, own.endpoint, rank).first->second);
      if (own.busy_lanes.empty() || !own.busy_lanes[0]) {
        links_.back()->reserve(0, max(n_shared, n_ghosts) * sizeof(double));
      }
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  agree_on_errors(context_.communicator(), [&] {
    if (failure) std::rethrow_exception(failure);
    shared_.places = to_device(context_.space(), "Cementite::Halo::shared", plan.shared);
    ghosts_.places = to_device(context_.space(), "Cementite::Halo::ghosts", plan.ghosts);
  });
}

void Halo::copy(const ExecutionSpace& space, const Side& side, void* values,
                std::size_t entry_bytes, bool pack) const {
  const auto bits = reinterpret_cast<std::uintptr_t>(values) | entry_bytes;
  const auto launch = bits % 8 == 0   ? copy_words<std::uint64_t>
                      : bits % 4 == 0 ? copy_words<std::uint32_t>
                                      : copy_words<char>;
  for (std::size_t first = 0; first < links_.size(); first += Segments::most) {
    Segments segments{};
    segments.count = static_cast<int>(min<std::size_t>(links_.size() - first, Segments::most));
    std::copy_n(&buffers_[first], segments.count, segments.buffers.entries);
    std::copy_n(&side.offsets[first], segments.count + 1, segments.offsets.entries);
    launch(space, segments, side.places.data(), values, entry_bytes, pack);
  }
}

void Halo::begin(const Call& call) {
  const std::size_t bytes = call.entry_bytes;
  if (bytes == 0 || !std::in_range<int>(bytes)) {
    throw InputError("the width of an exchange of ghosts must be 1 or more");
  }
  HaloContext& own = halo_context(context_);
  // All ranks begin and end in one order, so all pick the same lane.
  const auto lane = static_cast<int>(
      std::find(own.busy_lanes.begin(), own.busy_lanes.end(), false) - own.busy_lanes.begin());
  const Side& out = call.update ? shared_ : ghosts_;
  const Side& in = call.update ? ghosts_ : shared_;
  for (std::size_t k = 0; k < links_.size(); ++k) {
    links_[k]->reserve(lane, max(out.count(k), in.count(k)) * bytes);
    buffers_[k] = links_[k]->outbox(lane);
  }
  if (lane == std::ssize(own.busy_lanes)) own.busy_lanes.push_back(false);
  own.busy_lanes[lane] = true;
  lanes_.emplace_back(call, lane);
  if (links_.empty()) return;
  const Device& device = own.endpoint.device;
  device.order(Device::halo);
  if (const double delay = own.endpoint.faults.transfer_delay; delay > 0) {
    device.delay(Device::halo, delay);
  }
  copy(own.halo_space, out, const_cast<void*>(call.source), bytes, true);
  for (std::size_t k = 0; k < links_.size(); ++k) {
    links_[k]->dispatch(lane, out.count(k) * bytes, in.count(k) * bytes);
  }
}

void Halo::end(const Call& call) {
  const auto found = std::find_if(lanes_.begin(), lanes_.end(),
                                  [&](const auto& begun) { return begun.first == call; });
  if (found == lanes_.end()) {
    throw InputError(
        "an exchange of ghosts was ended that had not begun; give its two steps the same array "
        "and width");
  }
  const int lane = found->second;
  lanes_.erase(found);
  HaloContext& own = halo_context(context_);
  own.busy_lanes[lane] = false;
  if (links_.empty()) return;
  for (Link* link : links_) link->post(lane);
  for (std::size_t k = 0; k < links_.size(); ++k) {
    buffers_[k] = const_cast<char*>(links_[k]->collect(lane));
  }
  own.endpoint.device.order(Device::work);
  if (const double delay = own.endpoint.faults.unpack_delay; delay > 0) {
    own.endpoint.device.delay(Device::work, delay);
  }
}

void Halo::begin_update(const void* owned, std::size_t entry_bytes) {
  begin({owned, entry_bytes, true});
}

void Halo::end_update(const void* owned, void* ghosts, std::size_t entry_bytes) {
  end({owned, entry_bytes, true});
  copy(context_.space(), ghosts_, ghosts, entry_bytes, false);
}

void Halo::begin_accumulate(const void* ghosts, std::size_t entry_bytes) {
  begin({ghosts, entry_bytes, false});
}

template <class T>
void Halo::end_accumulate(T* owned, T* ghosts, int width) {
  end({ghosts, sizeof(T) * width, false});
  // One neighbour after the other, so that each sum has one order.
  for (std::size_t k = 0; k < links_.size(); ++k) {
    add_shares(context_.space(), shared_.places.data() + shared_.offsets[k], shared_.count(k),
               width, reinterpret_cast<const T*>(buffers_[k]), owned);
  }
  if (ghosts_.places.size() == 0) return;
  Kokkos::deep_copy(context_.space(), DeviceArray<T>(ghosts, ghosts_.places.size() * width), T{0});
}

template void Halo::end_accumulate(float*, float*, int);
template void Halo::end_accumulate(double*, double*, int);

}  // namespace cementite::detail
