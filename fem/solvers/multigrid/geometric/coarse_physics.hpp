#pragma once

// The physics of the first coarse level of geometric multigrid: at each point of a coarse cell, a
// weighted mean of the physics of its *children*. They are the fine cells within it, or only the
// cell itself if the level lowers the order.
//
// If the physics is constant within each child, and the cells are straight simplices or
// parallelepipeds, its matrix is exactly the Galerkin product P^T K P, for an eighth of the work.
// Otherwise every fine point still enters with a positive weight, so no stiff region is overlooked.

#include "cementite/fem/assembly/physics.hpp"
#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// The fine cells within each coarse cell, and their quadrature points.
struct Children {
  GridView fine = {};
  const Index* offsets = nullptr;  ///< [coarse cell + 1], into the fine cells; null on one grid
  const int* n_points = nullptr;   ///< [fine kind]
  const double* points = nullptr;  ///< [fine kind][most_points][8]: the order-1 shape functions
  int most_points = 0;
  /// [coarse point][8]: the weights of the children of a quadrilateral or a hexahedron. Those of
  /// other cells are equal.
  const double* weights = nullptr;
  unsigned box_kinds = 0;  ///< a bit for each fine kind that takes `weights`
};

/// The arrays behind a Children.
struct ChildTables {
  /// `fine` are the plans of the fine operator. `refined` says whether the coarse cells are those
  /// of the parent grid.
  ChildTables(const Plans& fine, bool refined);

  DeviceArray<Index> offsets;
  DeviceArray<int> n_points;
  DeviceArray<double> points, weights;
  Children view;
};

/// The `cell` and the `qp` with which a child's physics is called. It notes whether the physics
/// tells the points apart. The compiler knows that after inlining, and drops the other branch.
template <int Dim, class T>
class ChildPoint {
 public:
  using Scalar = T;
  static constexpr int dim = Dim;

  struct PointContext {
    const Index* id;
  };

  CEMENTITE_INLINE ChildPoint(const Children& children, Index cell, int q, bool& asked)
      : children_(children), cell_(cell), q_(q), asked_(asked) {}

  [[nodiscard]] CEMENTITE_INLINE Index id() const { return cell_; }

  [[nodiscard]] CEMENTITE_INLINE int index() const {
    asked_ = true;
    return q_;
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<Dim, T> position() const {
    const GridView& grid = children_.fine;
    const GlobalIndex point = grid.kind_number(cell_) * children_.most_points + index();
    Vec<Dim> x{};
    for (int v = 0; v < 8; ++v) {
      const double weight = children_.points[point * 8 + v];
      for (int d = 0; d < Dim && weight != 0; ++d)
        x[d] += weight * grid.coordinates[GlobalIndex{grid.nodes(cell_)[v]} * Dim + d];
    }
    return precision_cast<T>(x);
  }

  CEMENTITE_INLINE friend PointContext context_of(const ChildPoint& point) {
    return {&point.cell_};
  }

 private:
  const Children& children_;
  Index cell_;
  int q_;
  bool& asked_;
};

template <class Physics>
struct CoarsePhysics {
  /// In device memory, where an assembler on the coarse grid does not object to its views.
  const Physics* physics;
  Children children;

  template <class Cell, class Point, class Value, class Gradient>
  CEMENTITE_INLINE auto operator()(const Cell& cell, const Point& qp, const Value& u,
                                   const Gradient& grad_u) const {
    using Field = PointField<typename Cell::Element>;
    const Index first = children.offsets != nullptr ? children.offsets[cell.id()] : cell.id();
    const int count = children.offsets != nullptr ? children.offsets[cell.id() + 1] - first : 1;
    const bool box = (children.box_kinds >> children.fine.kind_number(first) & 1U) != 0;
    const double equal = 1.0 / count;
    decltype(mean_in<Field, Cell::dim>(first, u, grad_u)) sum{};
#ifdef __CUDA_ARCH__
#pragma unroll 4  // so that the loads of several children overlap
#endif
    for (int k = 0; k < count; ++k) {
      add(box ? children.weights[qp.index() * 8 + k] : equal,
          mean_in<Field, Cell::dim>(first + k, u, grad_u), sum);
    }
    return sum;
  }

  /// The mean of the flux over the points of a fine cell.
  template <class Field, int Dim, class Value, class Gradient>
  [[nodiscard]] CEMENTITE_INLINE auto mean_in(Index child, const Value& u,
                                              const Gradient& grad_u) const {
    bool asked = false;
    const auto at = [&](int q) {
      const ChildPoint<Dim, double> point(children, child, q, asked);
      return Field::call(*physics, point, point, u, grad_u);
    };
    auto flux = at(0);
    if (!asked) return flux;
    const int count = children.n_points[children.fine.kind_number(child)];
    decltype(flux) mean{};
    for (int q = 0; q < count; ++q) add(1.0 / count, q == 0 ? flux : at(q), mean);
    return mean;
  }

  template <class F>
  CEMENTITE_INLINE static void add(double weight, const F& flux, F& sum) {
    if constexpr (F::has_value) sum.value += weight * flux.value;
    if constexpr (F::has_gradient) sum.gradient += weight * flux.gradient;
  }
};

template <class Physics>
struct CoarseRoutine : PhysicsRoutine<CoarsePhysics<Physics>, is_symmetric<Physics>> {
  static constexpr bool only_reads = true;
};

}  // namespace cementite::detail
