#pragma once

// Linear elasticity at small strain, -div σ(u) = b, in 3D, in a plane, or in a body of revolution.

#include <limits>
#include <type_traits>

#include "cementite/fem/linalg/vector.hpp"
#include "cementite/fem/physics/coefficient.hpp"
#include "cementite/fem/physics/depth.hpp"
#include "cementite/fem/physics/detail/solid_stiffness.hpp"
#include "cementite/fem/physics/materials.hpp"

namespace cementite {
namespace detail {

/// In a body of revolution, a radial displacement u stretches the hoop by u / r.
template <class Cell, class Point>
CEMENTITE_INLINE typename Cell::Scalar hoop_per_displacement(const physics::Depth& depth,
                                                             const Point& qp) {
  return depth.axisymmetric ? 1 / qp.position()[0] : 0;
}

/// The number of normal stresses that a change of volume causes: none acts across a thin sheet.
template <class Cell>
CEMENTITE_INLINE int n_stressed_axes(const physics::Hooke& hooke) {
  return Cell::dim == 2 && hooke.plane == physics::Plane::stress ? 2 : 3;
}

/// Each of those stresses, for a strain of 1 along all axes.
template <class Cell>
CEMENTITE_INLINE double swelling_modulus(const physics::Hooke& hooke) {
  return n_stressed_axes<Cell>(hooke) * hooke.lambda + 2 * hooke.mu;
}

inline constexpr double no_lambda = std::numeric_limits<double>::quiet_NaN();

/// The material on a cell. Plane stress means nothing in a solid or a body of revolution, so there
/// its lambda is NaN, which the solvers refuse.
template <class Cell>
CEMENTITE_INLINE physics::Hooke hooke_for(physics::Hooke hooke, const physics::Depth& depth) {
  if (hooke.plane == physics::Plane::stress && (Cell::dim == 3 || depth.axisymmetric)) {
    hooke.lambda = no_lambda;
  }
  return hooke;
}

/// A Vec that takes all its components or none, so that a lone thickness cannot become a force.
template <int Dim>
struct WholeVec : Vec<Dim> {
  WholeVec() : Vec<Dim>{} {}
  WholeVec(const Vec<Dim>& vector) : Vec<Dim>(vector) {}
  template <Number... Numbers>
  requires(sizeof...(Numbers) == Dim) WholeVec(Numbers... numbers)
      : Vec<Dim>{{static_cast<double>(numbers)...}} {}
};

/// A displacement at a point, in the form that Stress reads.
template <class Value, class Gradient>
struct Displacement {
  Value u;
  Gradient grad_u;

  [[nodiscard]] CEMENTITE_INLINE const Value& value() const { return u; }
  [[nodiscard]] CEMENTITE_INLINE const Gradient& gradient() const { return grad_u; }
};

/// In place of a depth, so that giving one is a compile error.
struct SolidHasNoDepth {};

}  // namespace detail

namespace physics {

/// The routine for cells: Ke = ∫ ε(v) : σ(u) dV, and fe = ∫ b·v dV. In a body of revolution, the
/// strain includes that of the hoop, u_x / x.
template <int Dim>
struct Elasticity {
  static_assert(Dim == 2 || Dim == 3, "a bar has the form of Conduction, with Young's modulus");

  Coefficient<Hooke> material;
  /// A Vec, per volume. BodyForce takes one that differs between cells.
  detail::WholeVec<Dim> body_force = {};
  std::conditional_t<Dim == 2, Coefficient<Depth>, detail::SolidHasNoDepth> depth = {};

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    static_assert(Cell::dim == Dim, "Elasticity<Dim> needs a grid of Dim dimensions");
    using T = typename Cell::Scalar;
    Depth d;
    if constexpr (Dim == 2) d = depth[cell.id()];
    const Hooke hooke = detail::hooke_for<Cell>(material[cell.id()], d);
    const auto lambda = static_cast<T>(hooke.lambda);
    const auto mu = static_cast<T>(hooke.mu);
    const auto force = precision_cast<T>(static_cast<const Vec<Dim>&>(body_force));
    if constexpr (Dim == 3 && !on_gpu) {
      detail::SolidStiffness<T> stiffness(lambda, mu);
      for (const auto& qp : cell.quadrature_points()) {
        for (auto i : cell.test_functions()) fe(i) += dot(force, qp.shape_value(i)) * qp.dV();
        stiffness.add_point(cell, qp, Ke);
      }
      stiffness.flush(cell, Ke);
    } else {
      for (const auto& qp : cell.quadrature_points()) {
        const T dV = Dim == 3 ? qp.dV() : d.dV(cell, qp);
        [[maybe_unused]] const T per_radius =
            Dim == 3 ? 0 : detail::hoop_per_displacement<Cell>(d, qp);
        for (auto i : cell.test_functions()) {
          fe(i) += dot(force, qp.shape_value(i)) * dV;
          T dilation = qp.shape_divergence(i);
          if constexpr (Dim == 2) dilation += per_radius * qp.shape_value(i)[0];
          const auto stress = lambda * dV * dilation * identity<Dim, T>() +
                              2 * mu * dV * qp.shape_symmetric_gradient(i);
          for (auto j : cell.trial_functions()) {
            Ke(i, j) += ddot(stress, qp.shape_gradient(j));
            if constexpr (Dim == 2) {
              const T hoop_stress = lambda * dilation + 2 * mu * per_radius * qp.shape_value(i)[0];
              Ke(i, j) += hoop_stress * dV * per_radius * qp.shape_value(j)[0];
            }
          }
        }
      }
    }
  }
};

/// The strain α ΔT by which a free body grows along every axis as it warms by ΔT.
struct ThermalStrain {
  Coefficient<> expansion = 0;  ///< α
  Coefficient<> rise = 0;       ///< ΔT

  /// If given, a vector of the displacement's dof handler, whose x component is added to `rise`.
  VectorView<const double> nodal_rise = {};

  template <class Cell, class Point>
  [[nodiscard]] CEMENTITE_INLINE double at(const Cell& cell, const Point& qp) const {
    double warming = rise[cell.id()];
    if (nodal_rise.data != nullptr) warming += qp.function_value(nodal_rise)[0];
    return expansion[cell.id()] * warming;
  }
};

/// The routine for cells that gives the load of a thermal strain: fe = ∫ ε(v) : C : (α ΔT I) dV.
struct ThermalLoad {
  Coefficient<Hooke> material;
  ThermalStrain thermal;
  Coefficient<Depth> depth = {};

  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    using T = typename Cell::Scalar;
    const Depth d = depth[cell.id()];
    const double modulus =
        detail::swelling_modulus<Cell>(detail::hooke_for<Cell>(material[cell.id()], d));
    for (const auto& qp : cell.quadrature_points()) {
      const T weight = static_cast<T>(modulus * thermal.at(cell, qp)) * d.dV(cell, qp);
      const T per_radius = Cell::dim == 3 ? 0 : detail::hoop_per_displacement<Cell>(d, qp);
      for (auto i : cell.test_functions()) {
        fe(i) += weight * (qp.shape_divergence(i) + per_radius * qp.shape_value(i)[0]);
      }
    }
  }
};

/// The stress σ = C : (ε - α ΔT I), for `integrand_of`. It is a 3D tensor in 2D too: plane strain
/// has a stress along z, and a body of revolution has its hoop stress there.
struct Stress {
  Coefficient<Hooke> material;
  Coefficient<Depth> depth = {};
  ThermalStrain thermal = {};

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION SymmetricTensor<3> operator()(const Cell& cell, const Point& qp,
                                                const Solution& u) const {
    const Hooke hooke = detail::hooke_for<Cell>(material[cell.id()], depth[cell.id()]);
    const auto strain = symmetric(u.gradient());
    SymmetricTensor<3> stress{};
    for (int i = 0; i < Cell::dim; ++i) {
      for (int j = i; j < Cell::dim; ++j) stress(i, j) = 2 * hooke.mu * strain[i][j];
    }
    double hoop = 0;
    if constexpr (Cell::dim == 2) {
      hoop = detail::hoop_per_displacement<Cell>(depth[cell.id()], qp) * u.value()[0];
      stress(2, 2) = 2 * hooke.mu * hoop;
    }
    const double normal = hooke.lambda * (trace(strain) + hoop) -
                          detail::swelling_modulus<Cell>(hooke) * thermal.at(cell, qp);
    for (int i = 0; i < detail::n_stressed_axes<Cell>(hooke); ++i) stress(i, i) += normal;
    return stress;
  }
};

/// The routine for cells that gives the geometric stiffness, Ge = ∫ ∇v : (∇u σ) dV, where σ is the
/// stress of the displacement `prestate`. With it, `buckling_modes` finds the critical loads.
struct GeometricStiffness {
  static constexpr bool symmetric = true;
  Stress stress;
  VectorView<const double> prestate;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ge) const {
    using T = typename Cell::Scalar;
    const Depth d = stress.depth[cell.id()];
    for (const auto& qp : cell.quadrature_points()) {
      auto u = qp.function_value(prestate);
      auto grad_u = qp.function_gradient(prestate);
      const SymmetricTensor<3> whole =
          stress(cell, qp, detail::Displacement<decltype(u), decltype(grad_u)>{u, grad_u});
      const T dV = d.dV(cell, qp);
      Tensor<Cell::dim, Cell::dim, T> sigma{};
      for (int i = 0; i < Cell::dim; ++i) {
        for (int j = 0; j < Cell::dim; ++j) sigma[i][j] = static_cast<T>(whole(i, j)) * dV;
      }
      const T per_radius = Cell::dim == 3 ? 0 : detail::hoop_per_displacement<Cell>(d, qp);
      const T hoop = static_cast<T>(whole(2, 2)) * dV * per_radius * per_radius;
      for (auto i : cell.test_functions()) {
        const auto weighted = dot(qp.shape_gradient(i), sigma);
        for (auto j : cell.trial_functions()) {
          Ge(i, j) += ddot(weighted, qp.shape_gradient(j));
          if constexpr (Cell::dim == 2)
            Ge(i, j) += hoop * qp.shape_value(i)[0] * qp.shape_value(j)[0];
        }
      }
    }
  }
};

/// The von Mises stress of a projected stress, for `map_nodes`.
struct VonMises {
  KOKKOS_FUNCTION double operator()(const SymmetricTensor<3>& stress) const {
    return von_mises(stress);
  }
};

}  // namespace physics
}  // namespace cementite
