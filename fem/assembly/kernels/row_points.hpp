#pragma once

// The quadrature points of RowKernel's lanes.

#include <cstring>
#include <vector>

#include "cementite/fem/elements/detail/point.hpp"

namespace cementite::detail {

/// A lane's geometry, of which all but the first `Kept` numbers wait in scratch, for want of
/// registers. They are volatile there, or the compiler would load them only once.
template <class E, int Kept, int Lanes>
class SplitGeometry {
  using T = typename E::Scalar;
  using Whole = Geometry<typename E::Cell, T>;
  static constexpr int size = sizeof(Whole) / sizeof(T);

 public:
  static constexpr int scratch_size = max(size - Kept, 0) * Lanes;

  CEMENTITE_INLINE SplitGeometry(const Whole& whole, T* scratch) : scratch_(scratch) {
    memcpy(numbers_.entries, &whole, sizeof whole);
    CEMENTITE_UNROLL
    for (int k = Kept; k < size; ++k) scratch_[(k - Kept) * Lanes] = numbers_[k];
  }

  [[nodiscard]] CEMENTITE_INLINE Whole get() const {
    Array<T, size> numbers = numbers_;
    CEMENTITE_UNROLL
    for (int k = Kept; k < size; ++k) numbers[k] = scratch_[(k - Kept) * Lanes];
    Whole whole;
    memcpy(static_cast<void*>(&whole), &numbers, sizeof whole);
    return whole;
  }

 private:
  Array<T, size> numbers_;
  volatile T* scratch_;  // [number][lane], from this lane on
};

/// Points for a lane whose one test node is known only at run time, which registers cannot be
/// indexed by. It selects its function from those of a few nodes, or else reads it from a table.
template <class E, class Holder>
struct RowPoints {
  using T = typename E::Scalar;
  static constexpr bool selects = E::n_nodes <= 8;
  static constexpr int width = E::dim + 1;

  Holder geometry;
  const T* own;  ///< the table, from the test node on

  [[nodiscard]] CEMENTITE_INLINE static constexpr int size() { return E::n_points; }

  /// [point][node]: the gradient in unit coordinates, then the value.
  static std::vector<T> tabulate() {
    std::vector<T> table;
    for (int k = 0; k < E::n_nodes * E::n_points; ++k) {
      T values[E::n_nodes];
      Vec<E::dim, T> gradients[E::n_nodes];
      evaluate_lagrange<typename E::Cell, E::max_order>(E::unit_point(0, k / E::n_nodes).t,
                                                        identity<E::dim, T>(), values, gradients);
      for (int d = 0; d < E::dim; ++d) table.push_back(gradients[k % E::n_nodes][d]);
      table.push_back(values[k % E::n_nodes]);
    }
    return table;
  }

  class Source : public MappedPoints<E>::Source {
   public:
    CEMENTITE_INLINE Source(const RowPoints& points, int side, int q, RoutineStatus& status)
        : MappedPoints<E>::Source({points.geometry.get()}, side, q, status),
          own_(load_row<width>(points.own, q * E::n_nodes)) {}

    template <Role R>
    [[nodiscard]] CEMENTITE_INLINE T value(int node) const {
      if constexpr (R == trial) {
        return this->point_.values[node];
      } else if constexpr (selects) {
        return select(this->point_.values, node);
      } else {
        return own_[E::dim];
      }
    }
    template <Role R>
    [[nodiscard]] CEMENTITE_INLINE Vec<E::dim, T> gradient(int node) const {
      if constexpr (R == trial) {
        return this->point_.gradients[node];
      } else if constexpr (selects) {
        return select(this->point_.gradients, node);
      } else {
        Vec<E::dim, T> unit{};
        CEMENTITE_UNROLL
        for (int d = 0; d < E::dim; ++d) unit[d] = own_[d];
        return dot(unit, this->point_.to_reference);
      }
    }

   private:
    Array<T, width> own_;
  };
};

}  // namespace cementite::detail
