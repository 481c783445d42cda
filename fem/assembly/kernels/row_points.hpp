#pragma once

// The geometry and the quadrature points of a lane of RowKernel.

#include <cstring>
#include <vector>

#include "cementite/fem/elements/detail/point.hpp"

namespace cementite::detail {

/// A cell's geometry, of which the first `Kept` values stay in registers and the rest are spilled
/// to scratch memory. The spilled values are volatile, or the compiler would load them once and
/// hold them in registers after all.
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
  volatile T* scratch_;  // [value][lane], offset to this lane
};

/// The quadrature points of a lane whose single test node is known only at run time. Registers
/// cannot be indexed at run time, so the test function is picked by conditional moves if the
/// element has few nodes, and is otherwise read from a table.
template <class E, class LaneGeometry>
struct RowPoints {
  using T = typename E::Scalar;
  static constexpr bool selects = E::n_nodes <= 8;
  static constexpr int width = E::dim + 1;

  LaneGeometry geometry;
  const T* own;  ///< the table of tabulate(), offset to the test node

  [[nodiscard]] CEMENTITE_INLINE static constexpr int size() { return E::n_points; }

  /// [point][node][width]: the gradient in unit coordinates, followed by the value.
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
