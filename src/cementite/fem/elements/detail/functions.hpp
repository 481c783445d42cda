#pragma once

// The test and trial functions that a routine loops over. The library owns these loops, so it can
// hand a routine a slice of a cell's functions without the routine knowing.

#include "cementite/fem/elements/field_index.hpp"

namespace cementite::detail {

enum Role { test, trial };

/// What a routine has done on a cell. Once the routine is inlined, the counts cost nothing.
struct Watch {
  int open_loops[2] = {};  ///< by role
  bool inverted = false;
  bool miscounted = false;  ///< it did what slices would not add up to
};

/// A shape function of field F. In a plain routine it converts to its local dof number.
template <Role R, int F, bool Plain>
struct Function {
  CEMENTITE_INLINE Function(int node, int component, int local, Watch* watch)
      : detail{node, component, local, watch} {}

  [[nodiscard]] CEMENTITE_INLINE int component() const { return detail.component; }

  template <class Number, std::enable_if_t<Plain && std::is_integral_v<Number>, int> = 0>
  CEMENTITE_INLINE operator Number() const {
    return detail.local;
  }

  struct {
    int node;  ///< among the cell's nodes
    int component;
    int local;  ///< its row or column in the Ke at hand
    Watch* watch;
  } detail;
};

/// For a cell whose Ke and fe are kept elsewhere; see Slice.
struct NoSlice {
  static constexpr bool turns = false;
};

/// The nodes of field F at every `Groups`-th place from `group` on. So that all lanes take the same
/// path, the last may lie past the field's nodes; its results are dropped.
template <class E, int F, int Groups, bool Tabulated = E::tabulated>
struct NodeSlice {
  using Field = typename E::template Field<F>;
  static constexpr int size = (Field::n_nodes + Groups - 1) / Groups * Field::n_components;
  static constexpr int first_local = E::slice_dofs(Groups, F);

  template <class Place>
  CEMENTITE_INLINE NodeSlice(const Place&, int first) : group(first) {}

  [[nodiscard]] CEMENTITE_INLINE int node(int k) const {
    // Compilers must see at once that a sole group is 0, or the point stays in memory.
    return Field::first_node + ((Groups == 1 ? 0 : group) + k * Groups);
  }

  int group;
};

/// The functions of field F at the nodes of a NodeSlice.
template <class E, Role R, int F, int Groups, bool Plain, class Slice = NoSlice>
class Functions {
  using Nodes = NodeSlice<E, F, Groups>;

 public:
  struct End {};

  class Iterator {
   public:
    CEMENTITE_INLINE Iterator(const Nodes& nodes, Watch* watch, Slice* slice)
        : nodes_(nodes), watch_(watch), slice_(slice) {
      ++watch_->open_loops[R];
    }
    CEMENTITE_INLINE ~Iterator() {
      --watch_->open_loops[R];
      if (!Plain && *this != End{}) watch_->miscounted = true;  // each slice would stop elsewhere
    }
    Iterator(const Iterator&) = delete;
    Iterator& operator=(const Iterator&) = delete;

    CEMENTITE_INLINE Function<R, F, Plain> operator*() const {
      constexpr unsigned c = E::template Field<F>::n_components;
      return {nodes_.node(static_cast<int>(k_ / c)), static_cast<int>(k_ % c),
              Slice::turns ? 0 : nodes_.first_local + static_cast<int>(k_), watch_};
    }
    CEMENTITE_INLINE void operator++() {
      ++k_;
      if constexpr (Slice::turns) slice_->turn();
    }
    CEMENTITE_INLINE bool operator!=(End) const { return k_ < static_cast<unsigned>(nodes_.size); }

   private:
    unsigned k_ = 0;
    Nodes nodes_;
    Watch* watch_;
    Slice* slice_;
  };

  CEMENTITE_INLINE Functions(const Nodes& nodes, Watch* watch, Slice* slice = nullptr)
      : nodes_(nodes), watch_(watch), slice_(slice) {}

  [[nodiscard]] CEMENTITE_INLINE Iterator begin() const { return Iterator(nodes_, watch_, slice_); }
  [[nodiscard]] CEMENTITE_INLINE End end() const { return {}; }

 private:
  Nodes nodes_;
  Watch* watch_;
  Slice* slice_;
};

}  // namespace cementite::detail
