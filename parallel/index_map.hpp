#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/parallel/context.hpp"

namespace cementite {

namespace detail {
class Halo;
}  // namespace detail

/// Which entries of a distributed vector this part holds: those it owns, then ghosts, which are
/// copies of entries that other parts own. One part is the case with no ghosts.
///
/// All ranks make a map, and exchange through it, together.
class IndexMap {
 public:
  /// The parts own consecutive runs of the global numbers. `ghosts` are global numbers, ascending.
  IndexMap(Context context, Index n_owned, std::vector<GlobalIndex> ghosts = {});

  /// The same entries as `base`, with more ghosts after its own.
  IndexMap(const IndexMap& base, const std::vector<GlobalIndex>& more_ghosts);

  IndexMap(const IndexMap&) = default;
  IndexMap& operator=(const IndexMap&) = default;
  virtual ~IndexMap() = default;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Communicator& communicator() const { return context_.communicator(); }

  [[nodiscard]] Index n_owned() const { return n_owned_; }
  [[nodiscard]] Index n_ghosts() const { return static_cast<Index>(ghosts_.size()); }
  [[nodiscard]] Index n_local() const { return n_owned_ + n_ghosts(); }
  [[nodiscard]] GlobalIndex n_global() const { return n_global_; }

  /// The global number of local entry 0.
  [[nodiscard]] GlobalIndex first_owned() const { return first_owned_; }

  /// The global numbers of the local entries from n_owned() on.
  [[nodiscard]] const std::vector<GlobalIndex>& ghosts() const { return ghosts_; }

  /// The global number of a local entry.
  [[nodiscard]] GlobalIndex global(Index local) const {
    return local < n_owned_ ? first_owned_ + local : ghosts_[local - n_owned_];
  }

  [[nodiscard]] bool owns(GlobalIndex number) const {
    return number >= first_owned_ && number < first_owned_ + n_owned_;
  }

  /// Copies owners' values into the ghosts, as an operator must before it reads a vector. The
  /// array is [local entry][width].
  template <class T>
  void update_ghosts(const DeviceArray<T>& values, int width = 1) const {
    begin_update(values, width);
    end_update(values, width);
  }

  /// The same in two steps, between which the owned entries may be read.
  template <class T>
  void begin_update(const DeviceArray<T>& values, int width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    begin_update(values.data(), sizeof(T) * width);
  }
  template <class T>
  void end_update(const DeviceArray<T>& values, int width = 1) const {
    end_update(values.data(), values.data() + GlobalIndex{n_owned_} * width, sizeof(T) * width);
  }

  /// The same for entries of any type on the device, whose ghosts may lie in an array of their own.
  void begin_update(const void* owned, std::size_t entry_bytes) const;
  void end_update(const void* owned, void* ghosts, std::size_t entry_bytes) const;

  /// Adds the ghosts into their owners, in ascending order of parts, and zeroes them. T is float
  /// or double.
  template <class T>
  void accumulate(const DeviceArray<T>& values, int width = 1) const {
    begin_accumulate(values, width);
    end_accumulate(values, width);
  }

  /// The same in two steps, between which the owned entries may be changed.
  template <class T>
  void begin_accumulate(const DeviceArray<T>& values, int width = 1) const;
  template <class T>
  void end_accumulate(const DeviceArray<T>& values, int width = 1) const;

 private:
  void make_halo(std::size_t n_sorted);

  Context context_;  // first: it keeps Kokkos alive for the halo
  Index n_owned_;
  GlobalIndex first_owned_;
  GlobalIndex n_global_;
  std::vector<GlobalIndex> ghosts_;
  std::shared_ptr<detail::Halo> halo_;  // null for one part
};

}  // namespace cementite
