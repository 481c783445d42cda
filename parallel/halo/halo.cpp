// The kernels that pack and unpack a halo, and the order of the steps in an exchange.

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

// The message buffers of up to 16 neighbours, so that one kernel launch serves them all.
struct Segments {
  static constexpr int most = 16;
  Array<char*, most> buffers;
  Array<GlobalIndex, most + 1> offsets;  // into the list of positions
  int count;
};

// Packs or unpacks one word for each index. An entry of any type is copied as `width` words.
template <class Word>
struct CopyWords {
  Segments segments;
  const Index* positions;
  Word* values;
  GlobalIndex width;
  bool pack;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const GlobalIndex entry = segments.offsets[0] + (width == 1 ? k : k / width);
    const GlobalIndex word = width == 1 ? 0 : k % width;
    const int s = lower_bound(segments.offsets.entries, 0, segments.count, entry + 1) - 1;
    Word* packed =
        reinterpret_cast<Word*>(segments.buffers[s]) + (entry - segments.offsets[s]) * width + word;
    Word* own = values + positions[entry] * width + word;
    if constexpr (on_gpu) {
      *(pack ? packed : own) = *(pack ? own : packed);
    } else {  // on the host, strict aliasing allows this type punning only through memcpy
      memcpy(pack ? packed : own, pack ? own : packed, sizeof(Word));
    }
  }
};

template <class Word>
void copy_words(const ExecutionSpace& space, const Segments& segments, const Index* positions,
                void* values, std::size_t entry_bytes, bool pack) {
  // Kokkos passes a functor of 512 bytes or more through constant memory, which blocks the host.
  static_assert(sizeof(CopyWords<Word>) < 400);
  const auto width = static_cast<GlobalIndex>(entry_bytes / sizeof(Word));
  for_each(space, pack ? "Cementite::Halo::pack" : "Cementite::Halo::unpack",
           (segments.offsets[segments.count] - segments.offsets[0]) * width,
           CopyWords<Word>{segments, positions, static_cast<Word*>(values), width, pack});
}

template <class T>
void add_contributions(const ExecutionSpace& space, const Index* positions, GlobalIndex count,
                       int width, const T* contributions, T* owned) {
  for_each(
      space, "Cementite::Halo::add", count * width, KOKKOS_LAMBDA(GlobalIndex k) {
        owned[GlobalIndex{positions[k / width]} * width + k % width] += contributions[k];
      });
}

}  // namespace

Halo::Halo(Context context, const HaloPlan& plan)
    : context_(std::move(context)), buffers_(plan.neighbours.size()) {
  HaloContext& own = halo_context(context_);
  // A link that fails does so at both ends. The remaining links must still be set up, or their
  // peers would wait for ever.
  std::exception_ptr failure;
  for (const auto& [rank, n_shared, n_ghosts] : plan.neighbours) {
    shared_.offsets.push_back(shared_.offsets.back() + n_shared);
    ghosts_.offsets.push_back(ghosts_.offsets.back() + n_ghosts);
    try {
      links_.push_back(&own.links.try_emplace(rank, own.endpoint, rank).first->second);
      if (own.busy_channels.empty() || !own.busy_channels[0]) {
        links_.back()->reserve(0, max(n_shared, n_ghosts) * sizeof(double));
      }
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  agree_on_errors(context_.communicator(), [&] {
    if (failure) std::rethrow_exception(failure);
    shared_.positions = to_device(context_.space(), "Cementite::Halo::shared", plan.shared);
    ghosts_.positions = to_device(context_.space(), "Cementite::Halo::ghosts", plan.ghosts);
  });
}

void Halo::copy(const ExecutionSpace& space, const Side& side, void* values,
                std::size_t entry_bytes, bool pack) const {
  // Copy in the widest words that both the address and the size of an entry allow.
  const auto bits = reinterpret_cast<std::uintptr_t>(values) | entry_bytes;
  const auto launch = bits % 8 == 0   ? copy_words<std::uint64_t>
                      : bits % 4 == 0 ? copy_words<std::uint32_t>
                                      : copy_words<char>;
  for (std::size_t first = 0; first < links_.size(); first += Segments::most) {
    Segments segments{};
    segments.count = static_cast<int>(min<std::size_t>(links_.size() - first, Segments::most));
    std::copy_n(&buffers_[first], segments.count, segments.buffers.entries);
    std::copy_n(&side.offsets[first], segments.count + 1, segments.offsets.entries);
    launch(space, segments, side.positions.data(), values, entry_bytes, pack);
  }
}

void Halo::begin(const Call& call) {
  const std::size_t bytes = call.entry_bytes;
  if (bytes == 0 || !std::in_range<int>(bytes)) {
    throw InputError("the width of an exchange of ghosts must be 1 or more");
  }
  HaloContext& own = halo_context(context_);
  // All ranks begin and end their exchanges in the same order, so all pick the same channel.
  const auto channel =
      static_cast<int>(std::find(own.busy_channels.begin(), own.busy_channels.end(), false) -
                       own.busy_channels.begin());
  const Side& out = call.update ? shared_ : ghosts_;
  const Side& in = call.update ? ghosts_ : shared_;
  for (std::size_t k = 0; k < links_.size(); ++k) {
    links_[k]->reserve(channel, max(out.count(k), in.count(k)) * bytes);
    buffers_[k] = links_[k]->outbox(channel);
  }
  if (channel == std::ssize(own.busy_channels)) own.busy_channels.push_back(false);
  own.busy_channels[channel] = true;
  pending_.emplace_back(call, channel);
  if (links_.empty()) return;
  const Device& device = own.endpoint.device;
  device.order(Device::halo);
  if (const double delay = own.endpoint.faults.transfer_delay; delay > 0) {
    device.delay(Device::halo, delay);
  }
  copy(own.halo_space, out, const_cast<void*>(call.source), bytes, true);
  for (std::size_t k = 0; k < links_.size(); ++k) {
    links_[k]->dispatch(channel, out.count(k) * bytes, in.count(k) * bytes);
  }
}

void Halo::end(const Call& call) {
  const auto found = std::find_if(pending_.begin(), pending_.end(),
                                  [&](const auto& begun) { return begun.first == call; });
  if (found == pending_.end()) {
    throw InputError(
        "an exchange of ghosts was ended that had not begun; give its two steps the same array "
        "and width");
  }
  const int channel = found->second;
  pending_.erase(found);
  HaloContext& own = halo_context(context_);
  own.busy_channels[channel] = false;
  if (links_.empty()) return;
  for (Link* link : links_) link->post(channel);
  for (std::size_t k = 0; k < links_.size(); ++k) {
    buffers_[k] = const_cast<char*>(links_[k]->collect(channel));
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
  // One launch for each neighbour, so that the sums need no atomics and have a fixed order.
  for (std::size_t k = 0; k < links_.size(); ++k) {
    add_contributions(context_.space(), shared_.positions.data() + shared_.offsets[k],
                      shared_.count(k), width, reinterpret_cast<const T*>(buffers_[k]), owned);
  }
  if (ghosts_.positions.size() == 0) return;
  fill(context_.space(), DeviceArray<T>(ghosts, ghosts_.positions.size() * width), T{0});
}

template void Halo::end_accumulate(float*, float*, int);
template void Halo::end_accumulate(double*, double*, int);

}  // namespace cementite::detail
