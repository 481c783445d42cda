// Reductions and collective error handling on top of a Network.
//
// MPI does not guarantee that an all-reduce gives bitwise the same result on all ranks, and ranks
// that disagree could take different branches. So each rank gathers all values and combines them in
// rank order. Long arrays are instead summed on rank 0 and broadcast.

#include "cementite/parallel/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <new>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

// The values of all ranks, of shape [rank][value].
template <class T>
std::vector<T> gather(const Communicator& ranks, std::span<const T> own) {
  if (ranks.size() == 1) return {own.begin(), own.end()};
  std::vector<T> all(own.size() * ranks.size());
  ranks.network()->all_gather(std::as_bytes(own), all.data());
  return all;
}

// The type of an exception, in a form that can be sent to other ranks.
enum Failure : GlobalIndex { none, input, solver, memory, in_mpi, in_gpu, other };

Failure failure_of(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return input;
  if (dynamic_cast<const SolverError*>(&error) != nullptr) return solver;
  if (dynamic_cast<const MemoryError*>(&error) != nullptr) return memory;
  if (dynamic_cast<const MpiError*>(&error) != nullptr) return in_mpi;
  if (dynamic_cast<const GpuError*>(&error) != nullptr) return in_gpu;
  return other;
}

}  // namespace

Communicator::Communicator(std::shared_ptr<const detail::Network> network)
    : network_(std::move(network)), rank_(network_->rank), size_(network_->size) {}

void Communicator::sum(std::span<double> values) const {
  if (size_ == 1 || values.empty()) return;
  constexpr std::size_t most_gathered = 1 << 16;
  if (values.size() * size_ > most_gathered) {
    network_->sum_to_root(values);
    network_->broadcast(0, std::as_writable_bytes(values));
    return;
  }
  const std::vector<double> all = gather<double>(*this, values);
  std::copy_n(all.begin(), values.size(), values.begin());
  for (std::size_t k = values.size(); k < all.size(); ++k) values[k % values.size()] += all[k];
}

double Communicator::sum(double value) const {
  sum(std::span(&value, 1));
  return value;
}

GlobalIndex Communicator::sum(GlobalIndex value) const {
  const auto all = all_gather(value);
  return std::accumulate(all.begin(), all.end(), GlobalIndex{0});
}

double Communicator::min(double value) const { return -max(-value); }

double Communicator::max(double value) const {
  if (size_ == 1) return value;
  const auto all = gather<double>(*this, {&value, 1});
  return std::accumulate(all.begin(), all.end(), all[0],
                         [](double a, double b) { return b > a || std::isnan(b) ? b : a; });
}

GlobalIndex Communicator::sum_below(GlobalIndex value) const {
  const auto all = all_gather(value);
  return std::accumulate(all.begin(), all.begin() + rank_, GlobalIndex{0});
}

std::vector<GlobalIndex> Communicator::all_gather(GlobalIndex value) const {
  return gather<GlobalIndex>(*this, {&value, 1});
}

std::vector<std::byte> Communicator::concatenate_bytes(std::span<const std::byte> own) const {
  return detail::gather_to_all(*this, std::vector<std::byte>(own.begin(), own.end()));
}

void agree_on_errors(const Communicator& ranks, const std::function<void()>& step) {
  if (ranks.size() == 1) return step();
  Failure failure = none;
  std::string message;
  try {
    step();
  } catch (const std::bad_alloc&) {
    failure = memory;
    message = "out of host memory; use more ranks or a smaller problem";
  } catch (const std::exception& error) {
    failure = failure_of(error);
    message = error.what();
  }
  const auto failures = ranks.all_gather(failure);
  const auto first = std::ranges::find_if(failures, [](GlobalIndex f) { return f != none; });
  if (first == failures.end()) return;
  const auto failed_rank = static_cast<int>(first - failures.begin());
  message.resize(ranks.all_gather(std::ssize(message))[failed_rank]);
  ranks.network()->broadcast(failed_rank, std::as_writable_bytes(std::span(message)));
  if (std::ranges::count(failures, none) > 0)
    message = detail::text("on rank ", failed_rank, ": ", message);
  if (*first == input) throw InputError(message);
  if (*first == solver) throw SolverError(message);
  if (*first == memory) throw MemoryError(message);
  if (*first == in_mpi) throw MpiError(message);
  if (*first == in_gpu) throw GpuError(message);
  throw Error(message);
}

void detail::send_packet(const Communicator& ranks, int to, const Packet& packet) {
  const auto messages = ranks.network()->requests(general);
  const std::size_t size = packet.bytes.size();
  messages->send(to, &size, sizeof size);
  messages->send(to, packet.bytes.data(), size);
  messages->wait();
}

detail::Packet detail::receive_packet(const Communicator& ranks, int from) {
  const auto messages = ranks.network()->requests(general);
  std::size_t size = 0;
  messages->receive(from, &size, sizeof size);
  messages->wait();
  Packet packet;
  packet.bytes.resize(size);
  messages->receive(from, packet.bytes.data(), size);
  messages->wait();
  return packet;
}

}  // namespace cementite
