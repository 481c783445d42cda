#pragma once

// Asks the owners of globally numbered things about them, on the host. This header needs no Kokkos.

#include <algorithm>
#include <vector>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

/// The consecutive ranges of global numbers that the parts own, in rank order.
class OwnedRanges {
 public:
  /// Collective.
  OwnedRanges(const Communicator& ranks, GlobalIndex n_owned) : ranks_(ranks), starts_{0} {
    for (const GlobalIndex n : ranks.all_gather(n_owned)) starts_.push_back(starts_.back() + n);
  }

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] GlobalIndex first() const { return starts_[ranks_.rank()]; }
  [[nodiscard]] GlobalIndex total() const { return starts_.back(); }

  [[nodiscard]] bool owns(GlobalIndex number) const {
    return number >= first() && number < starts_[ranks_.rank() + 1];
  }

  [[nodiscard]] int owner(GlobalIndex number) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, number) - starts_.begin()) - 1;
  }

 private:
  Communicator ranks_;
  std::vector<GlobalIndex> starts_;  // [part + 1]
};

/// A list of global numbers of which their owners have been told, so that they can answer any
/// number of questions about them. Construction and `fetch` are collective.
class OwnerLookup {
 public:
  /// `numbers` may be in any order, and may repeat.
  OwnerLookup(const OwnedRanges& ranges, std::vector<Index> numbers)
      : ranks_(ranges.ranks()), numbers_(std::move(numbers)), asked_(ranks_.size()) {
    std::ranges::sort(numbers_);
    numbers_.erase(std::unique(numbers_.begin(), numbers_.end()), numbers_.end());
    numbers_.shrink_to_fit();
    for (const Index number : numbers_) asked_[ranges.owner(number)].push_back(number);
    asked_ = exchange_lists(ranks_, std::move(asked_));
    for (std::vector<Index>& list : asked_) {
      for (Index& number : list) number -= static_cast<Index>(ranges.first());
    }
  }

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

  /// The numbers, ascending and without repeats, and the position of one of them in that list.
  [[nodiscard]] const std::vector<Index>& numbers() const { return numbers_; }
  [[nodiscard]] Index position(Index number) const {
    return static_cast<Index>(std::ranges::lower_bound(numbers_, number) - numbers_.begin());
  }

  /// What the parts ask of this one, as [part][local number].
  [[nodiscard]] const std::vector<std::vector<Index>>& asked() const { return asked_; }

  /// Returns, for each of numbers(), what `answer(local number)` gives on its owner.
  template <class T, class Answer>
  [[nodiscard]] std::vector<T> fetch(const Answer& answer) const {
    std::vector<std::vector<T>> answers(asked_.size());
    for (std::size_t part = 0; part < asked_.size(); ++part) {
      answers[part].reserve(asked_[part].size());
      for (const Index local : asked_[part]) answers[part].push_back(answer(local));
    }
    return joined(exchange_lists(ranks_, std::move(answers)));
  }

 private:
  Communicator ranks_;
  std::vector<Index> numbers_;
  std::vector<std::vector<Index>> asked_;
};

}  // namespace cementite::detail
