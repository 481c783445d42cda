#pragma once

// The matrix-free kernel for quadratic fields on curved tetrahedra, of which most meshes of real
// parts consist. The field's shape functions also map the cell, so a lane's registers hold it all.

#include "cementite/fem/assembly/matrix_free/product_kernels.hpp"

namespace cementite::detail {

/// Returns a cell's Ke x, with the plan's quadrature rule.
template <class Physics, class T, int C>
struct CurvedTetrahedronKernel {
  using E = Element<Layout<CellType<Shape::tetrahedron>, Lagrange<2, C>>, DefaultQuadrature, T>;
  using Field = PointField<E>;
  static constexpr int n = E::n_nodes;

  PhysicsJob<Physics, T> job;
  const T* points;  ///< [point]: its three coordinates, and its weight
  int n_points;

  static bool suits(AssemblyPlan& plan) {
    return plan.geometry() == CellKind(Shape::tetrahedron, CellGeometry::quadratic) &&
           plan.fields()[0].family == Family::lagrange && plan.is_isoparametric();
  }

  static void multiply(ProductPlan& plan, const PhysicsJob<Physics, T>& job, T* y, bool overwrite) {
    const std::vector<QuadraturePoint>& rule = plan.cells->points();
    const T* table = plan.cells->constant("points " + std::to_string(sizeof(T)), [&] {
      std::vector<T> numbers;
      for (const auto& [x, weight] : rule) {
        for (const double number : {x[0], x[1], x[2], weight})
          numbers.push_back(static_cast<T>(number));
      }
      return numbers;
    });
    sum_cells<E>(plan, "Cementite::MatrixFree::apply",
                 CurvedTetrahedronKernel{job, table, static_cast<int>(rule.size())}, y, overwrite);
  }

  CEMENTITE_INLINE Array<T, E::n_dofs> operator()(Index item) const {
    const auto nodes = load_row<n>(job.items.nodes, item);
    const auto position = [&](int k) {
      const double* x = job.items.coordinates + GlobalIndex{nodes[k]} * 3;
      return Vec<3>{x[0], x[1], x[2]};
    };
    // Offsets from one node keep float accurate far from the origin.
    const Vec<3> origin = position(0);
    Vec<3, T> offsets[n];
    typename Field::Value nodal[n];
    repeat<n, true>([&](int k) {
      offsets[k] = precision_cast<T>(position(k) - origin);
      repeat<C, true>([&](int c) { nodal[k][c] = job.x[nodes[k] * C + c]; });
    });
    Array<T, E::n_dofs> sums = {};
    for (int q = 0; q < n_points; ++q)
      add_point(job.items.ids + item, q, precision_cast<T>(origin), offsets, nodal, sums);
    return sums;
  }

 private:
  CEMENTITE_INLINE void add_point(const Index* id, int q, Vec<3, T> x, const Vec<3, T>* offsets,
                                  const typename Field::Value* nodal,
                                  Array<T, E::n_dofs>& sums) const {
    const auto point = load_row<4>(points, q);
    T values[n];
    Vec<3, T> slopes[n];  // in unit coordinates
    evaluate_lagrange<typename E::Cell, 2>(Vec<3, T>{point[0], point[1], point[2]},
                                           identity<3, T>(), values, slopes);
    Tensor<3, 3, T> tangents{};
    typename Field::Value u{};
    typename Field::Gradient grad_u{};
    repeat<n, true>([&](int k) {
      x += values[k] * offsets[k];
      tangents += outer(slopes[k], offsets[k]);
      u += values[k] * nodal[k];
      grad_u += outer(nodal[k], slopes[k]);
    });
    const Mapping<3, T> mapping = invert(tangents);
    const T measure = mapping.det * point[3];
    auto flux = Field::flux(job.physics, PhysicsCell<E>(id), PhysicsPoint<E>(id, q, x), u,
                            dot(grad_u, mapping.to_reference));
    CEMENTITE_UNROLL
    for (int c = 0; c < C; ++c) {
      if constexpr (decltype(flux)::has_value) flux.value[c] *= measure;
      if constexpr (decltype(flux)::has_gradient)
        flux.gradient[c] = to_unit(mapping, measure, flux.gradient[c]);
      repeat<n, true>(
          [&](int k) { sums[k * C + c] += Field::tested(flux, c, values[k], slopes[k]); });
    }
  }
};

}  // namespace cementite::detail
