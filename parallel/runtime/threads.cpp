#include "cementite/parallel/runtime/threads.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {
namespace {

// No std::exception, so that a driver's own handlers let it pass.
struct Cancelled {};

// A message is copied when it is sent, so only a receiver ever waits.
class Mailboxes {
 public:
  Mailboxes(int size, bool take_turns) : take_turns_(take_turns), left_(size) {}

  void enter() {
    if (take_turns_) turn_.lock();
  }

  void leave(int rank, const std::exception_ptr& error) {
    if (take_turns_) turn_.unlock();
    const std::scoped_lock lock(mutex_);
    left_[rank] = true;
    if (!error_) error_ = error;
    changed_.notify_all();
  }

  void send(int from, int to, int tag, const void* data, std::size_t bytes) {
    std::vector<char> copy(static_cast<const char*>(data), static_cast<const char*>(data) + bytes);
    const std::scoped_lock lock(mutex_);
    queues_[{from, to, tag}].push_back(std::move(copy));
    changed_.notify_all();
  }

  std::vector<char> receive(int from, int to, int tag) {
    std::unique_lock lock(mutex_);
    auto& queue = queues_[{from, to, tag}];
    wait_until(lock, [&] { return !queue.empty() || left_[from]; });
    if (queue.empty() && error_) throw Cancelled{};
    if (queue.empty()) {
      throw Error(text("part ", to, " waits for part ", from, ", which has left the driver; ",
                       "all parts must make the same calls"));
    }
    std::vector<char> message = std::move(queue.front());
    queue.pop_front();
    return message;
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  template <class Done>
  void wait_until(std::unique_lock<std::mutex>& lock, const Done& done) {
    if (done()) return;
    if (take_turns_) {
      turn_.unlock();
      changed_.wait(lock, done);
      lock.unlock();
      turn_.lock();
      lock.lock();
      return;
    }
    // Waking from sleep takes longer than many a kernel.
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (!done() && std::chrono::steady_clock::now() < end) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    changed_.wait(lock, done);
  }

  bool take_turns_;
  std::mutex turn_;
  std::mutex mutex_;  // for all below
  std::condition_variable changed_;
  std::map<std::tuple<int, int, int>, std::deque<std::vector<char>>> queues_;
  std::vector<bool> left_;
  std::exception_ptr error_;  // the first
};

class ThreadRequests final : public Requests {
 public:
  ThreadRequests(std::shared_ptr<Mailboxes> office, int rank, int tag)
      : office_(std::move(office)), rank_(rank), tag_(tag) {}

  void receive(int from, void* data, std::size_t bytes) override {
    if (bytes > 0) expected_.push_back({from, data, bytes});
  }

  void send(int to, const void* data, std::size_t bytes) override {
    if (bytes > 0) office_->send(rank_, to, tag_, data, bytes);
  }

  void wait() override {
    for (const auto& [from, data, bytes] : std::exchange(expected_, {})) {
      const std::vector<char> message = office_->receive(from, rank_, tag_);
      if (message.size() != bytes) {
        throw Error(text("part ", rank_, " got ", message.size(), " bytes from part ", from,
                         " in place of ", bytes, "; all parts must make the same calls"));
      }
      std::memcpy(data, message.data(), bytes);
    }
  }

 private:
  struct Expected {
    int from;
    void* data;
    std::size_t bytes;
  };

  std::shared_ptr<Mailboxes> office_;
  int rank_;
  int tag_;
  std::vector<Expected> expected_;
};

class ThreadNetwork final : public Network {
 public:
  ThreadNetwork(std::shared_ptr<Mailboxes> office, int own_rank, int count)
      : office_(std::move(office)) {
    rank = local_rank = own_rank;
    size = count;
    threads = true;
  }

  [[nodiscard]] std::unique_ptr<Requests> requests(int tag) const override {
    return std::make_unique<ThreadRequests>(office_, rank, tag);
  }

  void all_gather(std::span<const std::byte> own, void* all) const override {
    exchange(own.data(), 0, all, own.size());
  }

  void broadcast(int root, std::span<std::byte> bytes) const override {
    ThreadRequests messages(office_, rank, collective);
    for (int p = 0; p < size && rank == root; ++p) messages.send(p, bytes.data(), bytes.size());
    messages.receive(root, bytes.data(), bytes.size());
    messages.wait();
  }

  void sum_to_first(std::span<double> values) const override {
    ThreadRequests messages(office_, rank, collective);
    if (rank > 0) return messages.send(0, values.data(), values.size_bytes());
    std::vector<double> others(values.size());
    for (int p = 1; p < size; ++p) {
      messages.receive(p, others.data(), values.size_bytes());
      messages.wait();
      std::transform(values.begin(), values.end(), others.begin(), values.begin(), std::plus{});
    }
  }

  [[nodiscard]] std::vector<GlobalIndex> all_to_all(
      const std::vector<GlobalIndex>& values) const override {
    std::vector<GlobalIndex> received(size);
    exchange(values.data(), sizeof(GlobalIndex), received.data(), sizeof(GlobalIndex));
    return received;
  }

 private:
  static constexpr int collective = -1;

  void exchange(const void* from, std::size_t stride, void* to, std::size_t bytes) const {
    ThreadRequests messages(office_, rank, collective);
    for (int p = 0; p < size; ++p) {
      messages.send(p, static_cast<const char*>(from) + p * stride, bytes);
      messages.receive(p, static_cast<char*>(to) + p * bytes, bytes);
    }
    messages.wait();
  }

  std::shared_ptr<Mailboxes> office_;
};

}  // namespace

void run_threads(int count, bool take_turns, const std::function<void(const Communicator&)>& body) {
  const auto office = std::make_shared<Mailboxes>(count, take_turns);
  const auto work = [&](int rank) {
    office->enter();
    std::exception_ptr error;
    try {
      body(count > 1 ? Communicator(std::make_shared<ThreadNetwork>(office, rank, count))
                     : Communicator());
    } catch (...) {
      error = std::current_exception();
    }
    office->leave(rank, error);
  };
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    try {
      threads.emplace_back(work, rank);
    } catch (const std::system_error& error) {
      office->enter();
      office->leave(rank, std::make_exception_ptr(Error(
                              text("cannot start a thread for part ", rank, ": ", error.what()))));
    }
  }
  threads.clear();
  office->rethrow();
}

}  // namespace cementite::detail
