// MPI does not promise that its reductions give all ranks the same bits. So ours gather the values,
// and each rank combines them in the order of the ranks.

#include "cementite/parallel/communicator.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <new>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite {
namespace {

// [rank][value]
template <class T>
std::vector<T> gather(const Communicator& ranks, std::span<const T> own) {
  if (ranks.size() == 1) return {own.begin(), own.end()};
  std::vector<T> all(own.size() * ranks.size());
  detail::all_gather_bytes(ranks, std::as_bytes(own), all.data());
  return all;
}

enum Failure : GlobalIndex { none, input, solver, memory, other };

}  // namespace

void Communicator::sum(std::span<double> values) const {
  if (size_ == 1 || values.empty()) return;
  constexpr std::size_t most_gathered = 1 << 16;
  if (values.size() * size_ > most_gathered) {
    detail::sum_to_first(*this, values);
    detail::broadcast_bytes(*this, 0, std::as_writable_bytes(values));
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

void detail::agree_on_errors(const Communicator& ranks, const std::function<void()>& step) {
  if (ranks.size() == 1) return step();
  Failure failure = none;
  std::string message;
  try {
    step();
  } catch (const std::bad_alloc&) {
    failure = memory;
    message = "out of host memory; use more ranks or a smaller problem";
  } catch (const std::exception& error) {
    failure = dynamic_cast<const InputError*>(&error) != nullptr    ? input
              : dynamic_cast<const SolverError*>(&error) != nullptr ? solver
              : dynamic_cast<const MemoryError*>(&error) != nullptr ? memory
                                                                    : other;
    message = error.what();
  }
  const auto failures = ranks.all_gather(failure);
  const auto first = std::ranges::find_if(failures, [](GlobalIndex f) { return f != none; });
  if (first == failures.end()) return;
  const auto culprit = static_cast<int>(first - failures.begin());
  message.resize(ranks.all_gather(std::ssize(message))[culprit]);
  broadcast_bytes(ranks, culprit, std::as_writable_bytes(std::span(message)));
  message = text("on rank ", culprit, ": ", message);
  if (*first == input) throw InputError(message);
  if (*first == solver) throw SolverError(message);
  if (*first == memory) throw MemoryError(message);
  throw Error(message);
}

}  // namespace cementite
