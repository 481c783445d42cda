#pragma once

// The matrix-free kernels that work on any compiled element. Each lane takes one cell, and visits
// its quadrature points in sequence.

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/assembly/kernels/items.hpp"
#include "cementite/fem/assembly/physics.hpp"

namespace cementite::detail {

/// The `cell` argument of a physics.
template <class E>
class PhysicsCell {
 public:
  using Scalar = typename E::Scalar;
  static constexpr int dim = E::dim;
  static constexpr int n_points = E::n_points;

  CEMENTITE_INLINE explicit PhysicsCell(const Index* id) : id_(id) {}

  /// The cell's number in the grid.
  [[nodiscard]] CEMENTITE_INLINE Index id() const { return *id_; }

 private:
  const Index* id_;
};

/// The `qp` argument of a physics.
template <class E>
class PhysicsPoint {
  using Vector = Vec<E::dim, typename E::Scalar>;

 public:
  /// Enough of a cell context to read PointData, but not to store to it.
  struct PointContext {
    const Index* id;
  };

  CEMENTITE_INLINE PhysicsPoint(const Index* id, int q, const Vector& position)
      : id_(id), q_(q), position_(position) {}

  [[nodiscard]] CEMENTITE_INLINE int index() const { return q_; }
  [[nodiscard]] CEMENTITE_INLINE Vector position() const { return position_; }

  CEMENTITE_INLINE friend PointContext context_of(const PhysicsPoint& point) { return {point.id_}; }

 private:
  const Index* id_;
  int q_;
  Vector position_;
};

/// The arguments of a matrix-free kernel.
template <class Physics, class T>
struct PhysicsJob {
  Physics physics;
  ItemsView items;
  Index n_cells;
  const T* x;
};

/// Returns a cell's Ke x or, with `Diagonal`, the diagonal of Ke.
template <class E, class Physics, bool Diagonal>
struct PointwiseKernel {
  using T = typename E::Scalar;
  using Field = PointField<E>;
  static constexpr int n_components = Field::n_components;
  static constexpr bool unrolled = E::n_dofs <= 64;

  PhysicsJob<Physics, T> job;

  CEMENTITE_INLINE Array<T, E::n_dofs> operator()(Index item) const {
    const CellContext<E> context = job.items.template context<E>(item);
    const auto geometry = job.items.geometry(context);
    typename Field::Value nodal[E::n_nodes] = {};
    if constexpr (!Diagonal) {
      repeat<E::n_dofs, unrolled>([&](int k) {
        const int n = k / n_components;
        nodal[n][k % n_components] = job.x[context.nodes[n] * n_components + k % n_components];
      });
    }
    Array<T, E::n_dofs> sums = {};
    repeat<E::n_points, false>([&](int q) { add_point(context.id, geometry, q, nodal, sums); });
    return sums;
  }

 private:
  CEMENTITE_INLINE void add_point(const Index* id, const Geometry<typename E::Cell, T>& geometry,
                                  int q, const typename Field::Value* nodal,
                                  Array<T, E::n_dofs>& sums) const {
    const MappedPoint<E> point(geometry, E::uniform_unit_point(0, q));
    const PhysicsCell<E> cell(id);
    const PhysicsPoint<E> qp(id, q, point.position);
    const auto add = [&](const auto& flux, int n, int c) {
      sums[n * n_components + c] +=
          point.measure * Field::tested(flux, c, point.values[n], point.gradients[n]);
    };
    if constexpr (Diagonal) {
      repeat<E::n_nodes, unrolled>([&](int n) {
        repeat<n_components, true>([&](int c) {
          typename Field::Value u{};
          typename Field::Gradient grad_u{};
          u[c] = point.values[n];
          grad_u[c] = point.gradients[n];
          add(Field::flux(job.physics, cell, qp, u, grad_u), n, c);
        });
      });
    } else {
      typename Field::Value u{};
      typename Field::Gradient grad_u{};
      repeat<E::n_nodes, unrolled>([&](int n) {
        u += point.values[n] * nodal[n];
        grad_u += outer(nodal[n], point.gradients[n]);
      });
      const auto flux = Field::flux(job.physics, cell, qp, u, grad_u);
      repeat<E::n_nodes, unrolled>(
          [&](int n) { repeat<n_components, true>([&](int c) { add(flux, n, c); }); });
    }
  }
};

/// Reports the cells whose Jacobian determinant is not positive at some quadrature point.
template <class E>
struct OrientationKernel {
  ItemsView items;
  FailureView failure;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const CellContext<E> context = items.context<E>(item);
    const auto geometry = items.geometry(context);
    bool valid = true;
    repeat<E::n_points, false>(
        [&](int q) { valid = valid && geometry.mapping(E::unit_point(0, q).t).det > 0; });
    if (!valid) failure.record(FailureView::inverted, *context.id);
  }
};

}  // namespace cementite::detail
