// The halo is staged: entries are packed on the device, and travel through host memory.

#include "cementite/parallel/index_map.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <list>
#include <numeric>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/halo_plan.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite {
namespace detail {
namespace {

using DeviceBytes = Kokkos::View<char*, MemorySpace, Kokkos::MemoryUnmanaged>;

// Pinned on CUDA, so that copies run at full speed and in the order of the queue.
std::shared_ptr<char[]> host_buffer(std::size_t bytes) {
  if (bytes == 0) return nullptr;
#ifdef KOKKOS_ENABLE_CUDA
  void* pinned = nullptr;
  if (cudaMallocHost(&pinned, bytes) == cudaSuccess) {
    return std::shared_ptr<char[]>(static_cast<char*>(pinned), [](char* p) { cudaFreeHost(p); });
  }
  cudaGetLastError();
  std::cerr << "warning: cannot pin " << bytes << " bytes of host memory, which slows the halo\n";
#endif
  return std::shared_ptr<char[]>(new char[bytes]);  // NOLINT(modernize-make-shared): no zeroing
}

// An entry is `width` words, whatever its type. A host compiler allows that only through memcpy.
template <class Word>
struct Pack {
  const Index* shared;
  GlobalIndex width;
  const Word* values;
  Word* packed;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const Word* from = values + shared[k / width] * width + k % width;
    if constexpr (on_gpu) {
      packed[k] = *from;
    } else {
      memcpy(packed + k, from, sizeof(Word));
    }
  }
};

// One thread adds all that an entry receives, so the order is fixed.
template <class T>
struct AddShares {
  const Index* shared;
  const GlobalIndex* order;
  GlobalIndex n_shared;
  GlobalIndex width;
  const T* packed;
  T* values;

  KOKKOS_FUNCTION void operator()(GlobalIndex k) const {
    const GlobalIndex first = k / width;
    const Index entry = shared[order[first]];
    if (first > 0 && shared[order[first - 1]] == entry) return;
    T& sum = values[entry * width + k % width];
    for (GlobalIndex at = first; at < n_shared && shared[order[at]] == entry; ++at) {
      sum += packed[order[at] * width + k % width];
    }
  }
};

std::vector<GlobalIndex> stable_order(const std::vector<Index>& keys) {
  std::vector<GlobalIndex> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](GlobalIndex a, GlobalIndex b) { return keys[a] < keys[b]; });
  return order;
}

template <class T>
void check_array(const IndexMap& map, const DeviceArray<T>& values, int width) {
  if (width >= 1 && std::cmp_greater_equal(values.size(), GlobalIndex{map.n_local()} * width)) {
    return;
  }
  throw InputError(text("cannot accumulate ", values.size(), " values at a width of ", width,
                        " over ", map.n_local(), " local entries; give that many for each"));
}

}  // namespace

class Halo {
 public:
  Halo(const IndexMap& map, const HaloPlan& plan)
      : context_(map.context()),
        n_owned_(map.n_owned()),
        n_ghosts_(map.n_ghosts()),
        n_shared_(std::ssize(plan.shared)),
        owners_(plan.owners),
        readers_(plan.readers),
        shared_(to_device(space(), "Cementite::Halo::shared", plan.shared)),
        order_(to_device(space(), "Cementite::Halo::order", stable_order(plan.shared))) {
    make_room(exchanges_.emplace_back(map.communicator()), sizeof(double));
  }

  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo() { space().fence(); }  // a copy may still be reading a buffer

  void begin_update(const void* values, std::size_t entry_bytes) {
    Exchange& exchange = open({values, entry_bytes, Purpose::update});
    if (const auto bits = reinterpret_cast<std::uintptr_t>(values) | entry_bytes; bits % 8 == 0) {
      pack<std::uint64_t>(exchange);
    } else if (bits % 4 == 0) {
      pack<std::uint32_t>(exchange);
    } else {
      pack<char>(exchange);
    }
    if (on_gpu) download(exchange.shared.get(), packed(exchange), n_shared_ * entry_bytes);
    post(exchange, owners_, exchange.ghosts.get(), readers_, exchange.shared.get());
  }

  void end_update(void* values, std::size_t entry_bytes) {
    const Exchange& exchange = close({values, entry_bytes, Purpose::update});
    upload(static_cast<char*>(values) + n_owned_ * entry_bytes, exchange.ghosts.get(),
           n_ghosts_ * entry_bytes);
  }

  void begin_accumulate(void* values, std::size_t entry_bytes) {
    Exchange& exchange = open({values, entry_bytes, Purpose::accumulate});
    download(exchange.ghosts.get(), static_cast<char*>(values) + n_owned_ * entry_bytes,
             n_ghosts_ * entry_bytes);
    post(exchange, readers_, exchange.shared.get(), owners_, exchange.ghosts.get());
  }

  template <class T>
  void end_accumulate(T* values, GlobalIndex width) {
    const std::size_t entry_bytes = sizeof(T) * width;
    const Exchange& exchange = close({values, entry_bytes, Purpose::accumulate});
    if (on_gpu) upload(packed(exchange), exchange.shared.get(), n_shared_ * entry_bytes);
    for_each(space(), "Cementite::Halo::add", n_shared_ * width,
             AddShares<T>{shared_.data(), order_.data(), n_shared_, width,
                          reinterpret_cast<const T*>(packed(exchange)), values});
    if (n_ghosts_ == 0) return;
    Kokkos::deep_copy(
        space(),
        DeviceBytes(reinterpret_cast<char*>(values + n_owned_ * width), n_ghosts_ * entry_bytes),
        char{0});
  }

 private:
  enum class Purpose { none, update, accumulate };

  // What pairs an end with its beginning.
  struct Call {
    const void* values = nullptr;
    std::size_t entry_bytes = 0;
    Purpose purpose = Purpose::none;

    bool operator==(const Call&) const = default;
  };

  // The buffers of one exchange at a time. They are kept for the next.
  struct Exchange {
    explicit Exchange(const Communicator& ranks) : messages(ranks) {}

    Call call;
    std::size_t room = 0;            // bytes for each entry
    DeviceArray<char> packed;        // the shared entries; empty on a CPU
    std::shared_ptr<char[]> shared;  // the same on the host
    std::shared_ptr<char[]> ghosts;
    Messages messages;  // last, so that it waits before the buffers go
  };

  [[nodiscard]] const ExecutionSpace& space() const { return context_.space(); }

  static char* packed(const Exchange& exchange) {
    return on_gpu ? exchange.packed.data() : exchange.shared.get();
  }

  void make_room(Exchange& exchange, std::size_t entry_bytes) const {
    if (entry_bytes <= exchange.room) return;
    space().fence();  // a copy may still be reading the old buffers
    if (on_gpu) {
      exchange.packed = allocate<char>(space(), "Cementite::Halo::packed",
                                       static_cast<GlobalIndex>(n_shared_ * entry_bytes));
    }
    exchange.shared = host_buffer(n_shared_ * entry_bytes);
    exchange.ghosts = host_buffer(n_ghosts_ * entry_bytes);
    exchange.room = entry_bytes;
  }

  Exchange& open(const Call& call) {
    if (call.entry_bytes == 0 || !std::in_range<int>(call.entry_bytes)) {
      throw InputError("the width of an exchange of ghosts must be 1 or more");
    }
    auto idle = find({});
    if (idle == exchanges_.end()) idle = exchanges_.emplace(idle, context_.communicator());
    make_room(*idle, call.entry_bytes);
    idle->call = call;
    return *idle;
  }

  const Exchange& close(const Call& call) {
    const auto exchange = find(call);
    if (exchange == exchanges_.end()) {
      throw InputError(
          "an exchange of ghosts was ended that had not begun; give its two steps the same array "
          "and width");
    }
    exchange->call = {};
    exchange->messages.wait();
    return *exchange;
  }

  std::list<Exchange>::iterator find(const Call& call) {
    return std::find_if(exchanges_.begin(), exchanges_.end(),
                        [&](const Exchange& exchange) { return exchange.call == call; });
  }

  template <class Word>
  void pack(const Exchange& exchange) const {
    const auto width = static_cast<GlobalIndex>(exchange.call.entry_bytes / sizeof(Word));
    for_each(space(), "Cementite::Halo::pack", n_shared_ * width,
             Pack<Word>{shared_.data(), width, static_cast<const Word*>(exchange.call.values),
                        reinterpret_cast<Word*>(packed(exchange))});
  }

  void download(char* to, char* from, std::size_t bytes) const {
    if (bytes > 0) Kokkos::deep_copy(space(), HostSpan<char>(to, bytes), DeviceBytes(from, bytes));
  }

  void upload(char* to, char* from, std::size_t bytes) const {
    if (bytes > 0) Kokkos::deep_copy(space(), DeviceBytes(to, bytes), HostSpan<char>(from, bytes));
  }

  void post(Exchange& exchange, const std::vector<Neighbour>& senders, char* incoming,
            const std::vector<Neighbour>& receivers, const char* outgoing) const {
    // MPI knows nothing of the queue, which must have filled one buffer and let go of the other.
    space().fence();
    const std::size_t bytes = exchange.call.entry_bytes;
    for (const Neighbour& from : senders) {
      exchange.messages.receive(from.rank, incoming + from.first * bytes, from.count * bytes);
    }
    for (const Neighbour& to : receivers) {
      exchange.messages.send(to.rank, outgoing + to.first * bytes, to.count * bytes);
    }
  }

  Context context_;  // first: it keeps Kokkos alive for the arrays
  GlobalIndex n_owned_;
  GlobalIndex n_ghosts_;
  GlobalIndex n_shared_;
  std::vector<Neighbour> owners_;
  std::vector<Neighbour> readers_;
  DeviceArray<Index> shared_;
  DeviceArray<GlobalIndex> order_;  // the positions in shared_, by entry and then by reader
  std::list<Exchange> exchanges_;   // as many as were ever under way at once
};

}  // namespace detail

IndexMap::IndexMap(Context context, Index n_owned, std::vector<GlobalIndex> ghosts)
    : context_(std::move(context)),
      n_owned_(n_owned),
      first_owned_(communicator().sum_below(n_owned)),
      n_global_(communicator().sum(GlobalIndex{n_owned})),
      ghosts_(std::move(ghosts)) {
  const detail::HaloPlan plan = detail::plan_halo(communicator(), n_owned_, ghosts_);
  if (communicator().size() == 1) return;
  detail::agree_on_errors(communicator(),
                          [&] { halo_ = std::make_shared<detail::Halo>(*this, plan); });
}

void IndexMap::send_owned(const void* values, std::size_t entry_bytes) const {
  halo_->begin_update(values, entry_bytes);
}

void IndexMap::receive_ghosts(void* values, std::size_t entry_bytes) const {
  halo_->end_update(values, entry_bytes);
}

template <class T>
void IndexMap::begin_accumulate(const DeviceArray<T>& values, int width) const {
  detail::check_array(*this, values, width);
  if (halo_) halo_->begin_accumulate(values.data(), sizeof(T) * width);
}

template <class T>
void IndexMap::end_accumulate(const DeviceArray<T>& values, int width) const {
  if (halo_) halo_->end_accumulate(values.data(), width);
}

template void IndexMap::begin_accumulate(const DeviceArray<float>&, int) const;
template void IndexMap::begin_accumulate(const DeviceArray<double>&, int) const;
template void IndexMap::end_accumulate(const DeviceArray<float>&, int) const;
template void IndexMap::end_accumulate(const DeviceArray<double>&, int) const;

}  // namespace cementite
