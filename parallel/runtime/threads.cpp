// Message passing between threads, behind the same Network interface as MPI.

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

// Unwinds a thread after another has failed. It does not derive from std::exception, so that a
// driver's own handlers let it pass.
struct Cancelled {};

// The message queues that all threads share, one for each sender, receiver and tag. A send copies
// the message, so only a receiver ever waits.
class Mailboxes {
 public:
  Mailboxes(int size, bool serialize) : serialize_(serialize), changed_(size), left_(size) {}

  void enter() {
    if (serialize_) running_.lock();
  }

  void leave(int rank, const std::exception_ptr& error) {
    if (serialize_) running_.unlock();
    const std::scoped_lock lock(mutex_);
    left_[rank] = true;
    if (!error_) error_ = error;
    for (std::condition_variable& changed : changed_) changed.notify_one();
  }

  void send(int from, int to, int tag, const void* data, std::size_t bytes) {
    std::vector<char> copy(static_cast<const char*>(data), static_cast<const char*>(data) + bytes);
    const std::scoped_lock lock(mutex_);
    queues_[{from, to, tag}].push_back(std::move(copy));
    changed_[to].notify_one();
  }

  std::vector<char> receive(int from, int to, int tag) {
    std::unique_lock lock(mutex_);
    auto& queue = queues_[{from, to, tag}];
    wait_until(lock, changed_[to], [&] { return !queue.empty() || left_[from]; });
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
  void wait_until(std::unique_lock<std::mutex>& lock, std::condition_variable& changed,
                  const Done& done) {
    if (done()) return;
    if (serialize_) {
      running_.unlock();
      changed.wait(lock, done);
      lock.unlock();
      running_.lock();
      lock.lock();
      return;
    }
    // Spin before blocking, since waking a sleeping thread takes longer than many kernels do.
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (!done() && std::chrono::steady_clock::now() < end) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    changed.wait(lock, done);
  }

  bool serialize_;
  std::mutex running_;  // with `serialize_`, held by the one thread that may run
  std::mutex mutex_;    // guards all members below
  std::vector<std::condition_variable> changed_;  // [receiving rank]
  std::map<std::tuple<int, int, int>, std::deque<std::vector<char>>> queues_;
  std::vector<bool> left_;    // [rank], whether the thread has finished
  std::exception_ptr error_;  // the first exception that any thread threw
};

class ThreadRequests final : public Requests {
 public:
  ThreadRequests(std::shared_ptr<Mailboxes> mailboxes, int rank, int tag)
      : mailboxes_(std::move(mailboxes)), rank_(rank), tag_(tag) {}

  void receive(int from, void* data, std::size_t bytes) override {
    if (bytes > 0) expected_.push_back({from, data, bytes});
  }

  void send(int to, const void* data, std::size_t bytes) override {
    if (bytes > 0) mailboxes_->send(rank_, to, tag_, data, bytes);
  }

  void wait() override {
    for (const auto& [from, data, bytes] : std::exchange(expected_, {})) {
      const std::vector<char> message = mailboxes_->receive(from, rank_, tag_);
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

  std::shared_ptr<Mailboxes> mailboxes_;
  int rank_;
  int tag_;
  std::vector<Expected> expected_;
};

class ThreadNetwork final : public Network {
 public:
  ThreadNetwork(std::shared_ptr<Mailboxes> mailboxes, int own_rank, int count)
      : mailboxes_(std::move(mailboxes)) {
    rank = local_rank = own_rank;
    size = count;
    threads = true;
  }

  [[nodiscard]] std::unique_ptr<Requests> requests(int tag) const override {
    return std::make_unique<ThreadRequests>(mailboxes_, rank, tag);
  }

  void all_gather(std::span<const std::byte> own, void* all) const override {
    exchange(own.data(), 0, all, own.size());
  }

  void broadcast(int root, std::span<std::byte> bytes) const override {
    ThreadRequests messages(mailboxes_, rank, collective);
    for (int p = 0; p < size && rank == root; ++p) messages.send(p, bytes.data(), bytes.size());
    messages.receive(root, bytes.data(), bytes.size());
    messages.wait();
  }

  void sum_to_root(std::span<double> values) const override {
    ThreadRequests messages(mailboxes_, rank, collective);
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
  // The tag of collective calls, which differs from every Tag.
  static constexpr int collective = -1;

  // Sends `bytes` at `from + p * stride` to each rank p, and receives into `to`, of shape
  // [rank][bytes].
  void exchange(const void* from, std::size_t stride, void* to, std::size_t bytes) const {
    ThreadRequests messages(mailboxes_, rank, collective);
    for (int p = 0; p < size; ++p) {
      messages.send(p, static_cast<const char*>(from) + p * stride, bytes);
      messages.receive(p, static_cast<char*>(to) + p * bytes, bytes);
    }
    messages.wait();
  }

  std::shared_ptr<Mailboxes> mailboxes_;
};

}  // namespace

void run_threads(int count, bool serialize, const std::function<void(const Communicator&)>& body) {
  const auto mailboxes = std::make_shared<Mailboxes>(count, serialize);
  const auto work = [&](int rank) {
    mailboxes->enter();
    std::exception_ptr error;
    try {
      body(count > 1 ? Communicator(std::make_shared<ThreadNetwork>(mailboxes, rank, count))
                     : Communicator());
    } catch (...) {
      error = std::current_exception();
    }
    mailboxes->leave(rank, error);
  };
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    try {
      threads.emplace_back(work, rank);
    } catch (const std::system_error& error) {
      mailboxes->enter();
      mailboxes->leave(rank, std::make_exception_ptr(Error(text("cannot start a thread for part ",
                                                                rank, ": ", error.what()))));
    }
  }
  threads.clear();
  mailboxes->rethrow();
}

}  // namespace cementite::detail
