// Runs one measurement: fills the buffers, makes a warm-up run and a timed run, and verifies the
// result. Copies whose executor cannot access both buffers are sent as messages.

#include "cementite/parallel/fabric/detail/measurement.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <exception>
#include <thread>

#include "cementite/core/error.hpp"
#include "cementite/parallel/halo/host_memory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Special values of BufferKey::number. Copies of one size from a rank share their source buffer,
// whereas destinations are numbered from 0.
constexpr int source_number = -1;
constexpr int chain_number = -2;

// The length of the pointer-chasing chain. No link is visited twice, and so none is cached, even
// with a warm-up on each of 256 multiprocessors.
std::uint32_t chain_length(int loads) {
  return std::bit_ceil(static_cast<std::uint32_t>(loads + 256 * warm_up_loads + 1));
}

// A CPU would prefetch along a straight chain, so it gets a linear congruential sequence instead.
// That sequence has full period, since `links` is a power of two.
std::uint32_t next_link(std::uint32_t link, std::uint32_t links, bool straight) {
  return (straight ? link + 1 : link * 1664525U + 1013904223U) % links;
}

const FabricOptions::Fault* fault_on(const std::optional<FabricOptions::Fault>& fault,
                                     const FabricCopy& copy) {
  return fault && fault->source == copy.source && fault->destination == copy.destination ? &*fault
                                                                                         : nullptr;
}

class Measurement {
 public:
  Measurement(const Testbed& bed, const std::vector<FabricCopy>& copies)
      : bed_(bed), hardware_(bed.hardware), rank_(bed.ranks.rank()) {
    std::map<BufferKey, int> alike;
    for (const FabricCopy& copy : copies) {
      const bool is_latency = copy.method == CopyMethod::latency;
      const auto key = [&](int owner, FabricMemory memory, int number) {
        return BufferKey{memory == FabricMemory::multicast ? 0 : owner, memory,
                         bed.routes.sharing(copy, owner, memory),
                         is_latency ? chain_length(copy.iterations) * link_bytes : copy.bytes,
                         number};
      };
      const BufferKey from =
          key(copy.source, copy.source_memory, is_latency ? chain_number : source_number);
      BufferKey to = is_latency ? from : key(copy.destination, copy.destination_memory, 0);
      if (!is_latency) to.number = alike[to]++;
      items_.push_back({copy, from, to, bed.routes.is_direct(copy)});
      add_buffer(from, 1);
      add_buffer(to, 0);
    }
  }

  std::vector<CopyResult> run() {
    std::set<BufferKey> all, used_here;
    for (const Item& item : items_) {
      all.insert({item.from, item.to});
      if (executes(item)) used_here.insert({item.from, item.to});
    }
    bed_.buffers.provide(all, used_here);
    agree_on_errors(bed_.ranks, [&] { fill(); });
    run_once(true);
    run_once(false);
    agree_on_errors(bed_.ranks, [&] {
      for (const Item& item : items_) verify(item);
    });
    std::vector<double> seconds;
    seconds.reserve(items_.size());
    for (const Item& item : items_) seconds.push_back(item.timing.seconds);
    bed_.ranks.sum(seconds);
    std::vector<CopyResult> results;
    for (std::size_t k = 0; k < items_.size(); ++k) {
      const FabricCopy& copy = items_[k].copy;
      const double each = std::max(seconds[k], 1e-9) / copy.iterations;
      results.push_back({copy,
                         copy.method == CopyMethod::latency
                             ? 1e9 * each
                             : 1e-9 * static_cast<double>(copy.bytes) / each,
                         bed_.routes.path(copy)});
    }
    return results;
  }

 private:
  struct Item {
    FabricCopy copy;
    BufferKey from, to;
    bool direct;
    Timing timing = {};   // zero except on the one rank that times the copy
    Memory staging = {};  // pinned host memory, if the copy's messages are staged
  };

  [[nodiscard]] bool executes(const Item& item) const {
    return item.direct && item.copy.executor() == rank_;
  }
  [[nodiscard]] bool holds(const BufferKey& key) const {
    return key.rank == rank_ || key.memory == FabricMemory::multicast;
  }

  // Assigns a fresh seed: odd for a source and even for a destination, so that a missing copy is
  // always detected. A multicast buffer reserves a seed per rank, since summed replicas must
  // differ.
  void add_buffer(const BufferKey& key, std::uint32_t parity) {
    if (seeds_.contains(key)) return;
    seeds_[key] = (bed_.last_seed / 2 + 1) * 2 + parity;
    bed_.last_seed = seeds_[key] + (key.memory == FabricMemory::multicast ? bed_.ranks.size() : 0);
  }

  void fill() {
    for (const auto& [key, seed] : seeds_) {
      if (!holds(key)) continue;
      if (key.number == chain_number) {
        write_chain(key);
      } else {
        const bool summed = key.memory == FabricMemory::multicast && key.number == source_number;
        hardware_.fill(bed_.buffers.contents(key), key.bytes, {seed + (summed ? rank_ : 0)});
      }
    }
    for (Item& item : items_) {
      if (item.direct || !bed_.routes.stages_messages() || (!holds(item.from) && !holds(item.to)))
        continue;
      const Memory pages = private_pages(item.copy.bytes);
      item.staging = Memory(hardware_.pin(pages, item.copy.bytes), pages.get());
    }
  }

  void write_chain(const BufferKey& key) {
    constexpr std::size_t words = link_bytes / sizeof(std::uint32_t);
    const auto links = static_cast<std::uint32_t>(key.bytes / link_bytes);
    std::vector<std::uint32_t> chain(links * words);
    for (std::uint32_t link = 0; link < links; ++link)
      chain[link * words] = next_link(link, links, hardware_.is_gpu());
    hardware_.copy(bed_.buffers.contents(key), chain.data(), key.bytes);
  }

  [[nodiscard]] double delay_of(const FabricCopy& copy) const {
    const auto* fault = fault_on(bed_.options.slow, copy);
    return fault != nullptr ? fault->amount : 0;
  }

  // Runs a step, and defers its exception to the next `agree_on_errors`. Throwing at once would
  // leave other ranks waiting for this rank's messages.
  void attempt(const std::function<void()>& step) {
    try {
      if (!failure_) step();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
  }

  // Each `agree_on_errors` also serves as the barrier before the next step.
  void run_once(bool warm_up) {
    std::vector<CopyJob> jobs;
    for (const Item& item : items_) {
      if (!executes(item)) continue;
      jobs.push_back({item.copy.method, bed_.buffers.address(item.to),
                      bed_.buffers.address(item.from), item.from.bytes,
                      warm_up ? 1 : item.copy.iterations, delay_of(item.copy)});
    }
    // The sum is a barrier. A rank that has prepared must start even if another has failed, or its
    // gate would stay closed.
    attempt([&] { hardware_.prepare(jobs, bed_.options.gate && !warm_up); });
    static_cast<void>(bed_.ranks.sum(0.0));
    attempt([&] { hardware_.start(); });
    send_messages(warm_up);
    agree_on_errors(bed_.ranks, [&] {
      if (failure_) std::rethrow_exception(failure_);
      const std::vector<Timing> timings = hardware_.finish();
      auto next = timings.begin();
      for (Item& item : items_) {
        if (executes(item)) item.timing = *next++;
      }
    });
  }

  // Sends the copies that are not direct, one iteration of each per round. The destination times a
  // copy from the start of the first round to the end of the copy's last round.
  void send_messages(bool warm_up) {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < 1 || !warm_up; ++round) {
      std::vector<Item*> due;
      for (Item& item : items_) {
        if (!item.direct && round < item.copy.iterations && (holds(item.from) || holds(item.to)))
          due.push_back(&item);
      }
      if (due.empty()) return;
      exchange(due);
      for (Item* item : due) {
        if (holds(item->to))
          item->timing.seconds =
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      }
    }
  }

  void exchange(const std::vector<Item*>& due) {
    const auto messages = bed_.ranks.network()->requests(general);
    for (const Item* item : due) {
      const FabricCopy& copy = item->copy;
      char* own = bed_.buffers.address(holds(item->to) ? item->to : item->from);
      char* box = item->staging ? item->staging.get() : own;
      if (holds(item->to)) {
        messages->receive(copy.source, box, copy.bytes);
        continue;
      }
      if (box != own) attempt([&] { hardware_.copy(box, own, copy.bytes); });
      std::this_thread::sleep_for(std::chrono::duration<double>(delay_of(copy)));
      messages->send(copy.destination, box, copy.bytes);
    }
    messages->wait();
    for (const Item* item : due) {
      if (item->staging && holds(item->to))
        attempt([&] {
          hardware_.copy(bed_.buffers.address(item->to), item->staging.get(), item->copy.bytes);
        });
    }
  }

  // The pattern that the destination must hold after both runs.
  [[nodiscard]] Pattern expected(const Item& item) const {
    Pattern pattern{seeds_.at(item.from)};
    if (item.copy.method == CopyMethod::multicast_sum) pattern.count = bed_.ranks.size();
    if (item.copy.method == CopyMethod::multicast_add) {
      pattern.weight = item.copy.iterations + 1U;  // the warm-up adds too
      pattern.extra = seeds_.at(item.to);
    }
    return pattern;
  }

  // Replays the pointer chase, which must end at the same link as the measured one.
  void verify_chase(const Item& item) const {
    std::uint32_t link = 0;
    for (std::uint32_t k = 0; k < item.timing.loads; ++k)
      link = next_link(link, chain_length(item.copy.iterations), hardware_.is_gpu());
    if (link == item.timing.link) return;
    throw Error(text("rank ", rank_, " read a wrong chain from rank ", item.copy.source,
                     ": expected to end at link ", link, ", found ", item.timing.link));
  }

  void verify(const Item& item) {
    const FabricCopy& copy = item.copy;
    if (copy.method == CopyMethod::latency && executes(item)) verify_chase(item);
    if (copy.method == CopyMethod::latency || !holds(item.to)) return;
    char* data = bed_.buffers.contents(item.to);
    if (const auto* fault = fault_on(bed_.options.corrupt, copy)) {
      char* target = data + static_cast<std::size_t>(
                                std::min(fault->amount, static_cast<double>(copy.bytes - 1)));
      char byte = 0;
      hardware_.copy(&byte, target, 1);
      byte ^= 0x10;
      hardware_.copy(target, &byte, 1);
    }
    const Pattern pattern = expected(item);
    const std::optional<std::size_t> wrong = hardware_.first_wrong_word(data, copy.bytes, pattern);
    if (!wrong) return;
    std::uint32_t found = pattern.word(*wrong);
    hardware_.copy(&found, data + 4 * *wrong, std::min<std::size_t>(4, copy.bytes - 4 * *wrong));
    throw Error(text("the copy from rank ", copy.source, " to rank ", rank_, " over ",
                     bed_.routes.path(copy), " is wrong in the word at byte ", 4 * *wrong,
                     ": expected 0x", std::hex, pattern.word(*wrong), ", found 0x", found));
  }

  const Testbed& bed_;
  Hardware& hardware_;
  int rank_;
  std::vector<Item> items_;
  std::exception_ptr failure_;
  std::map<BufferKey, std::uint32_t> seeds_;
};

}  // namespace

std::vector<CopyResult> measure(const Testbed& bed, const std::vector<FabricCopy>& copies) {
  return Measurement(bed, copies).run();
}

}  // namespace cementite::detail
