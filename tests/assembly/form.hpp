#pragma once

// One weak form that uses all that a routine is offered, so that few kernels need compiling.

#include "assembly/rig.hpp"
#include "cementite/fem/assembly/point_data.hpp"

namespace cementite::test {

template <detail::Number T>
CEMENTITE_INLINE T inner(T a, T b) {
  return a * b;
}
template <int N, detail::Number T>
CEMENTITE_INLINE T inner(const Vec<N, T>& a, const Vec<N, T>& b) {
  return dot(a, b);
}
template <int M, int N, detail::Number T>
CEMENTITE_INLINE T inner(const Tensor<M, N, T>& a, const Tensor<M, N, T>& b) {
  return ddot(a, b);
}

template <detail::Number T>
CEMENTITE_INLINE T first_component(T a) {
  return a;
}
template <int N, class T>
CEMENTITE_INLINE T first_component(const Vec<N, T>& a) {
  return a[0];
}

/// Diffusion, mass and drift of the first field; elasticity too if it is a vector; and a second
/// field as its pressure. The load reads a vector w, and the point data.
template <class T, bool Symmetric>
struct Form {
  using Scalar = T;
  static constexpr bool symmetric = Symmetric;

  VectorView<const T> w;
  PointDataView<Vec<2>> history;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    using E = typename Cell::Element;
    Vec<Cell::dim, T> wind{};
    for (int d = 0; d < Cell::dim; ++d) wind[d] = d == 0 ? T(0.5) : T(-0.5) * wind[d - 1];

    for (const auto& qp : cell.quadrature_points()) {
      const auto x = qp.position();
      const auto value = qp.function_value(w);
      const auto gradient = qp.function_gradient(w);
      T k = T(1 + cell.id() % 3) + x[0] * x[0];
      T source = dot(x, wind);
      if constexpr (E::on_facet) {
        k += T(cell.facet()) + dot(qp.normal(), wind);
      } else {
        const Vec<2> before = history.committed(qp);
        history.store(qp, before + Vec<2>{source + first_component(value), qp.dV()});
        source += T(before[0]);
      }
      for (auto i : cell.test_functions()) {
        const auto v = qp.shape_value(i);
        T load = inner(v, value) + inner(qp.shape_gradient(i), gradient);
        if constexpr (detail::Number<decltype(v)>) {
          load += v * source;
        } else {
          load += T(i.component() + 1) * v[i.component()] * source;
        }
        fe(i) += load * qp.dV();
        for (auto j : cell.trial_functions()) {
          T sum = inner(v, qp.shape_value(j));
          if constexpr (detail::Number<decltype(v)>) {
            Ke(i, j) += k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
          } else {
            Ke(i, j) -= ddot(-k * qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
          }
          if constexpr (!Symmetric) sum += inner(v, dot(qp.shape_gradient(j), wind));
          if constexpr (!detail::Number<decltype(v)>) {
            sum += ddot(qp.shape_symmetric_gradient(i), qp.shape_symmetric_gradient(j)) +
                   2 * qp.shape_divergence(i) * qp.shape_divergence(j);
          }
          Ke(i, j) += sum * qp.dV();
        }
      }
      if constexpr (E::n_fields > 1) add_pressure(cell, qp, source, Ke, fe);
    }
  }

  template <class Cell, class Point, class Matrix, class Vector>
  CEMENTITE_INLINE void add_pressure(const Cell& cell, const Point& qp, T source, Matrix& Ke,
                                     Vector& fe) const {
    for (auto i : cell.test_functions(field<0>)) {
      for (auto j : cell.trial_functions(field<1>)) {
        Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * qp.dV();
      }
    }
    const T value = qp.function_value(w, field<1>) + source;
    const auto gradient = qp.function_gradient(w, field<1>);
    for (auto i : cell.test_functions(field<1>)) {
      const T q = qp.shape_value(i) * qp.dV();
      fe(i) += q * value + dot(qp.shape_gradient(i), gradient) * qp.dV();
      for (auto j : cell.trial_functions(field<0>)) {
        Ke(i, j) -= (Symmetric ? 1 : 2) * q * qp.shape_divergence(j);
      }
      for (auto j : cell.trial_functions(field<1>)) Ke(i, j) += q * qp.shape_value(j);
    }
  }
};

/// The form, then a step of Gaussian elimination with the cell's last dof.
struct Condensed : Form<double, false> {
  static constexpr bool whole_matrix = true;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    Form::operator()(cell, Ke, fe);
    constexpr int last = Cell::n_dofs - 1;
    for (int i = 0; i < last; ++i) {
      const double factor = Ke(i, last) / Ke(last, last);
      for (int j = 0; j <= last; ++j) Ke(i, j) -= factor * Ke(last, j);
      fe(i) -= factor * fe(last);
    }
  }
};

/// Stands for the argument that a routine leaves out.
struct Discard {
  template <class... Functions>
  CEMENTITE_INLINE Discard& operator()(const Functions&...) {
    return *this;
  }
  CEMENTITE_INLINE void operator+=(double) {}
};

template <bool Matrix>
struct TwoArguments : Form<double, false> {
  template <class Cell, class Local>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Local& local) const {
    Discard other;
    if constexpr (Matrix) {
      Form::operator()(cell, local, other);
    } else {
      Form::operator()(cell, other, local);
    }
  }
};

}  // namespace cementite::test
