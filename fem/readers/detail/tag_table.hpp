#pragma once

// A map from the arbitrary node or element numbers (tags) in a file to consecutive indices.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Numbers non-negative tags 0, 1, 2, ... in the order in which they are added. Memory use does not
/// grow with the largest tag: an initial run of consecutive tags needs no storage, nearly dense
/// tags go into a direct-address table, and the rest into a hash table.
class TagTable {
 public:
  /// Announces `count` more tags, so that dense but shuffled tags stay out of the hash table.
  void expect(std::size_t count) { expected_ = size_ + count; }

  /// Gives `tag` the next number. Returns false if the tag is there already.
  bool add(GlobalIndex tag) {
    if (find(tag) >= 0) return false;
    const std::size_t reach = 16 * std::max<std::size_t>(size_, expected_) + 1024;
    if (size_ == 0) {
      run_start_ = tag;
      if (static_cast<std::size_t>(tag) >= reach) first_ = tag;
    }
    if (run_size_ == size_ && tag - run_start_ == size_) {
      run_size_ = ++size_;
      return true;
    }
    if (const auto at = static_cast<std::size_t>(tag - first_); at < reach) {
      if (at >= direct_.size()) direct_.resize(at + 1, -1);
      direct_[at] = size_++;
      return true;
    }
    if (2 * ++n_hashed_ > hashed_.size()) {
      const auto old = std::exchange(hashed_, std::vector<Entry>(2 * hashed_.size()));
      for (const Entry& entry : old) {
        if (entry.number >= 0) hashed_[slot(entry.tag)] = entry;
      }
    }
    hashed_[slot(tag)] = {tag, size_++};
    return true;
  }

  /// The tag's number, or -1 if the tag is not there.
  [[nodiscard]] Index find(GlobalIndex tag) const {
    if (tag >= run_start_ && tag - run_start_ < run_size_) {
      return static_cast<Index>(tag - run_start_);
    }
    const auto at = static_cast<std::size_t>(tag - first_);
    return at < direct_.size() && direct_[at] >= 0 ? direct_[at] : hashed_[slot(tag)].number;
  }

  /// Calls `visit(tag, number)` for every tag, in no particular order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index number = 0; number < run_size_; ++number) visit(run_start_ + number, number);
    for (GlobalIndex at = 0; at < std::ssize(direct_); ++at) {
      if (direct_[at] >= 0) visit(first_ + at, direct_[at]);
    }
    for (const Entry& entry : hashed_) {
      if (entry.number >= 0) visit(entry.tag, entry.number);
    }
  }

  [[nodiscard]] Index size() const { return size_; }

 private:
  struct Entry {
    GlobalIndex tag = 0;
    Index number = -1;
  };

  /// Linear probing: the entry of hashed_ that holds `tag`, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot(GlobalIndex tag) const {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    std::uint64_t hash = static_cast<std::uint64_t>(tag) * golden;
    hash = (hash ^ hash >> 32) * golden >> 30;
    const std::size_t mask = hashed_.size() - 1;
    while (hashed_[hash & mask].number >= 0 && hashed_[hash & mask].tag != tag) ++hash;
    return hash & mask;
  }

  Index size_ = 0;
  std::size_t expected_ = 0;
  GlobalIndex run_start_ = 0;  // the first tag of the initial run
  Index run_size_ = 0;
  GlobalIndex first_ = 0;
  std::vector<Index> direct_;                          // by tag - first_, while gaps are few
  std::vector<Entry> hashed_ = std::vector<Entry>(2);  // all others; at most half full
  std::size_t n_hashed_ = 0;
};

}  // namespace cementite::detail
