#pragma once

// Material laws that give a stress and its tangent from a strain. At finite strains these are the
// second Piola-Kirchhoff stress and Green's strain.

#include "cementite/core/derivatives.hpp"
#include "cementite/core/math.hpp"
#include "cementite/core/mechanics.hpp"
#include "cementite/core/spectral.hpp"

namespace cementite::physics {

struct StressResponse {
  SymmetricTensor<3> stress;
  SymmetricTensor4<3> tangent;  ///< of the stress, by the strain
  double energy;                ///< the elastic energy per undeformed volume
};

/// The usual isotropic strain energies. With the volume ratio J, the principal stretches λ, and the
/// stretches λ̄ and invariants Ī₁, Ī₂ of the deformation without its change of volume, they are:
///
///   polynomial    Σ Cᵢⱼ (Ī₁ - 3)ⁱ (Ī₂ - 3)ʲ + Σ (J - 1)²ⁱ / Dᵢ
///   ogden         Σ 2 μᵢ / αᵢ² (Σ λ̄^αᵢ - 3) + Σ (J - 1)²ⁱ / Dᵢ
///   arruda_boyce  μ Σ cᵢ (Ī₁ⁱ - 3ⁱ) / λₘ²ⁱ⁻² + ((J² - 1) / 2 - ln J) / D
///   foam          Σ 2 μᵢ / αᵢ² (Σ λ^αᵢ - 3 + (J^(-αᵢ βᵢ) - 1) / βᵢ), with βᵢ = νᵢ / (1 - 2 νᵢ)
struct Hyperelasticity {
  enum class Form { polynomial, ogden, arruda_boyce, foam };

  Form form;

  /// C10, C01, C20, C11, C02, C30, C21, C12, C03; or μ₁, α₁, μ₂, α₂, μ₃, α₃; or μ, λₘ.
  double shear[9];

  /// D₁ to D₃, where 0 leaves the term out; or a foam's ν₁ to ν₃.
  double volume[3];

  /// The energy, from the squares of the principal stretches.
  template <class T>
  KOKKOS_FUNCTION T operator()(const Vec<3, T>& squares) const {
    const T J = sqrt(squares[0] * squares[1] * squares[2]);
    if (form == Form::foam) return powers(squares) + foam_volume(J);
    const Vec<3, T> c = pow(J, -2.0 / 3) * squares;
    if (form == Form::arruda_boyce) {
      return chains(c[0] + c[1] + c[2]) + ((J * J - 1) / 2 - log(J)) / volume[0];
    }
    T energy = form == Form::ogden ? powers(c) : polynomial(c);
    const T square = (J - 1) * (J - 1);
    T term = square;
    for (const double D : volume) {
      if (D != 0) energy += term / D;
      term = term * square;
    }
    return energy;
  }

  [[nodiscard]] KOKKOS_FUNCTION StressResponse respond(const SymmetricTensor<3>& strain) const {
    const auto [c, n] = eigensystem(symmetric_identity<3>() + 2 * strain);
    const auto [energy, slopes] = value_and_gradient(*this, c);
    const Tensor<3> curvatures = hessian(*this, c);
    StressResponse result{{}, {}, energy};
    for (int i = 0; i < 3; ++i) {
      const auto along = to_symmetric(outer(n[i], n[i]));
      result.stress += 2 * slopes[i] * along;
      SymmetricTensor<3> change{};
      for (int j = 0; j < 3; ++j) change += 4 * curvatures[i][j] * to_symmetric(outer(n[j], n[j]));
      // The axes i and j turn into each other. Where their stretches meet, this takes the limit.
      const int j = (i + 1) % 3;
      const double turning = abs(c[i] - c[j]) > 1e-7 * c[i]
                                 ? (slopes[i] - slopes[j]) / (c[i] - c[j])
                                 : curvatures[i][i] - curvatures[i][j];
      const auto across = to_symmetric(outer(n[i], n[j]));
      result.tangent += outer(along, change) + outer(8 * turning * across, across);
    }
    return result;
  }

 private:
  template <class T>
  KOKKOS_FUNCTION T polynomial(const Vec<3, T>& c) const {
    const T a = c[0] + c[1] + c[2] - 3;
    const T b = c[0] * c[1] + c[1] * c[2] + c[2] * c[0] - 3;
    const double* C = shear;
    return a * (C[0] + a * (C[2] + C[5] * a + C[6] * b)) +
           b * (C[1] + C[3] * a + b * (C[4] + C[7] * a + C[8] * b));
  }

  template <class T>
  KOKKOS_FUNCTION T powers(const Vec<3, T>& c) const {
    T energy{};
    for (int k = 0; k < 9; ++k) {
      const double mu = shear[k / 3 * 2], alpha = shear[k / 3 * 2 + 1];
      if (mu != 0) energy += 2 * mu / (alpha * alpha) * (pow(c[k % 3], alpha / 2) - 1);
    }
    return energy;
  }

  template <class T>
  KOKKOS_FUNCTION T foam_volume(const T& J) const {
    T energy{};
    for (int i = 0; i < 3; ++i) {
      const double mu = shear[2 * i], alpha = shear[2 * i + 1];
      const double beta = volume[i] / (1 - 2 * volume[i]);
      if (mu == 0) continue;
      energy += 2 * mu / (alpha * alpha) *
                (abs(beta) < 1e-9 ? -alpha * log(J) : (pow(J, -alpha * beta) - 1) / beta);
    }
    return energy;
  }

  template <class T>
  KOKKOS_FUNCTION T chains(const T& invariant) const {
    constexpr double series[] = {0.5, 1.0 / 20, 11.0 / 1050, 19.0 / 7000, 519.0 / 673750};
    T energy{}, power = invariant;
    double factor = shear[0], at_rest = 3;
    for (const double coefficient : series) {
      energy += factor * coefficient * (power - at_rest);
      power = power * invariant;
      at_rest *= 3;
      factor /= shear[1] * shear[1];
    }
    return energy;
  }
};

/// A point of a hardening curve: a stress, and its derivative by the accumulated plastic strain.
struct Hardening {
  double stress;
  double slope;
};

/// The history of a HardeningPlasticity. All zeros is the virgin state.
struct PlasticState {
  SymmetricTensor<3> plastic_strain;  ///< at finite strains, (I - Cp⁻¹) / 2
  SymmetricTensor<3> back_stress;
  double kappa;  ///< the accumulated plastic strain
};

/// Von Mises plasticity with isotropic and kinematic hardening of any shape, by radial return. A
/// Curve is a function from kappa to a Hardening. `isotropic` is the radius of the yield surface,
/// and the rise of `kinematic` moves its centre. The calls update `state`, which comes from the end
/// of the last step.
template <class Curve>
struct HardeningPlasticity {
  using Symmetric = SymmetricTensor<3>;

  double lambda;
  double mu;
  Curve isotropic;
  Curve kinematic;

  KOKKOS_FUNCTION StressResponse at_small_strain(const Symmetric& strain,
                                                 PlasticState& state) const {
    StressResponse result{{}, isotropic_elasticity<3>(lambda, mu), 0};
    result.stress = ddot(result.tangent, strain - state.plastic_strain);
    const Symmetric relative = deviator(result.stress) - state.back_stress;
    const double trial = von_mises(relative);
    if (const Flow flow = find_flow(trial, 3 * mu, 1, state.kappa); flow.step > 0) {
      const Symmetric direction = 1.5 / trial * relative;
      state.kappa += flow.step;
      state.plastic_strain += flow.step * direction;
      state.back_stress += flow.shift / trial * relative;
      result.stress -= 2 * mu * flow.step * direction;
      const double shrink = 3 * mu * flow.step / trial;
      result.tangent = isotropic_elasticity<3>(lambda + 2 * mu * shrink / 3, mu * (1 - shrink)) -
                       4 * mu * (mu / flow.slope - shrink / 3) * outer(direction, direction);
    }
    result.energy = ddot(result.stress, strain - state.plastic_strain) / 2;
    return result;
  }

  /// Simo's multiplicative model (1988), with a Neo-Hookean elastic part. The curves are of true
  /// stress against logarithmic plastic strain. The tangent is the symmetric part of the exact one.
  KOKKOS_FUNCTION StressResponse at_finite_strain(const Symmetric& strain,
                                                  PlasticState& state) const {
    const PlasticState old = state;
    StressResponse result{};
    const auto [stress, tangent] = value_and_gradient(Finite{*this, old, state, result}, strain);
    result.stress = stress;
    result.tangent = 0.5 * (tangent + major_transpose(tangent));
    return result;
  }

 private:
  struct Flow {
    double step;    // of kappa
    double radius;  // the isotropic curve after the step
    double shift;   // the rise of the kinematic curve
    double slope;   // of the equation below, by the step
  };

  /// Solves trial = stiffness step + radius + share shift, by Newton's method within a bracket.
  [[nodiscard]] KOKKOS_FUNCTION Flow find_flow(double trial, double stiffness, double share,
                                               double kappa) const {
    const double centre = kinematic(kappa).stress;
    Flow flow{};
    double low = 0, high = 2 * trial / stiffness;
    for (int iteration = 0; iteration < 100; ++iteration) {
      const Hardening radius = isotropic(kappa + flow.step), moved = kinematic(kappa + flow.step);
      flow = {flow.step, radius.stress, moved.stress - centre,
              stiffness + radius.slope + share * moved.slope};
      const double excess = trial - stiffness * flow.step - flow.radius - share * flow.shift;
      // A point that the last step left on the yield surface starts elastic.
      if (iteration == 0 ? !(excess > 1e-9 * trial) : abs(excess) <= 1e-13 * trial) break;
      (excess > 0 ? low : high) = flow.step;
      const double next = flow.step + excess / flow.slope;
      flow.step = next > low && next < high ? next : (low + high) / 2;
    }
    return flow;
  }

  /// The stress as a function of Green's strain, for dual numbers.
  struct Finite {
    const HardeningPlasticity& law;
    const PlasticState& old;
    PlasticState& state;
    StressResponse& response;

    template <class T>
    KOKKOS_FUNCTION SymmetricTensor<3, T> operator()(const SymmetricTensor<3, T>& strain) const {
      const SymmetricTensor<3, T> C = symmetric_identity<3>() + 2 * strain, inverse_C = inverse(C);
      const T squared_J = det(C), J = sqrt(squared_J), isochoric = pow(squared_J, -1.0 / 3);
      const Symmetric metric = symmetric_identity<3>() - 2 * old.plastic_strain;
      const T stretch = ddot(C, metric) / 3, offset = ddot(C, old.back_stress) / 3;
      SymmetricTensor<3, T> stress = law.mu * isochoric * (metric - stretch * inverse_C);
      const SymmetricTensor<3, T> relative =
          stress - isochoric * (old.back_stress - offset * inverse_C);
      const auto mixed = dot(relative, C);
      const T square = 1.5 * ddot(mixed, transpose(mixed));
      const T modulus = isochoric * (law.mu * stretch - offset);
      const double volume = value_of(J), share = value_of(modulus) / law.mu;
      const Flow flow = law.find_flow(sqrt(max(value_of(square), 0.0)) / volume,
                                      3 * value_of(modulus) / volume, share, old.kappa);
      if (flow.step > 0) {
        // One more Newton step changes no value, and gives the step its derivatives.
        const T trial = sqrt(square);
        const T excess = (trial - 3 * modulus * flow.step) / J - modulus / law.mu * flow.shift;
        const T step = flow.step + (excess - flow.radius) / flow.slope;
        stress -= 3 * modulus * step / trial * relative;
        const Symmetric direction = share / value_of(isochoric * trial) * value_of(relative);
        state = {old.plastic_strain + 1.5 * flow.step * direction,
                 old.back_stress + volume * flow.shift * direction, old.kappa + flow.step};
      }
      const double bulk = law.lambda + 2 * law.mu / 3;
      const double first = ddot(value_of(C), symmetric_identity<3>() - 2 * state.plastic_strain);
      response.energy = bulk / 2 * ((volume * volume - 1) / 2 - log(volume)) +
                        law.mu / 2 * (value_of(isochoric) * first - 3);
      return stress + bulk / 2 * (squared_J - 1) * inverse_C;
    }
  };
};

}  // namespace cementite::physics
