#pragma once

// Isotropic materials: linear elastic, hyperelastic and plastic.

#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/core/mechanics.hpp"
#include "cementite/fem/physics/coefficient.hpp"

namespace cementite::physics {

/// What vanishes across the plane of a 2D mesh. Solids and bodies of revolution take `strain`.
enum class Plane { strain, stress };

/// Hooke's law: σ = λ tr(ε) I + 2 μ ε.
struct Hooke {
  double lambda = 0;  ///< in plane stress, what remains of it once the thickness is free to change
  double mu = 0;
  Plane plane = Plane::strain;

  Hooke() = default;

  /// From the Lamé parameters of the solid.
  CEMENTITE_INLINE constexpr Hooke(double first, double shear, Plane across = Plane::strain)
      : lambda(across == Plane::stress ? 2 * first * shear / (first + 2 * shear) : first),
        mu(shear),
        plane(across) {}

  /// From Young's modulus and Poisson's ratio. Throws an InputError unless the ratio lies between
  /// -1 and 0.5, which only plane stress may reach.
  static Hooke from_young(double young, double poisson, Plane across = Plane::strain) {
    if (!is_valid(poisson, across)) {
      throw InputError(
          detail::text("Poisson's ratio is ", poisson, "; give one between -1 and 0.5"));
    }
    return from_young_in_kernel(young, poisson, across);
  }

  /// The same for a kernel, which cannot throw. A ratio out of range gives NaN, which the solvers
  /// refuse.
  CEMENTITE_INLINE static Hooke from_young_in_kernel(double young, double poisson,
                                                     Plane across = Plane::strain) {
    Hooke hooke;
    hooke.mu = is_valid(poisson, across) ? lame_parameters(young, poisson).mu : none;
    hooke.lambda =
        2 * hooke.mu * poisson / (across == Plane::stress ? 1 - poisson : 1 - 2 * poisson);
    hooke.plane = across;
    return hooke;
  }

  CEMENTITE_INLINE friend bool operator==(const Hooke& a, const Hooke& b) {
    return a.lambda == b.lambda && a.mu == b.mu && a.plane == b.plane;
  }

 private:
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  CEMENTITE_INLINE static bool is_valid(double poisson, Plane across) {
    return poisson > -1 && (across == Plane::stress ? poisson <= 0.5 : poisson < 0.5);
  }
};

/// The energy of a compressible Neo-Hookean solid, for `from_energy`. In 2D it is in plane strain.
/// ψ = μ/2 (F : F - 3) - μ ln J + λ/2 (J - 1)², where F = I + ∇u and J = det F.
struct NeoHooke {
  Coefficient<LameParameters> lame;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Solution& u) const {
    using T = typename Cell::Scalar;
    const LameParameters own = lame[cell.id()];
    const auto lambda = static_cast<T>(own.lambda);
    const auto mu = static_cast<T>(own.mu);
    const auto F = identity<Cell::dim, T>() + u.gradient();
    const auto J = det(F);
    return mu / 2 * (ddot(F, F) - Cell::dim) + (lambda / 2 * (J - 1) * (J - 1) - mu * log(J));
  }
};

/// Small-strain plasticity with linear isotropic hardening, by radial return. The stress obeys
/// von_mises(σ) ≤ yield_stress + hardening κ. For plane strain, pass `to_3d(strain, 0)`.
struct VonMisesPlasticity {
  using Symmetric = SymmetricTensor<3>;

  struct State {
    Symmetric plastic_strain;
    double kappa;  ///< the accumulated plastic strain
    Symmetric stress;
  };

  struct Update {
    State state;
    SymmetricTensor4<3> tangent;  ///< of the new stress, by the strain
  };

  double lambda;
  double mu;
  double yield_stress;
  double hardening;

  /// From the total strain, and the state at the end of the last step.
  [[nodiscard]] KOKKOS_FUNCTION Update update(const Symmetric& strain, State state) const {
    const auto elasticity = isotropic_elasticity<3>(lambda, mu);
    state.stress = ddot(elasticity, strain - state.plastic_strain);
    const double trial = von_mises(state.stress);
    const double step = (trial - yield_stress - hardening * state.kappa) / (3 * mu + hardening);
    if (step <= 0) return {state, elasticity};

    const Symmetric flow = 1.5 / trial * deviator(state.stress);
    state.kappa += step;
    state.plastic_strain += step * flow;
    state.stress -= 2 * mu * step * flow;

    const double shrink = 3 * mu * step / trial;  // the share of the deviator that is lost
    const double along_flow = 4 * mu * (mu / (3 * mu + hardening) - shrink / 3);
    return {state, isotropic_elasticity<3>(lambda + 2 * mu * shrink / 3, mu * (1 - shrink)) -
                       along_flow * outer(flow, flow)};
  }
};

}  // namespace cementite::physics
