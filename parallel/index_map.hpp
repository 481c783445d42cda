#pragma once

// The distribution of a vector's entries over the parts, and the halo exchanges between them.

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "cementite/parallel/context.hpp"

namespace cementite {

namespace detail {
class Halo;
}  // namespace detail

/// Describes which entries of a distributed vector this part holds. The local numbering has the
/// owned entries first and then the ghosts, which are copies of entries that other parts own. A
/// single part has no ghosts.
///
/// Constructing a map, other than by copying, and exchanging through it are collective calls.
class IndexMap {
 public:
  /// The parts own consecutive ranges of the global numbers, in rank order. `ghosts` lists global
  /// numbers in ascending order. Throws an InputError on all parts if `n_owned` is negative, or if
  /// a ghost is out of range, out of order, repeated or owned by this part.
  IndexMap(Context context, Index n_owned, std::vector<GlobalIndex> ghosts = {});

  /// A map with the entries of `base`, followed by `more_ghosts`, which need not be sorted.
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

  /// The global numbers of the ghosts, which are the local entries from n_owned() on.
  [[nodiscard]] const std::vector<GlobalIndex>& ghosts() const { return ghosts_; }

  /// The global number of a local entry.
  [[nodiscard]] GlobalIndex global(Index local) const {
    return local < n_owned_ ? first_owned_ + local : ghosts_[local - n_owned_];
  }

  /// Whether this part owns the entry with the given global number.
  [[nodiscard]] bool owns(GlobalIndex number) const {
    return number >= first_owned_ && number < first_owned_ + n_owned_;
  }

  /// The forward halo exchange: copies the owners' values into the ghosts, as an operator must
  /// before it reads a vector. `values` has shape [n_local][width].
  template <class T>
  void update_ghosts(const DeviceArray<T>& values, int width = 1) const {
    begin_update(values, width);
    end_update(values, width);
  }

  /// update_ghosts in two steps, to overlap communication with computation. The owned entries may
  /// be read between the steps. The second step throws an InputError if it matches no first step in
  /// array and width.
  template <class T>
  void begin_update(const DeviceArray<T>& values, int width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    begin_update(values.data(), sizeof(T) * width);
  }
  template <class T>
  void end_update(const DeviceArray<T>& values, int width = 1) const {
    end_update(values.data(), values.data() + GlobalIndex{n_owned_} * width, sizeof(T) * width);
  }

  /// The two steps for untyped device memory with `entry_bytes` for each entry. The ghosts may be
  /// in a separate array.
  void begin_update(const void* owned, std::size_t entry_bytes) const;
  void end_update(const void* owned, void* ghosts, std::size_t entry_bytes) const;

  /// The reverse halo exchange: adds the ghosts' values to their owners, and zeroes the ghosts. The
  /// sums run in ascending order of parts, so they are repeatable. `values` has shape
  /// [n_local][width], and T is float or double. Throws an InputError if the array is too short or
  /// the width is below 1.
  template <class T>
  void accumulate(const DeviceArray<T>& values, int width = 1) const {
    begin_accumulate(values, width);
    end_accumulate(values, width);
  }

  /// accumulate in two steps. The owned entries may be changed between the steps.
  template <class T>
  void begin_accumulate(const DeviceArray<T>& values, int width = 1) const;
  template <class T>
  void end_accumulate(const DeviceArray<T>& values, int width = 1) const;

 private:
  void make_halo(std::size_t n_sorted);

  Context context_;  // declared first, to keep Kokkos alive for the halo
  Index n_owned_;
  GlobalIndex first_owned_;
  GlobalIndex n_global_;
  std::vector<GlobalIndex> ghosts_;
  std::shared_ptr<detail::Halo> halo_;  // null for one part
};

}  // namespace cementite
